"""Exact theory: the ways to each outcome, and every figure that follows from them."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from games.bets import Line
from rng.arrays import Array

Strategy = Mapping[str, Array]
"""Decisions that theory derives and the engine is given."""


@dataclass(frozen=True)
class Chart:
    title: str
    columns: list[str]
    rows: dict[str, list[str]]
    key: str


@dataclass(frozen=True)
class Theory:
    ways: Mapping[Any, int]
    """By outcome. Those left out cannot happen."""
    total: int
    """The number of deals, worked out apart from `ways`, so that a slip in counting shows."""
    counted: bool = True
    """False where `ways` are weights, exact to double precision, rather than numbers of deals."""
    strategy: Strategy = field(default_factory=dict)
    strategy_text: str | None = None
    charts: Sequence[Chart] = ()


@dataclass(frozen=True)
class Figures:
    """What a bet returns, over deals in theory or over rounds played."""

    lines: Sequence[Line]
    counts: Sequence[int]

    @cached_property
    def total(self) -> int:
        return sum(self.counts)

    def mean(self, value: Callable[[Line], Fraction]) -> Fraction:
        pairs = zip(self.lines, self.counts, strict=True)
        return Fraction(sum(value(line) * count for line, count in pairs), self.total)

    @cached_property
    def house_edge(self) -> Fraction:
        """The loss per unit of initial stake."""
        return -self.mean(lambda line: line.net)

    @cached_property
    def staked(self) -> Fraction:
        return self.mean(lambda line: line.staked)

    @cached_property
    def rtp(self) -> Fraction:
        """Money returned over all money staked."""
        return 1 - self.house_edge / self.staked

    @cached_property
    def sd(self) -> float:
        """Of one round's net win, per unit of initial stake."""
        return math.sqrt(self.mean(lambda line: (line.net + self.house_edge) ** 2))

    @cached_property
    def rtp_sd(self) -> float:
        """The RTP of n rounds has this standard deviation, over the root of n."""
        spread = self.mean(lambda line: (line.returned - self.rtp * line.staked) ** 2)
        return math.sqrt(spread / self.staked**2)

    @cached_property
    def hit_rate(self) -> Fraction:
        """How often the player comes out ahead."""
        return self.mean(lambda line: Fraction(line.net > 0))


def codes(outcomes: Sequence[Hashable]) -> dict[Any, int]:
    """Each outcome's code, which is its place in the game's list."""
    return {outcome: code for code, outcome in enumerate(outcomes)}
