"""Deals Three Card Poker."""

import numpy as np

from games import poker
from games.odds import Strategy
from games.rounds import Engine, Rounds
from games.showdown import End
from games.threecard.rules import HANDS, ThreeCardPoker
from rng.arrays import Array
from rng.jit import index, kernel

_ENDS, _UNQUALIFIED, _WIN = len(End), int(End.UNQUALIFIED), int(End.WIN)


def value(hand: poker.Heights, flush: bool) -> tuple[int, poker.Heights]:
    sizes, heights = poker.by_groups(hand)
    if top := poker.straight_top(hand):
        return HANDS.index("straight-flush" if flush else "straight"), (top,)
    names: dict[poker.Heights, str] = {(3,): "three-of-a-kind", (2, 1): "pair"}
    return HANDS.index(names.get(sizes, "flush" if flush else "high-card")), heights


def engine(table: ThreeCardPoker, strategy: Strategy) -> Engine:
    ranking = poker.Ranking.of(3, value)
    hands = np.array([hand for hand, _ in ranking.values], np.uint16)
    plays_from = ranking.at_least((0, tuple(strategy["lowest_play"])))
    qualifies_from = ranking.at_least((0, (poker.QUEEN,)))

    def play(packets: Array) -> Rounds:
        outcomes = _settle(
            ranking.kinds(packets), ranking.strength, hands, plays_from, qualifies_from
        )
        return Rounds(outcomes, poker.seat_rows(packets, 3))

    return play


@kernel
def _settle(kinds: Array, strength: Array, hands: Array, plays: int, qualifies: int) -> Array:
    seats = kinds.shape[1] - 1
    out = np.empty((len(kinds), seats), np.uint16)
    for row in range(len(kinds)):
        dealer = strength[kinds[index(row), index(seats)]]
        for seat in range(seats):
            player = strength[kinds[index(row), index(seat)]]
            contest = _WIN + (dealer >= player) + (dealer > player)
            end = _UNQUALIFIED + (contest - _UNQUALIFIED) * (dealer >= qualifies)
            out[index(row), index(seat)] = _ENDS * hands[player] + end * (player >= plays)
    return out
