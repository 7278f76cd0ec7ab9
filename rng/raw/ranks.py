"""Ranks of binary matrices, which NIST and Diehard both count."""

import math

import numpy as np

from rng.arrays import Array, Counts, Floats
from rng.jit import kernel

_BATCH = 128


def rank_chances(rows: int, columns: int, classes: int) -> Floats:
    """Of full rank, of one less, and so on. The last class takes all lower ranks."""

    def chance(rank: int) -> float:
        ways = math.prod(
            (1 - 2.0 ** (i - rows)) * (1 - 2.0 ** (i - columns)) / (1 - 2.0 ** (i - rank))
            for i in range(rank)
        )
        return ways * 2.0 ** (-(rows - rank) * (columns - rank))

    chances = [chance(rows - short) for short in range(classes - 1)]
    return np.array([*chances, 1 - sum(chances)])


def count_ranks(vectors: Array, rows: int, classes: int) -> Counts:
    """In the classes of `rank_chances`, for matrices of `rows` successive vectors."""
    whole = np.ascontiguousarray(vectors[: len(vectors) // rows * rows], np.uint32)
    return _count(whole.reshape(-1, rows), classes)


@kernel
def _count(matrices: Array, classes: int) -> Counts:
    """Counts the matrices by how far their rank falls short of full.

    It is Gaussian elimination without branches, so that a batch of matrices moves in step.
    """
    count, rows = matrices.shape
    counts = np.zeros(classes, np.int64)
    batch = np.zeros((rows, _BATCH), np.uint32)
    pivot, lowest = np.zeros(_BATCH, np.uint32), np.zeros(_BATCH, np.uint32)
    short = np.zeros(_BATCH, np.uint32)
    for first in range(0, count, _BATCH):
        size = min(_BATCH, count - first)
        for k in range(size):
            short[k] = 0
            for i in range(rows):
                batch[i, k] = matrices[first + k, i]
        for i in range(rows):
            for k in range(size):
                pivot[k] = batch[i, k]
                lowest[k] = pivot[k] & -pivot[k]
                short[k] += pivot[k] == 0
            for j in range(i + 1, rows):
                for k in range(size):
                    batch[j, k] ^= pivot[k] * np.uint32(np.uint32(batch[j, k] & lowest[k]) != 0)
        for k in range(size):
            counts[min(short[k], classes - 1)] += 1
    return counts
