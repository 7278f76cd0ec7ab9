"""Deals Caribbean Stud and 5 Card Stud. They differ in when the dealer's cards are taken, which
changes neither the cards nor what the player knows."""

import numpy as np

from games import poker
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, fixed_draws
from games.showdown import End
from games.stud.rules import HANDS, Stud
from games.stud.strategy import BY_SUITS, FOLD, situation
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

_ENDS = len(End)
_GROUPED: dict[poker.Heights, str] = {
    (2, 1, 1, 1): "pair",
    (2, 2, 1): "two-pair",
    (3, 1, 1): "three-of-a-kind",
    (3, 2): "full-house",
    (4, 1): "four-of-a-kind",
}


def value(hand: poker.Heights, flush: bool) -> tuple[int, poker.Heights]:
    sizes, heights = poker.by_groups(hand)
    if top := poker.straight_top(hand):
        suited = "royal-flush" if top == poker.ACE else "straight-flush"
        return HANDS.index(suited if flush else "straight"), (top,)
    return HANDS.index(_GROUPED.get(sizes, "flush" if flush else "high-card")), heights


def engine(table: Stud, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: Stud, strategy: Strategy) -> Dealer:
    ranking = poker.Ranking.of(5, value)
    hands = np.array([hand for hand, _ in ranking.values], np.uint8)
    qualifies_from = ranking.at_least((0, (poker.ACE, poker.KING)))
    # Copies, since arrays that crossed the network are read-only, which Numba compiles for anew.
    decisions, raises = np.array(strategy["decisions"]), np.array(strategy["raises"])

    def play(packets: Array) -> Rounds:
        kinds, each_seat = ranking.kinds(packets), tuple(range(table.seats))
        outcomes = _settle(
            packets, kinds, each_seat, ranking.strength, hands, qualifies_from, decisions, raises
        )
        return Rounds(outcomes, poker.seat_rows(packets, 5))

    return play


@kernel
def _settle(
    packets: Bytes,
    kinds: Array,
    each_seat: tuple[int, ...],
    strength: Array,
    hands: Array,
    qualifies: int,
    decisions: Array,
    raises: Array,
) -> Array:
    """Each seat's outcome code: it folds or raises by the strategy, and then the stronger hand wins
    if the dealer qualifies. Suits are looked at only where the decision depends on them."""
    seats = len(each_seat)
    out = np.empty((len(kinds), seats), np.uint16)
    suits = np.empty(4, np.int64)
    for row in range(len(kinds)):
        dealer = strength[kinds[index(row), index(seats)]]
        shown = packets[index(row), index(5 * seats)]
        for seat in range(seats):
            kind = kinds[index(row), index(seat)]
            decision = decisions[kind, index(shown >> 2)]
            if decision == BY_SUITS:
                suits[:] = 0
                for place in range(5 * seat, 5 * seat + 5):
                    suits[packets[row, place] & 3] |= 1 << (packets[row, place] >> 2)
                key = situation(suits, shown >> 2, shown & 3)
                decision = raises[np.searchsorted(raises[:-1], key)] == key
            player = strength[kind]
            end = poker.end_against(dealer, player, qualifies, decision != FOLD)
            out[index(row), index(seat)] = _ENDS * hands[player] + end
    return out
