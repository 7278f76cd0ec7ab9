"""The gaps between one 16-bit value and the next that equals it."""

import numpy as np

from rng.arrays import Array, Bytes, Counts
from rng.jit import index, kernel
from rng.raw.structure.record import StructureTest
from rng.raw.values import SELECTIONS, ValueStretch
from rng.stats import tails
from rng.stats.frequency import worst_of
from rng.stats.result import Result

VALUES = 1 << 16
SHORT, LONGEST, STEP = 1 << 14, 1 << 17, 64
"""Gaps up to SHORT are tallied one by one. Then all up to LONGEST are tallied in bins of STEP."""
HITS, CHANCES = 0, 1
_LEAST_EXPECTED = 100


@kernel
def _count_gaps(values: Array) -> Counts:
    """For each length from 1 to LONGEST: the gaps of that length, and the chances that one had.

    Each value has one chance of 1 in VALUES to come back at each later place, until it does come
    back or the data ends.
    """
    never = -2 * LONGEST
    last = np.full(VALUES, never, np.int32)
    ended = np.zeros(LONGEST + 2, np.uint32)
    for i in range(len(values)):
        value = index(values[i])
        ended[index(min(i - last[value], LONGEST + 1))] += 1
        last[value] = i
    waiting = np.zeros(LONGEST + 2, np.int32)
    for at in last:
        if at != never:
            # The first time that this value came up ended no gap.
            ended[LONGEST + 1] -= 1
            waiting[index(min(len(values) - 1 - at, LONGEST + 1))] += 1
    counts = np.empty((2, LONGEST), np.int64)
    chances = np.int64(ended[LONGEST + 1]) + waiting[LONGEST + 1]
    for gap in range(LONGEST, 0, -1):
        chances += np.int64(ended[gap]) + waiting[gap]
        counts[HITS, gap - 1], counts[CHANCES, gap - 1] = ended[gap], chances
    return counts


def gaps_in(stream: Bytes) -> Counts:
    """HITS and CHANCES: first for each short gap, and then for each bin."""
    counts = _count_gaps(stream[: len(stream) // 2 * 2].view(np.uint16))
    return np.hstack([counts[:, :SHORT], _binned(counts, STEP)])


def _binned(counts: Counts, width: int) -> Counts:
    return np.asarray(counts.reshape(2, -1, width).sum(axis=2))


def count_value_gaps(values: ValueStretch) -> Array:
    # No count passes STEP times the length of a stretch, which is at most 2^23.
    return np.stack([gaps_in(stream) for stream in values.selections]).astype(np.int32)


def _judge_bins(counts: Counts, width: int, name: str) -> list[Result]:
    """The most extreme bin, and all the bins together if enough of them are well filled."""
    test, bins = WORD_VALUE_GAPS.id, np.flatnonzero(counts[CHANCES])
    hits, expected = counts[HITS, bins], counts[CHANCES, bins] / VALUES
    size = int(hits.sum())
    # Twice this is the deviance, which orders the bins much as their Poisson tails do.
    at = (hits * np.log(np.maximum(hits, 1) / expected) - hits + expected).argmax()
    seen, mean, first = int(hits[at]), float(expected[at]), int(bins[at]) * width + 1
    log_p = tails.bonferroni(tails.poisson_two_sided(seen, mean), len(bins))
    span = f"{first:,}" if width == 1 else f"{first:,} to {first + width - 1:,}"
    results = [Result(test, size, log_p, seen, expected=mean, about=f"{name}, gaps of {span}")]
    full = expected >= _LEAST_EXPECTED
    if degrees := int(full.sum()):
        statistic = float(((hits - expected) ** 2 / expected)[full].sum())
        thin = float((1 / expected[full]).sum())
        # The cumulants of a squared Poisson deviate are 1, 2 + 1/m and 8 + 22/m + 1/m^2.
        log_p = tails.skewed_log_sf(statistic, degrees, 2 * degrees + thin, 8 * degrees + 23 * thin)
        about = f"{name}, gaps in bins of {width:,}"
        results.append(Result(test, size, log_p, statistic, degrees, degrees, about=about))
    return results


def judge_value_gaps(counts: Array) -> Result:
    """Null: uniform, independent 16-bit values. Statistic: the gaps of each length.

    It is the gap test (Knuth, The Art of Computer Programming, 3.3.2 D) for all 65,536 values at
    once. Gaps of different values overlap, so a count is held against the chances that it had, not
    against a fixed share. Their difference is a martingale that varies no more than a Poisson count
    (Aalen, Ann. Statist. 6, 1978). Lengths are binned in four widths. For each, the most extreme
    bin and the sum of squares are tested, with Bonferroni's factor. Needs 65,536 values.
    """
    results = []
    for name, own in zip(SELECTIONS, counts, strict=True):
        short, long = own[:, :SHORT], own[:, SHORT:]
        widths = {1: short, 8: _binned(short, 8), STEP: long, 64 * STEP: _binned(long, 64)}
        for width, bins in widths.items():
            results += _judge_bins(bins, width, name)
    return worst_of(results)


WORD_VALUE_GAPS = StructureTest(
    id="word-value-gaps",
    version=3,
    description="Measures how long each 16-bit value takes to come up again.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 D",
    least_data="65,536 values",
    symptom="Values of 16 bits come back at the wrong intervals",
    least_values=1 << 16,
    tally=count_value_gaps,
    judge=judge_value_gaps,
)
