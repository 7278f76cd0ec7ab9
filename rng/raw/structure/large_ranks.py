"""Ranks of large binary matrices, which show linear relations among thousands of bits."""

import math

import numpy as np

from rng.arrays import Array, Bytes
from rng.jit import kernel, lowest_bit
from rng.raw.structure.record import StructureTest
from rng.raw.values import SELECTIONS, ValueStretch
from rng.stats import tails
from rng.stats.result import Result

_SMALLEST, _LARGEST = 256, 2048


@kernel
def _rank(matrix: Array) -> int:
    """The rank over GF(2), by Gaussian elimination in place. A row is packed in 64-bit words."""
    rows, width = matrix.shape
    rank = 0
    for i in range(rows):
        pivot, first = matrix[i], 0
        while first < width and pivot[first] == 0:
            first += 1
        if first == width:
            continue
        rank += 1
        place = lowest_bit(pivot[first])
        for j in range(i + 1, rows):
            # A mask in place of a branch, which would be guessed wrong half the time.
            row = matrix[j]
            mask = -(row[first] >> place & 1)
            for k in range(width):
                row[k] ^= pivot[k] & mask
    return rank


def deficiency(stream: Bytes, side: int) -> int:
    """How far the rank falls short of full, where the stream fills a square matrix row by row."""
    return side - _rank(stream[: side * side // 8].copy().view(np.int64).reshape(side, -1))


def count_deficiencies(values: ValueStretch) -> Array:
    """The matrices by selection of bits and by deficiency. The last axis gives their side."""
    side = min(_LARGEST, 1 << (len(values.array).bit_length() - 1) // 2)
    counts = np.zeros((len(SELECTIONS), side + 1), np.int32)
    for row, stream in zip(counts, values.selections, strict=True):
        row[deficiency(stream, side)] += 1
    return counts


def deficiency_log_sf(short: int, side: int) -> float:
    """The chance that a random square matrix falls short of full rank by so much or more."""
    # Entry n is the logarithm of (1 - 1/2) (1 - 1/4) ... (1 - 1/2^n).
    product = np.append(0, np.log1p(-(0.5 ** np.arange(1, side + 1))).cumsum())
    lost = np.arange(short, side + 1)
    logs = 2 * (product[side] - product[lost]) - product[side - lost] - lost**2 * math.log(2)
    return min(0.0, float(tails.log_sum(logs)))


def judge_ranks(counts: Array) -> Result:
    """Null: fair, independent bits. Statistic: the lowest rank of any matrix.

    The chance of each rank is exact (Marsaglia and Tsay, Linear Algebra Appl. 67, 1985), and takes
    Bonferroni's factor. The matrices have 256 to 2,048 rows, as many as one bit from each value of
    a stretch can fill. Needs 65,536 values.
    """
    side, matrices = counts.shape[1] - 1, int(counts.sum())
    short = int(np.flatnonzero(counts.any(axis=0))[-1])
    log_p = tails.bonferroni(deficiency_log_sf(short, side), matrices)
    about = f"{SELECTIONS[counts[:, short].argmax()]}, {side:,} rows"
    return Result(WORD_RANKS.id, matrices, log_p, side - short, expected=side - 1, about=about)


WORD_RANKS = StructureTest(
    id="word-ranks",
    version=3,
    description="Fills matrices of up to 2,048 rows with chosen bits of each word, and checks "
    "that hardly any row is a sum of other rows.",
    source="Marsaglia and Tsay, Linear Algebra Appl. 67, 1985",
    least_data="65,536 values",
    symptom="A large matrix of bits has too low a rank, so some bits are sums of others",
    least_values=_SMALLEST**2,
    most_stretches=2,
    tally=count_deficiencies,
    judge=judge_ranks,
)
