"""The NIST tests on many sequences, each statistic pooled over them all and tested for spread."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.raw.bits import cut
from rng.raw.nist import balance, excursions, linearity, patterns, spectrum, streaks, universal
from rng.raw.nist.parameters import STS_DEFAULTS, NistParameters
from rng.raw.nist.sequence import SUITE, BitSequence, NistTest
from rng.raw.nist.summary import SummaryRow, bin_p_values, summary_row
from rng.raw.parts import decisive_spread, spread_flaw
from rng.raw.pooling import add, strongest_symptom
from rng.raw.words import Words, evenly_spaced
from rng.record import StatisticalTest
from rng.stats.result import Result
from rng.stats.spread import judge_spread, tally_spread

TESTS = (
    balance.FREQUENCY,
    balance.BLOCK_FREQUENCY,
    balance.CUMULATIVE_SUMS,
    balance.RUNS,
    streaks.LONGEST_RUN,
    linearity.RANK,
    spectrum.DFT,
    patterns.NON_OVERLAPPING_TEMPLATE,
    streaks.OVERLAPPING_TEMPLATE,
    universal.UNIVERSAL,
    patterns.APPROXIMATE_ENTROPY,
    excursions.RANDOM_EXCURSIONS,
    excursions.RANDOM_EXCURSIONS_VARIANT,
    patterns.SERIAL,
    linearity.LINEAR_COMPLEXITY,
)
"""In the order of STS's report."""

SPREAD = StatisticalTest(
    id="nist-spread",
    version=2,
    description="Scores each sequence by itself in each NIST test, and checks that the scores "
    "vary as chance makes them. This finds errors that cancel in the total.",
    source="Our own design, on Fisher's sum (Statistical Methods for Research Workers, 1932)",
    topic="bits",
    flaw="dependence",
    least_data="A sequence of 100 bits",
    suite=SUITE,
)

MOST_LISTED = 50_000
"""Only so many sequences' own p-values are kept: 75 MB. The summary and verdict count them all."""
_STRETCHES, _STRETCH_BITS = 8, 12_000_000
_PIECE_BITS, _PIECE_SEQUENCES = 48_000_000, 500


@dataclass(frozen=True)
class Nist:
    words: Words
    parameters: NistParameters
    sampled: bool
    """Whether to read only a few stretches of a large file."""

    @property
    def _length(self) -> int:
        return self.parameters.sequence_length

    @property
    def _available(self) -> int:
        return self.words.total_bits // self._length

    @property
    def _per_piece(self) -> int:
        bits = min(_STRETCH_BITS if self.sampled else _PIECE_BITS, self.words.most_bits_held)
        return max(1, min(_PIECE_SEQUENCES, bits // self._length))

    @property
    def sequences(self) -> int:
        """How many are tested."""
        sample = _STRETCHES * self._per_piece
        return min(sample, self._available) if self.sampled else self._available

    def _obstacle(self, test: NistTest) -> str | None:
        shortest = test.shortest(self.parameters)
        if self._length < shortest:
            return f"needs sequences of {shortest:,} bits, has {self._length:,}"
        if not self._available:
            return f"needs {self._length:,} bits, has {self.words.total_bits:,}"
        return None

    def planned(self) -> dict[str, str | None]:
        planned = {test.id: self._obstacle(test) for test in TESTS}
        return planned | {SPREAD.id: planned[balance.FREQUENCY.id]}

    def coverage(self) -> str:
        if not self.sequences:
            return f"The data is shorter than one NIST sequence of {self._length:,} bits."
        if self.sequences < self._available:
            return (
                f"The NIST tests read {self.sequences:,} of {self._available:,} sequences of "
                f"{self._length:,} bits, spread over the file."
            )
        sentence = f"The NIST tests read every whole sequence of {self._length:,} bits"
        sentence += f", {self.sequences:,} in all."
        if left := self.words.total_bits % self._length:
            sentence += f" That leaves out the last {left:,} bits."
        if self.sequences > MOST_LISTED:
            sentence += f" P-values are listed for the first {MOST_LISTED:,} sequences."
        return sentence

    def not_covered(self) -> list[str]:
        sentences, read = [], self.sequences * self._length
        left = self.words.total_bits - read
        if not self.sampled:
            sentences.append(
                "Only the NIST tests were run. They pass some generators that can be predicted, "
                "such as the Mersenne Twister, and some output that repeats."
            )
            if read and left > read / 100:
                sentences.append(f"The last {left:,} bits fill no sequence, and were not tested.")
        elif self.sequences < self._available and left > read / 100:
            share = max(0.01, round(100 * read / self.words.total_bits, 2))
            sentences.append(
                f"The NIST tests read {share:.2g}% of the raw output, and the Diehard tests 32 MiB "
                "at most. The rest had only the other tests."
            )
        off = [test.id for test in TESTS if self._length < test.shortest(self.parameters)]
        if off:
            which = off[0] if len(off) == 1 else f"{len(off)} of the {len(TESTS)} NIST tests"
            sentences.append(f"The chosen NIST parameters switched off {which}.")
        elif self.parameters != STS_DEFAULTS:
            sentences.append("NIST's default parameters were changed, which can weaken its tests.")
        return sentences

    def pieces(self) -> Iterator[Piece]:
        """A piece's work is the number of its first sequence."""
        step, available = self._per_piece, self._available
        whole = self.sequences == available
        for first in (
            range(0, available, step) if whole else evenly_spaced(_STRETCHES, step, available)
        ):
            bits = min(step, available - first) * self._length
            yield self.words.piece(first * self._length, bits, first)

    def tally(self, piece: Piece, rows: Array) -> Tally:
        first, stream = piece.work, self.words.stream(rows)
        skipped = first * self._length - piece.start * self.words.bits
        count = min(self._per_piece, self._available - first)
        widths = [len(test.labels(self.parameters)) for test in TESTS]
        columns = [np.full((count, width), np.nan) for width in widths]
        running = [pair for pair in zip(TESTS, columns, strict=True) if not self._obstacle(pair[0])]
        sums: Tally = {}
        figures: dict[str, list[Array | float]] = {test.id: [] for test, _ in running}
        for i in range(count):
            data = cut(stream, skipped + i * self._length, self._length)
            sequence = BitSequence(data, self._length, self.parameters)
            for test, p_values in running:
                p_values[i], counts, own = test.measure(sequence)
                add(sums, {test.id: counts})
                figures[test.id].append(own)
        for test, _ in running:
            scores = test.score(np.array(figures[test.id]), self.parameters)
            sums[f"{test.id} spread"] = tally_spread(scores)
        return sums | {"p-values": np.hstack(columns)}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        sums = dict(tally)
        p_values = sums.pop("p-values")
        if not total:
            total["p-values"] = np.full(
                (min(self.sequences, MOST_LISTED), p_values.shape[1]), np.nan
            )
            total["sequences"] = np.zeros(1, np.int64)
        room = total["p-values"][total["sequences"][0] :][: len(p_values)]
        room[:] = p_values[: len(room)]
        sums |= {"sequences": np.array([len(p_values)]), "bins": bin_p_values(p_values)}
        return add(total, sums)

    def results(self, total: Tally) -> list[Result]:
        results = []
        for test in TESTS:
            if reason := self._obstacle(test):
                results.append(Result(test.id, self.words.total_bits, reason=reason))
            else:
                results += test.judge(total[test.id], self.sequences, self.parameters)
        if reason := self.planned()[SPREAD.id]:
            return [*results, Result(SPREAD.id, self.words.total_bits, reason=reason)]
        return results + [
            judge_spread(total[f"{test.id} spread"]).result(SPREAD.id, test.id)
            for test in TESTS
            if not self._obstacle(test)
        ]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        # Every test here takes the bits to be fair, so a bias alone trips most of them.
        if bias := [result for result in rejected if result.id == balance.FREQUENCY.id]:
            return [strongest_symptom(bias, TESTS)]
        if first := decisive_spread(rejected, SPREAD.id):
            test = next(test for test in TESTS if test.id == first.about)
            found = judge_spread(total[f"{test.id} spread"])
            subject = f"{test.id} {test.labels(self.parameters)[found.column]}".strip()
            return [spread_flaw(found, subject, test.symptom, "sequences")]
        pooled = [result for result in rejected if result.id != SPREAD.id]
        return [strongest_symptom(pooled, TESTS)]

    def _columns(self) -> list[tuple[str, str]]:
        return [(test.sts_name, label) for test in TESTS for label in test.labels(self.parameters)]

    def names(self) -> list[str]:
        return [f"{name} {label}".strip() for name, label in self._columns()]

    def summary(self, total: Tally) -> list[SummaryRow]:
        return [
            summary_row(name, label, binned)
            for (name, label), binned in zip(self._columns(), total["bins"], strict=True)
        ]
