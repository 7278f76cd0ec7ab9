"""Which batteries a data set gets, and how much data it needs to pass."""

from dataclasses import replace
from typing import Any, Literal

from certify.jobs.examine.coverage import not_covered
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.stretches import repeat_test
from certify.profiles import Minimum
from games.cards import CARD_NAMES
from reports.data_sets import Reading
from reports.wording import plural
from rng import raw
from rng.battery import Battery
from rng.outcomes import OutcomeBattery, least_draws
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.outcomes.relations import LEAST_RANGE, LinearRelations
from rng.outcomes.resolution import Resolution
from rng.predict import Predictor
from rng.predict.outcomes import OutcomePredictor

BatteryName = Literal["standard", "deep", "nist"]


def blank_reading() -> dict[str, Any]:
    """The `reading` of a data set that no vendor's file stands behind."""
    return {"file": None, "details": [], "notes": []}


def raw_sample(
    name: str,
    rows: View,
    words: raw.Words,
    minimum: Minimum,
    battery: BatteryName = "standard",
    nist: raw.NistParameters | None = None,
    **reading: Any,
) -> Sample:
    batteries: list[Battery] = [*raw.batteries(words, battery, nist or raw.NistParameters())]
    if battery != "nist":
        batteries.append(Predictor(words.count, 1 << words.bits, endian=words.endian))
    bits, shortfalls = words.count * words.bits, []
    if bits < minimum.raw_bits:
        more = -((bits - minimum.raw_bits) // words.bits)
        shortfalls.append(
            f"{name}: {plural(bits, 'bit')}. A pass needs {minimum.raw_bits:,}, which is "
            f"{plural(more, 'more word')}."
        )
    reading["notes"] = [*reading["notes"], *raw.coverage(batteries)]
    summary = f"{plural(words.count, 'raw word')} of {plural(words.bits, 'bit')}"
    return Sample(
        Reading(
            name=name, kind="raw", summary=summary, count=words.count, bits=words.bits, **reading
        ),
        words,
        rows,
        [(each, rows) for each in batteries],
        shortfalls,
        nist_only=battery == "nist",
    )


def draws_needed(design: Design, minimum: Minimum) -> int:
    return least_draws(design, minimum.values, minimum.hits_per_value)


def shape_in_words(design: Design, labels: Labels, what: str | None = None) -> str:
    shape = design.shape
    values = what or f"{labels.value(0)}..{labels.value(shape.size - 1)}"
    if labels.spelt_out:
        values = f"{{{labels.span(0, shape.size)}}}"
    if design.whole_shoe:
        decks = "" if shape.copies == 1 else f"{shape.copies} decks of "
        return f"{plural(design.count, 'shuffle')} of {decks}{values}"
    if shape.per_draw == 1:
        words = f"{plural(design.count, 'value')}: {values}"
    else:
        how = "with replacement" if shape.copies is None else "without replacement"
        words = f"{plural(design.count, 'draw')} of {shape.per_draw}: {values}, {how}"
        if (shape.copies or 1) > 1:
            words += f" from {shape.copies} decks"
    if design.weights:
        words += ", weighted"
    if design.unordered:
        words += ", sorted"
    return words


def draws_sample(
    name: str,
    rows: View,
    design: Design,
    labels: Labels,
    minimum: Minimum,
    what: str | None = None,
    float_grid: int | None = None,
    name_generator: bool = True,
    **reading: Any,
) -> Sample:
    """`what` names values that are not plain numbers. Floats take at least `float_grid` values.
    There is no need to `name_generator` where it is known."""
    shape, outcomes, whole = design.shape, OutcomeBattery(design, labels), replace(rows, bins=None)
    batteries: list[tuple[Battery, View]] = [(outcomes, rows)]
    size = shape.size * (rows.bins[0] if rows.bins else 1)
    if uniform := not (design.unordered or design.weights):
        predictor = Predictor(design.count, size, shape.per_draw, labels.low, not design.replaced)
        batteries.append((predictor, whole))
    if float_grid:
        batteries.append((Resolution(design.count, shape.per_draw, float_grid), whole))
    if related := uniform and LEAST_RANGE <= size <= 2**64:
        grid = float_grid or size
        relations = LinearRelations(design.count, shape.per_draw, size, grid, design.replaced)
        batteries.append((relations, whole))
    limits = [*not_covered(design, rows.bins is not None, related)]
    if uniform and name_generator and size <= 2**53:
        cards = labels.names == CARD_NAMES
        namer = OutcomePredictor(replace(shape, size=size), design.count, cards)
        batteries.append((namer, whole))
    shortfalls = []
    if design.count < (needed := draws_needed(design, minimum)):
        unit = "value" if shape.per_draw == 1 else "draw"
        shortfalls.append(
            f"{name}: {plural(design.count, unit)}. A pass needs {needed:,}, which is "
            f"{needed - design.count:,} more."
        )
    described = Reading(
        name=name,
        kind="draws",
        summary=shape_in_words(design, labels, what),
        count=design.count,
        range=("0", "1") if what == "floats" else (labels.value(0), labels.value(shape.size - 1)),
        per_draw=shape.per_draw,
        decks=shape.copies,
        unordered=design.unordered,
        **reading,
    )
    sample = Sample(described, outcomes, whole, batteries, shortfalls)
    if not repeat_test(sample):
        limits.append("Draws that are nearly all one value were not searched for repeats.")
    return replace(sample, not_covered=limits)
