"""Blackjack's engine under every key, against the plain dealer."""

from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from certify.jobs.run.blocks import deal_rounds
from games.blackjack.rules import DOUBLE, HIT, STAND
from games.cards import cards
from games.loading import shipped_table
from games.registry import compile_table
from rng.stream import open_stream
from tests import blackjack_dealer as plain
from tests.dealers import card_name

NO_HOLE = {"hole_card": "none", "dealer_blackjack_takes": "all"}
ORIGINAL = {"hole_card": "none", "dealer_blackjack_takes": "original"}


def strategy_of(chart):
    first, later, surrender = np.zeros((3, 11, 2, 22), np.uint8)
    split = np.zeros((11, 11), np.uint8)
    for hand, plays in chart.items():
        for up, play in zip((*range(2, 11), 1), plays, strict=True):
            if hand[0] == "p":
                split[up, int(hand[1:])] = play == "P"
                continue
            cell = up, int(hand[0] == "s"), int(hand[1:])
            later[cell] = HIT if play in "HDR" else STAND
            first[cell], surrender[cell] = DOUBLE if play in "Dd" else later[cell], play in "Rr"
    return {"first": first, "later": later, "surrender": surrender, "split": split}


def american(**settings):
    return compile_table(shipped_table("american-blackjack", settings))


def settled(model, code):
    offered = [each for each in model.settlements if each.line_of[code] >= 0]
    lines = {each.bet: each.lines[each.line_of[code]] for each in offered}
    return {bet: (line.staked, line.returned) for bet, line in lines.items()}


@pytest.mark.parametrize(
    ("keys", "seats"),
    [
        ({}, 1),
        ({"resplit_aces": True, "hit_soft_17": True}, 7),
        ({"split_hands": 3, "split_by": "rank", "double_on": "9-11"}, 1),
        ({"split_hands": 2, "surrender": "none", "double_after_split": False}, 1),
        ({**NO_HOLE, "double_on": "10-11", "split_hands": 3, "resplit_aces": True}, 1),
        (ORIGINAL, 7),
    ],
)
def test_the_plain_dealer_deals_and_settles_alike(keys, seats):
    model, rules = american(**keys, seats=seats), plain.Rules(**keys)
    table, shoes = model.table, 300
    shuffled = open_stream("aes-256-ctr", "keys", "", 0).draws(table.shape, shoes).tolist()
    engine = model.make_engine(strategy_of(plain.RECKLESS))
    stream = open_stream("aes-256-ctr", "keys", "", 0)
    (rounds,) = deal_rounds(engine, stream, shoes * table.opening_rounds)
    deals = np.split(rounds.deals, np.cumsum(rounds.lengths)[:-1])
    ours, pays = zip(deals, rounds.outcomes.ravel(), strict=True), cache(settled)
    most_hands = 0
    for shoe in (map(card_name, each) for each in shuffled):
        for _ in range(table.opening_rounds):
            played, dealer = plain.deal(rules, plain.RECKLESS, shoe, seats)
            for seat, (deal, code) in zip(played, ours, strict=False):
                hands = " | ".join(map(" ".join, seat.hands))
                assert model.spell(bytes(deal)) == f"player {hands}, dealer {' '.join(dealer)}"
                assert pays(model, code) == plain.settle(rules, seat, dealer)
                most_hands = max(most_hands, len(seat.hands))
    assert most_hands == rules.split_hands


def round_of(shoe, **settings):
    """`shoe` is the seat's card, the dealer's, the seat's, any hole card, and then the draws."""
    model, strategy = american(**settings), strategy_of(plain.BASIC)
    stacked = np.full((1, model.table.shape.per_draw), 36, np.uint8)
    stacked[0, : len(shoe.split())] = cards(shoe)
    rounds = model.make_engine(strategy)(SimpleNamespace(draws=lambda shape, count: stacked), 1)
    code, deal = rounds.outcomes[0, 0], bytes(rounds.deals[: rounds.lengths[0]])
    return settled(model, code), model.decisions(strategy, deal, model.outcomes[code])


@pytest.mark.parametrize(
    ("shoe", "settings", "staked", "back", "decisions"),
    [
        ("6h Tc 5d As", {}, 1, 0, "no play: the dealer has blackjack"),
        ("6h Tc 5d 9c As", NO_HOLE, 2, 0, "double, stand on 20"),
        ("Th Tc 6d 9s", {}, 1, Fraction(1, 2), "surrender on 16"),
        ("Th Tc 6d As", NO_HOLE, 1, 0, "surrender on 16"),
        ("8h Tc 8d 9s 7c Td 2d Kd", {}, 2, 2, "split; hit, bust on 25; hit, stand on 20"),
        ("Ah 9c Ad Ts Ac 9d", {}, 2, 2, "split; stand on 12; stand on 20"),
        (
            "Ah 9c Ad Ts Ac 9d Kd 8d",
            {"resplit_aces": True},
            *(3, 5, "split to 3 hands; stand on 20; stand on 21; stand on 19"),
        ),
        ("Ah 6c 7d Ts 5d", {"double_on": "9-11"}, 1, 0, "stand on 18"),
    ],
)
def test_a_stacked_round(shoe, settings, staked, back, decisions):
    paid, told = round_of(shoe, **settings)
    assert (paid["main"], told) == ((staked, back), decisions)


@pytest.mark.parametrize(
    ("three", "back"),
    [
        ("2h 9h Kh", 6),
        ("2h 2h Kh", 6),
        ("Ah 2c 3d", 11),
        ("Qh Ac Kd", 11),
        ("Kh Ac 2d", 0),
        ("7h 7c 7h", 31),
        ("9s Js Ts", 41),
        ("7h 7h 7h", 101),
        ("7h 7c 8d", 0),
    ],
)
def test_21_plus_3_pays_the_best_hand(three, back):
    pays = {"flush": 5, "straight": 10, "three-of-a-kind": 30, "straight-flush": 40}
    paid, _ = round_of(three, pays={"21+3": {**pays, "suited-trips": 100}})
    assert paid["21+3"] == (1, back)
