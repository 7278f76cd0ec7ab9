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
    return [chi_square(counts, rank_chances(32, 32, 4), RANK_32X32.id)]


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
        about(chi_square(counts, rank_chances(6, 8, 3), RANK_6X8.id), name)
        for name, counts in zip(BYTE_NAMES, sums, strict=True)
    ]


@kernel
def _mark_words(integers: Array, seen: Array) -> None:
    """Sets a bit of `seen` for each pattern of 20 bits in the stream. Two neighbouring integers are
    joined, so that the 32 patterns that start in the first can be read by shifting."""
    for i in range(len(integers) - 1):
        bits = np.int64(integers[i]) << 32 | np.int64(integers[i + 1])
        for shift in range(33 - _WORD_BITS, 65 - _WORD_BITS):
            pattern = bits >> shift & (1 << _WORD_BITS) - 1
            seen[index(pattern >> 6)] |= np.uint64(1) << np.uint64(pattern & 63)


def _bitstream(integers: Array) -> Counts:
    rows = []
    for stream in trials(integers, _STREAM_INTEGERS):
        seen = np.zeros((1 << _WORD_BITS) // 64, np.uint64)
        _mark_words(stream, seen)
        rows.append((1, int(np.bitwise_count(~seen).sum())))
    return np.array(rows)


def _judge_bitstream(sums: Counts) -> list[Result]:
    """Null: fair bits. Statistic: the 20-bit words missing from 2**21 overlapping ones.

    Normal, two-sided, with Marsaglia and Zaman's mean and deviation ("Monkey tests for random
    number generators", 1993). The deviation is from their simulation. Needs one stream.
    """
    streams, missing = sums.tolist()
    return [mean_result(BITSTREAM.id, streams, missing, MISSING_MEAN, MISSING_DEVIATION**2)]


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
    return [_letters_result(COUNT_ONES_STREAM.id, counts)]


def _ones_in_bytes(integers: Array) -> Counts:
    return np.stack([_words_of_letters(column) for column in byte_columns(integers)], axis=1)


def _score_ones_in_bytes(counts: Counts) -> list[Scores]:
    return [good_by_part(column, _LETTER_CHANCES) for column in counts.swapaxes(0, 1)]


def _judge_ones_in_bytes(sums: Counts) -> list[Result]:
    """Null and statistic as for the stream, on one byte of each integer. Needs 256,000 of them."""
    return [
        about(_letters_result(COUNT_ONES_BYTE.id, counts), name)
        for name, counts in zip(BYTE_NAMES, sums, strict=True)
    ]


RANK_32X32 = DiehardTest(
    id="diehard-rank-32x32",
    description="Counts how many of 32 successive numbers can be made by adding the others bit by "
    "bit.",
    least_data="6,400 integers",
    symptom="Successive words are linearly dependent too often or too seldom",
    least=_LEAST_LARGE_MATRICES * 32,
    by_part=_rank_32,
    judge=_judge_rank_32,
    score=lambda counts: [pearson_by_part(counts, rank_chances(32, 32, 4))],
)
RANK_6X8 = DiehardTest(
    id="diehard-rank-6x8",
    description="Counts how many of six bytes, one from each of six successive numbers, can be "
    "made by adding the others bit by bit.",
    least_data="12,000 integers",
    symptom="One byte of successive words is linearly dependent too often or too seldom",
    least=_LEAST_SMALL_MATRICES * 6,
    by_part=_rank_6x8,
    judge=_judge_rank_6x8,
    score=lambda counts: [pearson_by_part(counts, rank_chances(6, 8, 3))],
)
BITSTREAM = DiehardTest(
    id="diehard-bitstream",
    description="Counts the patterns of 20 bits that never occur in two million bits.",
    least_data="65,537 integers",
    symptom="Too many or too few patterns of 20 bits never occur",
    least=_STREAM_INTEGERS,
    by_part=_bitstream,
    judge=_judge_bitstream,
    score=lambda rows: [squared_totals(rows, MISSING_MEAN, MISSING_DEVIATION**2)],
)
COUNT_ONES_STREAM = DiehardTest(
    id="diehard-count-ones-stream",
    description="Turns each byte into a letter by its number of ones, and checks how often each "
    "word of five letters occurs.",
    least_data="64,000 integers",
    symptom="The numbers of ones in successive bytes follow a pattern",
    least=_LEAST_LETTERS // 4,
    by_part=_ones_in_stream,
    judge=_judge_ones_in_stream,
    score=lambda counts: [good_by_part(counts, _LETTER_CHANCES)],
)
COUNT_ONES_BYTE = DiehardTest(
    id="diehard-count-ones-byte",
    description="Turns one byte of each number into a letter by its number of ones, and checks "
    "how often each word of five letters occurs.",
    least_data="256,000 integers",
    symptom="The numbers of ones in one byte of successive words follow a pattern",
    least=_LEAST_LETTERS,
    by_part=_ones_in_bytes,
    judge=_judge_ones_in_bytes,
    score=_score_ones_in_bytes,
)
