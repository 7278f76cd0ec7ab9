"""Attempts to predict a generator from its output.

Each method is fitted on the start of the data and must then predict what follows without a miss.
Finding nothing proves nothing, so it has a p-value of one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.catalogue import records_in
from rng.predict import linear
from rng.predict.proof import flaw_in, tally_of
from rng.predict.record import Output, PredictionTest
from rng.stats.result import Result, too_few

PREDICTION_TESTS = records_in(__name__, PredictionTest, first=("linear", "arithmetic"))


@dataclass(frozen=True)
class Predictor:
    """For `count` rows of `per_row` values, equally likely from `low` up, in a range of `size`."""

    count: int
    size: int
    per_row: int = 1
    low: int = 0
    first_only: bool = False
    """Without replacement, only a draw's first value is scaled to the whole range."""
    endian: str | None = None
    """Of raw words, which may be pieces of wider ones or hold several narrower ones."""

    @property
    def _values(self) -> int:
        return self.count if self.first_only else self.count * self.per_row

    @property
    def _range(self) -> int:
        """Wider values are examined by their lowest 64 bits."""
        return min(self.size, 2**64)

    @property
    def _regroups(self) -> bool:
        return self.endian is not None and self.size in (2**8, 2**16, 2**32, 2**64)

    @property
    def _strides(self) -> tuple[int, ...]:
        """Every second value of a linear sequence is linear too, so a wide stride covers the
        narrow ones, which add something only where the data is short."""
        widest = max(2, 64 // (self.size - 1).bit_length()) if self._regroups else 2
        strides = [stride for stride in (8, 4, 2, 1) if stride <= widest]
        full = next((n for n in strides if self._values // n >= linear.ENOUGH_BITS), 1)
        return tuple(stride for stride in reversed(strides) if stride >= full)

    def _applicable(self) -> dict[PredictionTest, str | None]:
        """Each with the reason, if there are too few values for it."""
        have = self._values
        return {
            test: too_few(test.id, have, test.least_values, "values").reason
            if have < test.least_values
            else None
            for test in PREDICTION_TESTS
            if test.applies(self.size)
        }

    def planned(self) -> dict[str, str | None]:
        return {test.id: reason for test, reason in self._applicable().items()}

    def _read(self, test: PredictionTest) -> int:
        return min(self._values, test.most_values(self._strides[-1]))

    def pieces(self) -> Iterator[Piece]:
        """A piece's work is its test's place in PREDICTION_TESTS."""
        most_rows = max(1, (1 << 25) // self.per_row)
        for test, reason in self._applicable().items():
            if reason is None:
                rows = self._read(test) if self.first_only else -(-self._read(test) // self.per_row)
                yield Piece(0, min(rows, most_rows), PREDICTION_TESTS.index(test))

    def tally(self, piece: Piece, rows: Array) -> Tally:
        test = PREDICTION_TESTS[piece.work]
        rows = rows[:, :, 0] if rows.ndim == 3 else rows
        values = rows[:, 0] if self.first_only else rows.ravel()
        endian = self.endian if self._regroups else None
        output = Output(values, self._range, self.low, self._strides, endian)
        proof = next(filter(None, test.attempts(output)), None)
        return tally_of(test.id, proof) if proof else {}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return total | tally

    def results(self, total: Tally) -> list[Result]:
        results = []
        for test, reason in self._applicable().items():
            _, predicted, log_chance = total.get(test.id, np.zeros(3)).tolist()
            found = Result(test.id, self._read(test), log_chance, predicted, expected=0)
            results.append(Result(test.id, self._values, reason=reason) if reason else found)
        return results

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        """The proof that gives away most: whole values before single bits."""
        failed = [test for test in PREDICTION_TESTS if any(test.id == each.id for each in rejected)]
        test = max(failed, key=lambda test: test.whole_values)
        fitted, _, _ = total[test.id]
        position = int(fitted) // (1 if self.first_only else self.per_row) + 1
        return [flaw_in(total, test.id, test.flaw, position)]
