"""The tests that see integers as bits: two of rank, the bitstream, and two that count ones."""

import numpy as np

from rng.arrays import Array, Counts
from rng.jit import index, kernel
from rng.raw.diehard.trial import BYTE_NAMES, DiehardTest, byte_columns, trials
from rng.raw.pooling import about, chi_square_result, mean_result
from rng.raw.ranks import count_ranks, rank_chances
from rng.raw.tuples import count_tuples, good
from rng.stats.frequency import chi_square
from rng.stats.result import Result

_WORD_BITS, _STREAM_INTEGERS = 20, (1 << 16) + 1
MISSING_MEAN, MISSING_DEVIATION = 141_909.33, 428.0
_LETTER_OF = np.clip(np.bitwise_count(np.arange(256, dtype=np.uint8)), 2, 6) - 2
_LETTER_CHANCES = np.bincount(_LETTER_OF) / 256
_LEAST_LETTERS = 256_000


def _judge_rank_32(counts: Counts) -> list[Result]:
    """Null: uniform integers. Statistic: Pearson's, on matrices of 32 integers by their rank.

    The chances are exact. Needs 200 matrices.
    """
    return [chi_square(counts, rank_chances(32, 32, 4), "diehard-rank-32x32")]


def _rank_6x8(integers: Array) -> Counts:
    return np.stack([count_ranks(column, 6, 3) for column in byte_columns(integers)])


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
    sums = np.zeros(2, np.int64)
    for stream in trials(integers, _STREAM_INTEGERS):
        seen = np.zeros(1 << _WORD_BITS, bool)
        _mark_words(stream, seen)
        sums += (1, len(seen) - int(np.count_nonzero(seen)))
    return sums


def _judge_bitstream(sums: Counts) -> list[Result]:
    """Null: fair bits. Statistic: the 20-bit words missing from 2**21 overlapping ones.

    Normal, two-sided, with Marsaglia and Zaman's mean and deviation ("Monkey tests for random
    number generators", 1993). The deviation is from their simulation. Needs one stream.
    """
    streams, missing = sums.tolist()
    return [mean_result("diehard-bitstream", streams, missing, MISSING_MEAN, MISSING_DEVIATION**2)]


def _letters_result(test: str, counts: Counts) -> Result:
    return chi_square_result(test, int(counts.sum()), *good(counts, _LETTER_CHANCES))


def _ones_in_stream(integers: Array) -> Counts:
    return count_tuples(integers.byteswap().view(np.uint8), _LETTER_OF, 5)


def _judge_ones_in_stream(counts: Counts) -> list[Result]:
    """Null: uniform bytes. Statistic: Good's Q5 - Q4, on overlapping words of five letters.

    A byte's letter is its number of ones: up to 2, 3, 4, 5, or more. Needs 256,000 bytes.
    """
    return [_letters_result("diehard-count-ones-stream", counts)]


def _ones_in_bytes(integers: Array) -> Counts:
    return np.stack([count_tuples(column, _LETTER_OF, 5) for column in byte_columns(integers)])


def _judge_ones_in_bytes(sums: Counts) -> list[Result]:
    """Null and statistic as for the stream, on one byte of each integer. Needs 256,000 of them."""
    return [
        about(_letters_result("diehard-count-ones-byte", counts), name)
        for name, counts in zip(BYTE_NAMES, sums, strict=True)
    ]


RANK_32X32 = DiehardTest(
    "diehard-rank-32x32",
    "Successive words are linearly dependent too often or too seldom",
    200 * 32,
    lambda integers: count_ranks(integers, 32, 4),
    _judge_rank_32,
)
RANK_6X8 = DiehardTest(
    "diehard-rank-6x8",
    "One byte of successive words is linearly dependent too often or too seldom",
    2000 * 6,
    _rank_6x8,
    _judge_rank_6x8,
)
BITSTREAM = DiehardTest(
    "diehard-bitstream",
    "Too many or too few patterns of 20 bits never occur",
    _STREAM_INTEGERS,
    _bitstream,
    _judge_bitstream,
)
COUNT_ONES_STREAM = DiehardTest(
    "diehard-count-ones-stream",
    "The numbers of ones in successive bytes follow a pattern",
    _LEAST_LETTERS // 4,
    _ones_in_stream,
    _judge_ones_in_stream,
)
COUNT_ONES_BYTE = DiehardTest(
    "diehard-count-ones-byte",
    "The numbers of ones in one byte of successive words follow a pattern",
    _LEAST_LETTERS,
    _ones_in_bytes,
    _judge_ones_in_bytes,
)
