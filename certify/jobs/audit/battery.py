"""The outcome battery, on a log's pockets, dice or leading cards."""

from dataclasses import replace

import numpy as np

from certify.inputs import Rows
from certify.jobs.audit.block import shares_shoes
from certify.jobs.audit.sequence import Sequence
from certify.jobs.examine import examine
from certify.jobs.examine.assembly import draws_sample
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.sample import View
from certify.jobs.job import Venue
from certify.profiles import Minimum
from certify.verdict import Part
from games.cards import DECK, spell
from reports.results import Finding
from rng.arrays import Array
from rng.outcomes import as_found
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.stats.result import Result

_LEAST_DRAWS = 100
_SORTED_SAMPLE = 10_000


class _Leading:
    """The first few values of each stored draw."""

    def __init__(self, rows: Rows, count: int) -> None:
        self._rows, self._count = rows, count

    def read(self, start: int, count: int) -> Array:
        return np.ascontiguousarray(self._rows.read(start, count)[:, : self._count])


def battery_part(sequence: Sequence, blind: bool, minimum: Minimum, venue: Venue) -> Part | None:
    """Draws must be independent, so a shoe gives only the first cards of its first round."""
    if sequence.draws < _LEAST_DRAWS:
        return None
    layout, shape = sequence.layout, sequence.layout.referee.draw
    stored = Rows(sequence.path, "|u1", (shape.per_draw,), sequence.draws)
    shape = replace(shape, per_draw=shape.per_draw // 2) if blind else shape
    view, design = View(_Leading(stored, shape.per_draw)), Design(shape, sequence.draws)
    if shape.copies:
        labels, what = Labels(names=tuple(spell([card]) for card in range(DECK))), "cards"
    else:
        labels, what = (Labels(1), "dice") if shape.per_draw > 1 else (Labels(), "pockets")
        design = as_found(design, view.read(0, _SORTED_SAMPLE))
    name = layout.table.name
    sample = draws_sample(name, view, design, labels, minimum, file=None, details=[], notes=[])
    # Cards are not a generator's successive outputs, so nothing could be predicted from them.
    sample = replace(sample, batteries=sample.batteries[:1]) if shape.copies else sample
    part = part_of(examine([sample], venue)[0])
    # A log that is long enough to pass may still hold too few shoes for some of these tests.
    kept = [test for test in part.tests if test.log_p is not None or not shares_shoes(layout)]
    tests = [replace(test, about=", ".join(filter(None, (what, test.about)))) for test in kept]

    def explain(rejected: list[Result]) -> list[Finding]:
        failed = set(map(id, rejected))
        own = [old for old, new in zip(kept, tests, strict=True) if id(new) in failed]
        return part.explain(own) if own else []

    return Part(name, tests, explain)
