"""Runs the tests of structure on stretches that are spread over the file."""

from collections.abc import Iterator
from dataclasses import dataclass

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.catalogue import records_in
from rng.raw.pooling import add, strongest_symptom
from rng.raw.structure.record import StructureTest
from rng.raw.values import ValueStretch, shortfall
from rng.raw.words import Words, evenly_spaced
from rng.stats.result import Result

STRUCTURE_TESTS = records_in("rng.raw.structure", StructureTest)
_MOST_STRETCHES = 16


@dataclass(frozen=True)
class Structure:
    words: Words
    sampled: bool = True

    @property
    def _stretches(self) -> tuple[int, int]:
        """How many, and the words in each."""
        longest = self.words.most_bits_held // self.words.bits
        count = max(1, -(-self.words.count // longest))
        if self.sampled and count > _MOST_STRETCHES:
            return _MOST_STRETCHES, longest
        return count, self.words.count // count

    def _shortfall(self, test: StructureTest) -> Result | None:
        return shortfall(test.id, self.words, test.least_values)

    def planned(self) -> dict[str, str | None]:
        shortfalls = {test.id: self._shortfall(test) for test in STRUCTURE_TESTS}
        return {test: short.reason if short else None for test, short in shortfalls.items()}

    def not_covered(self) -> list[str]:
        count, length = self._stretches
        if self.words.count - count * length < count:
            return []
        return [
            f"The tests of structure read {count * length:,} of {self.words.count:,} words. "
            "With --battery deep, they read the whole file."
        ]

    def pieces(self) -> Iterator[Piece]:
        if not all(self.planned().values()):
            count, length = self._stretches
            for number, start in enumerate(evenly_spaced(count, length, self.words.count)):
                yield Piece(start, length, number)

    def _reads(self, test: StructureTest, piece: Piece) -> bool:
        count = self._stretches[0]
        chosen = evenly_spaced(min(count, test.most_stretches or count), 1, count)
        return not self._shortfall(test) and piece.work in chosen

    def tally(self, piece: Piece, rows: Array) -> Tally:
        values = ValueStretch(self.words, rows)
        return {test.id: test.tally(values) for test in STRUCTURE_TESTS if self._reads(test, piece)}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return add(total, tally)

    def results(self, total: Tally) -> list[Result]:
        return [self._shortfall(test) or test.judge(total[test.id]) for test in STRUCTURE_TESTS]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        return [strongest_symptom(rejected, STRUCTURE_TESTS)]
