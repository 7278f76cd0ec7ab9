"""Linear dependence among the bits: matrix ranks, and the length of a shift register."""

import numpy as np

from rng.arrays import Bytes, Counts
from rng.jit import index, kernel
from rng.raw.bits import WIDEST_FIELD, field
from rng.raw.nist.parameters import NistParameters
from rng.raw.nist.sequence import BitSequence, Measured, NistTest, sts_chi_square
from rng.raw.parts import pearson_by_part
from rng.raw.ranks import count_ranks, rank_chances
from rng.stats.frequency import chi_square
from rng.stats.result import Result

_RANK_CHANCES = rank_chances(32, 32, 3)
COMPLEXITY_CHANCES = np.array([1, 3, 12, 48, 24, 6, 2]) / 96
_STS_COMPLEXITY_CHANCES = np.array([0.01047, 0.03125, 0.125, 0.5, 0.25, 0.0625, 0.020833])
_LANES = 64


def _rank(sequence: BitSequence) -> Measured:
    # The order of the bytes in a row only reorders columns, which leaves the rank alone.
    counts = count_ranks(sequence.data[: sequence.length // 32 * 4].view(np.uint32), 32, 3)
    return [sts_chi_square(counts, _RANK_CHANCES)], counts, counts


def _judge_rank(counts: Counts, _: int, __: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: Pearson's, on 32 by 32 matrices by their rank.

    Needs 38 matrices. Section 2.5.
    """
    return [chi_square(counts, _RANK_CHANCES, RANK.id)]


@kernel
def _slice_blocks(data: Bytes, first: int, lanes: int, size: int) -> Counts:
    """A word for each place in a block, last place first, with one bit from each block."""
    sliced, fields = np.zeros(size, np.int64), np.zeros(_LANES, np.int64)
    for at in range(0, size, WIDEST_FIELD):
        width = min(WIDEST_FIELD, size - at)
        for lane in range(lanes):
            fields[lane] = field(data, (first + lane) * size + at, width)
        for shift in range(width):
            word = 0
            for lane in range(len(fields)):
                word |= (fields[lane] >> shift & 1) << lane
            sliced[size - at - width + shift] = word
    return sliced


@kernel
def _berlekamp_massey(sliced: Counts) -> Counts:
    """The linear complexity of 64 blocks at once, each in its own bit of every word."""
    size = len(sliced)
    lengths = np.zeros(_LANES, np.int64)
    taps, earlier = np.zeros(size + 2, np.int64), np.zeros(size + 2, np.int64)
    # `earlier` is multiplied by x at each step, by moving its origin down instead of its terms up.
    taps[0] = earlier[size] = -1
    degree = 0
    for step in range(size):
        origin, wrong = size - 1 - step, 0
        for i in range(min(degree, step) + 1):
            wrong ^= taps[i] & sliced[index(origin + i)]
        grows = degree = 0
        for lane in range(len(lengths)):
            length, other = lengths[lane], step + 1 - lengths[lane]
            grow = wrong >> lane & (other > length)
            lengths[lane] = other if grow else length
            grows |= grow << lane
            degree = max(degree, length, other)
        for i in range(degree + 1):
            tap, old = taps[i], earlier[index(origin + i)]
            taps[i] = tap ^ (old & wrong)
            earlier[index(origin + i)] = old ^ ((old ^ tap) & grows)
    return lengths


def complexities(data: Bytes, blocks: int, size: int) -> Counts:
    groups = [
        _berlekamp_massey(_slice_blocks(data, first, min(_LANES, blocks - first), size))
        for first in range(0, blocks, _LANES)
    ]
    return np.concatenate(groups)[:blocks]


def _linear_complexity(sequence: BitSequence) -> Measured:
    size = sequence.parameters.linear_complexity_m
    excess = complexities(sequence.data, sequence.length // size, size) - (size + 1) // 2
    counts = np.bincount(np.clip(-excess if size % 2 else excess, -3, 3) + 3, minlength=7)
    return [sts_chi_square(counts, _STS_COMPLEXITY_CHANCES)], counts, counts


def _judge_linear_complexity(counts: Counts, _: int, __: NistParameters) -> list[Result]:
    """Null: fair, independent bits. Statistic: Pearson's, on blocks by their linear complexity.

    The first class has chance 1/96, which STS mistypes as 0.01047. Needs 200 blocks. Section 2.10.
    """
    return [chi_square(counts, COMPLEXITY_CHANCES, LINEAR_COMPLEXITY.id)]


RANK = NistTest(
    id="nist-rank",
    description="Arranges the bits in squares of 32 by 32, and counts the rows that can be made "
    "by adding other rows.",
    source="NIST SP 800-22, section 2.5",
    least_data="A sequence of 38,912 bits",
    sts_name="Rank",
    symptom="Groups of 32 bits are linearly dependent too often or too seldom",
    measure=_rank,
    judge=_judge_rank,
    score=lambda counts, _: pearson_by_part(counts, _RANK_CHANCES),
    shortest=lambda _: 38 * 32 * 32,
)
LINEAR_COMPLEXITY = NistTest(
    id="nist-linear-complexity",
    description="Finds the shortest shift register that could produce each block, and compares "
    "the lengths with those of random blocks.",
    source="NIST SP 800-22, section 2.10",
    least_data="A sequence of 200 M bits",
    sts_name="LinearComplexity",
    symptom="The shift registers that produce the bits are not as long as chance would have them",
    measure=_linear_complexity,
    judge=_judge_linear_complexity,
    score=lambda counts, _: pearson_by_part(counts, COMPLEXITY_CHANCES),
    shortest=lambda given: 200 * given.linear_complexity_m,
)
