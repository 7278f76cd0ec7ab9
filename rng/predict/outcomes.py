"""Attempts to name the generator behind final outcomes: spins, throws, draws and shuffles."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.predict import erasures, modular
from rng.predict.calls import Calls, card_orders, readings_of
from rng.predict.proof import Proof, flaw_in, tally_of
from rng.record import OUR_OWN, StatisticalTest, Topic
from rng.shape import Shape
from rng.stats.result import Result, too_few

_MOST_VALUES, _MOST_DRAWS_UNDONE = 1 << 22, 48_000


@dataclass(frozen=True, kw_only=True, eq=False)
class OutcomePredictionTest(StatisticalTest):
    version: int = 3
    topic: Topic = "prediction"
    flaw: str = "predictable"
    least_values: int
    attempts: Callable[[Iterable[Calls]], Iterator[Proof | None]]


MODULAR_SUMS = OutcomePredictionTest(
    id="modular-sums",
    description="Seeks a sum of a few outcomes that takes some remainders far too often, as with "
    "congruential and additive generators. It fails only if that holds on later data too.",
    source=OUR_OWN,
    least_data="600 values",
    least_values=modular.LEAST_VALUES,
    attempts=modular.attempts,
)
SCALED_BITS = OutcomePredictionTest(
    id="scaled-bits",
    description="Seeks a linear generator, such as the Mersenne Twister, in the one bit that "
    "scaling lets through, in any range or shuffle. It fails only by predicting later bits.",
    source="Massey, IEEE Trans. Inform. Theory 15, 1969; the rest is our own design",
    least_data="600 values",
    least_values=modular.LEAST_VALUES,
    attempts=erasures.attempts,
)
_TESTS = (MODULAR_SUMS, SCALED_BITS)


@dataclass(frozen=True)
class OutcomePredictor:
    """For `count` draws in the order drawn, whose values are equally likely."""

    shape: Shape
    count: int
    cards: bool = False

    @property
    def shuffled(self) -> bool:
        return self.shape.copies is not None and self.shape.per_draw > 1

    @property
    def _draws(self) -> int:
        """That are read."""
        most = _MOST_DRAWS_UNDONE if self.shuffled else modular.MOST_VALUES
        return min(self.count, most, max(1, _MOST_VALUES // self.shape.per_draw))

    def readings(self, rows: Array) -> Iterator[Calls]:
        draws = rows.reshape(len(rows), -1)
        return readings_of(draws, self.shape, card_orders() if self.cards else ())

    def planned(self) -> dict[str, str | None]:
        have = self.count * self.shape.per_draw
        return {
            test.id: too_few(test.id, have, test.least_values, "values").reason
            if have < test.least_values
            else None
            for test in _TESTS
        }

    def pieces(self) -> Iterator[Piece]:
        planned = self.planned()
        return (Piece(0, self._draws, n) for n, test in enumerate(_TESTS) if not planned[test.id])

    def tally(self, piece: Piece, rows: Array) -> Tally:
        test = _TESTS[piece.work]
        if self.shuffled and self.shape.copies == 1 and not _all_differ(rows):
            return {}  # no shuffle gives such a draw, and another test names it
        proof = next(filter(None, test.attempts(self.readings(rows))), None)
        return tally_of(test.id, proof, self.shape.size, self.shuffled) if proof else {}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return total | tally

    def results(self, total: Tally) -> list[Result]:
        results, read = [], self._draws * self.shape.per_draw
        for test, reason in self.planned().items():
            _, predicted, log_chance = total.get(test, np.zeros(3)).tolist()
            found = Result(test, read, log_chance, predicted, expected=0)
            results.append(Result(test, read, reason=reason) if reason else found)
        return results

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        flaws = [flaw_in(total, each.id, MODULAR_SUMS.flaw) for each in rejected]
        return [max(flaws, key=lambda flaw: flaw.generator is not None)]


def _all_differ(rows: Array) -> bool:
    return bool(np.diff(np.sort(rows.reshape(len(rows), -1), axis=1), axis=1).all())
