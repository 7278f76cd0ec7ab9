"""Raw words as values that are wide enough to test, and the bit streams that are cut from them."""

from dataclasses import dataclass

import numpy as np

from rng.arrays import Array, Bytes
from rng.lazy import lazy
from rng.raw.words import Words
from rng.stats.result import Result, too_few

SELECTIONS = ("all bits", "lowest 8 bits", "lowest bit", "highest bit")
"""The names of `ValueStretch.selections`."""

_NARROW = 16


def value_bits(words: Words) -> int:
    """A value is a word. Narrow words are often parts of wider ones, so they are joined."""
    return words.bits if words.bits > _NARROW else 32


def value_count(words: Words, rows: int) -> int:
    """The values in so many words."""
    return rows * words.bits // value_bits(words)


def words_for(words: Words, values: int) -> int:
    """The words that make so many values."""
    return -(-values * value_bits(words) // words.bits)


def shortfall(test: str, words: Words, values: int) -> Result | None:
    """The result of a test that needs so many values, if the data has fewer."""
    have, need = words.total_bits, values * value_bits(words)
    return too_few(test, have, need, "bits") if have < need else None


@dataclass(frozen=True, eq=False)
class ValueStretch:
    """One stretch of the data."""

    words: Words
    rows: Array

    @property
    def bits(self) -> int:
        return value_bits(self.words)

    @lazy
    def stream(self) -> Bytes:
        """The whole bytes of its stream of bits."""
        return self.words.stream(self.rows)[: len(self.rows) * self.words.bits // 8]

    @lazy
    def array(self) -> Array:
        if self.words.bits > _NARROW:
            return self.rows
        order = ">" if self.words.packed or self.words.endian == "big" else "<"
        whole = self.stream[: len(self.stream) // 4 * 4]
        return whole.view(f"{order}u4").astype(np.uint32, copy=False)

    @lazy
    def selections(self) -> tuple[Bytes, ...]:
        """Streams of chosen bits from each value. A weak bit is lost among the others otherwise."""
        whole = len(self.array) // 8 * 8
        lowest = self.array.astype(np.uint8)
        highest = self.array[:whole] >= 1 << self.bits - 1
        return self.stream, lowest, np.packbits(lowest[:whole] & 1), np.packbits(highest)
