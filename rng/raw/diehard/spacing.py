"""The tests that scatter points: birthdays, the parking lot, and two of the nearest pair."""

import math

import numpy as np

from rng.arrays import Array, Counts, Floats
from rng.jit import index, kernel
from rng.raw.diehard.trial import DiehardTest, trials
from rng.raw.parts import pearson_by_part, split, squared_totals
from rng.raw.pooling import UNIT, about, fisher_result, mean_result
from rng.stats.frequency import chi_square
from rng.stats.result import Result
from rng.stats.spread import Scores

_BIRTHDAYS, _DAYS, _LEAST_YEARS = 512, 1 << 24, 100
REPEAT_CHANCES = np.array([1356090, 2726105, 2725322, 1801311, 889912, 347467, 153793]) / 1e7
_ATTEMPTS, _LOT = 12_000, 100
PARKED_MEAN, PARKED_DEVIATION = 3523.26, 21.82
_SQUARE_POINTS, _CUBE_POINTS = 8000, 4000
_RANGE = 1 << 32
_X, _Y, _Z = range(3)


def repeated_spacings(days: Array) -> Counts:
    """Years by how many of their spacings equal another, the one round the year's end included."""
    days = np.sort(days, axis=1)
    spacings = np.diff(days, axis=1, append=days[:, :1] + _DAYS)
    spacings.sort(axis=1)
    repeats = np.count_nonzero(spacings[:, 1:] == spacings[:, :-1], axis=1)
    return np.bincount(np.minimum(repeats, len(REPEAT_CHANCES) - 1), minlength=len(REPEAT_CHANCES))


def _birthdays(integers: Array) -> Counts:
    return np.array(
        [
            [repeated_spacings(years & _DAYS - 1), repeated_spacings(years >> 8)]
            for years in split(trials(integers, _BIRTHDAYS), _LEAST_YEARS)
        ]
    )


def _judge_birthdays(sums: Counts) -> list[Result]:
    """Null: uniform integers. Statistic: Pearson's, on years by their repeated spacings.

    A year has 512 birthdays in 2**24 days. Diehard's Poisson law is up to 7% off, so the chances
    are from ten million years of AES (tests/diehard_constants.py). The battery reads 16,384 at
    most, so their error adds about 0.2% to the statistic. Needs 100 years.
    """
    return [
        about(chi_square(counts, REPEAT_CHANCES, BIRTHDAYS.id), name)
        for name, counts in zip(("bits 0-23", "bits 8-31"), sums, strict=True)
    ]


@kernel
def park(attempts: Array) -> int:
    """How many cars park. A unit cell of the lot holds one at most, so only nine need a look."""
    side = _LOT + 2
    xs, ys = np.full(side * side, -2 * _RANGE), np.full(side * side, -2 * _RANGE)
    parked = 0
    for i in range(len(attempts) // 2):
        x, y = np.int64(attempts[2 * i]) * _LOT, np.int64(attempts[2 * i + 1]) * _LOT
        corner, crashed = (x >> 32) * side + (y >> 32), False
        for row in range(3):
            for column in range(3):
                cell = index(corner + row * side + column)
                crashed |= (abs(xs[cell] - x) <= _RANGE) & (abs(ys[cell] - y) <= _RANGE)
        if not crashed:
            xs[corner + side + 1], ys[corner + side + 1] = x, y
            parked += 1
    return parked


def _parking_lot(integers: Array) -> Counts:
    return np.array([(1, park(attempts)) for attempts in trials(integers, 2 * _ATTEMPTS)])


def _judge_parking_lot(sums: Counts) -> list[Result]:
    """Null: uniform integers. Statistic: how many of 12,000 unit squares fit in a lot of side 100.

    Normal, two-sided. No theory gives the moments: Diehard has 3,523 and 21.9, and these are from
    200,000 lots of AES (tests/diehard_constants.py). The battery reads 349 at most, so the mean's
    standard error is under a twentieth of the sample's. Needs one lot.
    """
    lots, parked = sums.tolist()
    return [mean_result(PARKING_LOT.id, lots, parked, PARKED_MEAN, PARKED_DEVIATION**2)]


@kernel
def _sweep(keys: Array, points: Array) -> float:
    """The least squared distance between two points. The sorted `keys` hold a point's x, and then
    its number. Each point is compared with later ones only until x alone is too far."""
    count, dimensions = points.shape
    placed = np.zeros((3, count))
    for i in range(count):
        for axis in range(dimensions):
            placed[axis, i] = points[keys[i] & 0xFFFF, axis]
    least = math.inf
    for i in range(count):
        for j in range(i + 1, count):
            k = index(j)
            along = (placed[_X, k] - placed[_X, i]) ** 2
            if along >= least:
                break
            across = (placed[_Y, k] - placed[_Y, i]) ** 2 + (placed[_Z, k] - placed[_Z, i]) ** 2
            least = min(least, along + across)
    return least


def least_distances(integers: Array, count: int, dimensions: int) -> Floats:
    """For each scatter of `count` points in a unit square or cube."""
    scatters = trials(integers, count * dimensions).reshape(-1, count, dimensions)
    keys = scatters[:, :, 0].astype(np.int64) << 16 | np.arange(count)
    keys.sort(axis=1)
    return np.sqrt([_sweep(*scatter) for scatter in zip(keys, scatters, strict=True)]) / _RANGE


def closer_pairs(integers: Array, count: int, dimensions: int) -> Floats:
    """For each scatter, how many pairs would be expected closer than its closest."""
    r: Floats = np.maximum(least_distances(integers, count, dimensions), 1 / _RANGE)
    # The chance for one pair: a disc or ball, less the part that falls outside.
    if dimensions == 2:
        return math.comb(count, 2) * (math.pi * r**2 - 8 / 3 * r**3)
    return math.comb(count, 2) * (4 / 3 * math.pi * r**3 - 3 / 2 * math.pi * r**4)


def _nearest(integers: Array, count: int, dimensions: int) -> Counts:
    """For each scatter: 1, and its negated log p-values for too far apart and for too close."""
    pairs = closer_pairs(integers, count, dimensions)
    logs = np.column_stack([pairs, -np.log(-np.expm1(-pairs))])
    # Rounding the running sums keeps the rounding errors from adding up.
    units = np.diff((UNIT * logs.cumsum(axis=0)).astype(np.int64), axis=0, prepend=0)
    return np.column_stack([np.ones(len(pairs), np.int64), units])


def _score_nearest(rows: Counts, count: int) -> list[Scores]:
    """Twice a sum of exponentials is a chi-square, with two degrees for each."""
    return [Scores(2 * rows[:, 1] / UNIT, (2 * rows[:, 0]).astype(float), count)]


def _judge_nearest(sums: Counts, dimensions: int) -> list[Result]:
    """Null: uniform integers. Statistics: Fisher's sums over scatters, one for each tail.

    The number of pairs expected closer than the closest is exponential with mean 1, to about one
    part in the number of points. Diehard's simulated means, 0.995 and 30, follow from that. Needs
    one scatter.
    """
    test = MINIMUM_DISTANCE if dimensions == 2 else SPHERES
    return [
        about(fisher_result(test.id, int(sums[0]), int(total)), side)
        for side, total in zip(("too far apart", "too close"), sums[1:], strict=True)
    ]


BIRTHDAYS = DiehardTest(
    id="diehard-birthdays",
    description="Sorts groups of 512 numbers, and counts the spacings that occur twice. Numbers "
    "that lie on a grid repeat too many.",
    least_data="51,200 integers",
    symptom="The spacings between sorted words repeat too often or too seldom, as on a lattice",
    least=_LEAST_YEARS * _BIRTHDAYS,
    by_part=_birthdays,
    judge=_judge_birthdays,
    score=lambda counts: [pearson_by_part(counts, REPEAT_CHANCES)],
)
PARKING_LOT = DiehardTest(
    id="diehard-parking-lot",
    description="Tries to park 12,000 cars at places given by the numbers, and counts those that "
    "hit no other.",
    least_data="24,000 integers",
    symptom="Pairs of words, taken as points, do not cover a square as random points do",
    least=2 * _ATTEMPTS,
    by_part=_parking_lot,
    judge=_judge_parking_lot,
    score=lambda rows: [squared_totals(rows, PARKED_MEAN, PARKED_DEVIATION**2)],
)
MINIMUM_DISTANCE = DiehardTest(
    id="diehard-minimum-distance",
    description="Scatters 8,000 points in a square, and measures the closest pair.",
    least_data="16,000 integers",
    symptom="Pairs of words, taken as points, come too close together or keep too far apart",
    least=2 * _SQUARE_POINTS,
    by_part=lambda integers: _nearest(integers, _SQUARE_POINTS, 2),
    judge=lambda sums: _judge_nearest(sums, 2),
    score=lambda rows: _score_nearest(rows, _SQUARE_POINTS),
)
SPHERES = DiehardTest(
    id="diehard-3d-spheres",
    description="Scatters 4,000 points in a cube, and measures the closest pair.",
    least_data="12,000 integers",
    symptom="Triples of words, taken as points, come too close together or keep too far apart",
    least=3 * _CUBE_POINTS,
    by_part=lambda integers: _nearest(integers, _CUBE_POINTS, 3),
    judge=lambda sums: _judge_nearest(sums, 3),
    score=lambda rows: _score_nearest(rows, _CUBE_POINTS),
)
