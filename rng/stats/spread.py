"""Whether the parts of some data stray from what is expected as much as honest parts do.

Errors in opposite directions cancel in a total. So each part is also scored by itself, and the
scores are held against their distribution. That is known only roughly for one part, and thousands
of parts would magnify its error. So a part gets an interval of p-values that is wide enough to hold
the true one, and each check takes the end that favours the data.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from rng.arrays import Array, Counts, Floats
from rng.stats import tails
from rng.stats.result import Result

_UNIT = 1 << 16
_SMALLEST = 1e-300
_OUTLYING = np.array([1e-2, 1e-3, 1e-5, 1e-7, 1e-10, 1e-15])
_TENTHS = 10
_FAR, _NEAR, _OUTLIERS = 0, 1, slice(2, 2 + len(_OUTLYING))
_INTERVALS = slice(_OUTLIERS.stop, None)
"""The slots of a tally: Fisher's sum for each tail, the outliers, and the intervals by the tenths
in which their two ends lie."""
_CLEAR = math.log(1e-4)


class Scores(NamedTuple):
    """Statistics that are nearly chi-squares, as a squared normal deviate is with one degree."""

    statistics: Floats
    """By part, or by part and column. NaN where a part has none."""
    degrees: Floats | float
    least_expected: Floats | float
    """The count expected in the thinnest cell. For a squared deviate, the count's variance."""


def p_value_bounds(scores: Scores) -> tuple[Floats, Floats]:
    """Upper bounds on the chances of a statistic this large, and of one this small.

    The root of the statistic may be off by about `error` * (1 + u**2), where u is its distance from
    the mode. That is the form of Cornish and Fisher's first term. The constants are from
    simulations: tests/spread_bounds.py repeats them.
    """
    statistics, degrees, least = scores
    error = 0.005 + (0.6 / degrees + 0.15 / np.sqrt(degrees)) / np.sqrt(least) + 0.15 / least
    root = np.sqrt(statistics)
    distance = abs(root - np.sqrt(degrees - 1))
    margin = error + distance - 2 * distance / (1 + np.sqrt(1 + 4 * error * distance))
    # Counts are whole, so a statistic of nearly zero is likelier than the smooth curve says.
    lattice = np.minimum(degrees, 8) / (4 * least)
    return (
        special.chdtrc(degrees, np.maximum(root - margin, 0) ** 2),
        special.chdtr(degrees, (root + margin) ** 2 + lattice),
    )


def tally_spread(*scores: Scores) -> Counts:
    """A row of whole numbers for each column of the scores. Tallies of more parts are added."""
    rows = []
    for each in scores:
        large, small = (bound.reshape(len(bound), -1).T for bound in p_value_bounds(each))
        scored = np.isfinite(large)
        bounds = np.where(scored, [large, small], 1.0).clip(_SMALLEST)
        fisher = (-_UNIT * np.log(bounds)).astype(np.int64).sum(axis=2).T
        outliers = (bounds[0, :, :, None] <= _OUTLYING).sum(axis=1)
        ends = np.minimum(_TENTHS * np.array([1 - bounds[1], bounds[0]]), _TENTHS - 1).astype(int)
        cells = (np.arange(len(large))[:, None] * _TENTHS + ends[0]) * _TENTHS + ends[1]
        intervals = np.bincount(cells[scored], minlength=len(large) * _TENTHS**2)
        rows.append(np.hstack([fisher, outliers, intervals.reshape(len(large), -1)]))
    return np.vstack(rows)


@dataclass(frozen=True)
class Spread:
    log_p: float
    fault: Literal["too much", "too little", "bunched"]
    """What a rejection would mean."""
    column: int
    parts: int
    statistic: float
    """Fisher's sum for the tail of large statistics, or of small ones where there is too little."""
    outliers: int
    """Parts that stray further than 99% of honest ones."""
    close: int
    """Parts that stay closer than 90% of honest ones."""

    def result(self, test: str, about: str) -> Result:
        if not self.parts:
            return Result(test, 0, reason="no part is long enough to be scored", about=about)
        mean = 2 * self.parts
        return Result(test, self.parts, self.log_p, self.statistic, mean, mean, about=about)


def judge_spread(tally: Counts) -> Spread:
    """Null: the parts are independent, and each one's true p-value is uniform.

    Statistics: Fisher's sum for each tail (Statistical Methods for Research Workers, 1932); the
    parts beyond each of six far limits; and the parts in each run of tenths of the range. Counts
    get the exact binomial. The least p-value is multiplied by Bonferroni's factor for these four
    kinds, for the limits or runs, and for the columns. Needs one part.
    """
    parts = tally[:, _INTERVALS].sum(axis=1)
    if not parts.any():
        return Spread(0.0, "bunched", 0, 0, 0.0, 0, 0)
    far = _fisher(tally[:, _FAR], parts)
    near = _fisher(tally[:, _NEAR], parts)
    outliers = _too_many(tally[:, _OUTLIERS], parts, _OUTLYING)
    intervals = tally[:, _INTERVALS].reshape(-1, _TENTHS, _TENTHS)
    bunched = _bunched(intervals, parts)
    log_p = tails.bonferroni(min(far, near, outliers, bunched)[0], 4 * int(np.count_nonzero(parts)))

    fault: Literal["too much", "too little", "bunched"]
    plainest = min(far, near, outliers)
    if bunched < plainest and plainest[0] > _CLEAR:
        fault, column = "bunched", bunched[1]
    else:
        fault, column = "too little" if plainest is near else "too much", plainest[1]
    return Spread(
        log_p,
        fault,
        column,
        int(parts[column]),
        2 * int(tally[column, _NEAR if fault == "too little" else _FAR]) / _UNIT,
        int(tally[column, _OUTLIERS.start]),
        int(intervals[column, -1].sum()),
    )


def _fisher(sums: Counts, parts: Counts) -> tuple[float, int]:
    """The least log p-value, and its column."""
    return min(
        (tails.gamma_log_sf(count, total / _UNIT), column)
        for column, (total, count) in enumerate(zip(sums.tolist(), parts.tolist(), strict=True))
        if count
    )


def _too_many(counts: Array, parts: Counts, chances: Floats) -> tuple[float, int]:
    """The same for counts by column and chance, allowing for the number of chances."""
    p = special.bdtrc(counts - 1, parts[:, None], chances)
    column, which = divmod(int(p.argmin()), len(chances))
    log_p = tails.binomial_log_at_least(
        int(counts[column, which]), int(parts[column]), chances[which]
    )
    return tails.bonferroni(log_p, len(chances)), column


def _bunched(intervals: Counts, parts: Counts) -> tuple[float, int]:
    """Too many intervals lie wholly inside some run of tenths, or wholly outside it."""
    counts, chances = [], []
    for first in range(_TENTHS):
        for stop in range(first + 1, _TENTHS + 1 if first else _TENTHS):
            inside = intervals[:, first:, :stop].sum(axis=(1, 2))
            touching = intervals[:, :stop, first:].sum(axis=(1, 2))
            counts += [inside, parts - touching]
            chances += [(stop - first) / _TENTHS, 1 - (stop - first) / _TENTHS]
    return _too_many(np.transpose(counts), parts, np.array(chances))
