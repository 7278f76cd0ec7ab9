"""Relations between words or bits that are not neighbours, in a sample of the file."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array, Bytes, Counts
from rng.battery import Flaw, Piece, Tally
from rng.jit import index, kernel
from rng.raw.bits import LANE_WORDS, count_in_lanes
from rng.raw.pooling import add
from rng.raw.words import Words, evenly_spaced
from rng.record import StatisticalTest
from rng.stats import tails
from rng.stats.result import Result, too_few
from rng.unaligned import load

BIT_PAIRS = StatisticalTest(
    id="word-bit-pairs",
    version=2,
    description="Checks that a bit says nothing about the other bits of its word and the next, or "
    "about the same bit of the next 1,024 words.",
    source="Menezes and others, Handbook of Applied Cryptography, 5.4.4",
    topic="bits",
    flaw="dependence",
    least_data="4,096 words",
)
DUPLICATES = StatisticalTest(
    id="word-duplicates",
    version=2,
    description="Checks that equal words occur as often as chance makes them, and no more.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 I",
    topic="bits",
    flaw="dependence",
    least_data="262,144 values",
)

LONGEST_LAG = 1024
_STRETCHES, _STRETCH_WORDS, _COMPARED_BYTES = 4, 1 << 20, 1 << 18
_LEAST_FOR_PAIRS, _LEAST_FOR_DUPLICATES = 4096, 1 << 18


@kernel
def _count_differences(first: Bytes, second: Bytes, lags: Counts, length: int) -> Counts:
    """For each lag in bytes, how often each bit of eight bytes differs from the one so far on.

    `length` is a whole number of blocks of LANE_WORDS words of eight bytes.
    """
    counts = np.zeros((len(lags), 64), np.int64)
    unlike, lanes = np.zeros(LANE_WORDS, np.int64), np.zeros(8, np.int64)
    by_lane = lanes.view(np.uint8)
    for row in range(len(lags)):
        lag, sums = lags[row], counts[row]
        for start in range(0, length, 8 * LANE_WORDS):
            for i in range(LANE_WORDS):
                at = start + 8 * i
                unlike[i] = load(first, at, np.int64) ^ load(second, at + lag, np.int64)
            count_in_lanes(unlike, lanes)
            for lane in range(64):
                sums[lane] += by_lane[index(lane)]
    return counts


@dataclass(frozen=True)
class WordRelations:
    words: Words

    @property
    def _stretches(self) -> tuple[int, int]:
        """How many, and the words in each."""
        sample = min(self.words.count, _STRETCHES * _STRETCH_WORDS)
        count = max(1, -(-sample // _STRETCH_WORDS))
        return count, sample // count

    @property
    def _compared(self) -> int:
        """The words at the start of each stretch whose bits are compared with later ones."""
        block, (count, length) = 8 * LANE_WORDS // self.words.size, self._stretches
        most = _STRETCHES * _COMPARED_BYTES // count // self.words.size
        return min(length - LONGEST_LAG, most) // block * block

    @property
    def _value_bits(self) -> int:
        """Narrow words are compared as 32 bits of the stream, and wide ones by their ends."""
        return self.words.bits if 16 < self.words.bits < 32 else 32

    def _shortfalls(self) -> dict[str, Result | None]:
        have, bits = self.words.total_bits, self.words.bits
        needs = {
            BIT_PAIRS.id: _LEAST_FOR_PAIRS * bits,
            DUPLICATES.id: _LEAST_FOR_DUPLICATES * (bits if bits > 16 else 32),
        }
        return {
            test: too_few(test, have, need, "bits") if have < need else None
            for test, need in needs.items()
        }

    def planned(self) -> dict[str, str | None]:
        return {test: short.reason if short else None for test, short in self._shortfalls().items()}

    def pieces(self) -> Iterator[Piece]:
        if not all(self._shortfalls().values()):
            count, length = self._stretches
            for start in evenly_spaced(count, length, self.words.count):
                yield Piece(start, length)

    def _differences(self, first: Array, second: Array, lags: range) -> Counts:
        """By lag and bit."""
        size = self.words.size
        counts = _count_differences(
            first.view(np.uint8),
            second.view(np.uint8),
            size * np.array(lags),
            size * self._compared,
        )
        by_bit = counts.reshape(len(lags), 8, -1, size).sum(axis=2).transpose(0, 2, 1)
        return np.asarray(by_bit.reshape(len(lags), -1)[:, : self.words.bits])

    def _values(self, rows: Array) -> list[Array]:
        if self.words.bits > 32:
            return [rows.astype(np.uint32), (rows >> self.words.bits - 32).astype(np.uint32)]
        if self.words.bits > 16:
            return [rows]
        return [self.words.stream(rows)[: len(rows) * self.words.bits // 32 * 4].view(np.uint32)]

    def tally(self, piece: Piece, rows: Array) -> Tally:
        bits, head = self.words.bits, rows[: self._compared + 1]
        differences = [self._differences(rows, rows, range(1, LONGEST_LAG + 1))]
        for turn in range(1, bits):
            turned = (head >> turn | head << bits - turn) & (1 << bits) - 1
            differences.append(self._differences(head, turned, range(2)))
        tally = {BIT_PAIRS.id: np.vstack(differences)}
        if not self._shortfalls()[DUPLICATES.id]:
            tally[DUPLICATES.id] = np.array([_equal_pairs(values) for values in self._values(rows)])
        return tally

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return add(total, tally)

    def _least_likely(self, differences: Counts) -> tuple[int, int, int]:
        """The row and bit of the count that is furthest from a half, and the pairs compared."""
        pairs = self._stretches[0] * self._compared
        row, bit = divmod(int(abs(2 * differences - pairs).argmax()), self.words.bits)
        return row, bit, pairs

    def _judge_bit_pairs(self, differences: Counts) -> Result:
        """Null: fair, independent bits. Statistic: how often two given bits differ.

        Each bit is paired with the same bit of the next 1,024 words, and with every other bit of
        its own word and the next. Each count is an exact binomial (the autocorrelation test of
        Menezes and others, Handbook of Applied Cryptography, 5.4.4), and the least likely takes
        Bonferroni's factor. Needs 4,096 words.
        """
        row, bit, pairs = self._least_likely(differences)
        count = int(differences[row, bit])
        log_p = tails.bonferroni(tails.binomial_log_two_sided(count, pairs, 0.5), differences.size)
        return Result(BIT_PAIRS.id, pairs, log_p, count, expected=pairs / 2)

    def _judge_duplicates(self, sums: Counts) -> list[Result]:
        """Null: uniform, independent words. Statistic: the pairs of equal values in each stretch.

        Two-sided. Any two pairs are independent, so the count has a Poisson law's mean and
        variance, and it takes that law's tails (Knuth's collision test, The Art of Computer
        Programming, 3.3.2 I). Needs 262,144 values.
        """
        names = ["lowest 32 bits", "highest 32 bits"] if len(sums) > 1 else [None]
        results = []
        for name, (equal, pairs) in zip(names, sums.tolist(), strict=True):
            mean = pairs / 2**self._value_bits
            log_p = tails.poisson_two_sided(equal, mean)
            size = math.prod(self._stretches)
            results.append(Result(DUPLICATES.id, size, log_p, equal, expected=mean, about=name))
        return results

    def results(self, total: Tally) -> list[Result]:
        pairs, duplicates = self._shortfalls().values()
        return [
            pairs or self._judge_bit_pairs(total[BIT_PAIRS.id]),
            *([duplicates] if duplicates else self._judge_duplicates(total[DUPLICATES.id])),
        ]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        first = min(rejected, key=lambda result: result.log_p or 0.0)
        seen, expected = first.statistic or 0, first.expected or 0
        if first.id == DUPLICATES.id:
            message = (
                f"Values of {self._value_bits} bits come twice too "
                f"{'often' if seen > expected else 'seldom'}: {seen:,.0f} pairs are equal, where "
                f"about {expected:,.0f} are expected."
            )
            return [Flaw("dependence", message)]
        row, bit, pairs = self._least_likely(total[BIT_PAIRS.id])
        turn, lag = (0, row + 1) if row < LONGEST_LAG else divmod(row - LONGEST_LAG + 2, 2)
        word = {0: "the same word", 1: "the next word"}.get(lag, f"the word {lag:,} places later")
        message = (
            f"Bit {bit} of a word helps to guess bit {(bit + turn) % self.words.bits} of {word}: "
            f"they differ in {seen / pairs:.2%} of {pairs:,} pairs, not in half. Bit 0 is the "
            "lowest."
        )
        return [Flaw("dependence", message)]


def _equal_pairs(values: Array) -> tuple[int, int]:
    """The pairs of values that are equal, and all the pairs."""
    ordered = np.sort(values)
    _, repeats = np.unique(ordered[1:][ordered[1:] == ordered[:-1]], return_counts=True)
    return int(repeats @ (repeats + 1)) // 2, math.comb(len(values), 2)
