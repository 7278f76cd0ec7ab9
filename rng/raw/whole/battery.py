"""The tests over every word."""

from collections.abc import Iterator
from dataclasses import dataclass

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.catalogue import records_in
from rng.raw.pooling import add, worst
from rng.raw.whole.diagnosis import diagnose
from rng.raw.whole.frequencies import ENDS, join_pairs
from rng.raw.whole.record import WordBlock, WordTest
from rng.raw.whole.spread import WORD_SPREAD, word_spread_flaw
from rng.raw.whole.swings import PEAKS, WORD_SWINGS, further_peaks, swing_flaw
from rng.raw.words import Words
from rng.stats.result import Result, too_few

_REPORT_ORDER = ("frequencies", "succession", "drift", "spread", "swings")
WORD_TESTS = records_in("rng.raw.whole", WordTest, first=_REPORT_ORDER)


@dataclass(frozen=True)
class EveryWord:
    words: Words

    def _shortfall(self, test: WordTest) -> Result | None:
        have, need = self.words.total_bits, test.least_bits(self.words)
        return too_few(test.id, have, need, "bits") if have < need else None

    def planned(self) -> dict[str, str | None]:
        shortfalls = {test.id: self._shortfall(test) for test in WORD_TESTS}
        return {test: short.reason if short else None for test, short in shortfalls.items()}

    def coverage(self) -> str:
        return f"The tests over every word read all {self.words.count:,} words."

    def pieces(self) -> Iterator[Piece]:
        # A multiple of eight words, so that only the last piece can end inside a byte.
        step = self.words.most_bits_held // self.words.bits
        for start in range(0, self.words.count, step):
            yield Piece(start, min(step, self.words.count - start))

    def tally(self, piece: Piece, rows: Array) -> Tally:
        block = WordBlock(self.words, piece.start, rows)
        tally: Tally = {}
        for count in dict.fromkeys(test.tally for test in WORD_TESTS):
            tally |= count(block)
        return tally

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        add(total, {key: counts for key, counts in tally.items() if key not in (ENDS, PEAKS)})
        total[PEAKS] = further_peaks(self.words, total.get(PEAKS, tally[PEAKS]), tally[PEAKS])
        if ENDS in tally:
            join_pairs(total, tally[ENDS])
        return total

    def results(self, total: Tally) -> list[Result]:
        results = []
        for test in WORD_TESTS:
            short = self._shortfall(test)
            results += [short] if short else test.judge(self.words, total)
        return results

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        # A steady defect moves every part too, and the pooled tests describe it better.
        if pooled := [each for each in rejected if each.id not in (WORD_SPREAD.id, WORD_SWINGS.id)]:
            return diagnose(self.words, total, pooled, WORD_TESTS)
        first = worst(rejected)
        if first.id == WORD_SWINGS.id:
            return [swing_flaw(self.words, total, first)]
        return [word_spread_flaw(total, first)]
