"""The tests that see only which integers are larger: OPERM5, and runs up and down.

Both read each stretch as a circle, so that their means and covariances have no end effects.
"""

import math
from functools import cache

import numpy as np

from rng.arrays import Array, Counts, Floats
from rng.raw.diehard.trial import DiehardTest
from rng.raw.parts import split
from rng.raw.pooling import about, chi_square_result
from rng.stats.result import Result
from rng.stats.spread import Scores

_WINDOW, _ORDERS, _LONGEST_RUN = 5, 120, 6
_LEAST_FOR_ORDERS, _LEAST_FOR_RUNS = 100_000, 60_000
_LONG_RUNS = 400
_ORDER_DEGREES = _ORDERS - _ORDERS // _WINDOW


def _order_codes(places: list[Array]) -> Array:
    """Numbers each window's ordering from 0 to 119, by its Lehmer code."""
    codes = np.zeros(len(places[0]), np.uint8)
    for i, place in enumerate(places[:-1]):
        codes *= _WINDOW - i
        for later in places[i + 1 :]:
            codes += later < place
    return codes


def _operm5(integers: Array) -> Counts:
    circle = np.append(integers, integers[: _WINDOW - 1])
    codes = _order_codes([circle[i : i + len(integers)] for i in range(_WINDOW)])
    return np.stack(
        [np.bincount(part, minlength=_ORDERS) for part in split(codes, _LEAST_FOR_ORDERS)]
    )


@cache
def order_covariance() -> Floats:
    """Of the counts, per window. Windows that overlap span nine values, so all 9! orders decide."""
    ranks = np.zeros((1, 1), np.uint8)
    for size in range(1, 2 * _WINDOW - 1):
        ranks = np.hstack([np.insert(ranks, at, size, axis=0) for at in range(size + 1)])
    codes = [_order_codes(list(ranks[lag : lag + _WINDOW])).astype(int) for lag in range(_WINDOW)]
    covariance = np.zeros((_ORDERS, _ORDERS))
    for lag, later in enumerate(codes):
        together = np.bincount(codes[0] * _ORDERS + later, minlength=_ORDERS**2) / len(later)
        term = together.reshape(_ORDERS, _ORDERS) - 1 / _ORDERS**2
        covariance += term + term.T if lag else term
    return covariance


@cache
def _order_weights() -> Floats:
    return np.asarray(np.linalg.pinv(order_covariance(), 1e-9, hermitian=True), float)


def _order_statistic(counts: Counts) -> float:
    windows = int(counts.sum())
    excess = counts - windows / _ORDERS
    return max(0.0, float(excess @ _order_weights() @ excess)) / windows


def _score_operm5(counts: Counts) -> list[Scores]:
    statistics = np.array([_order_statistic(part) for part in counts])
    return [Scores(statistics, _ORDER_DEGREES, counts.sum(axis=1) / _ORDERS)]


def _judge_operm5(counts: Counts) -> list[Result]:
    """Null: independent integers. Statistic: a quadratic form in the counts of the 120 orderings.

    Its matrix is the weak inverse of their exact covariance, whose rank is 5! - 4! = 96, not the
    99 of Diehard's own program. Needs 100,000 integers.
    """
    windows, statistic = int(counts.sum()), _order_statistic(counts)
    return [chi_square_result(OPERM5.id, windows, statistic, _ORDER_DEGREES)]


def _runs(integers: Array) -> Counts:
    """For each part and direction: the integers, and then the runs of at least 1, 2, and so on."""
    size, circle = len(integers), np.append(integers, integers[:_LONGEST_RUN])
    sizes = [len(part) for part in split(integers, _LEAST_FOR_RUNS)]
    sums = np.tile(np.array(sizes)[:, None, None], (2, _LONGEST_RUN + 1))
    for direction, onward in enumerate((circle[1:] > circle[:-1], circle[1:] < circle[:-1])):
        running = ~onward[:size]
        for length in range(1, _LONGEST_RUN + 1):
            parts = split(running, _LEAST_FOR_RUNS)
            sums[:, direction, length] = [np.count_nonzero(part) for part in parts]
            if length < _LONGEST_RUN:
                running &= onward[length : length + size]
    return sums


def _chance_of_steps(rises: list[bool]) -> float:
    """That independent values rise and fall just so, by counting orders by their last rank."""
    ways = np.ones(1)
    for rise in rises:
        below = np.append(0, np.cumsum(ways))
        ways = below if rise else below[-1] - below
    return float(ways.sum()) / math.factorial(len(rises) + 1)


@cache
def run_moments() -> tuple[Floats, Floats]:
    """The mean and covariance, per integer, of the numbers of runs of at least each length."""
    shapes = [[False] + [True] * rises for rises in range(_LONGEST_RUN)]
    means = np.array([_chance_of_steps(shape) for shape in shapes])
    after = np.zeros((_LONGEST_RUN, _LONGEST_RUN))
    for i, first in enumerate(shapes):
        for j, second in enumerate(shapes):
            # A second run cannot start inside the first shape, and after a gap is independent.
            after[i, j] = _chance_of_steps(first + second) - len(first) * means[i] * means[j]
    together = np.minimum.outer(means, means) - np.outer(means, means)
    return means, together + after + after.T


def _run_statistic(counts: Counts) -> tuple[float, int]:
    """For one direction, with its degrees of freedom."""
    size = int(counts[0])
    classes = max(
        k
        for k in range(1, _LONGEST_RUN + 1)
        if size * (k + 1) >= _LONG_RUNS * math.factorial(k + 2)
    )
    means, covariance = run_moments()
    excess = (counts[1:] - size * means)[:classes]
    return float(excess @ np.linalg.solve(covariance[:classes, :classes], excess)) / size, classes


def _score_runs(sums: Counts) -> list[Scores]:
    figures = np.array([[_run_statistic(counts) for counts in part] for part in sums])
    return [Scores(figures[..., 0], figures[..., 1], _LONG_RUNS)]


def _judge_runs(sums: Counts) -> list[Result]:
    """Null: independent integers. Statistic: a quadratic form in the numbers of runs by length.

    The covariance is exact (Knuth, The Art of Computer Programming, 3.3.2 G). The form leans on the
    runs that outlast the last class, so in short data there are fewer classes than six: enough to
    expect 400 such runs. Needs 60,000 integers.
    """
    return [
        about(chi_square_result(RUNS.id, int(counts[0]), *_run_statistic(counts)), direction)
        for direction, counts in zip(("up", "down"), sums, strict=True)
    ]


OPERM5 = DiehardTest(
    id="diehard-operm5",
    description="Checks that five successive numbers fall in each of their 120 orders equally "
    "often.",
    least_data="100,000 integers",
    symptom="Five successive words do not fall in every order equally often",
    least=_LEAST_FOR_ORDERS,
    by_part=_operm5,
    judge=_judge_operm5,
    score=_score_operm5,
)
RUNS = DiehardTest(
    id="diehard-runs",
    description="Compares the lengths of rising runs, and of falling runs, with those of random "
    "numbers.",
    least_data="60,000 integers",
    symptom="Rising or falling runs of words have the wrong lengths",
    least=_LEAST_FOR_RUNS,
    by_part=_runs,
    judge=_judge_runs,
    score=_score_runs,
)
