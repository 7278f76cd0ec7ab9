"""The tests over every word, taken on each part of a piece by itself."""

import numpy as np

from rng.arrays import Array, Counts
from rng.raw.parts import good_by_part, pearson_by_part, three_lengths
from rng.raw.whole.succession import GAP_CHANCES, weight_classes
from rng.stats.spread import tally_spread


def bytes_spread(counts: Array, bits: int) -> Counts:
    """`counts` is by part, byte of the word, and value."""
    whole, spare = divmod(bits, 8)
    tables = [counts[:, :whole]] if whole else []
    if spare:
        tables.append(counts[:, whole, : 1 << spare])
    return tally_spread(
        *(
            pearson_by_part(parts, np.full(table.shape[-1], 1 / table.shape[-1]))
            for table in tables
            for parts in three_lengths(table)
        )
    )


def pairs_spread(counts: Array, total: Array) -> Counts:
    even = np.full(256, 1 / 256)
    return tally_spread(good_by_part(counts, even), good_by_part(total[None], even))


def gaps_spread(counts: Array) -> Counts:
    return tally_spread(*(pearson_by_part(parts, GAP_CHANCES) for parts in three_lengths(counts)))


def weights_spread(counts: Array, bits: int) -> Counts:
    """For pairs of words, and for the longest tuples."""
    chances = weight_classes(bits)[1]
    return tally_spread(
        *(
            good_by_part(tuples, chances)
            for parts in (counts, counts.sum(axis=0, keepdims=True))
            for tuples in (parts.reshape(*parts.shape[:3], -1).sum(axis=-1), parts)
        )
    )
