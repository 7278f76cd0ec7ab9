"""Poker hands as the engines rank them. Theory ranks them with code of its own."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from games.cards import DECK
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

ACE, KING, QUEEN = 14, 13, 12
HEIGHTS = (ACE, *range(2, ACE))
"""By rank, in the order of card codes."""

Heights = tuple[int, ...]
"""A hand's cards, highest first."""


def straight_top(hand: Heights) -> int:
    """The top card of a straight, or 0. An ace plays high or low.

    >>> straight_top((14, 13, 12)), straight_top((14, 5, 4, 3, 2)), straight_top((14, 13, 2))
    (14, 5, 0)
    """
    ace_low = (*hand[1:], 1) if hand[0] == ACE else hand
    for cards in (hand, ace_low):
        if cards == tuple(range(cards[0], cards[0] - len(cards), -1)):
            return cards[0]
    return 0


def by_groups(hand: Heights) -> tuple[Heights, Heights]:
    """The sizes of the groups of equal cards, and their heights, in the order that breaks ties."""
    groups = sorted({(hand.count(height), height) for height in hand}, reverse=True)
    return tuple(size for size, _ in groups), tuple(height for _, height in groups)


@dataclass(frozen=True)
class Ranking:
    """Look-up tables, built from a rule that values a hand.

    A hand's `kind` is twice the place of its ranks in `combinations_with_replacement`, plus one
    for a flush. Its `strength` is the place of its value among all values.
    """

    size: int
    steps: Array
    values: list[Any]
    strength: Array
    """By kind."""

    @classmethod
    @cache
    def of(cls, size: int, value: Callable[[Heights, bool], Hashable]) -> "Ranking":
        levels = [list(combinations_with_replacement(range(13), n)) for n in range(size + 1)]
        partial = [ranks for level in levels[:-1] for ranks in level]
        state = {ranks: 13 * i for i, ranks in enumerate(partial)}
        state |= {ranks: 2 * i for i, ranks in enumerate(levels[-1])}
        steps = [state[tuple(sorted((*ranks, rank)))] for ranks in partial for rank in range(13)]
        hands = [tuple(sorted((HEIGHTS[r] for r in ranks), reverse=True)) for ranks in levels[-1]]
        by_kind: list[Any] = [value(hand, flush) for hand in hands for flush in (False, True)]
        values = sorted(set(by_kind))
        place = {each: i for i, each in enumerate(values)}
        strength = np.array([place[each] for each in by_kind], np.uint16)
        return cls(size, np.array(steps, np.uint16), values, strength)

    def kinds(self, packets: Bytes) -> Array:
        """By row and hand, for rows of hands laid end to end."""
        # A tuple's length is part of its type, so the kernel is compiled for this hand size.
        kinds = _kinds(packets.ravel(), self.steps, tuple(range(self.size)))
        return kinds.reshape(len(packets), -1)

    def at_least(self, value: Any) -> int:
        """The lowest strength that is as good as `value`."""
        return next(i for i, each in enumerate(self.values) if each >= value)


_SUIT_BITS = np.array([1 << card % 4 for card in range(DECK)], np.uint8)


@kernel
def _kinds(cards: Bytes, steps: Array, places: tuple[int, ...]) -> Array:
    """Each hand's kind, which is its ranks in any order and whether it is a flush.

    `steps` is an automaton: each rank leads from one set of ranks to the next, so nothing is
    sorted. Only the length of `places` is used, which tells the compiler the size of a hand.
    """
    out = np.empty(len(cards) // len(places), np.uint16)
    for hand in range(len(out)):
        state, suits = 0, 15
        for place in range(len(places)):
            card = cards[index(hand * len(places) + place)]
            state = steps[index(state + (card >> 2))]
            suits &= _SUIT_BITS[card]
        out[index(hand)] = state + (suits != 0)
    return out


def seat_rows(packets: Bytes, size: int) -> Bytes:
    """From each round's hands, the dealer's last, to a row for each seat: its cards, then his."""
    hands = packets.view(f"V{size}")
    seats = hands.shape[1] - 1
    if seats == 1:
        return packets
    order = [hand for seat in range(seats) for hand in (seat, seats)]
    return hands.take(order, axis=1).view(np.uint8).reshape(-1, 2 * size)
