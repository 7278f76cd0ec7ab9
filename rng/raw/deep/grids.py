"""Successive values as points in a grid, which birthday spacings and collisions both count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rng.arrays import Array
from rng.battery import Piece
from rng.jit import index, kernel
from rng.raw.deep.record import STRETCH
from rng.raw.values import ValueStretch, value_count, words_for
from rng.raw.words import Words, evenly_spaced

ENDS: tuple[Literal["lowest", "highest"], ...] = ("lowest", "highest")
_MOST_STRETCHES = 4


@dataclass(frozen=True)
class PointGrid:
    """A point has `bits` bits, from one `end`, of each of `dimensions` values in a row."""

    dimensions: int
    bits: int
    end: Literal["lowest", "highest"]
    values: int
    """How many it reads from each stretch."""

    @property
    def cells(self) -> int:
        return 1 << self.dimensions * self.bits

    def __str__(self) -> str:
        return f"{self.end} {self.bits} bits of {self.dimensions} in a row"

    def points(self, values: ValueStretch, coordinates: int, step: int) -> Array:
        """The cell of each point, where one starts every `step` values."""
        shift = 0 if self.end == "lowest" else values.bits - self.bits
        return _points(values.array[: self.values], shift, self.bits, coordinates, step)


@kernel
def _points(values: Array, shift: int, bits: int, coordinates: int, step: int) -> Array:
    """Joins `bits` bits, from bit `shift`, of each coordinate. The first takes the lowest place."""
    points = np.empty((len(values) - coordinates) // step + 1, np.uint64)
    mask = ~np.uint64(0) >> np.uint64(64 - bits)
    for i in range(len(points)):
        point = np.uint64(0)
        for place in range(coordinates):
            coordinate = np.uint64(values[index(i * step + place)]) >> np.uint64(shift) & mask
            point |= coordinate << np.uint64(place * bits)
        points[i] = point
    return points


def stretch_values(words: Words) -> int:
    return value_count(words, min(words.count, STRETCH))


def stretch_count(words: Words) -> int:
    return min(_MOST_STRETCHES, max(1, words.count // STRETCH))


def grid_pieces(words: Words, grids: Sequence[PointGrid]) -> Iterator[Piece]:
    """One for each stretch and grid. Its `work` is the grid's number."""
    for start in evenly_spaced(stretch_count(words), min(words.count, STRETCH), words.count):
        for number, grid in enumerate(grids):
            yield Piece(start, words_for(words, grid.values), number)
