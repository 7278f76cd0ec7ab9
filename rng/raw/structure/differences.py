"""Differences of high order at lags of 2^k, which undo arithmetic modulo a power of two."""

import numpy as np

from rng.arrays import Array
from rng.raw.structure.record import StructureTest
from rng.raw.values import ValueStretch
from rng.stats import tails
from rng.stats.frequency import pearson_cumulants
from rng.stats.result import Result

ORDERS = (1, 2, 4, 8)
DIFFERENCES = 1 << 14
"""How many a stretch gives, for each order and lag."""
_BYTES = ("lowest 8 bits", "highest 8 bits reversed")
_REVERSED = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little"))


def count_differences(values: ValueStretch) -> Array:
    """By byte of the value, power of two in the lag, order, and difference modulo 256."""
    array, most = values.array, ORDERS[-1]
    lags = ((len(array) - DIFFERENCES) // most).bit_length()
    counts = np.zeros((len(_BYTES), lags, len(ORDERS), 256), np.int32)
    for power in range(lags):
        terms = np.stack([array[term << power :][:DIFFERENCES] for term in range(most + 1)])
        highest = (terms >> values.bits - 8).astype(np.uint8)
        for byte, rows in enumerate((terms.astype(np.uint8), _REVERSED.take(highest))):
            for order in range(1, most + 1):
                rows = rows[1:] - rows[:-1]
                if order in ORDERS:
                    counts[byte, power, ORDERS.index(order)] = np.bincount(rows[0], minlength=256)
    return counts


def judge_differences(counts: Array) -> Result:
    """Null: uniform, independent values. Statistic: Pearson's, on their differences modulo 256.

    Each difference takes in one value that no earlier difference did, so under the null they are
    uniform and independent too. In a congruential generator modulo 2^m, a difference of order d at
    lag 2^k clears about d k low bits of the state (after Knuth, The Art of Computer Programming,
    3.2.1.1 and 3.2.1.3), and so reaches the output however many bits were dropped. The tail is that
    of a gamma curve with the statistic's exact three moments, and the largest statistic takes
    Bonferroni's factor. Needs 32,768 values.
    """
    size = int(counts[0, 0, 0].sum())
    statistics = ((counts - size / 256) ** 2).sum(axis=-1) * 256 / size
    byte, power, order = np.unravel_index(statistics.argmax(), statistics.shape)
    statistic = float(statistics.max())
    log_p = tails.skewed_log_sf(statistic, 255, *pearson_cumulants(np.full(256, 1 / 256), size))
    about = f"{_BYTES[byte]}, order {ORDERS[order]}, lag {1 << power:,}"
    log_p = tails.bonferroni(log_p, statistics.size)
    return Result(WORD_DIFFERENCES.id, size, log_p, statistic, 255, 255, about=about)


WORD_DIFFERENCES = StructureTest(
    id="word-differences",
    version=3,
    description="Subtracts words that are 1, 2, 4, 8 and so on places apart, up to eight times "
    "over, and checks that the results are uniform.",
    source="After Knuth, The Art of Computer Programming 2, 3.2.1",
    least_data="32,768 values",
    symptom="Words that are a power of two apart have uneven differences, as those of a "
    "congruential generator do",
    least_values=2 * DIFFERENCES,
    most_stretches=4,
    tally=count_differences,
    judge=judge_differences,
)
