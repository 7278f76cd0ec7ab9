"""The months of one table in one currency, added up over the audits."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate
from operator import add

import numpy as np

from certify.jobs.audit.rtp.tolerance import tolerated_luck
from certify.jobs.audit.rtp.turnover import DOWN, UP
from certify.pipeline.plans import MonitorPlan
from reports.audit import MonthSums, Window
from reports.export_words import exact_sum
from rng.arrays import Floats


@dataclass(frozen=True)
class Months:
    """The settled bets of one or more months. It has the name of the last."""

    name: str
    rounds: int
    staked: str
    paid: str
    expected: float
    luck: float
    spread: dict[tuple[int, float], tuple[float, float]]
    """By side and reach: the steps, and the sum of their variances."""

    @classmethod
    def of(cls, sums: MonthSums) -> "Months":
        spread = {
            (int(side), reach): (steps, var) for side, reach, steps, var in sums.spread if var
        }
        money = sums.staked, sums.paid, sums.expected, sums.luck
        return cls(sums.month or "", sums.rounds, *money, spread)

    def __add__(self, later: "Months") -> "Months":
        spread = dict(self.spread)
        for key, (steps, variance) in later.spread.items():
            before = spread.get(key, (0, 0))
            spread[key] = before[0] + steps, before[1] + variance
        return Months(
            later.name,
            self.rounds + later.rounds,
            exact_sum([self.staked, later.staked]),
            exact_sum([self.paid, later.paid]),
            self.expected + later.expected,
            self.luck + later.luck,
            spread,
        )

    @property
    def number(self) -> int:
        return 12 * int(self.name[:4]) + int(self.name[5:])

    def classes(self, side: int) -> tuple[Floats, Floats, Floats]:
        """The steps, their variance and their reach."""
        rows = [(*own, reach) for (at, reach), own in self.spread.items() if at == side]
        steps, variance, reach = np.array(rows, float).reshape(-1, 3).T
        return steps, variance, reach

    @cached_property
    def sd(self) -> float:
        return math.sqrt(self.classes(UP)[1].sum())

    def window(self, level: float) -> Window:
        staked = float(self.staked)
        down, up = (
            tolerated_luck(*self.classes(side), self.sd, level) if self.sd else 0.0
            for side in (DOWN, UP)
        )
        return Window(
            name=self.name,
            rounds=self.rounds,
            staked=self.staked,
            paid=self.paid,
            rtp=float(self.paid) / staked,
            expected=self.expected / staked,
            low=max(0.0, self.expected - down) / staked,
            high=(self.expected + up) / staked,
        )


@dataclass(frozen=True)
class TableMonths:
    name: str
    title: str
    currency: str | None
    months: list[Months]
    """In order."""

    @cached_property
    def to_date(self) -> list[Months]:
        return list(accumulate(self.months))


def counts(sums: MonthSums) -> bool:
    """Whether these bets have a place in the record."""
    return bool(sums.month) and float(sums.staked) > 0


def series_of(plan: MonitorPlan) -> list[TableMonths]:
    found = defaultdict[tuple[str, str], dict[str, list[Months]]](lambda: defaultdict(list))
    titles = {}
    for table in (table for audit in plan.audits for table in audit.sums):
        titles[table.name] = table.title
        for sums in filter(counts, table.months):
            found[table.name, sums.currency or ""][sums.month or ""].append(Months.of(sums))
    return [
        TableMonths(
            name, titles[name], currency or None, [reduce(add, own[m]) for m in sorted(own)]
        )
        for (name, currency), own in sorted(found.items())
    ]
