"""Poker hands as the engines rank them. Theory ranks them with code of its own."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from games.showdown import End
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load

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
        # A state is the place of its first step. The last step leads to a kind instead.
        state = {ranks: 2 * i for i, ranks in enumerate(levels[-1])}
        moves: list[tuple[int, ...]] = []
        for held in range(0, size, 2):
            more = list(product(range(13), repeat=min(2, size - held)))
            for ranks in levels[held]:
                state[ranks] = len(moves)
                moves += [(*ranks, *each) for each in more]
        steps = [state[tuple(sorted(ranks))] for ranks in moves]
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


@kernel
def _kinds(cards: Bytes, steps: Array, places: tuple[int, ...]) -> Array:
    """Each hand's kind, which is its ranks in any order and whether it is a flush.

    `steps` is an automaton: each two ranks, and then the last one, lead from one set of ranks to
    the next, so nothing is sorted. Only the length of `places` is used, which tells the compiler
    whether a hand has three cards or five.
    """
    size = len(places)
    out, each_byte = np.empty(len(cards) // size, np.uint16), 0x01010101 if size == 5 else 0x0101
    for hand in range(len(out)):
        at = hand * size
        first = np.int64(load(cards, at, np.uint32) if size == 5 else load(cards, at, np.uint16))
        last, ranks = cards[index(at + size - 1)], first >> 2 & 15 * each_byte
        twos, state = 13 * ranks + (ranks >> 8), 0  # each byte joins a rank to the next
        for two in range(size // 2):
            state = steps[index(state + (twos >> 16 * two & 255))]
        is_flush = (first ^ last * each_byte) & 3 * each_byte == 0
        out[index(hand)] = steps[index(state + (last >> 2))] + is_flush
    return out


_ENDS = np.array(
    [
        End.FOLD if not plays else End.UNQUALIFIED if not qualifies else contest
        for plays, qualifies in product((False, True), repeat=2)
        for contest in (End.WIN, End.TIE, End.LOSE, End.LOSE)
    ],
    np.uint8,
)


@inline
def end_against(dealer: int, player: int, qualifies: int, plays: bool) -> int:
    """A seat's `End`, from two strengths and the least with which the dealer qualifies. A look-up
    takes the place of branches, which would often be mispredicted."""
    contest = (dealer >= player) + (dealer > player)
    return int(_ENDS[index(plays << 3 | (dealer >= qualifies) << 2 | contest)])


def seat_rows(packets: Bytes, size: int) -> Bytes:
    """From each round's hands, the dealer's last, to a row for each seat: its cards, then his."""
    hands = packets.view(f"V{size}")
    seats = hands.shape[1] - 1
    if seats == 1:
        return packets
    order = [hand for seat in range(seats) for hand in (seat, seats)]
    return hands.take(order, axis=1).view(np.uint8).reshape(-1, 2 * size)
