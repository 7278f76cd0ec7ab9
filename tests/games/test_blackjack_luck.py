"""Luck and the tests of cards, where a peek tells something about a card that stays hidden."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from games.blackjack import unseen
from games.cards import DECK, NO_CARD, cards, spell
from games.loading import shipped_table
from games.luck import LUCK
from games.referee import Hands
from games.registry import compile_table
from tests import logs
from tests.dealers import pips

AMERICAN = "american-blackjack"
ONE_DECK = {"decks": 1, "hit_soft_17": True, "double_after_split": False, "surrender": "none"}


def ruling_on(model, hands):
    def rows(values):
        width = model.log.width
        return np.array([[*each, *[NO_CARD] * (width - len(each))] for each in values], np.uint8)

    players, dealers, actions = zip(*hands, strict=True)
    split = (b"\xfe".join(bytes(cards(hand)) for hand in each.split("|")) for each in players)
    logged = rows(split), rows(map(cards, dealers)), rows(each.encode() for each in actions)
    opens = np.ones(len(hands), bool)
    salt = np.random.default_rng(1).integers(1 << 64, size=len(hands), dtype=np.uint64)
    return model.log.referee(Hands(opens, *logged, ~opens, salt))


def luck(hands, bet, **settings):
    """`hands` are the seat's cards, the dealer's and the actions, each from a fresh shoe."""
    model, opens = compile_table(shipped_table(AMERICAN, settings)), np.ones(len(hands), bool)
    records = ruling_on(model, hands).records
    return model.log.luck(records, opens, opens, model.probabilities)[bet][:, LUCK]


def test_the_chances_beside_hidden_cards_are_those_of_every_order():
    left = ["Ac", "Ad", "5c", "5d", "9h", "Tc", "Kc", "Kd"]
    counts, nexts, holes = np.zeros(unseen.KINDS), Counter(), Counter()
    for card in cards(" ".join(left)):
        counts[[card, DECK + card // 4]] += 1
    for under_ace, *under_tens, following in permutations(left, 4):
        if pips(under_ace) != 10 and 1 not in map(pips, under_tens):
            nexts[following] += 1
            holes[under_tens[0]] += 1
    hidden, of_next, of_hole = np.array([1, 2]), *np.zeros((2, unseen.KINDS))
    unseen.weigh_next_card(counts, hidden, of_next)
    unseen.weigh_hole_card(counts, hidden, unseen.UNDER_TEN, of_hole)
    for ours, ways in ((of_next / 5, nexts), (of_hole, holes)):
        assert ours[:DECK] == pytest.approx([ways[card] / ways.total() for card in logs.DECK])


@pytest.mark.parametrize("up", ["Ac", "Tc"])
@pytest.mark.parametrize("bet", ["main", "insurance"])
def test_the_hole_card_and_a_double_bring_no_luck_on_average(up, bet):
    """The seat has 9 7, and busts on a 6 or more. The hole card then stays hidden."""
    rest = [card for card in logs.DECK if card not in ("9h", "7h", up)]
    hands = []
    for hole, drawn in permutations(rest, 2):
        if pips(up) + pips(hole) == 11:
            hands.append(("9h 7h", f"{up} {hole}", ""))
        else:
            hands.append((f"9h 7h {drawn}", up if pips(drawn) > 5 else f"{up} {hole}", "D"))
    # A log that stops before the peek has only the luck of the first three cards. So has the mean
    # of a log that stops after it.
    peeked = [("9h 7h", f"{up} {hole}" if pips(up) + pips(hole) == 11 else up, "") for hole in rest]
    played, stopped = (luck(each, bet, **ONE_DECK) for each in (hands, peeked))
    assert played.mean() == pytest.approx(stopped.mean(), abs=1e-12)
    if bet == "insurance":
        assert (stopped.mean(), np.ptp(stopped)) == pytest.approx((0, 3 * (up == "Ac")), abs=1e-12)


def test_a_surrender_is_no_bad_luck():
    surrendered, undecided = luck([("Th 9c", "7s", "R"), ("Th 9c", "7s", "")], "main")
    assert surrendered == undecided > 0.5  # 19 against a 7 is worth 0.616


def test_21_plus_3_has_no_luck_on_average():
    hands = [(f"{one} {two}", up, "") for one, two, up in permutations(logs.DECK, 3)]
    lucks = luck(hands, "21+3", **ONE_DECK)
    assert lucks.mean() == pytest.approx(0, abs=1e-12)
    assert 9 < np.ptp(lucks) < 11


@pytest.mark.parametrize(
    ("player", "orders"),
    [
        ("8h 2c|8d 3c|8s 4c", ["8s 2c 3c 4c", "2c 8s 3c 4c"]),
        ("8h 8c|8d 3c|8s 4c", ["8s 8c 3c 4c"]),
        (
            "8h 2c|8d 8h|8s 4c|8c 5c",
            ["8s 8c 2c 8h 4c 5c", "8s 2c 8c 8h 4c 5c", "2c 8s 8c 8h 4c 5c"],
        ),
        (
            "8h 2c|8d 3c|8s 4c|8c 5c",
            [f"{each} 4c 5c" for each in ("8s 8c 2c 3c", "8s 2c 8c 3c", "2c 8s 8c 3c")]
            + [f"{each} 3c 8c 4c 5c" for each in ("8s 2c", "2c 8s")],
        ),
    ],
)
def test_the_draws_of_a_resplit_take_each_possible_order_equally_often(player, orders):
    hands = [(player, "6s", "P" * player.count("|"))] * 3000
    listed = ruling_on(compile_table(shipped_table(AMERICAN)), hands).cards[:, 3:]
    seen = Counter(spell(bytes(row[row != NO_CARD])) for row in listed)
    assert seen == pytest.approx(dict.fromkeys(orders, 3000 / len(orders)), rel=0.15)


def test_a_stand_in_is_any_unseen_card_that_makes_no_blackjack():
    model, shoes = compile_table(shipped_table(AMERICAN, ONE_DECK)), 20_000
    hands = [("9h 7h 8c", "Ac", "H"), ("Th 7c", "Kc Qc", "S")]
    logged = np.tile(ruling_on(model, hands).cards, (shoes, 1))
    salt = np.arange(2 * shoes)
    filled = model.log.fill_in(logged, salt % 2 == 0, salt)
    seen = Counter(logs.DECK[card] for card in filled[filled != logged])
    shown = " ".join(player + " " + dealer for player, dealer, _ in hands).split()
    assert seen.keys() == {card for card in logs.DECK if card not in shown and pips(card) < 10}
    assert seen.total() == shoes
    assert stats.chisquare(list(seen.values())).pvalue > 1e-4
