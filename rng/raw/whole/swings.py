"""Whether each bit's share of ones, and of changes, varies between blocks as chance has it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from rng.arrays import Array, Counts
from rng.battery import Flaw, Tally
from rng.jit import index, kernel, ones_in
from rng.raw.bits import LANE_WORDS, count_in_lanes
from rng.raw.whole.record import WordBlock, WordTest
from rng.raw.words import Words
from rng.stats import tails
from rng.stats.result import Result

BLOCK_BYTES = 8 * LANE_WORDS
LEAST_BLOCKS = 16
SQUARES, PEAKS = "swing squares", "swing peaks"
_UNIT = 1 << 16
_SCALES, _GROWTH = 7, 4
"""Blocks of 1 KiB, 4 KiB, and so on to 4 MiB. None is longer than a piece."""


@cache
def _subjects(words: Words) -> list[tuple[str, int]]:
    """What is counted, and how many fair coins each word adds to that count."""
    bits = range(words.bits)
    return [
        *((f"bit {bit} is set", 1) for bit in bits),
        ("a bit is set", words.bits),
        *((f"bit {bit} differs from that of the word before", 1) for bit in bits),
        ("a bit differs from that of the word before", words.bits),
        *([("a bit differs from the next in its word", words.bits - 1)] if words.bits > 1 else []),
    ]


@kernel
def _count_blocks(data: Counts, size: int, bits: int, neighbours: int, counts: Array) -> None:
    """Fills in each block's count of each of `_subjects`, from words of `size` bytes.

    `data` holds eight bytes at a time. `neighbours` marks each bit that has a higher one in its
    word. The first word is compared with zero, which leaves its bits fair and independent.
    """
    changes, lanes = np.zeros(LANE_WORDS, np.int64), np.zeros(8, np.int64)
    by_lane, width = lanes.view(np.uint8), 8 * size
    ones_slot, changes_slot, neighbours_slot = 0, bits + 1, 2 * bits + 2
    by_bit, opening = np.zeros(64, np.int32), np.zeros(LANE_WORDS, np.int64)
    for i in range(1, LANE_WORDS if len(counts) else 0):
        opening[i] = data[i - 1]
    for block in range(len(counts)):
        start, row, unlike = block * LANE_WORDS, counts[block], 0
        words = data[start : start + LANE_WORDS]
        before = data[start - 1 : start - 1 + LANE_WORDS] if block else opening
        for i in range(LANE_WORDS):
            word = words[i]
            carried = np.int64(np.uint64(before[i]) >> np.uint64(64 - width))
            changes[i] = word ^ (word << width - 1 << 1 | carried)
            unlike += ones_in((word ^ word >> 1) & neighbours)
        for first in (ones_slot, changes_slot):
            count_in_lanes(words if first == ones_slot else changes, lanes)
            for bit in range(64):
                by_bit[bit] = by_lane[8 * (bit & 7) + (bit >> 3)]
            for half in (32, 16, 8):  # eight bytes may hold several words
                if width <= half:
                    for bit in range(half):
                        by_bit[bit] += by_bit[index(bit + half)]
            total = 0
            for bit in range(bits):
                row[index(first + bit)] = by_bit[bit]
                total += by_bit[bit]
            row[first + bits] = total
        if bits > 1:
            row[neighbours_slot] = unlike


@kernel
def _summarise(counts: Array, coins: Array, squares: Counts, furthest: Array) -> Array:
    """Adds up each column's squared excess of heads over tails, and keeps its largest excess.

    Returns the counts of blocks `_GROWTH` times as long.
    """
    blocks, columns = counts.shape
    longer = np.zeros((blocks // _GROWTH + 1, columns), np.int32)
    for block in range(blocks):
        row, sums = counts[block], longer[block // _GROWTH]
        for column in range(columns):
            excess = np.int32(2 * row[column] - coins[column])
            squares[column] += np.int64(excess) * np.int64(excess)
            furthest[column] = max(furthest[column], np.int32(abs(excess)))
            sums[column] += row[column]
    return longer[: blocks // _GROWTH]


def _block_words(words: Words, scale: int) -> int:
    return int(BLOCK_BYTES // words.size * _GROWTH**scale)


def tally_swings(word_block: WordBlock) -> Tally:
    """PEAKS holds each scale's most extreme block: its column, count and first word."""
    words, start, rows = word_block.words, word_block.start, word_block.rows
    per_word = np.array([coins for _, coins in _subjects(words)], np.int32)
    blocks = rows.nbytes // BLOCK_BYTES
    data = rows.view(np.uint8)[: blocks * BLOCK_BYTES].view(np.int64)
    mask = np.full(8 // words.size, (1 << words.bits - 1) - 1, rows.dtype).view(np.int64)[0]
    counts = np.empty((blocks, len(per_word)), np.int32)
    _count_blocks(data, words.size, words.bits, mask, counts)
    squares = np.zeros((_SCALES, len(per_word)), np.int64)
    peaks = np.full((_SCALES, 3), -1, np.int64)
    for scale in range(_SCALES):
        if not len(counts):
            break
        length, furthest = _block_words(words, scale), np.zeros(len(per_word), np.int32)
        longer = _summarise(counts, per_word * length, squares[scale], furthest)
        column = int((furthest / np.sqrt(per_word)).argmax())
        block = int(abs(2 * counts[:, column] - per_word[column] * length).argmax())
        peaks[scale] = column, counts[block, column], start + block * length
        counts = longer
    coins = np.outer([_block_words(words, scale) for scale in range(_SCALES)], per_word)
    return {SQUARES: np.rint(squares / coins * _UNIT).astype(np.int64), PEAKS: peaks}


def _peak_log_p(words: Words, scale: int, peak: Counts) -> float:
    column, count, _ = peak.tolist()
    if column < 0:
        return 0.0
    return tails.binomial_log_two_sided(
        count, _subjects(words)[column][1] * _block_words(words, scale), 0.5
    )


def further_peaks(words: Words, earlier: Counts, later: Counts) -> Counts:
    return np.array(
        [
            min(pair, key=lambda peak: _peak_log_p(words, scale, peak))
            for scale, pair in enumerate(zip(earlier, later, strict=True))
        ]
    )


class _Swing(NamedTuple):
    log_p: float
    statistic: float
    expected: float
    subject: str
    length: int
    """The words in a block."""
    start: int = 0


def _strongest_swings(words: Words, total: Tally) -> dict[str, _Swing]:
    subjects = _subjects(words)
    much, little, peaks = [], [], []
    for scale in range(_SCALES):
        length = _block_words(words, scale)
        if not (blocks := words.count // length):
            break
        for (subject, per_word), units in zip(subjects, total[SQUARES][scale], strict=True):
            coins, statistic = per_word * length, int(units) / _UNIT
            # The sum has no more than a chi-square's spread. It moves in steps of 4 / coins.
            reach = (math.sqrt(statistic) + math.sqrt(min(blocks, 16) / coins)) ** 2
            above = tails.chi_square_log_sf(max(0.0, statistic - 2 / coins), blocks)
            below = tails.gamma_log_cdf(blocks / 2, reach / 2)
            much.append(_Swing(above, statistic, blocks, subject, length))
            little.append(_Swing(below, statistic, blocks, subject, length))
        column, count, start = total[PEAKS][scale].tolist()
        subject, per_word = subjects[column]
        log_p = _peak_log_p(words, scale, total[PEAKS][scale]) + math.log(blocks * len(subjects))
        peaks.append(_Swing(log_p, count, per_word * length / 2, subject, length, start))
    return {
        about: min(found)._replace(log_p=tails.bonferroni(min(found).log_p, len(found)))
        for about, found in (("too much", much), ("too little", little), ("one block", peaks))
    }


def swings(words: Words, total: Tally) -> list[Result]:
    """Null: fair, independent bits. Statistics: the blocks' squared excesses, and the largest one.

    The sum of squares is a chi-square, as in NIST SP 800-22, section 2.2, and both of its tails are
    tested. The largest excess gets the exact binomial. Each takes Bonferroni's factor for all the
    bits and lengths of block. Needs 16 KiB of words.
    """
    return [
        Result(
            WORD_SWINGS.id,
            words.count,
            swing.log_p,
            swing.statistic,
            expected=swing.expected,
            about=about,
        )
        for about, swing in _strongest_swings(words, total).items()
    ]


def swing_flaw(words: Words, total: Tally, rejected: Result) -> Flaw:
    swing = _strongest_swings(words, total)[rejected.about or ""]
    if rejected.about == "one block":
        return Flaw(
            "dependence",
            f"One part of the file is unlike chance. In words {swing.start + 1:,}-"
            f"{swing.start + swing.length:,}, {swing.subject} {swing.statistic:,.0f} times, where "
            f"about {swing.expected:,.0f} is expected. Bit 0 is the lowest.",
            swing.start + 1,
        )
    return Flaw(
        "dependence" if rejected.about == "too much" else "too-even",
        f"There is {rejected.about} spread between parts of the file. In blocks of "
        f"{swing.length:,} words, the number of times that {swing.subject} has "
        f"{swing.statistic / swing.expected:.3f} times the variance that chance gives. Bit 0 is "
        "the lowest.",
    )


WORD_SWINGS = WordTest(
    id="word-swings",
    version=2,
    description="Counts how often each bit is set, and how often it changes, in blocks of seven "
    "lengths. Checks that the counts vary as chance makes them, and that no block stands out.",
    source="Our own design, after NIST SP 800-22, section 2.2",
    least_data="16 KiB",
    symptom="The counts of ones, or of changes, vary too much or too little between blocks",
    least_bits=lambda words: LEAST_BLOCKS * BLOCK_BYTES // words.size * words.bits,
    tally=tally_swings,
    judge=swings,
)
