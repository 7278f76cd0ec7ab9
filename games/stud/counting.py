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
from rng.jit import kernel

_SUIT_SPLITS = ((5,), (4, 1), (3, 2), (3, 1, 1), (2, 2, 1), (2, 1, 1, 1))
_CHOOSE = np.array([[math.comb(n, k) for k in range(6)] for n in range(5)])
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
    ranks = np.array(list(combinations_with_replacement(range(13), 5)))
    suits, copies = map(np.array, zip(*_hands(), strict=True))
    names = held @ 6 ** np.arange(13)
    as_name = (np.arange(1 << 13)[:, None] >> np.arange(13) & 1) @ 6 ** np.arange(13)
    by_name = np.argsort(names)
    rank_set = by_name[np.searchsorted(names, as_name[suits].sum(axis=1), sorter=by_name)]
    kinds = 2 * rank_set + (suits[:, 1] == 0)

    ends = np.zeros((len(suits), 52, 4), np.int32)
    situations = np.zeros((len(suits), 52), np.int64)
    _count(suits, kinds, ranks, held, worths, ends, situations)
    return Deals(copies, kinds, worths[kinds], ends, situations)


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
def by_ranks(kind: int, held: Array, worths: Array, out: Array) -> None:
    """By the rank of a given card that the dealer shows, and by end."""
    for dealer in range(len(held)):
        ways = 1
        for rank in range(13):
            ways *= _CHOOSE[4 - held[kind // 2, rank], held[dealer, rank]]
        end = end_of(worths[kind], worths[2 * dealer])
        for rank in range(13):
            if ways and held[dealer, rank]:
                out[rank, end] += ways * held[dealer, rank] // (4 - held[kind // 2, rank])


@kernel
def _count(
    suits: Array, kinds: Array, ranks: Array, held: Array, worths: Array, ends: Array, keys: Array
) -> None:
    """For each player's hand and each card that the dealer may show: how many of the dealer's
    hands end in each way, into `ends`, and the key of that situation, into `keys`.

    Dealers' hands are first counted by their ranks alone, once for each kind of player's hand. The
    few flushes that the player's cards leave possible are then moved to their true end.
    """
    flushes = [dealer for dealer in range(len(held)) if held[dealer].max() == 1]
    masks = [np.sum(1 << ranks[dealer]) for dealer in flushes]
    plain = np.zeros((len(worths), 13, 4), np.int64)
    for hand in range(len(suits)):
        kind = kinds[hand]
        if not plain[kind].any():
            by_ranks(kind, held, worths, plain[kind])
        for i, dealer in enumerate(flushes):
            was = end_of(worths[kind], worths[2 * dealer])
            now = end_of(worths[kind], worths[2 * dealer + 1])
            for suit in range(4):
                if was != now and not masks[i] & suits[hand, suit]:
                    for place in range(5):
                        ends[hand, 4 * ranks[dealer, place] + suit, was] -= 1
                        ends[hand, 4 * ranks[dealer, place] + suit, now] += 1
        for card in range(52):
            keys[hand, card] = situation(suits[hand], card // 4, card % 4)
            if not suits[hand, card % 4] >> card // 4 & 1:
                for end in range(4):
                    ends[hand, card, end] += plain[kind, card // 4, end]
