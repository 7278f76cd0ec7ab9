"""Luck, against published figures and the plain dealers."""

from itertools import combinations

import numpy as np
import pytest

from games.cards import NO_CARD, cards
from games.loading import shipped_table
from games.luck import LUCK
from games.referee import Hands
from games.registry import compile_table
from tests import dealers, logs


def luck(game, hands, bet, fresh=True, **settings):
    """`hands` are the player's cards, the dealer's and the actions, a round each."""
    model = compile_table(shipped_table(game, settings))

    def rows(values):
        width = model.log.width
        return np.array([[*each, *[NO_CARD] * (width - len(each))] for each in values], np.uint8)

    players, dealers_hands, actions = zip(*hands, strict=True)
    opens, salt = np.ones(len(hands), bool), np.arange(len(hands), dtype=np.uint64)
    logged = [rows(map(cards, side)) for side in (players, dealers_hands)]
    logged.append(rows(each.encode() for each in actions))
    ruling = model.log.referee(Hands(opens, *logged, ~opens, salt))
    shuffled = opens if fresh else salt == 0
    return model.log.luck(ruling.records, opens, shuffled, model.probabilities)[bet][:, LUCK]


def test_a_blackjack_mistake_is_no_bad_luck():
    # Against a ten with no blackjack, standing on a stiff hand is worth -0.5404, and hitting 12 is
    # worth -0.3810 (the published figures for an endless shoe). The house edge is about 0.8%.
    stood, hit = (-(12 * each + 1) / 13 for each in (0.5404, 0.3810))
    (bust,) = luck("blackjack", [("7c 5d", "Ks 6h 9h", "S")], "main")
    assert bust == pytest.approx((hit + 0.008) + (1 - stood), abs=0.01)


def test_a_card_counters_edge_is_no_luck():
    small = [(f"2{suit} 3{suit} 4{suit}", f"5{suit} 6{suit} 7{suit}", "H") for suit in "cdhs"]
    insured = luck("blackjack", [*small, ("8c 9c", "Ac Kc", "")], "insurance", False, decks=1)
    assert insured[-1] == pytest.approx(3 - 3 * 16 / (52 - 24 - 3))


def test_a_pairs_luck_is_against_the_cards_left():
    (pair,) = luck("blackjack", [("8c 8s", "8d Kc", "")], "pairs", decks=1)
    assert pair == pytest.approx(13 - (13 + 7) / 50)


def test_the_dealers_three_cards_have_no_luck_on_average():
    hand = ["Qh", "7d", "2c"]
    others = list(combinations([card for card in logs.DECK if card not in hand], 3))
    played = luck("three-card-poker", [("Qh 7d 2c", " ".join(o), "P") for o in others], "ante")
    (folded,) = luck("three-card-poker", [("Qh 7d 2c", "", "F")], "ante")
    nets = np.array([float(dealers.three_card_bets(hand, o, True)["ante"][1]) - 2 for o in others])
    assert played - folded == pytest.approx(nets - nets.mean())
    assert folded == pytest.approx(nets.mean() + 0.033730, abs=1e-6)  # the published house edge


def test_the_dealers_last_four_cards_have_no_luck_on_average():
    hand, rng = ["Ah", "Ad", "Kh", "7c", "2s"], np.random.default_rng(1)
    rest = [card for card in logs.DECK if card not in [*hand, "9h"]]
    others = rng.permuted(np.array(list(combinations(rest, 4))), axis=1).tolist()
    hands = [("Ah Ad Kh 7c 2s", " ".join(["9h", *each]), "P") for each in others]
    *played, folded = luck("caribbean-stud", [*hands, (" ".join(hand), "9h", "F")], "ante")
    assert np.mean(played) == pytest.approx(folded, abs=1e-9)
    nets = [float(dealers.stud_bets(hand, ["9h", *o], True)["ante"][1]) for o in others[::500]]
    assert np.ptp(np.array(played[::500]) - nets) < 1e-9 < np.ptp(nets)
