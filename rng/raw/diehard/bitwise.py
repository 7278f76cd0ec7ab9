"""The tests that see integers as bits: two of rank, the bitstream, and two that count ones."""

import numpy as np

from rng.arrays import Array, Counts
from rng.jit import index, kernel
from rng.raw.diehard.trial import BYTE_NAMES, DiehardTest, byte_columns, trials
from rng.raw.parts import good_by_part, pearson_by_part, split, squared_totals
from rng.raw.pooling import about, chi_square_result, mean_result
from rng.raw.ranks import count_ranks, rank_chances
from rng.raw.tuples import good, tuples_by_part
from rng.stats.frequency import chi_square
from rng.stats.result import Result
from rng.stats.spread import Scores

_WORD_BITS, _STREAM_INTEGERS = 20, (1 << 16) + 1
MISSING_MEAN, MISSING_DEVIATION = 141_909.33, 428.0
_LETTER_OF = np.clip(np.bitwise_count(np.arange(256, dtype=np.uint8)), 2, 6) - 2
_LETTER_CHANCES = np.bincount(_LETTER_OF) / 256
_LEAST_LETTERS, _LEAST_LARGE_MATRICES, _LEAST_SMALL_MATRICES = 256_000, 200, 2000


def _rank_32(integers: Array) -> Counts:
    parts = split(trials(integers, 32), _LEAST_LARGE_MATRICES)
    return np.stack([count_ranks(part.ravel(), 32, 4) for part in parts])


def _judge_rank_32(counts: Counts) -> list[Result]:
    """Null: uniform integers. Statistic: Pearson's, on matrices of 32 integers by their rank.

    The chances are exact. Needs 200 matrices.
    """
    return [chi_square(counts, rank_chances(32, 32, 4), "diehard-rank-32x32")]


def _rank_6x8(integers: Array) -> Counts:
    parts = split(trials(integers, 6), _LEAST_SMALL_MATRICES)
    return np.array(
        [[count_ranks(column, 6, 3) for column in byte_columns(part.ravel())] for part in parts]
    )


def _judge_rank_6x8(sums: Counts) -> list[Result]:
    """Null: uniform integers. Statistic: Pearson's, on the rank of one byte from each of six.

    Each of the four bytes is tested, with exact chances. Needs 2,000 matrices.
    """
    return [
        about(chi_square(counts, rank_chances(6, 8, 3), "diehard-rank-6x8"), name)
        for name, counts in zip(BYTE_NAMES, sums, strict=True)
    ]


@kernel
def _mark_words(integers: Array, seen: Array) -> None:
    for i in range(len(integers) - 1):
        bits = np.int64(integers[i]) << 32 | np.int64(integers[i + 1])
        for shift in range(33 - _WORD_BITS, 65 - _WORD_BITS):
            seen[index(bits >> shift & (1 << _WORD_BITS) - 1)] = True


def _bitstream(integers: Array) -> Counts:
    rows = []
    for stream in trials(integers, _STREAM_INTEGERS):
        seen = np.zeros(1 << _WORD_BITS, bool)
        _mark_words(stream, seen)
        rows.append((1, len(seen) - int(np.count_nonzero(seen))))
    return np.array(rows)


def _judge_bitstream(sums: Counts) -> list[Result]:
    """Null: fair bits. Statistic: the 20-bit words missing from 2**21 overlapping ones.

    Normal, two-sided, with Marsaglia and Zaman's mean and deviation ("Monkey tests for random
    number generators", 1993). The deviation is from their simulation. Needs one stream.
    """
    streams, missing = sums.tolist()
    return [mean_result("diehard-bitstream", streams, missing, MISSING_MEAN, MISSING_DEVIATION**2)]


def _letters_result(test: str, counts: Counts) -> Result:
    return chi_square_result(test, int(counts.sum()), *good(counts, _LETTER_CHANCES))


def _words_of_letters(text: Array) -> Counts:
    return tuples_by_part(text, _LETTER_OF, 5, max(1, len(text) // _LEAST_LETTERS))


def _ones_in_stream(integers: Array) -> Counts:
    return _words_of_letters(integers.byteswap().view(np.uint8))


def _judge_ones_in_stream(counts: Counts) -> list[Result]:
    """Null: uniform bytes. Statistic: Good's Q5 - Q4, on overlapping words of five letters.

    A byte's letter is its number of ones: up to 2, 3, 4, 5, or more. Needs 256,000 bytes.
    """
    return [_letters_result("diehard-count-ones-stream", counts)]


def _ones_in_bytes(integers: Array) -> Counts:
    return np.stack([_words_of_letters(column) for column in byte_columns(integers)], axis=1)


def _score_ones_in_bytes(counts: Counts) -> list[Scores]:
    return [good_by_part(column, _LETTER_CHANCES) for column in counts.swapaxes(0, 1)]


def _judge_ones_in_bytes(sums: Counts) -> list[Result]:
    """Null and statistic as for the stream, on one byte of each integer. Needs 256,000 of them."""
    return [
        about(_letters_result("diehard-count-ones-byte", counts), name)
        for name, counts in zip(BYTE_NAMES, sums, strict=True)
    ]


RANK_32X32 = DiehardTest(
    "diehard-rank-32x32",
    "Successive words are linearly dependent too often or too seldom",
    _LEAST_LARGE_MATRICES * 32,
    _rank_32,
    _judge_rank_32,
    lambda counts: [pearson_by_part(counts, rank_chances(32, 32, 4))],
)
RANK_6X8 = DiehardTest(
    "diehard-rank-6x8",
    "One byte of successive words is linearly dependent too often or too seldom",
    _LEAST_SMALL_MATRICES * 6,
    _rank_6x8,
    _judge_rank_6x8,
    lambda counts: [pearson_by_part(counts, rank_chances(6, 8, 3))],
)
BITSTREAM = DiehardTest(
    "diehard-bitstream",
    "Too many or too few patterns of 20 bits never occur",
    _STREAM_INTEGERS,
    _bitstream,
    _judge_bitstream,
    lambda rows: [squared_totals(rows, MISSING_MEAN, MISSING_DEVIATION**2)],
)
COUNT_ONES_STREAM = DiehardTest(
    "diehard-count-ones-stream",
    "The numbers of ones in successive bytes follow a pattern",
    _LEAST_LETTERS // 4,
    _ones_in_stream,
    _judge_ones_in_stream,
    lambda counts: [good_by_part(counts, _LETTER_CHANCES)],
)
COUNT_ONES_BYTE = DiehardTest(
    "diehard-count-ones-byte",
    "The numbers of ones in one byte of successive words follow a pattern",
    _LEAST_LETTERS,
    _ones_in_bytes,
    _judge_ones_in_bytes,
    _score_ones_in_bytes,
)
