"""Deals five cards, holds by the strategy, and draws."""

import numpy as np

from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, fixed_draws
from games.videopoker.ranking import hand_tables
from games.videopoker.rules import VideoPoker
from games.videopoker.subsets import CHOOSE
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

_TERMS = CHOOSE[1:].ravel()
_ROW = CHOOSE.shape[1]


def engine(table: VideoPoker, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: VideoPoker, strategy: Strategy) -> Dealer:
    """It takes ten cards a round. Each discard, from the left, gets the next of the last five."""
    tables, holds = hand_tables(table), strategy["holds"]

    def play(packets: Array) -> Rounds:
        deals = _draw(packets.ravel(), holds, _TERMS).reshape(-1, 10)
        return Rounds(tables.of(deals, 5).reshape(-1, 1), deals)

    return play


@kernel
def _draw(cards: Bytes, holds: Bytes, terms: Array) -> Bytes:
    """Each round's five cards as dealt, and then as they end.

    A hand is not sorted: each card is only told how many are lower. The holds are too many for the
    processor's cache, so they are looked up in a pass of their own, where the waits overlap.
    """
    count = len(cards) // 10
    numbers, orders = np.empty(count, np.int32), np.empty(count, np.int32)
    for row in range(count):
        number = order = 0
        for place in range(5):
            card, lower = cards[index(10 * row + place)], 0
            for other in range(5):
                lower += cards[index(10 * row + other)] < card
            number += terms[index(lower * _ROW + card)]
            order |= lower << 4 * place
        numbers[index(row)], orders[index(row)] = number, order
    for row in range(count):
        numbers[index(row)] = holds[index(numbers[index(row)])]
    deals = np.empty_like(cards)
    for row in range(count):
        hold, order, next_card = numbers[index(row)], orders[index(row)], 5
        for place in range(5):
            kept = hold >> (order >> 4 * place & 7) & 1
            taken = next_card + (place - next_card) * kept
            deals[index(10 * row + place)] = cards[index(10 * row + place)]
            deals[index(10 * row + 5 + place)] = cards[index(10 * row + taken)]
            next_card += 1 - kept
    return deals
