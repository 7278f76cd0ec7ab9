"""Runs one deep test, as a battery of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally, merged
from rng.catalogue import records_in
from rng.raw.deep.record import LEAST_VALUES, DeepTest
from rng.raw.pooling import strongest_symptom
from rng.raw.values import ValueStretch, shortfall
from rng.raw.words import Words
from rng.stats.result import Result

DEEP_TESTS = {test.id: test for test in records_in("rng.raw.deep", DeepTest)}


@dataclass(frozen=True)
class Deep:
    words: Words
    test: str
    """Its id, since a battery travels to the workers."""

    @property
    def _shortfall(self) -> Result | None:
        return shortfall(self.test, self.words, LEAST_VALUES)

    def planned(self) -> dict[str, str | None]:
        return {self.test: self._shortfall.reason if self._shortfall else None}

    def pieces(self) -> Iterator[Piece]:
        if not self._shortfall:
            yield from DEEP_TESTS[self.test].pieces(self.words)

    def coverage(self) -> str:
        longest: dict[int, int] = {}
        for start, count, _ in self.pieces():
            longest[start] = max(count, longest.get(start, 0))
        return f"The {self.test} test read {sum(longest.values()):,} of {self.words.count:,} words."

    def tally(self, piece: Piece, rows: Array) -> Tally:
        return {self.test: DEEP_TESTS[self.test].tally(ValueStretch(self.words, rows), piece.work)}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return merged(total, tally, {self.test: DEEP_TESTS[self.test].merge})

    def results(self, total: Tally) -> list[Result]:
        return [self._shortfall or DEEP_TESTS[self.test].judge(self.words, total[self.test])]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        return [strongest_symptom(rejected, [DEEP_TESTS[self.test]])]
