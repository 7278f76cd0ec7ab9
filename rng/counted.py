"""The battery for a table of counts, which says how often each value came and nothing of order."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.battery import Flaw, Piece, Tally
from rng.outcomes import OutcomeBattery
from rng.outcomes.counts import EVENNESS, FREQUENCIES, VALUE_FREQUENCY
from rng.outcomes.design import Design
from rng.outcomes.diagnosis import diagnose_counts
from rng.stats.result import Result, too_few

_TESTS = {test.id: test for test in (FREQUENCIES, EVENNESS, VALUE_FREQUENCY)}


class CountedDesign(Design):
    """Each value has a count of its own, so not even a large range is put in bins."""

    @property
    def shift(self) -> int:
        return 0


@dataclass(frozen=True)
class CountsBattery(OutcomeBattery):
    """The outcome battery's tests of frequency. It has no rows to tally: `total` is given."""

    counts: tuple[int, ...] = ()

    @property
    def total(self) -> Tally:
        return {"counts": np.array(self.counts, np.int64)}

    def planned(self) -> dict[str, str | None]:
        count = self.design.count
        needs = {name: test.needs(self.design) or 0 for name, test in _TESTS.items()}
        return {
            name: too_few(name, count, least, "draws").reason if count < least else None
            for name, least in needs.items()
        }

    def pieces(self) -> Iterator[Piece]:
        return iter(())

    def results(self, total: Tally) -> list[Result]:
        return [
            Result(name, self.design.count, reason=reason)
            if reason
            else _TESTS[name].judge(self.design, total)
            for name, reason in self.planned().items()
        ]

    def facts(self, total: Tally) -> list[Flaw]:
        design, counts, messages = self.design, total["counts"], []
        most = design.count * (design.shape.copies or design.shape.per_draw)
        if counts.max() > most:
            messages.append(
                f"{self.labels.value(int(counts.argmax()))} came up {counts.max():,} times, but "
                f"{design.count:,} draws without replacement can hold it only {most:,} times."
            )
        if (barred := np.flatnonzero((design.chances == 0) & (counts > 0))).size:
            names = self.labels.cells(design, barred)
            messages.append(f"{names} came up, with a declared weight of zero.")
        return [Flaw("impossible-draw", message) for message in messages]

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        tests = {_TESTS[each.id]: each for each in rejected}
        return diagnose_counts(self.design, self.labels, total, tests)
