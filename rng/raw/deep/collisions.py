"""Collisions of overlapping tuples, in a grid with far more cells than points."""

import math

import numpy as np

from rng.arrays import Array, Counts
from rng.jit import kernel
from rng.raw.deep.grids import ENDS, PointGrid, grid_pieces, stretch_count, stretch_values
from rng.raw.deep.record import DeepTest
from rng.raw.values import ValueStretch, value_bits
from rng.raw.words import Words
from rng.stats import tails
from rng.stats.frequency import worst_of
from rng.stats.result import Result

_DIMENSIONS = (2, 3, 5, 8)
_CELLS_PER_POINT = 1 << 12


def collision_grids(words: Words) -> list[PointGrid]:
    """For each dimension, the coarsest grid that leaves the points of a stretch sparse."""
    width, values, grids = value_bits(words), stretch_values(words), []
    for dimensions in _DIMENSIONS:
        bits = math.ceil(math.log2(values * _CELLS_PER_POINT) / dimensions)
        if bits <= width:
            ends = ENDS if bits < width else ENDS[:1]
            grids += [PointGrid(dimensions, bits, end, values) for end in ends]
    return grids


@kernel
def _count_first_collisions(ordered: Array, bits: int) -> int:
    """The pairs that are equal except in their lowest `bits` bits, and that differ in those."""
    pairs = in_cell = identical = 0
    for i in range(1, len(ordered)):
        unlike = ordered[i] ^ ordered[i - 1]
        in_cell = in_cell + 1 if unlike >> np.uint64(bits) == 0 else 0
        identical = identical + 1 if unlike == 0 else 0
        pairs += in_cell - identical
    return pairs


def count_collisions(values: ValueStretch, number: int) -> Counts:
    """By grid, with zeros for all but this one."""
    grids = collision_grids(values.words)
    grid, counts = grids[number], np.zeros(len(grids), np.int64)
    # Each point carries the value before it, as an extra coordinate in the lowest place.
    points = grid.points(values, grid.dimensions + 1, step=1)
    points.sort()
    counts[number] = _count_first_collisions(points, grid.bits)
    return counts


def judge_collisions(words: Words, counts: Array) -> Result:
    """Null: uniform, independent values. Statistic: the pairs of overlapping tuples that are equal.

    This is the sparse serial test of L'Ecuyer, Simard and Wegenkittl (SIAM J. Sci. Comput. 24,
    2002). One collision makes another likelier at the next place, which would fatten the tail. So a
    pair counts only if the values before its tuples differ. The count is then Poisson, with an
    exact mean (Arratia, Goldstein and Gordon, Ann. Probab. 17, 1989). Two-sided. The least likely
    grid takes Bonferroni's factor. Needs 262,144 values.
    """
    results, stretches = [], stretch_count(words)
    for grid, seen in zip(collision_grids(words), counts.tolist(), strict=True):
        points = grid.values - grid.dimensions
        mean = stretches * math.comb(points, 2) / grid.cells * (1 - 0.5**grid.bits)
        log_p, size = tails.poisson_two_sided(seen, mean), stretches * points
        results.append(
            Result(DEEP_COLLISIONS.id, size, log_p, seen, expected=mean, about=str(grid))
        )
    return worst_of(results)


DEEP_COLLISIONS = DeepTest(
    id="deep-collisions",
    version=3,
    description="Takes some bits from each of two to eight words in a row, and checks that such "
    "patterns recur as often as chance makes them, and no more.",
    source="L'Ecuyer, Simard and Wegenkittl, SIAM J. Sci. Comput. 24, 2002",
    least_data="262,144 values",
    symptom="Patterns of successive words come twice too often or too seldom",
    pieces=lambda words: grid_pieces(words, collision_grids(words)),
    tally=count_collisions,
    judge=judge_collisions,
)
