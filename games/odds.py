"""Exact theory: the ways to each outcome, and every figure that follows from them."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

from games.bets import Line
from games.numbers import spell_amount
from rng.arrays import Array

_MOST_LINES = 200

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

    @cached_property
    def _whole(self) -> tuple[int, list[tuple[int, int, int]]]:
        """A common denominator. Then for each line that came up: its count, net and stake."""
        met = [
            (n, line.net, line.staked) for line, n in zip(self.lines, self.counts, strict=True) if n
        ]
        unit = math.lcm(*{each.denominator for _, *amounts in met for each in amounts})
        return unit, [
            (n, net.numerator * unit // net.denominator, own.numerator * unit // own.denominator)
            for n, net, own in met
        ]

    def _moment(self, of_net: int, of_stake: int) -> Fraction:
        """The mean of the net win and the stake, each to its power, multiplied."""
        unit, lines = self._whole
        whole = sum(count * net**of_net * staked**of_stake for count, net, staked in lines)
        return Fraction(whole, self.total * unit ** (of_net + of_stake))

    @cached_property
    def house_edge(self) -> Fraction:
        """The loss per unit of initial stake."""
        return -self._moment(1, 0)

    @cached_property
    def staked(self) -> Fraction:
        return self._moment(0, 1)

    @cached_property
    def rtp(self) -> Fraction:
        """Money returned over all money staked."""
        return 1 - self.house_edge / self.staked

    @cached_property
    def sd(self) -> float:
        """Of one round's net win, per unit of initial stake."""
        return math.sqrt(self._moment(2, 0) - self.house_edge**2)

    @cached_property
    def rtp_sd(self) -> float:
        """The RTP of n rounds has this standard deviation, over the root of n."""
        kept = 1 - self.rtp
        spread = self._moment(2, 0) + 2 * kept * self._moment(1, 1) + kept**2 * self._moment(0, 2)
        return math.sqrt(spread / self.staked**2)

    @cached_property
    def hit_rate(self) -> Fraction:
        """How often the player comes out ahead."""
        return Fraction(sum(count for count, net, _ in self._whole[1] if net > 0), self.total)

    def capped(self, most: Fraction, with_stakes: bool) -> "Figures":
        """Where a bet wins `most` at most, or `with_stakes` hands back that much at most. A cap
        never takes the stakes themselves."""
        lines = [
            line._replace(net=min(line.net, max(Fraction(0), most - with_stakes * line.staked)))
            for line in self.lines
        ]
        return Figures(lines, self.counts)

    def in_bands(self) -> "Figures":
        """Too many lines to list or test one by one are joined, by the size of what they return.
        A band's net is the mean of its lines. The counts play no part in which are joined."""
        if len(self.lines) <= _MOST_LINES:
            return self
        lines, counts = [], []
        for start, stop in pairwise(_band_edges(self.lines)):
            band = Figures(self.lines[start:stop], self.counts[start:stop])
            high, low = (spell_amount(band.lines[at].returned) for at in (0, -1))
            name = band.lines[0].name if high == low else f"pays {low} to {high}"
            lines.append(Line(name, -band.house_edge, band.staked) if band.total else band.lines[0])
            counts.append(band.total)
        return Figures(lines, counts)


def _band_edges(lines: Sequence[Line]) -> list[int]:
    """`lines` are in falling order. The best and the worst each make a band of their own."""
    steps = (digit * Fraction(10) ** power for power in range(-1, 11) for digit in (1, 2, 5))
    edges = (bisect_right(lines, 1 - step, key=lambda line: -line.net) for step in steps)
    return sorted({0, 1, *edges, len(lines) - 1, len(lines)})


def codes(outcomes: Sequence[Hashable]) -> dict[Any, int]:
    """Each outcome's code, which is its place in the game's list."""
    return {outcome: code for code, outcome in enumerate(outcomes)}
