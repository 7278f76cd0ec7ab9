"""Data sets that hold only how often each value came: `--counts`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from certify import options
from certify.errors import InputError
from certify.inputs.limits import MAX_COUNT
from certify.jobs.examine import Examined, examine
from certify.jobs.examine.assembly import draws_needed, shape_in_words
from certify.jobs.examine.reuse import hash_of_counts
from certify.jobs.examine.sample import Sample, View
from certify.pipeline.context import JobContext
from certify.pipeline.declaration import Declaration
from certify.profiles import Minimum
from reports.data_sets import Reading
from reports.wording import plural
from rng.arrays import Array
from rng.counted import CountedDesign, CountsBattery
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.shape import Shape


class NoRows:
    def read(self, start: int, count: int) -> Array:
        raise AssertionError("this data set has no rows to read")


def counted_shape(name: str, size: int, declared: Declaration) -> Shape:
    if declared.copies and declared.per_draw is None:
        raise InputError(
            f"{name}: counts vary less without replacement, by an amount that depends on the size "
            "of a draw. Say how many values make a draw, with --per-draw."
        )
    shape = options.shape(size, declared.per_draw, declared.copies)
    if Design(shape, 1).whole_shoe:
        raise InputError(
            f"{name}: every whole shuffle holds the same values, so their counts show nothing. "
            "Ask for the shuffles themselves."
        )
    return shape


def draws_counted(name: str, values: int, shape: Shape) -> int:
    if not 0 < values <= MAX_COUNT:
        raise InputError(
            f"{name}: the counts add up to {values:,}, which is not from 1 to {MAX_COUNT:,}. "
            "Check that the right column was read."
        )
    if values % shape.per_draw:
        raise InputError(
            f"{name}: the counts add up to {values:,}, which is no whole number of draws of "
            f"{shape.per_draw:,}. Check --per-draw, and that no row is missing."
        )
    return values // shape.per_draw


def counts_sample(
    name: str,
    counts: tuple[int, ...],
    design: Design,
    labels: Labels,
    minimum: Minimum,
    what: str | None = None,
    **reading: Any,
) -> Sample:
    shape, rows = design.shape, View(NoRows())
    counted = CountedDesign(shape, design.count, weights=design.weights)
    battery = CountsBattery(counted, labels, counts)
    described = Reading(
        name=name,
        kind="draws",
        summary=f"Counts of {shape_in_words(design, labels, what)}",
        count=design.count,
        range=(labels.value(0), labels.value(shape.size - 1)),
        per_draw=shape.per_draw,
        decks=shape.copies,
        unordered=True,  # so counts cannot be the retest of draws that failed in their order
        counts_only=True,
        **reading,
    )
    needed = plural(draws_needed(design, minimum), "value" if shape.per_draw == 1 else "draw")
    shortfall = (
        f"{name}: counts cannot show the order of the draws, so they cannot pass. A pass needs "
        f"{needed}, one by one and in the order drawn."
    )
    limit = (
        f"Whether the outcomes of {name} are independent or can be predicted. It holds only "
        "counts, so it was tested only for frequency, and was not compared with other data."
    )
    return replace(
        Sample(described, battery, rows, [(battery, rows)], [shortfall]), not_covered=[limit]
    )


def examine_all(samples: Sequence[Sample], context: JobContext) -> list[Examined]:
    """Counts are a total already, so only the other data sets are tallied and compared."""
    with_rows = [sample for sample in samples if not sample.reading.counts_only]
    examined = iter(examine(with_rows, context, jointly=True) if with_rows else ())
    return [
        Examined(
            sample,
            [sample.form.total, *({} for _ in sample.batteries[1:])],
            [hash_of_counts(sample.form)],
        )
        if isinstance(sample.form, CountsBattery)
        else next(examined)
        for sample in samples
    ]
