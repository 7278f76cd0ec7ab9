"""The record of a method of prediction, and the values that it is tried on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.predict.proof import Proof
from rng.record import StatisticalTest, Topic


@dataclass(frozen=True, eq=False)
class Output:
    """A generator's successive values, each less `low`, and so from 0 to `size` - 1."""

    values: Array
    size: int
    low: int
    strides: tuple[int, ...]
    """Try every so many values, in case these are pieces of wider words."""
    endian: str | None
    """Given for whole bytes of raw output, which can be grouped into words of another width."""

    def groupings(self) -> Iterator[tuple[Array, int]]:
        """The values as they are, and as words of 32 and of 64 bits. Each comes with its range."""
        yield self.values, self.size
        if self.endian:
            order = "<" if self.endian == "little" else ">"
            data = self.values.astype(f"{order}u{self.values.itemsize}").tobytes()
            for width in {4, 8} - {self.values.itemsize}:
                yield np.frombuffer(data, f"{order}u{width}", len(data) // width), 256**width


@dataclass(frozen=True, kw_only=True, eq=False)
class PredictionTest(StatisticalTest):
    """The predictor tries each of these that a module of `rng.predict` defines."""

    topic: Topic = "prediction"
    flaw: str = "predictable"
    applies: Callable[[int], bool]
    """From the size of the range."""
    least_values: int
    most_values: Callable[[int], int]
    """How many it reads, given the widest stride."""
    attempts: Callable[[Output], Iterator[Proof | None]]
    whole_values: bool = True
    """Whether it predicts whole values, which says more than single bits do."""
