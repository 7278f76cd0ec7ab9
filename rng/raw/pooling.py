"""What the raw batteries share: adding tallies, and turning pooled figures into results."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rng.battery import Flaw, Tally
from rng.raw.record import RawTest
from rng.stats import tails
from rng.stats.result import Result

UNIT = 1 << 20
"""Fractions are tallied in whole steps of 1 / UNIT, so that sums do not depend on their order."""


def add(total: Tally, tally: Tally) -> Tally:
    for name, counts in tally.items():
        if name in total:
            total[name] += counts
        else:
            total[name] = counts.astype(np.int64)
    return total


def about(result: Result, subject: str) -> Result:
    return replace(result, about=subject)


def chi_square_result(test: str, size: int, statistic: float, degrees: int) -> Result:
    log_p = tails.chi_square_log_sf(statistic, degrees)
    return Result(test, size, log_p, statistic, degrees, degrees)


def fisher_result(test: str, trials: int, total: int) -> Result:
    """Fisher's combination of independent p-values. `total` is minus their log sum, in UNITs."""
    return chi_square_result(test, trials, 2 * total / UNIT, 2 * trials)


def mean_result(
    test: str, trials: int, total: float, mean: float, variance: float, mean_error: float = 0.0
) -> Result:
    """The normal test, two-sided, of a total over trials that each have this mean and variance.

    `mean_error` bounds the error in `mean`. Pooling magnifies it, so it is forgiven in full.
    """
    excess = max(0.0, abs(total - trials * mean) - trials * mean_error)
    log_p = tails.two_sided(tails.normal_log_sf(excess / math.sqrt(trials * variance)))
    return Result(test, trials, log_p, total / trials, expected=mean)


def worst(results: list[Result]) -> Result:
    return min(results, key=lambda result: result.log_p or 0.0)


def _figure(value: float | None) -> str:
    return f"{value:,.0f}" if value and value >= 1000 else f"{value:.6g}"


def evidence(result: Result) -> str:
    subject = f"{result.about}: " if result.about else ""
    return (
        f"{subject}the statistic is {_figure(result.statistic)}, where honest data "
        f"gives about {_figure(result.expected)}"
    )


def strongest_symptom(rejected: list[Result], tests: Sequence[RawTest]) -> Flaw:
    """One flaw for a suite, since a single defect trips many of its tests."""
    first = worst(rejected)
    test = next(test for test in tests if test.id == first.id)
    return Flaw(test.flaw, f"{test.symptom} ({evidence(first)}).")
