"""Disputes at the table, settled by the engines on stacked cards."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from games.blackjack import play
from games.blackjack.rules import BUST, Stakes
from games.cards import cards
from games.loading import shipped_table
from games.registry import compile_table
from games.rounds import ShoeRanOutError


def payouts(game, draw, strategy=None, **settings):
    """By bet: what a stake of one gets back in the first round."""
    table = shipped_table(game, settings)
    model, stacked = compile_table(table), np.full((1, table.shape.per_draw), 36, np.uint8)
    stacked[0, : len(draw)] = draw
    shoe = SimpleNamespace(draws=lambda shape, count: stacked)
    code = model.make_engine(strategy or model.theory.strategy)(shoe, 1).outcomes[0, 0]
    offered = [each for each in model.settlements if each.line_of[code] >= 0]
    return {each.bet: each.lines[each.line_of[code]].returned for each in offered}


def baccarat(player, banker):
    p, b = cards(player), cards(banker)
    return payouts("baccarat", [p[0], b[0], p[1], b[1], *p[2:], *b[2:], *cards("5c")])


def test_player_wins_even_money():
    assert 10 * baccarat("5h 3d", "4c 2s")["player"] == 20


def test_commission_comes_off_the_win_only():
    assert 20 * baccarat("4h 3d", "4c 5s")["banker"] == 39


def test_a_pair_pays_beside_the_main_bet():
    paid = baccarat("4h 4d", "Kc 6s")
    assert (10 * paid["player"], 5 * paid["player-pair"]) == (20, 60)


def test_a_natural_win_pays_the_bonus_whatever_the_margin():
    paid = baccarat("4h 5d", "4c 4s")
    assert (10 * paid["player"], 5 * paid["player-bonus"]) == (20, 10)


def test_banker_stands_on_four_against_a_ten():
    assert baccarat("2h 3d Kc", "As 3c")["player"] == 2


def test_a_king_and_a_queen_are_no_pair():
    assert baccarat("Kh Qd", "4c 4s")["player-pair"] == 0


def test_a_tie_returns_the_main_bet_but_not_the_bonus():
    paid = baccarat("4h 3d", "5c 2s")
    assert [10 * paid[bet] for bet in ("player", "tie", "player-bonus")] == [10, 90, 0]


def test_zero_loses_the_outside_bets():
    paid = payouts("roulette", [0])
    assert [paid[bet] for bet in ("even", "low", "red", "straight:0")] == [0, 0, 0, 36]


def test_a_triple_loses_small_and_wins_the_rest():
    paid = payouts("sic-bo", [1, 1, 1])
    bets = ("small", "total:6", "double:2", "single:2", "triple:2")
    assert [paid[bet] for bet in bets] == [0, 18, 11, 4, 181]


def blackjack(shoe, plays=None, **settings):
    """`shoe` is the player's card, the dealer's, the player's, and then the draws."""
    strategy = {
        k: v.copy() for k, v in compile_table(shipped_table("blackjack")).theory.strategy.items()
    }
    for (name, *cell), value in (plays or {}).items():
        strategy[name][tuple(cell)] = value
    return payouts("blackjack", cards(shoe), strategy, **settings)


def test_two_aces_count_one_each_when_they_must():
    # 5 A A 5 is 12, so it draws the nine to 21 against the dealer's 20.
    assert play.finished(12, has_ace=True, two_cards=False, split=False) == 12
    assert blackjack("5h Tc Ad Ac 5d 9s Kd")["main"] == 2


def test_three_aces_and_a_six_make_nineteen():
    assert blackjack("Ah Tc Ad Ac 6d 7s", {("split", 10, 1): 0})["main"] == 2


@pytest.mark.parametrize(("hit_soft_17", "payout"), [(True, 0), (False, 1)])
def test_the_dealer_draws_on_soft_seventeen(hit_soft_17, payout):
    assert blackjack("Th Ac 7d 6s 4s", hit_soft_17=hit_soft_17)["main"] == payout


def test_twenty_one_on_a_split_ace_is_not_blackjack():
    assert 10 * blackjack("Ah Tc Ad Kc 9s Qd")["main"] == 30


def test_a_doubled_twenty_one_pushes_against_a_drawn_one():
    assert 10 * blackjack("6h 6c 5d Kc 5s Td")["main"] == 20


def test_insurance_is_lost_when_the_dealer_has_no_blackjack():
    paid = blackjack("8h Ac 8d Tc 7s 6s Td", {("split", 1, 8): 1, ("first", 1, 0, 15): 0})
    assert (10 * paid["main"], paid["insurance"]) == (20, 0)


@pytest.mark.parametrize(("takes", "payout"), [("all", 0), ("original", 10)])
def test_a_dealers_blackjack_against_a_double(takes, payout):
    paid = blackjack("6h Tc 5d 9c As", {("first", 10, 0, 11): 2}, dealer_blackjack_takes=takes)
    assert 10 * paid["main"] == payout


def test_a_bust_split_hand_is_returned_when_only_the_original_stake_is_taken():
    table = shipped_table("blackjack", {"dealer_blackjack_takes": "original"})
    assert play.settle(table, BUST, 1, 23, second=True) == Stakes(0, 0, 1, 0)


def test_a_king_and_a_ten_cannot_be_split():
    assert blackjack("Kh 6c Td Tc Ts", {("split", 6, 10): 1})["main"] == 2


def test_blackjack_pays_what_the_table_says():
    assert blackjack("Ah 6c Kd 5s Ts", **{"pays.blackjack": "6:5"})["main"] == Fraction(11, 5)


def test_a_shoe_that_runs_out_is_an_error():
    with pytest.raises(ShoeRanOutError):
        payouts("blackjack", [4] * shipped_table("blackjack").shape.per_draw)


@pytest.mark.parametrize(
    ("player", "dealer", "bet", "stake", "payout"),
    [
        ("Kh Qd Jc", "As 7d 2c", "ante", 1, 5),
        ("Kh 9d 4c", "Js 8d 2c", "ante", 100, 300),
        ("2h 3d 4c", "Js 8d 2c", "pair-plus", 500, 3500),
        ("Ah 2d 3c", "2s 3d 4c", "ante", 1, 1),
        ("Qh 6d 3c", "Js 8d 2c", "ante", 1, 0),
    ],
)
def test_three_card_poker(player, dealer, bet, stake, payout):
    assert stake * payouts("three-card-poker", cards(f"{player} {dealer}"))[bet] == payout


def test_a_folded_pair_forfeits_pair_plus():
    model = compile_table(shipped_table("three-card-poker"))
    code = [model.describe(each) for each in model.outcomes].index("pair, fold")
    pair_plus = model.settlements[1]
    assert pair_plus.lines[pair_plus.line_of[code]].returned == 0


def test_five_high_is_a_straight():
    assert payouts("caribbean-stud", cards("Ah 2d 3c 4s 5h Kc Kd 9s 7h 2c"))["ante"] == 12


def test_the_jackpot_pays_though_the_dealer_does_not_qualify():
    paid = payouts("caribbean-stud", cards("2h 5h 9h Jh Kh Qc Td 8s 4h 2c"))
    assert (paid["ante"], paid["jackpot"]) == (4, 50)
