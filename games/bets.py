"""Bets: what each outcome of a round pays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, NamedTuple

import numpy as np
from typing_extensions import TypeVar

from rng.arrays import Array

Outcome = TypeVar("Outcome", default=Any)


class Line(NamedTuple):
    """One way for a bet to end, per unit of initial stake."""

    name: str
    net: Fraction
    staked: Fraction = Fraction(1)
    """With raises, doubles and splits."""

    @property
    def returned(self) -> Fraction:
        return self.staked + self.net


LOSE = Line("lose", Fraction(-1))
PUSH = Line("tie", Fraction(0))


@dataclass(frozen=True)
class Bet(Generic[Outcome]):
    name: str
    settle: Callable[[Outcome], Line | None]
    """None where the bet is not offered, as with insurance against a six."""
    aliases: tuple[str, ...] = ()
    note: str | None = None
    ruled: Callable[[Outcome], bool] | None = field(default=lambda outcome: True, kw_only=True)
    """The outcomes on which a table's pay rules are tried. None for a bet that cannot have any,
    because they would change how it is best played."""


def plain_bet(name: str, pay: Fraction, wins: Callable[[Outcome], bool]) -> Bet[Outcome]:
    """A bet that wins at fixed odds or is lost."""
    win = Line("win", pay)
    return Bet(name, lambda outcome: win if wins(outcome) else LOSE)


def for_one_line(name: str, returned: Fraction) -> Line:
    """Of a pay "for 1", which includes the stake."""
    return Line(name, returned - 1) if returned else LOSE


def _best_first(line: Line) -> tuple[float, Fraction, Fraction]:
    """The float settles most comparisons, and far sooner than the fraction would."""
    return -float(line.net), -line.net, line.staked


@dataclass(frozen=True, eq=False)
class Settlement:
    """A bet settled on every outcome code, so that one histogram gives all of its figures."""

    bet: str
    lines: tuple[Line, ...]
    line_of: Array
    """For each outcome code, the place of its line in `lines`, or -1 where not offered."""
    note: str | None

    @classmethod
    def of(cls, bet: Bet[Outcome], outcomes: Sequence[Outcome]) -> "Settlement":
        ends = [bet.settle(outcome) for outcome in outcomes]
        # A bet's lines are told apart by name, which is far quicker to hash than a fraction.
        named = {line.name: line for line in ends if line}
        if other := next((line for line in ends if line and line != named[line.name]), None):
            raise ValueError(
                f"the bet {bet.name} has two lines named {other.name!r}, which pay differently. "
                "Give each its own name"
            )
        lines = sorted(named.values(), key=_best_first)
        place = {line.name: i for i, line in enumerate(lines)}
        line_of = np.array([place[end.name] if end else -1 for end in ends])
        return cls(bet.name, tuple(lines), line_of, bet.note)

    @property
    def family(self) -> str:
        """Bets that name a number, such as straight:17, make one family."""
        return self.bet.partition(":")[0]

    def per_line(self, per_outcome: Array) -> list[int]:
        """Add up counts, or ways, by the line that they end on."""
        sums = np.zeros(len(self.lines) + 1, per_outcome.dtype)
        np.add.at(sums, self.line_of, per_outcome)
        return list(map(int, sums[:-1]))

    @cached_property
    def wins(self) -> Array:
        """For each outcome code, whether the player comes out ahead."""
        return np.array([*(line.net > 0 for line in self.lines), False])[self.line_of]
