"""An alarm that keeps its rate, however many months and tables are added and however often it is
looked at.

Null: each round's luck has a mean of zero, given all that came before.

Statistic: Chernoff's exp(tilt * luck) over its mean, for the luck since each month, averaged over
a fixed grid of tilts of both signs and over the months. That is a supermartingale, so by Ville's
inequality it ever reaches 1 / p with a chance of p at most (Howard and others, Annals of Statistics
49, 2021). A month's weight goes by its place in the whole record, and the weights of all months to
come add up to 1. So the family's correction also pays for tables that join later.
"""

import math
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np
from scipy import special

from certify.jobs.audit.rtp.tolerance import DETECTION_MARGIN
from certify.jobs.audit.rtp.turnover import DOWN, UP
from certify.jobs.monitor.series import Months, TableMonths
from rng.arrays import Floats
from rng.record import StatisticalTest
from rng.stats.martingale import chernoff_total, log_growth
from rng.stats.result import Result

RUNNING_RTP = StatisticalTest(
    id="running-rtp",
    version=2,
    description="Holds the money paid since each month against what was expected, by a bound that "
    "holds at all times at once. Looking again each month does not raise its rate of false alarms.",
    source="Ville's inequality, as in Howard and others, Annals of Statistics 49, 2021",
    topic="rtp",
    flaw="rtp-drift",
    least_data="One month",
)
_TILTS: Floats = np.exp2(np.arange(-44, 24))
"""Per unit of money, so they must span every currency from bitcoin to the rial."""
_EARLY_MONTHS = 12
"""So many months share half of the weight."""


def _log_weight(place: Floats) -> Floats:
    """Of one tilt and sign, for the luck since the month at this place, counted from 0."""
    share = _EARLY_MONTHS / ((place + _EARLY_MONTHS) * (place + _EARLY_MONTHS + 1))
    weights: Floats = np.log(share / (2 * len(_TILTS)))
    return weights


def _growth(months: Months, side: int) -> Floats:
    steps, variance, reach = months.classes(side)
    bound: Floats = log_growth(_TILTS[:, None], variance / steps, reach) @ steps
    return bound


@dataclass(frozen=True)
class Evidence:
    series: TableMonths
    since: Floats
    """By last and first month: the logarithm of that span's weighted e-value."""

    @classmethod
    def of(cls, series: TableMonths, first: int) -> "Evidence":
        """`first` is the number of the whole record's first month."""
        count = len(series.months)
        weights = _log_weight(np.array([each.number - first for each in series.months], float))
        running, since = np.zeros((count, 2, len(_TILTS))), np.full((count, count), -np.inf)
        for last, month in enumerate(series.months, 1):
            if month.sd:
                running[:last, UP] += _TILTS * month.luck - _growth(month, UP)
                running[:last, DOWN] += -_TILTS * month.luck - _growth(month, DOWN)
            since[last - 1, :last] = special.logsumexp(running[:last], (1, 2)) + weights[:last]
        return cls(series, since)

    @cached_property
    def _by_month(self) -> Floats:
        logs: Floats = special.logsumexp(self.since, axis=1)
        return logs

    @cached_property
    def result(self) -> Result:
        whole, log_p = self.series.to_date[-1], min(0.0, -float(self._by_month.max()))
        expected, luck = (each / float(whole.staked) for each in (whole.expected, whole.luck))
        currency = self.series.currency
        return Result(
            RUNNING_RTP.id, whole.rounds, log_p, expected + luck, expected=expected, about=currency
        )

    def strongest(self) -> tuple[str, Months]:
        """The first month of the least likely span, and that span."""
        last = int(self._by_month.argmax())
        months = self.series.months[int(self.since[last].argmax()) : last + 1]
        return months[0].name, reduce(add, months)

    def raised_in(self, level: float) -> str:
        reached = self._by_month >= min(-math.log(level), self._by_month.max())
        return self.series.months[int(reached.argmax())].name


def detectable_error(series: TableMonths, first: int, level: float) -> float | None:
    whole = series.to_date[-1]
    if not whole.sd:
        return None
    chance = level * math.exp(_log_weight(np.array(series.months[0].number - first, float)))
    luck = max(chernoff_total(*whole.classes(side), _TILTS, chance) for side in (UP, DOWN))
    return float(luck + DETECTION_MARGIN * whole.sd) / float(whole.staked)
