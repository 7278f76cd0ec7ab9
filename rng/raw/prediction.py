"""Attempts to predict later stretches of the file, in case only its start is sound."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.predict import linear
from rng.raw.words import Words, evenly_spaced
from rng.record import StatisticalTest
from rng.stats.result import Result, too_few

WORD_PREDICTION = StatisticalTest(
    id="word-prediction",
    version=2,
    description="Tries to predict the lowest and highest bits in later parts of the file, in case "
    "the generator changes after the start.",
    source="Massey, IEEE Trans. Inform. Theory 15, 1969",
    topic="prediction",
    flaw="predictable",
    least_data="408,192 words",
)

_MOST_STRETCHES = 4


@dataclass(frozen=True)
class LaterPrediction:
    words: Words

    @property
    def _stride(self) -> int:
        """Narrow words may be pieces of 64-bit ones."""
        return 2 if self.words.packed else max(2, 8 // self.words.size)

    @property
    def _length(self) -> int:
        return linear.ENOUGH_BITS * self._stride

    @property
    def stretches(self) -> int:
        """The start of the file is left to `rng.predict`, which searches all of its bits."""
        return min(_MOST_STRETCHES, max(0, self.words.count // self._length - 1))

    def planned(self) -> dict[str, str | None]:
        needed = too_few(WORD_PREDICTION.id, self.words.count, 2 * self._length, "words")
        return {WORD_PREDICTION.id: None if self.stretches else needed.reason}

    def pieces(self) -> Iterator[Piece]:
        for start in evenly_spaced(self.stretches + 1, self._length, self.words.count)[1:]:
            yield Piece(start, self._length)

    def tally(self, piece: Piece, rows: Array) -> Tally:
        for bit in sorted({0, self.words.bits - 1}):
            name = f"bit {bit} of one word in every {self._stride}"
            series = linear.BitSeries(name, rows[:: self._stride] >> bit & 1, self._stride)
            if proof := linear.predict(series, 2 * self.stretches):
                message = (
                    f"From word {piece.start + 1:,}, {proof.method}. Fitted on {proof.fitted:,} "
                    f"words, it predicted the next {proof.predicted:,} bits with no miss."
                )
                return {
                    "proof": np.array([piece.start, proof.predicted, proof.log_chance]),
                    "message": np.frombuffer(message.encode(), np.uint8),
                }
        return {}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return total or tally

    def results(self, total: Tally) -> list[Result]:
        """Null: fair, independent bits. Statistic: the bits that a linear recurrence predicts.

        It is fitted to the lowest and the highest bit, in up to four stretches of which the last
        ends the file (Massey, IEEE Trans. Inform. Theory 15, 1969). Finding nothing has a p-value
        of one. Needs 408,192 words, or more if they have 8 or 16 bits.
        """
        if reason := self.planned()[WORD_PREDICTION.id]:
            return [Result(WORD_PREDICTION.id, self.words.count, reason=reason)]
        _, predicted, log_chance = total.get("proof", np.zeros(3)).tolist()
        return [
            Result(
                WORD_PREDICTION.id, self.stretches * self._length, log_chance, predicted, expected=0
            )
        ]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        message = total["message"].tobytes().decode()
        return [Flaw(WORD_PREDICTION.flaw, message, int(total["proof"][0]) + 1)]
