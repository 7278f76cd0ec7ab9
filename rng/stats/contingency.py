"""Whether two series of codes are independent, given how often each code came up."""

import math

import numpy as np
from scipy import special

from rng.arrays import Array
from rng.jit import index, kernel
from rng.stats import tails
from rng.stats.frequency import table_chi_square


@kernel
def cross_table(first: Array, second: Array, height: int, width: int) -> Array:
    """How often each pair of codes stands at the same place, as far as the shorter series goes."""
    table = np.zeros((height, width), np.int32)
    for i in range(min(len(first), len(second))):
        table[first[index(i)], second[index(i)]] += 1
    return table


@kernel
def joined(table: Array, height: int, width: int) -> Array:
    """The table with neighbouring rows and columns added up, to leave so many of each."""
    out = np.zeros((height, width), np.int32)
    across = np.arange(table.shape[1]) * width // table.shape[1]
    for row in range(len(table)):
        into = out[row * height // len(table)]
        for column in range(table.shape[1]):
            into[across[column]] += table[row, column]
    return out


@kernel
def _pearson(table: Array) -> tuple[float, int, float]:
    """Pearson's statistic, its degrees and the least expected count, without empty margins."""
    height, width = table.shape
    rows, columns, total = np.zeros(height), np.zeros(width), 0.0
    for row in range(height):
        for column in range(width):
            rows[row] += table[row, column]
            columns[column] += table[row, column]
        total += rows[row]
    statistic, least, filled_rows, filled_cells = 0.0, total, 0, 0
    for row in range(height):
        filled_rows += rows[row] > 0
        for column in range(width):
            expected = rows[row] * columns[column] / total
            if expected > 0:
                statistic += (table[row, column] - expected) ** 2 / expected
                least, filled_cells = min(least, expected), filled_cells + 1
    return statistic, (filled_rows - 1) * (filled_cells // max(1, filled_rows) - 1), least


def independence(table: Array) -> float:
    """The log p-value. Null: rows and columns are independent.

    Statistic: Pearson's, for which each cell should expect 20. A table of two by two gets Fisher's
    exact test, and needs no least count (Agresti, Categorical Data Analysis, 3.2 and 3.5).
    """
    statistic, degrees, least = _pearson(table)
    if degrees < 1:
        return 0.0
    if table.shape == (2, 2):
        return _fisher(*table.ravel().tolist())
    return table_chi_square("", 0, statistic, degrees, least).log_p or 0.0


def _fisher(a: int, b: int, c: int, d: int) -> float:
    """Twice the smaller hypergeometric tail, for the table [[a, b], [c, d]]."""
    if a * d < b * c:
        a, b, c, d = b, a, d, c
    margins = sum(math.lgamma(n + 1) for n in (a + b, c + d, a + c, b + d))
    own = margins - sum(math.lgamma(n + 1) for n in (a, b, c, d, a + b + c + d))
    # Twelve standard deviations further out, the terms no longer count.
    steps = np.arange(min(b, c, 30 + 12 * math.isqrt(min(b, c))), dtype=float)
    ratios = np.cumprod((b - steps) * (c - steps) / ((a + steps + 1) * (d + steps + 1)))
    return tails.two_sided(own + float(special.log1p(ratios.sum())))
