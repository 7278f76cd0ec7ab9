"""Birthday spacings in several dimensions, which show that points lie on a lattice."""

import math

import numpy as np

from rng.arrays import Array, Counts
from rng.raw.deep.grids import ENDS, PointGrid, grid_pieces, stretch_count, stretch_values
from rng.raw.deep.record import DeepTest
from rng.raw.values import ValueStretch, value_bits
from rng.raw.words import Words
from rng.stats import tails
from rng.stats.frequency import worst_of
from rng.stats.result import Result

_DIMENSIONS = (1, 2, 3, 4, 8)
_MOST_EXPECTED = 16
_LEAST_CELL_BITS = 32


def birthday_grids(words: Words) -> list[PointGrid]:
    """For each dimension, the coarsest grid in which a stretch expects few equal spacings. If even
    the finest is too coarse, it reads less of the stretch."""
    width, grids = value_bits(words), []
    for dimensions in _DIMENSIONS:
        points = stretch_values(words) // dimensions
        wanted = math.ceil(math.log2(points**3 / (4 * _MOST_EXPECTED)) / dimensions)
        bits = min(wanted, width, 64 // dimensions)
        if bits * dimensions >= _LEAST_CELL_BITS:
            points = min(points, int(math.cbrt(4 * _MOST_EXPECTED << bits * dimensions)))
            ends = ENDS if bits < width else ENDS[:1]
            grids += [PointGrid(dimensions, bits, end, points * dimensions) for end in ends]
    return grids


def count_equal_spacings(values: ValueStretch, number: int) -> Counts:
    """By grid, with zeros for all but this one."""
    grids = birthday_grids(values.words)
    grid, counts = grids[number], np.zeros(len(grids), np.int64)
    birthdays = grid.points(values, grid.dimensions, step=grid.dimensions)
    birthdays.sort()
    spacings = np.diff(birthdays)
    spacings.sort()
    counts[number] = np.count_nonzero(spacings[1:] == spacings[:-1])
    return counts


def judge_birthdays(words: Words, counts: Array) -> Result:
    """Null: uniform, independent values. Statistic: the spacings that equal another, between sorted
    points that share no value.

    For n points in k cells it is Poisson, with a mean of n^3 / 4k (L'Ecuyer and Simard, Math.
    Comput. Simul. 55, 2001). That mean is too high by a share near mean / n, here at most 1 in 400,
    so the upper tail alone is tested. The least likely grid takes Bonferroni's factor. Needs
    262,144 values.
    """
    results, stretches = [], stretch_count(words)
    for grid, seen in zip(birthday_grids(words), counts.tolist(), strict=True):
        points = grid.values // grid.dimensions
        mean = stretches * points**3 / (4 * grid.cells)
        log_p, size = tails.poisson_log_at_least(seen, mean), stretches * points
        results.append(Result(DEEP_BIRTHDAYS.id, size, log_p, seen, expected=mean, about=str(grid)))
    return worst_of(results)


DEEP_BIRTHDAYS = DeepTest(
    id="deep-birthdays",
    version=3,
    description="Takes up to eight words in a row as a point, sorts millions of points, and counts "
    "the equal distances between neighbours.",
    source="L'Ecuyer and Simard, Math. Comput. Simul. 55, 2001",
    least_data="262,144 values",
    symptom="Points made of successive words are spaced too regularly, as on a lattice",
    pieces=lambda words: grid_pieces(words, birthday_grids(words)),
    tally=count_equal_spacings,
    judge=judge_birthdays,
)
