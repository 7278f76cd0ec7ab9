"""The parts of one test of draws."""

from collections.abc import Callable
from dataclasses import dataclass

from rng.battery import Tally
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.stats.result import Result


@dataclass(frozen=True)
class Check:
    id: str
    needs: Callable[[Design], float | None]
    """The least number of draws, or None if the test does not apply to this shape."""
    tally: Callable[[Block], Tally]
    """Tests may share one. Blocks' tallies are added, except as `merge` says."""
    judge: Callable[[Design, Tally], Result]
    normal: bool = False
    """Whether its null is a normal curve, which fits a rare prize only in billions of draws."""
