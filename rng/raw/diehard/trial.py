"""The record of a Diehard test, and the forms in which the tests read integers."""

from collections.abc import Callable
from dataclasses import dataclass

from rng.arrays import Array, Counts
from rng.raw.record import RawTest
from rng.stats.result import Result
from rng.stats.spread import Scores

SUITE = "the Diehard tests"
BYTE_NAMES = [f"bits {low}-{low + 7}" for low in range(0, 32, 8)]


@dataclass(frozen=True, kw_only=True, eq=False)
class DiehardTest(RawTest):
    source: str = "Marsaglia's Diehard battery, 1995"
    suite: str | None = SUITE
    least: int
    """How many integers it needs. Each part of a stretch holds about that many."""
    by_part: Callable[[Array], Counts]
    """From a stretch of integers to whole numbers for each of its parts."""
    judge: Callable[[Counts], list[Result]]
    """From their sums over all parts of all stretches."""
    score: Callable[[Counts], list[Scores]]
    """Each part by itself."""


def trials(integers: Array, size: int) -> Array:
    """As many rows of `size` as there are integers to fill."""
    return integers[: len(integers) // size * size].reshape(-1, size)


def byte_columns(integers: Array) -> Array:
    """A row for each of BYTE_NAMES."""
    return integers.view("u1").reshape(-1, 4).T.copy()
