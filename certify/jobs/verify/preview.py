"""What `verify --dry-run` says."""

from collections.abc import Sequence
from dataclasses import replace

from certify import options
from certify.errors import InputError
from certify.jobs.examine.assembly import blank_reading, draws_needed, draws_sample, raw_sample
from certify.jobs.examine.dependence import planned
from certify.jobs.examine.plugin_tests import with_plugin_tests
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.seeds import planned_search
from certify.jobs.examine.stretches import repeat_test
from certify.jobs.verify import folding
from certify.jobs.verify.counts import NoRows, counted_shape, counts_sample
from certify.jobs.verify.data_sets import DataSetReader, labels_of
from certify.jobs.verify.delivery import not_covered
from certify.pipeline.declaration import Declaration
from certify.pipeline.plans import VerifyPlan
from reports.data_sets import Outlook, Preview
from reports.sentences import reading_facts
from reports.wording import named
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.raw import Words


def outlook(sample: Sample, plugin_tests: Sequence[str], alone: bool = True) -> Outlook:
    sample = with_plugin_tests(sample, plugin_tests)
    tests = {
        test: why for battery, _ in sample.batteries for test, why in battery.planned().items()
    }
    if not sample.reading.counts_only:
        if search := repeat_test(sample):
            tests[search.id] = None
        tests |= planned(sample, alone) | planned_search(sample)
    facts = reading_facts(sample.reading) + [("Note", note) for note in sample.reading.notes]
    return Outlook(name=sample.name, facts=facts, tests=tests)


def of_files(samples: Sequence[Sample], plan: VerifyPlan) -> Preview:
    notes = [shortfall for sample in samples for shortfall in sample.shortfalls]
    notes += [gap for sample in samples for gap in not_covered(sample.reading.delivery)]
    if plan.carried:
        notes.append(f"Carried over, with the same data as before: {named([*plan.carried], 20)}.")
    if plan.seed_search:
        notes.append("Trying every seed takes about half an hour of one core for each data set.")
    alone = sum(not sample.reading.counts_only for sample in samples) == 1
    return Preview(
        items=[outlook(each, plan.profile.plugin_tests, alone) for each in samples], notes=notes
    )


def of_request(
    declared: Declaration, reader: DataSetReader, plugin_tests: Sequence[str]
) -> Preview:
    """How much to ask a vendor for."""
    name, rows, minimum = "Ask the vendor for at least", View(NoRows()), reader.minimum
    blank = blank_reading()
    if (bounds := declared.hints().range) is None:
        if declared.fold:
            raise InputError("--fold needs the numbers of the cards, as in --range 0..311")
        bits = min(declared.bits or 32, 64)
        words = Words(-(-minimum.raw_bits // bits), bits)
        sample = raw_sample(name, rows, words, minimum, reader.battery, reader.nist, **blank)
        notes = [
            f"As raw binary, that is {-(-minimum.raw_bits // 8):,} bytes.",
            f"Ask too for the final outcomes of each game: {minimum.values:,} values or more. For "
            "the exact count, give their shape: --range, --per-draw, --no-replacement or --decks.",
        ]
        return Preview(items=[outlook(sample, plugin_tests)], notes=notes)
    if ranges := declared.hints().ranges:
        designs = [Design(options.shape(high - low + 1, 1, None), 1) for low, high in ranges]
        count, items = max(draws_needed(design, minimum) for design in designs), []
        for number, (design, (low, _)) in enumerate(zip(designs, ranges, strict=True), 1):
            own, long = f"{name}, in column {number}", replace(design, count=count)
            sample = draws_sample(own, rows, long, Labels(low), minimum, None, **blank)
            items.append(outlook(sample, plugin_tests, alone=False))
        return Preview(items=items, notes=[f"That is {count:,} rows, in the order drawn."])
    size, labels = bounds[1] - bounds[0] + 1, labels_of(declared, bounds[0])
    if declared.counts:
        design = Design(counted_shape("--counts", size, declared), 1, weights=declared.weights)
        design = replace(design, count=draws_needed(design, minimum))
        sample = counts_sample(name, (), design, labels, minimum, **blank)
        note = "Counts cannot show order, so they cannot pass. Ask for the draws themselves."
        return Preview(items=[outlook(sample, plugin_tests)], notes=[note])
    per_draw = declared.per_draw or (size * declared.copies if declared.copies else None)
    design = Design(options.shape(size, per_draw, declared.copies), 1, weights=declared.weights)
    design = replace(design, count=draws_needed(design, minimum))
    notes, folded = (
        ["Ask for draws in the order drawn, not sorted."],
        folding.needed_if_folded(design, minimum),
    )
    if declared.fold:
        design = replace(design, count=folded or design.count)
        sample = folding.folded_sample(name, rows, design, labels, declared, minimum, **blank)
    else:
        sample = draws_sample(name, rows, design, labels, minimum, None, **blank)
        notes += [folding.advice_to_fold(folded)] if folded else []
    return Preview(items=[outlook(sample, plugin_tests)], notes=notes)
