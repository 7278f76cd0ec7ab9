"""How words follow each other: the gaps between rare ones, and their numbers of ones."""

import math

import numpy as np

from rng.arrays import Array, Bytes, Counts, Floats
from rng.jit import index, kernel
from rng.raw.bits import ones_in
from rng.raw.pooling import about, chi_square_result
from rng.raw.tuples import good, tuples_by_part
from rng.stats.frequency import chi_square
from rng.stats.result import Result

LEAST_FOR_GAPS, LEAST_FOR_WEIGHTS = 16_000, 4000
_LONGEST_GAP, _LONGEST_TUPLE, _LEAST_EXPECTED = 160, 7, 50
_PART_FOR_GAPS, _PART_FOR_WEIGHTS = 1 << 16, 1 << 18
"""The words in each of the parts that are scored by themselves."""
GAP_CHANCES = -np.diff((15 / 16) ** np.arange(_LONGEST_GAP + 1), append=0)


def count_gaps(rows: Array, bits: int) -> Counts:
    """Gaps between words with four bits at zero: by part, lowest or highest bits, and length."""
    counts, parts = [], max(1, len(rows) // _PART_FOR_GAPS)
    for mask in (15, 15 << bits - 4):
        hits = np.packbits(_is_clear(rows, rows.dtype.type(mask)), bitorder="little")
        hits = np.append(hits, np.zeros(-len(hits) % 8, np.uint8))
        counts.append(_count_gaps(hits.view(np.int64), parts))
    return np.stack(counts, axis=1)


@kernel
def _is_clear(rows: Array, mask: Array) -> Array:
    clear = np.empty(len(rows), np.bool_)
    for i in range(len(rows)):
        clear[i] = rows[i] & mask == 0
    return clear


@kernel
def _count_gaps(hits: Counts, parts: int) -> Counts:
    """The gaps between set bits, by the part in which they end and by their length."""
    counts = np.zeros((parts, _LONGEST_GAP + 1), np.int64)
    start = 0
    for part in range(parts):
        row = counts[part]
        for i in range(part * len(hits) // parts, (part + 1) * len(hits) // parts):
            word = hits[index(i)]
            while word:
                at = 64 * i + ones_in(~word & word - 1)
                row[index(min(at - start, _LONGEST_GAP))] += 1
                start = at + 1
                word &= word - 1
    return counts


def gaps(counts: Counts) -> list[Result]:
    """Null: uniform, independent words. Statistic: Pearson's, on gaps by their length.

    The lengths are geometric (Knuth, The Art of Computer Programming, 3.3.2 D). Needs 1,000 gaps
    to be expected.
    """
    return [
        about(chi_square(lengths, GAP_CHANCES, "word-gaps"), name)
        for name, lengths in zip(("lowest 4 bits", "highest 4 bits"), counts, strict=True)
    ]


def weight_classes(bits: int) -> tuple[Bytes, Floats]:
    """Each number of ones as light, middling or heavy, and the chances, near a third each."""
    chances = np.array([math.comb(bits, ones) / 2**bits for ones in range(bits + 1)])
    heaviest_light = abs(np.cumsum(chances)[: (bits - 2) // 2 + 1] - 1 / 3).argmin()
    weights = np.arange(bits + 1)
    classes = (weights > heaviest_light).astype(np.uint8) + (weights >= bits - heaviest_light)
    return classes, np.bincount(classes, chances).astype(float)


def count_weights(rows: Array, bits: int) -> Counts:
    """By part, and by the class of each of seven words in a row."""
    parts = max(1, len(rows) // _PART_FOR_WEIGHTS)
    return tuples_by_part(_weigh(rows), weight_classes(bits)[0], _LONGEST_TUPLE, parts)


@kernel
def _weigh(rows: Array) -> Bytes:
    weights = np.empty(len(rows), np.uint8)
    for i in range(len(rows)):
        weights[i] = ones_in(rows[i])
    return weights


def hamming_weights(counts: Counts, bits: int) -> list[Result]:
    """Null: uniform, independent words. Statistic: Good's, on overlapping tuples of their weights.

    The idea is Blackman and Vigna's ("A new test for Hamming-weight dependencies", 2022). Pairs are
    tested, and the longest tuples, up to seven, of which the rarest is expected 50 times. Needs
    4,000 words.
    """
    words, chances = int(counts.sum()), weight_classes(bits)[1]
    longest = int(math.log(_LEAST_EXPECTED / words) / math.log(chances.min()))
    results = []
    for length in sorted({2, max(2, min(longest, _LONGEST_TUPLE))}):
        tuples = counts.sum(axis=tuple(range(length, _LONGEST_TUPLE)))
        result = chi_square_result("hamming-weights", words, *good(tuples, chances))
        results.append(about(result, f"{length} in a row"))
    return results
