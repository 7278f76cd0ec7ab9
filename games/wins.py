"""For a game with too many different wins to list. Each round carries its own win, in credits, and
its outcome is only the class of that win."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from games.long_count import LongCount
from games.odds import Figures
from rng.arrays import Array, Counts, Floats

LEAST_CHANCE = 1e-12
"""A smaller one in a law may be mostly the rounding of a transform."""
Counted: TypeAlias = Mapping[str, Counts]
"""Further things that rounds are counted by, such as a reel's stops. Each has a name."""


def added(first: Counted, second: Counted) -> dict[str, Counts]:
    return {name: first.get(name, 0) + second.get(name, 0) for name in {**first, **second}}  # type: ignore[misc]


class Chances(NamedTuple):
    """Of the cells of one count. Where just two cells have no names, the second is a hit."""

    chances: Floats
    cell: Callable[[int], str] | None = None
    exact: bool = True
    """False if they come from the estimate."""


class Estimate(NamedTuple):
    rounds: int
    intervals: Mapping[str, tuple[float, float]]
    """Of the rtp, the sd and the hit_rate, and of each of `other_rtps`."""
    trials: Mapping[str, float]
    """By the name of a count that is not `exact`: its trials in a round."""
    seldom_drawn: tuple[str, ...] = ()
    """Prizes that matter, but came too seldom to be measured. The intervals allow for them."""


@dataclass(frozen=True, kw_only=True)
class WinLaw:
    """What theory knows of a round's win."""

    credits: Array
    chances: Floats
    """Of each of those. They are right to double precision, unless there is an `estimate`."""
    rtp: Fraction
    is_fraction: bool
    """Whether `rtp` is exact, and not a float."""
    sd: float
    hit_rate: Fraction
    any_hit_rate: Fraction
    """With the rounds that only start a feature."""
    top_award: tuple[str, float]
    """What it is, and how often it comes in a round."""
    other_rtps: Mapping[str, Fraction]
    """By another way to play, such as "on 5 lines". The floor holds for each."""
    counted: Mapping[str, Chances]
    draws_per_round: float
    estimate: Estimate | None = None


@dataclass(frozen=True, kw_only=True)
class OwnWins:
    bet: str
    stake: int
    """In credits."""
    classes_of: Callable[[Array], Array]
    """By win: the code of an outcome that has such wins."""
    count: LongCount
    make_law: Callable[[], WinLaw]
    par_sheet: Callable[[WinLaw], dict[str, Any]]
    """The fields of the results document's PAR sheet."""
    hits: str
    """The name of the count that gives the hit rate."""
    not_covered: tuple[str, ...] = ()

    @cached_property
    def law(self) -> WinLaw:
        return self.make_law()


class WinFigures(NamedTuple):
    rtp: Fraction
    sd: float
    hit_rate: Fraction


@dataclass(frozen=True)
class BandedFigures(Figures):
    """Each line is a band of wins, at its mean. The figures are those of the wins themselves."""

    wins: WinFigures

    @cached_property
    def house_edge(self) -> Fraction:
        return 1 - self.wins.rtp

    @cached_property
    def sd(self) -> float:
        return self.wins.sd

    @cached_property
    def rtp_sd(self) -> float:
        return self.wins.sd

    @cached_property
    def hit_rate(self) -> Fraction:
        return self.wins.hit_rate


def to_nine_digits(value: float) -> float:
    """Without the last digits, which a transform can round otherwise on another processor."""
    return round(value, 8 - math.floor(math.log10(abs(value)))) if value else 0.0
