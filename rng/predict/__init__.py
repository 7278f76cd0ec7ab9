"""Attempts to predict a generator from its output.

Each method is fitted on the start of the data and must then predict what follows without a miss.
Finding nothing proves nothing, so it has a p-value of one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.predict import arithmetic, linear
from rng.predict.proof import Proof
from rng.stats.result import Result, too_few

TESTS = ("linear-complexity", "lcg-recovery", "lagged-recurrence")
_LEAST = dict(
    zip(
        TESTS, (linear.LEAST_BITS, arithmetic.LEAST_FOR_LCG, arithmetic.LEAST_FOR_LAGS), strict=True
    )
)
_FOR_ARITHMETIC = 20_000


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

    def _applies(self, test: str) -> bool:
        least_range = {"lcg-recovery": 256, "lagged-recurrence": 3}
        return self.size >= least_range[test] if test in least_range else self.size % 2 == 0

    def planned(self) -> dict[str, str | None]:
        have = self._values
        return {
            test: too_few(test, have, least, "values").reason if have < least else None
            for test, least in _LEAST.items()
            if self._applies(test)
        }

    def _read(self, test: str) -> int:
        deep = test == "linear-complexity"
        return min(
            self._values, linear.ENOUGH_BITS * self._strides[-1] if deep else _FOR_ARITHMETIC
        )

    def pieces(self) -> Iterator[Piece]:
        for test, reason in self.planned().items():
            if reason is None:
                rows = self._read(test) if self.first_only else -(-self._read(test) // self.per_row)
                yield Piece(0, min(rows, max(1, (1 << 25) // self.per_row)), test)

    def tally(self, piece: Piece, rows: Array) -> Tally:
        rows = rows[:, :, 0] if rows.ndim == 3 else rows
        values = rows[:, 0] if self.first_only else rows.ravel()
        proof = next(filter(None, self._attempts(piece.work, values)), None)
        if proof is None:
            return {}
        message = (
            f"{proof.method}. Fitted on the first {proof.fitted:,} values, it predicted the next "
            f"{proof.predicted:,} {proof.what}: {proof.predicted:,} hits and no miss."
        )
        return {
            piece.work: np.array([proof.fitted, proof.predicted, proof.log_chance]),
            f"{piece.work} says": np.frombuffer(message.encode(), np.uint8),
        }

    def _attempts(self, test: str, values: Array) -> Iterator[Proof | None]:
        if test == "linear-complexity":
            searched = sum(self._strides) * (self._range.bit_length() + 3)
            for lane in linear.lanes_of(values, self._range, self._strides):
                yield linear.predict(lane, searched)
            return
        for words, size in self._views(values):
            if len(words) < _LEAST[test]:
                continue
            if test == "lcg-recovery":
                yield arithmetic.congruential([word + self.low for word in words[:1100].tolist()])
            else:
                yield arithmetic.lagged(words, size)

    def _views(self, values: Array) -> Iterator[tuple[Array, int]]:
        yield values, self._range
        if self._regroups:
            order = "<" if self.endian == "little" else ">"
            data = values.astype(f"{order}u{values.itemsize}").tobytes()
            for width in {4, 8} - {values.itemsize}:
                yield np.frombuffer(data, f"{order}u{width}", len(data) // width), 256**width

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return total | tally

    def results(self, total: Tally) -> list[Result]:
        results = []
        for test, reason in self.planned().items():
            _, predicted, log_chance = total.get(test, np.zeros(3)).tolist()
            found = Result(test, self._read(test), log_chance, predicted, expected=0)
            results.append(Result(test, self._values, reason=reason) if reason else found)
        return results

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        """The proof that gives away most: whole values before single bits."""
        failed = {test.id for test in rejected}
        test = next(test for test in (*TESTS[1:], TESTS[0]) if test in failed)
        per_row = 1 if self.first_only else self.per_row
        position = int(total[test][0]) // per_row + 1
        return [Flaw("predictable", total[f"{test} says"].tobytes().decode(), position)]
