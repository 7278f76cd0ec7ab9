"""What five cards pay, as the engine and the referee find it: by trying every rank in place of each
wild card. Theory finds it with code of its own."""

from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from games import poker
from games.videopoker.hands import DEUCE, PayingHand
from games.videopoker.rules import JOKER, VideoPoker
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

_WILD = 13
_RANKS = range(_WILD + 1)
_Ranks = tuple[int, ...]


class HandTables(NamedTuple):
    ranks: Bytes
    """By card. Wild cards have a rank of their own."""
    suits: Bytes
    """By card: a bit for each suit that it can have."""
    steps: Array
    """An automaton: each rank leads from one set of ranks to the next, so nothing is sorted."""
    outcomes: Bytes
    """By the last state, plus one for a flush."""

    def of(self, hands: Bytes, first: int = 0) -> Array:
        """By row: the outcome of its five cards from place `first` on."""
        return _rank(np.ascontiguousarray(hands).ravel(), hands.shape[1], first, *self)


@lru_cache(maxsize=8)
def hand_tables(table: VideoPoker) -> HandTables:
    cards, hands = np.arange(256), table.hands
    wild = (cards >= JOKER) | (cards // 4 == DEUCE) & (table.wild == "deuces")

    @cache
    def made(ranks: _Ranks, flush: bool, wilds: bool) -> frozenset[int]:
        if ranks[-1] != _WILD:
            return _made_by(hands, ranks, flush, wilds)
        plain = (tuple(sorted((*ranks[:-1], rank))) for rank in range(_WILD))
        return frozenset().union(*(made(each, flush, True) for each in plain))

    def best(ranks: _Ranks, flush: bool) -> int:
        found = {*made(ranks, flush, _WILD in ranks)}
        if ranks.count(_WILD) == 4:
            found |= _narrowest(hands, "four-deuces", DEUCE, ranks[0])
        return max(found, key=lambda place: (hands[place].pays, place), default=-1) + 1

    steps, fives = _automaton()
    return HandTables(
        np.where(wild, _WILD, cards // 4).astype(np.uint8),
        np.where(wild, 15, 1 << cards % 4).astype(np.uint8),
        steps,
        np.array([best(ranks, flush) for ranks in fives for flush in (False, True)], np.uint8),
    )


@cache
def _automaton() -> tuple[Array, list[_Ranks]]:
    """Its steps, and the ranks of its last states."""
    *levels, fives = (list(combinations_with_replacement(_RANKS, size)) for size in range(6))
    partial = [ranks for level in levels for ranks in level]
    state = {ranks: len(_RANKS) * at for at, ranks in enumerate(partial)}
    state |= {ranks: 2 * at for at, ranks in enumerate(fives)}
    steps = [state[tuple(sorted((*ranks, rank)))] for ranks in partial for rank in _RANKS]
    return np.array(steps, np.uint16), fives


def _made_by(hands: list[PayingHand], ranks: _Ranks, flush: bool, wilds: bool) -> frozenset[int]:
    """The places of the hands that these ranks make. With `wilds`, some stand for wild cards."""
    top = poker.straight_top(tuple(sorted((poker.HEIGHTS[rank] for rank in ranks), reverse=True)))
    sizes, groups = poker.by_groups(ranks)
    kinds = {
        "two-pair": sizes[:2] in ((2, 2), (3, 2)),
        "three-of-a-kind": sizes[0] >= 3,
        "straight": top,
        "flush": flush,
        "full-house": sizes == (3, 2),
        "straight-flush": top and flush,
        "wild-royal-flush" if wilds else "royal-flush": top == poker.ACE and flush,
    }
    found = {place for place, hand in enumerate(hands) if kinds.get(hand.kind)}
    for size, rank in zip(sizes, groups, strict=True):
        for least, kind in ((2, "pair"), (4, "four-of-a-kind"), (5, "five-of-a-kind")):
            if size >= least:
                found |= _narrowest(hands, kind, rank, groups[-1])
    return frozenset(found)


def _narrowest(hands: list[PayingHand], kind: str, rank: int, kicker: int) -> set[int]:
    fitting = [
        place
        for place, hand in enumerate(hands)
        if hand.kind == kind and rank in hand.ranks and kicker in hand.kickers
    ]
    return {*fitting[-1:]}


@kernel
def _rank(
    cards: Bytes, width: int, first: int, ranks: Bytes, suits: Bytes, steps: Array, outcomes: Bytes
) -> Array:
    """The outcome of each row of `width` cards, by the five from place `first` on."""
    found = np.empty(len(cards) // width, np.uint16)
    for row in range(len(found)):
        state, shared = 0, 15
        for place in range(5):
            card = cards[index(row * width + first + place)]
            state = steps[index(state + ranks[card])]
            shared &= suits[card]
        found[index(row)] = outcomes[index(state + (shared != 0))]
    return found
