"""Runs a plug-in's test on a data set, as a battery of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from certify.catalogue import TESTS
from certify.jobs.examine.sample import Sample
from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.counted import CountedDesign
from rng.outcomes import BLOCK_VALUES
from rng.outcomes.design import Design
from rng.stats.result import Result, too_few

_PREFIX = "plug-in "
"""Keeps a plug-in's keys apart from those that we add to a stored tally."""


def with_plugin_tests(sample: Sample, names: Sequence[str]) -> Sample:
    """With a battery for each of these tests that applies to its shape."""
    added = [
        (PluginBattery(name, sample.design), sample.designed_rows)
        for name in names
        if TESTS[name].applies(sample.design.shape)
    ]
    return replace(sample, batteries=[*sample.batteries, *added])


@dataclass(frozen=True)
class PluginBattery:
    """It holds only the test's name. Each worker loads the plug-in that is installed there."""

    name: str
    design: Design

    @property
    def _obstacle(self) -> str | None:
        design, least = self.design, TESTS[self.name].theirs.least_rows
        if isinstance(design, CountedDesign):
            return "it takes values in the order drawn, and these are only counts"
        if design.weights:
            return "it takes all values to be equally likely, and these are weighted"
        if design.unordered:
            return "it takes values in the order drawn, and these were sorted"
        if design.shape.size > 2**64:
            return "it takes values of up to 64 bits, and these are wider"
        if design.count < least:
            return too_few(self.name, design.count, least, "draws or words").reason
        return None

    def planned(self) -> dict[str, str | None]:
        return {self.name: self._obstacle}

    def pieces(self) -> Iterator[Piece]:
        count, step = self.design.count, max(1, BLOCK_VALUES // self.design.shape.per_draw)
        if not self._obstacle:
            yield from (Piece(start, min(step, count - start)) for start in range(0, count, step))

    def tally(self, piece: Piece, rows: Array) -> Tally:
        own = TESTS[self.name].tally(rows.reshape(len(rows), -1), self.design.shape)
        return {_PREFIX + key: counts for key, counts in own.items()}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        """The total has the plug-in's own keys."""
        own = {key.removeprefix(_PREFIX): counts for key, counts in tally.items()}
        return TESTS[self.name].add(total, own) if total else own

    def results(self, total: Tally) -> list[Result]:
        if reason := self._obstacle:
            return [Result(self.name, self.design.count, reason=reason)]
        return [TESTS[self.name].judge(total, self.design.shape, self.design.count)]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        return [TESTS[self.name].flaw_shown_by(result) for result in rejected]
