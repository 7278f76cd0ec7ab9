"""Short relations among the states of a congruential generator whose constants are known."""

import math
from functools import lru_cache

import numpy as np

from rng.arrays import Array
from rng.jit import kernel

_LOVASZ = 0.99


@lru_cache(maxsize=1024)
def short_relation(multiplier: int, modulus: int) -> tuple[int, ...]:
    """Small numbers c, with the sum of c[i] * multiplier ** i a multiple of the modulus. The same
    sum over successive states is then constant.

    >>> sum(c * 16807**i for i, c in enumerate(short_relation(16807, 2**31 - 1))) % (2**31 - 1)
    0
    """
    size = modulus.bit_length() * 5 // 8
    basis = np.eye(size, dtype=np.int64)
    basis[:, 0] = [modulus, *(-pow(multiplier, n, modulus) for n in range(1, size))]
    _reduce(basis)
    rows = [np.trim_zeros(row).tolist() for row in basis]
    # With 1 at an end, the sum's remainders are independent in every range.
    return tuple(min(rows, key=lambda row: (min(abs(row[0]), abs(row[-1])), math.hypot(*row))))


@kernel
def _reduce(basis: Array) -> None:
    """Lenstra, Lenstra and Lovász's reduction, in place (Math. Annalen 261, 1982). The rows stay
    whole numbers, so rounding in the floats can only make them less short."""
    size = len(basis)
    normals, lengths = np.zeros((size, size)), np.zeros(size)
    row = turns = 0
    while row < size and turns < 1_000_000:
        turns, changed, share = turns + 1, False, 0.0
        for place in range(size):
            normals[row, place] = basis[row, place]
        for other in range(row - 1, -1, -1):
            along = 0.0
            for place in range(size):
                along += basis[row, place] * normals[other, place]
            along /= lengths[other]
            share = along if other == row - 1 else share
            if abs(along) > 0.51:
                changed = True
                for place in range(size):
                    basis[row, place] -= round(along) * basis[other, place]
        if changed:
            continue
        for other in range(row):
            along = 0.0
            for place in range(size):
                along += normals[row, place] * normals[other, place]
            for place in range(size):
                normals[row, place] -= along / lengths[other] * normals[other, place]
        lengths[row] = 0
        for place in range(size):
            lengths[row] += normals[row, place] ** 2
        if row and lengths[row] < (_LOVASZ - share**2) * lengths[row - 1]:
            for place in range(size):
                basis[row, place], basis[row - 1, place] = basis[row - 1, place], basis[row, place]
            row -= 1
        else:
            row += 1
