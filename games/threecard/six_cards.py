"""The best poker hand among six cards, as the engine finds it. Theory has code of its own."""

from functools import cache

import numpy as np

from games.cards import DECK
from games.showdown import FIVE_CARD_HANDS
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

_PAIR, _TWO_PAIR, _TRIPS, _STRAIGHT, _FLUSH, _FULL, _QUADS, _STRAIGHT_FLUSH, _ROYAL = range(
    1, len(FIVE_CARD_HANDS)
)
_BITS = np.array([1 << 16 * (card % 4) + card // 4 for card in range(DECK)])
_ONE_SUIT = (1 << 13) - 1


def best_of_six(deals: Bytes) -> Array:
    """By row: a place in FIVE_CARD_HANDS."""
    return _best(deals.ravel(), *_by_ranks())


@cache
def _by_ranks() -> tuple[Bytes, Bytes]:
    """By the bits of some ranks: what they make in any suits, and in one suit."""
    ranks = np.arange(_ONE_SUIT + 1)
    both_aces = ranks | (ranks & 1) << 13
    runs = [both_aces >> low & 31 == 31 for low in range(10)]
    straight, flush = np.any(runs, axis=0), np.bitwise_count(ranks) >= 5
    suited = np.select([runs[-1], straight, flush], [_ROYAL, _STRAIGHT_FLUSH, _FLUSH])
    return (_STRAIGHT * straight).astype(np.uint8), suited.astype(np.uint8)


@kernel
def _best(cards: Bytes, unsuited: Bytes, suited: Bytes) -> Array:
    """A hand is a word of rank bits for each suit. Going through the suits gives the ranks that it
    has once, twice, three and four times."""
    found = np.empty(len(cards) // 6, np.uint16)
    for row in range(len(found)):
        bits = once = twice = thrice = quads = best = 0
        for place in range(6):
            bits |= _BITS[cards[index(6 * row + place)]]
        for suit in range(4):
            own = bits >> 16 * suit & _ONE_SUIT
            quads, thrice = thrice & own, thrice | twice & own
            twice, once = twice | once & own, once | own
            best = max(best, suited[index(own)])
        two_ranks = twice & twice - 1 != 0
        pairs = _PAIR * (twice != 0) + (_TWO_PAIR - _PAIR) * two_ranks
        trips = (_TRIPS + (_FULL - _TRIPS) * two_ranks) * (thrice != 0)
        found[index(row)] = max(best, unsuited[index(once)], pairs, trips, _QUADS * (quads != 0))
    return found
