"""The outcome battery, on a log's results, or on the leading cards of its deals."""

from dataclasses import replace

import numpy as np

from certify.inputs import Rows
from certify.jobs.audit.deal.tally import DealTotal
from certify.jobs.examine import examine
from certify.jobs.examine.assembly import blank_reading, draws_sample
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.generators import generator_limits
from certify.jobs.examine.plugin_tests import with_plugin_tests
from certify.jobs.examine.sample import View
from certify.jobs.examine.seeds import predictor_of, with_seed_search
from certify.pipeline.context import JobContext
from certify.profiles import Profile
from certify.verdict import Part
from games.model import Model
from reports.results import Finding
from rng.arrays import Array
from rng.outcomes import with_order_detected
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.predict.seeds import SeedsToTry
from rng.stats.result import Result

_LEAST_DRAWS = 100
_SORTED_SAMPLE = 10_000
_NOT_SOUGHT = "Which generator dealt these rounds. Results of this form cannot show that."


class _Leading:
    """The first few values of each stored draw."""

    def __init__(self, rows: Rows, count: int) -> None:
        self._rows, self._count = rows, count

    def read(self, start: int, count: int) -> Array:
        return np.ascontiguousarray(self._rows.read(start, count)[:, : self._count])


def battery_part(
    model: Model, deal: DealTotal, profile: Profile, context: JobContext, opened: int | None
) -> Part | None:
    """Draws must be independent, so a shoe gives only the first cards of its first round. `opened`
    is the log's first time, in microseconds."""
    if deal.draws < _LEAST_DRAWS:
        return None
    log, shape = model.log, model.log.draw
    stored = Rows(deal.draws_file, "|u1", (shape.per_draw,), deal.draws)
    if deal.blind and log.hidden_card:
        shape = replace(shape, per_draw=log.hidden_card.values)
    view = View(_Leading(stored, shape.per_draw))
    design = Design(shape, deal.draws, weights=log.draw_weights)
    labels = Labels(names=log.value_names) if log.value_names else Labels(log.first_value)
    if not log.roles:  # a referee puts cards in an order, but other results may come sorted
        design = with_order_detected(design, view.read(0, _SORTED_SAMPLE))
    name = model.table.name
    reading = blank_reading()
    sample = draws_sample(
        name, view, design, labels, profile.minimum, name_generator=log.draws_as_dealt, **reading
    )
    predictor = predictor_of(sample)
    if shape.copies:  # of the methods of prediction, only those that undo a shuffle apply
        sample = replace(sample, batteries=[sample.batteries[0], *filter(None, [predictor])])
    part = part_of(examine([with_plugin_tests(sample, profile.plugin_tests)], context)[0])
    tried = SeedsToTry(opened and opened // 1000)
    part = with_seed_search(part, sample, [sample], 1, tried, context)
    limits = generator_limits([sample], [part], [tried]) if predictor else [_NOT_SOUGHT]
    # A log that is long enough to pass may still hold too few shoes for some of these tests.
    kept = [
        test
        for test in part.tests
        if test.log_p is not None or not model.table.shares_shoes or test.id in profile.plugin_tests
    ]
    tests = [
        replace(test, about=", ".join(filter(None, (log.draw_name, test.about)))) for test in kept
    ]

    def explain(rejected: list[Result]) -> list[Finding]:
        failed = set(map(id, rejected))
        own = [old for old, new in zip(kept, tests, strict=True) if id(new) in failed]
        return part.explain(own) if own else []

    return Part(name, tests, explain, not_covered=[*limits, *part.not_covered])
