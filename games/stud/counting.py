"""For every player's hand and dealer's card, counts how the 163,185 ways to go on end.

Suit symmetry leaves 134,459 player's hands. The dealer's are counted by their ranks alone, as if
none were a flush, and then each flush is moved to where it belongs.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, combinations_with_replacement, product

import numpy as np

from games.stud.strategy import situation
from rng.arrays import Array
from rng.jit import index, kernel

_SUIT_SPLITS = ((5,), (4, 1), (3, 2), (3, 1, 1), (2, 2, 1), (2, 1, 1, 1))
_PATTERNS = {(2, 1, 1, 1): 1, (2, 2, 1): 2, (3, 1, 1): 3, (3, 2): 6, (4, 1): 7}
_DIGITS = 15**5


def worth(ranks: tuple[int, ...], flush: bool) -> int:
    """The hand's class, then its cards in the order that breaks ties, as digits to base 15."""
    tally = Counter(14 if rank == 0 else rank + 1 for rank in ranks)
    cards = sorted(tally.elements(), key=lambda card: (tally[card], card), reverse=True)
    if cards == [14, 5, 4, 3, 2]:
        cards = [5, 4, 3, 2, 1]
    if len(tally) < 5:
        hand = _PATTERNS.get(tuple(sorted(tally.values(), reverse=True)), 0)
    elif cards[0] - cards[4] == 4:
        hand = 4 if not flush else 9 if cards[0] == 14 else 8
    else:
        hand = 5 if flush else 0
    return hand * _DIGITS + sum(card * 15**place for place, card in enumerate(reversed(cards)))


_ACE_KING = worth((0, 1, 2, 3, 12), flush=False)


@dataclass(frozen=True)
class Deals:
    """A row for each of the player's hands, up to the names of the suits."""

    copies: Array
    kinds: Array
    worths: Array
    ends: Array
    """By hand, dealer's card and end: dealer unqualified, then the player wins, ties, loses."""
    situations: Array
    """By hand and dealer's card."""

    @property
    def classes(self) -> Array:
        return self.worths // _DIGITS


def rank_sets() -> tuple[Array, Array]:
    """For each set of five ranks, how many it holds of each rank. And by kind, a hand's worth."""
    sets = list(combinations_with_replacement(range(13), 5))
    worths = np.array([worth(ranks, flush) for ranks in sets for flush in (False, True)])
    return np.array([np.bincount(ranks, minlength=13) for ranks in sets]), worths


def count_deals() -> Deals:
    held, worths = rank_sets()
    suits, copies = map(np.array, zip(*_hands(), strict=True))
    names = held @ 6 ** np.arange(13)
    as_name = (np.arange(1 << 13)[:, None] >> np.arange(13) & 1) @ 6 ** np.arange(13)
    by_name = np.argsort(names)
    rank_set = by_name[np.searchsorted(names, as_name[suits].sum(axis=1), sorter=by_name)]
    kinds = 2 * rank_set + (suits[:, 1] == 0)

    ends = np.empty((len(suits), 13, 4, 4), np.int32)
    situations = np.empty((len(suits), 13, 4), np.int64)
    _spread(suits, kinds, ends_by_ranks(np.unique(kinds), held, worths), ends, situations)
    _move_flushes(suits, worths[kinds], held, worths, ends)
    return Deals(copies, kinds, worths[kinds], ends.reshape(-1, 52, 4), situations.reshape(-1, 52))


def ends_by_ranks(kinds: Array, held: Array, worths: Array) -> Array:
    """By the kind of the player's hand, the rank of a given card that the dealer shows, and end.
    Only these `kinds` are filled in, and no dealer's hand counts as a flush."""
    ranks = np.array(list(combinations_with_replacement(range(13), 5)))
    repeats = np.column_stack([(ranks[:, :at] == ranks[:, [at]]).sum(axis=1) for at in range(5)])
    orders = math.factorial(5) // (repeats + 1).prod(axis=1)
    ends = np.zeros((len(worths), 13, 4), np.int64)
    _count_by_ranks(kinds, held, ranks, repeats, orders, worths, ends)
    return ends


def _hands() -> Iterator[tuple[tuple[int, ...], int]]:
    """The ranks held in each suit, as bits, and how many hands look like that."""
    masks = {n: [sum(1 << r for r in c) for c in combinations(range(13), n)] for n in range(6)}
    for split in _SUIT_SPLITS:
        groups = Counter((*split, 0, 0, 0)[:4])
        options = (combinations_with_replacement(masks[n], suits) for n, suits in groups.items())
        for choice in product(*options):
            hand = tuple(chain(*choice))
            yield hand, 24 // math.prod(math.factorial(hand.count(mask)) for mask in set(hand))


@kernel
def end_of(player: int, dealer: int) -> int:
    """From two worths: 0 if the dealer does not qualify, or 1, 2, 3 for a win, tie or loss."""
    if dealer < _ACE_KING:
        return 0
    return 1 if player > dealer else 2 if player == dealer else 3


@kernel
def _count_by_ranks(
    kinds: Array,
    held: Array,
    ranks: Array,
    repeats: Array,
    orders: Array,
    worths: Array,
    out: Array,
) -> None:
    """Fills in `out`, as `ends_by_ranks` gives it.

    For each of the dealer's five `ranks`, `repeats` says how many before it are the same. `orders`
    is how many ways there are to arrange them. Hands are counted in all 120 orders of their cards.
    """
    for kind in kinds:
        player, taken, ordered = worths[kind], held[kind // 2], np.zeros((13, 4), np.int64)
        for row in range(len(ranks)):
            ways, end = orders[row], end_of(player, worths[2 * row])
            for place in range(5):
                ways *= 4 - taken[index(ranks[row, place])] - repeats[row, place]
            for place in range(5):
                ordered[index(ranks[row, place]), index(end)] += ways
        for rank in range(13):
            for end in range(4):
                out[kind, rank, end] = ordered[rank, end] // (120 * max(1, 4 - taken[rank]))


@kernel
def _spread(suits: Array, kinds: Array, plain: Array, ends: Array, keys: Array) -> None:
    """Gives each hand its kind's counts for every card that it does not hold, into `ends`, and the
    key of each situation, into `keys`. Both are by hand, and by the rank and suit that is shown."""
    for hand in range(len(suits)):
        for rank in range(13):
            for suit in range(4):
                keys[hand, rank, suit] = situation(suits[hand], rank, suit)
                is_left = 1 - (suits[hand, suit] >> rank & 1)
                for end in range(4):
                    ends[hand, rank, suit, end] = is_left * plain[kinds[hand], rank, end]


def _move_flushes(suits: Array, players: Array, held: Array, worths: Array, ends: Array) -> None:
    """Moves each flush that the player's cards leave possible to its true end.

    Sets of five different ranks have the same order of worth, whether or not they are flushes. In
    that order, each end is one stretch of them, so running totals give its count.
    """
    sets = np.flatnonzero(held.max(axis=1) == 1)
    sets = sets[np.argsort(worths[2 * sets])]
    holds, masks = held[sets].astype(np.int16), held[sets] @ (1 << np.arange(13))

    def stretches(dealers: Array) -> Array:
        """By hand: the five places at which the four ends start and stop."""
        qualified = np.searchsorted(dealers, _ACE_KING)
        tie = [
            np.searchsorted(dealers, players, side).clip(qualified) for side in ("left", "right")
        ]
        return np.column_stack(np.broadcast_arrays(0, qualified, *tie, len(dealers)))

    was, now = stretches(worths[2 * sets]), stretches(worths[2 * sets + 1])
    totals, by_mask = np.zeros((len(sets) + 1, 13), np.int16), np.argsort(suits, axis=None)
    taken, starts = np.unique(suits.ravel()[by_mask], return_index=True)
    for mask, places in zip(taken, np.split(by_mask, starts[1:]), strict=True):
        np.cumsum(holds * (masks & mask == 0)[:, None], axis=0, out=totals[1:])
        hands, suit = np.divmod(places, 4)
        moved = np.diff(totals[now[hands]] - totals[was[hands]], axis=1)
        ends[hands, :, suit] += moved.transpose(0, 2, 1)
