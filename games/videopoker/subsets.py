"""Numbers every set of up to five cards, so that arrays can hold something for each.

The sets of one size are in colexicographic order: by their highest card, then their next, and so
on. A hold is five bits, of which the lowest is for the hand's lowest card.
"""

import math

import numpy as np

from rng.arrays import Array, Bytes
from rng.jit import inline

HOLDS = 32
EVERY_CARD = HOLDS - 1
SIZES = np.array([hold.bit_count() for hold in range(HOLDS)])
CHOOSE = np.array([[math.comb(card, size) for card in range(64)] for size in range(6)], np.int32)
"""By size and card. A set's place is the sum of these for its first card, its second, and so on."""
_STARTS = np.cumsum([0, *(math.comb(53, size) for size in range(5))])
SMALLER_SETS = int(_STARTS[5])
"""The sets of under five cards come first, so this is the number of the first hand."""
_ADDS = (CHOOSE + np.diff(_STARTS, prepend=0)[:, None]).astype(np.int32)


def every_hand(deck: int) -> Bytes:
    """In order, each from its lowest card."""
    sets = np.zeros((1, 0), np.uint8)
    for size in range(1, 6):
        counts = CHOOSE[size - 1, :deck]
        lower = np.concatenate([sets[:count] for count in counts])
        sets = np.column_stack([lower, np.arange(deck, dtype=np.uint8).repeat(counts)])
    return sets


@inline
def number_subsets(hands: Bytes, row: int, numbers: Array) -> None:
    """Fills in, by hold, the number of the set that it keeps of a sorted hand."""
    numbers[0] = 0
    for place in range(5):
        card = hands[row, place]
        for lower in range(1 << place):
            numbers[lower + (1 << place)] = numbers[lower] + _ADDS[SIZES[lower] + 1, card]
