"""The record of a test of structure."""

from collections.abc import Callable
from dataclasses import dataclass

from rng.arrays import Array
from rng.raw.record import RawTest
from rng.raw.values import ValueStretch
from rng.stats.result import Result


@dataclass(frozen=True, kw_only=True, eq=False)
class StructureTest(RawTest):
    """The standard battery runs each of these that a module of `rng.raw.structure` defines."""

    least_values: int
    most_stretches: int | None = None
    """For a test that a few stretches serve as well as all of them."""
    tally: Callable[[ValueStretch], Array]
    """Whole numbers, which are added over the stretches. All stretches have the same length."""
    judge: Callable[[Array], Result]
