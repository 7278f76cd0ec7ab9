"""The record of a test of draws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rng.battery import Merge, Tally
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.record import StatisticalTest
from rng.stats.result import Result


@dataclass(frozen=True, kw_only=True, eq=False)
class DrawTest(StatisticalTest):
    """The battery for draws runs each of these that a module of `rng.outcomes` defines."""

    needs: Callable[[Design], float | None]
    """The least number of draws, or None if the test does not apply to this shape."""
    tally: Callable[[Block], Tally]
    """Tests may share one. Its keys must differ from those of every other."""
    merges: Mapping[str, Merge] = field(default_factory=dict)
    """For the keys of its tally that are not merged by adding."""
    judge: Callable[[Design, Tally], Result]
    normal: bool = False
    """Whether its null is a normal curve, which fits a rare prize only in billions of draws."""
    evidence: str | None = None
    """For a finding of dependence: a format that takes the statistic, and then its mean."""
