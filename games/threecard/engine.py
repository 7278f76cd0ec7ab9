"""Deals Three Card Poker."""

import numpy as np

from games import poker
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, fixed_draws
from games.showdown import End
from games.threecard.rules import HANDS, ThreeCardPoker
from games.threecard.six_cards import best_of_six
from rng.arrays import Array
from rng.jit import index, kernel

_ENDS = len(End)


def value(hand: poker.Heights, flush: bool) -> tuple[int, poker.Heights]:
    sizes, heights = poker.by_groups(hand)
    if top := poker.straight_top(hand):
        return HANDS.index("straight-flush" if flush else "straight"), (top,)
    names: dict[poker.Heights, str] = {(3,): "three-of-a-kind", (2, 1): "pair"}
    return HANDS.index(names.get(sizes, "flush" if flush else "high-card")), heights


def engine(table: ThreeCardPoker, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: ThreeCardPoker, strategy: Strategy) -> Dealer:
    ranking = poker.Ranking.of(3, value)
    hands = np.array([hand for hand, _ in ranking.values], np.uint16)
    hands[-1] = len(table.hands) - 1  # the top straight flush is the mini royal
    plays_from = ranking.at_least((0, tuple(strategy["lowest_play"])))
    qualifies_from = ranking.at_least((0, (poker.QUEEN,)))

    def play(packets: Array) -> Rounds:
        kinds, each_seat = ranking.kinds(packets), tuple(range(table.seats))
        outcomes = _settle(kinds, each_seat, ranking.strength, hands, plays_from, qualifies_from)
        deals = poker.seat_rows(packets, 3)
        if table.ranks_six_cards:
            outcomes += np.uint16(_ENDS * len(table.hands)) * best_of_six(deals).reshape(
                outcomes.shape
            )
        return Rounds(outcomes, deals)

    return play


@kernel
def _settle(
    kinds: Array,
    each_seat: tuple[int, ...],
    strength: Array,
    hands: Array,
    plays: int,
    qualifies: int,
) -> Array:
    """Each seat's outcome code. A row of `kinds` is the seats' hands and then the dealer's.

    A hand weaker than `plays` folds. Otherwise the dealer needs the strength `qualifies`, and then
    the stronger hand wins. The length of `each_seat` is part of its type, so that loop unrolls.
    """
    seats = len(each_seat)
    out = np.empty((len(kinds), seats), np.uint16)
    for row in range(len(kinds)):
        dealer = strength[kinds[index(row), index(seats)]]
        for seat in range(seats):
            player = strength[kinds[index(row), index(seat)]]
            end = poker.end_against(dealer, player, qualifies, player >= plays)
            out[index(row), index(seat)] = _ENDS * hands[player] + end
    return out
