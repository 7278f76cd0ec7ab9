"""The Diehard tests, each on as many trials as the sample holds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.raw.bits import cut
from rng.raw.diehard import bitwise, order, play, spacing
from rng.raw.diehard.trial import SUITE, DiehardTest
from rng.raw.parts import decisive_spread, spread_flaw, three_lengths
from rng.raw.pooling import add, strongest_symptom
from rng.raw.words import Words, evenly_spaced
from rng.record import StatisticalTest
from rng.stats.result import Result, too_few
from rng.stats.spread import judge_spread, tally_spread

TESTS = (
    spacing.BIRTHDAYS,
    order.OPERM5,
    bitwise.RANK_32X32,
    bitwise.RANK_6X8,
    bitwise.BITSTREAM,
    bitwise.COUNT_ONES_STREAM,
    bitwise.COUNT_ONES_BYTE,
    spacing.PARKING_LOT,
    spacing.MINIMUM_DISTANCE,
    spacing.SPHERES,
    play.SQUEEZE,
    order.RUNS,
    play.CRAPS,
)

SPREAD = StatisticalTest(
    id="diehard-spread",
    version=2,
    description="Scores each part of the sample by itself in each Diehard test, and checks that "
    "the scores vary as chance makes them. This finds errors that cancel in the total.",
    source="Our own design, on Fisher's sum (Statistical Methods for Research Workers, 1932)",
    topic="bits",
    flaw="dependence",
    least_data="Twice the integers that each test needs",
    suite=SUITE,
)

_MOST_INTEGERS = 1 << 23
"""The simulated constants in `spacing` are precise enough for this much, and not for far more."""
_LONGEST_STRETCH = 1 << 20


@dataclass(frozen=True)
class Diehard:
    words: Words

    @property
    def _available(self) -> int:
        return self.words.total_bits // 32

    @property
    def _stretches(self) -> tuple[int, int]:
        """How many, and the integers in each. Where there are several, each suits every test."""
        sample = min(self._available, _MOST_INTEGERS)
        count = max(1, -(-sample // min(_LONGEST_STRETCH, self.words.most_bits_held // 32)))
        return count, sample // count

    def _shortfall(self, test: DiehardTest) -> Result | None:
        if self._available >= test.least:
            return None
        return too_few(test.id, self.words.total_bits, 32 * test.least, "bits")

    def _spread_shortfall(self) -> Result | None:
        least = 2 * min(test.least for test in TESTS)
        if self._available >= least:
            return None
        return too_few(SPREAD.id, self.words.total_bits, 32 * least, "bits")

    def planned(self) -> dict[str, str | None]:
        shortfalls = {test.id: self._shortfall(test) for test in TESTS}
        shortfalls[SPREAD.id] = self._spread_shortfall()
        return {test: short.reason if short else None for test, short in shortfalls.items()}

    def coverage(self) -> str:
        if all(map(self._shortfall, TESTS)):
            return "The data is too short for any Diehard test."
        count, length = self._stretches
        where = ", spread over the file" if self._available > _MOST_INTEGERS else ""
        share = f"{count * length:,} of {self._available:,}"
        return f"The Diehard tests read {share} 32-bit integers{where}."

    def pieces(self) -> Iterator[Piece]:
        """A piece's work is the number of its first integer."""
        if not all(map(self._shortfall, TESTS)):
            count, length = self._stretches
            for first in evenly_spaced(count, length, self._available):
                yield self.words.piece(32 * first, 32 * length, first)

    def integers(self, piece: Piece, rows: Array) -> Array:
        """Four bytes of the stream each, in the order that gives a 32-bit word its own value."""
        words, length = self.words, self._stretches[1]
        data = cut(words.stream(rows), 32 * piece.work - piece.start * words.bits, 32 * length)
        big = words.packed or words.endian == "big"
        return data[: 4 * length].view(">u4" if big else "<u4").astype(np.uint32, copy=False)

    def tally(self, piece: Piece, rows: Array) -> Tally:
        integers = self.integers(piece, rows)
        tally: Tally = {}
        for test in TESTS:
            if not self._shortfall(test):
                counts = test.by_part(integers)
                tally[test.id] = counts.sum(axis=0, dtype=np.int64)
                scores = [each for parts in three_lengths(counts) for each in test.score(parts)]
                tally[f"{test.id} spread"] = tally_spread(*scores)
        return tally

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return add(total, tally)

    def results(self, total: Tally) -> list[Result]:
        results = []
        for test in TESTS:
            short = self._shortfall(test)
            results += [short] if short else test.judge(total[test.id])
        if short := self._spread_shortfall():
            return [*results, short]
        return results + [
            judge_spread(total[f"{test.id} spread"]).result(SPREAD.id, test.id)
            for test in TESTS
            if self._available >= 2 * test.least
        ]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        if first := decisive_spread(rejected, SPREAD.id):
            test = next(test for test in TESTS if test.id == first.about)
            return [spread_flaw(judge_spread(total[f"{test.id} spread"]), test.id, test.symptom)]
        pooled = [result for result in rejected if result.id != SPREAD.id]
        return [strongest_symptom(pooled, TESTS)]
