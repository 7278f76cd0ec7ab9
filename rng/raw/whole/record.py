"""The record of a test over every word, and the block of words that it counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array, Bytes, Counts
from rng.battery import Tally
from rng.lazy import lazy
from rng.raw.record import RawTest
from rng.raw.words import Words
from rng.stats.result import Result

PARTS = 32
"""The data is counted in this many equal parts, which the test of drift compares."""
LEAST_BITS_FOR_SPREAD = 8 << 21


def part_edges(words: Words) -> Counts:
    """The first word of each part, and the end."""
    return np.array([part * words.count // PARTS for part in range(PARTS + 1)])


def unit_bits(words: Words) -> int:
    """The tests of bytes, gaps and weights take words narrower than a byte as a stream of bytes."""
    return max(8, words.bits)


@dataclass(frozen=True, eq=False)
class WordBlock:
    words: Words
    start: int
    rows: Array

    @lazy
    def stream(self) -> Bytes:
        """The whole bytes of its stream of bits. The last block of narrow words may have none."""
        return self.words.stream(self.rows)[: len(self.rows) * self.words.bits // 8]

    @property
    def scores_parts(self) -> bool:
        """Whether the data is long enough for the test of spread, which reads such scores."""
        return self.words.total_bits >= LEAST_BITS_FOR_SPREAD and len(self.stream) > 0

    @property
    def units(self) -> Array:
        """The words, or the stream's bytes if words are narrower than that."""
        return self.rows if self.words.bits >= 8 else self.stream


@dataclass(frozen=True, kw_only=True, eq=False)
class WordTest(RawTest):
    """The standard battery runs each of these that a module of `rng.raw.whole` defines."""

    least_bits: Callable[[Words], int]
    tally: Callable[[WordBlock], Tally]
    """Whole numbers, which are added over all blocks. Tests may share one. Its keys must differ
    from those of every other. It runs even where the data is too short for the judge."""
    judge: Callable[[Words, Tally], list[Result]]
