"""Verifying a vendor's RNG output."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from certify.installed import plugins_used
from certify.jobs.collect.records import records_beside, with_records
from certify.jobs.examine import Examined
from certify.jobs.examine.figures import data_set_result, sts_reports
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.generators import generator_limits
from certify.jobs.examine.plugin_tests import with_plugin_tests
from certify.jobs.examine.reuse import reuse_marks
from certify.jobs.examine.sample import Sample
from certify.jobs.examine.seeds import predictor_of, require_seeds, with_seed_search
from certify.jobs.examine.warm_ups import SEED_SEARCH_WARM_UP, warm_ups_of
from certify.jobs.job import hash_of
from certify.jobs.verify.carry_over import carried_over
from certify.jobs.verify.counts import examine_all
from certify.jobs.verify.data_sets import DataSetReader
from certify.pipeline.conclusion import Conclusion
from certify.pipeline.context import JobContext
from certify.pipeline.declaration import Declaration
from certify.pipeline.plans import Item, VerifyPlan
from certify.pipeline.progress import now
from certify.pipeline.retest import data_item
from certify.precompiling import WarmUp, precompiling
from certify.profiles import Minimum, Profile
from certify.verdict import Part
from reports.programs import Collection
from reports.results import Results
from rng.predict.seeds import SeedsToTry

_LONG, _MOST_SEARCHED_FAR = 500_000, 16
_TO_START = 30
"""Seconds that a program may take before it reads the clock."""


@dataclass(frozen=True)
class Planned:
    """The data sets of a job, read but not yet tested."""

    plan: VerifyPlan
    samples: Sequence[Sample]

    @property
    def new_items(self) -> list[Item]:
        new = (each for each in self.samples if each.name not in self.plan.carried)
        return [data_item(each.reading, self.plan) for each in new]


def plan_files(
    sets: Sequence[Declaration],
    reader: DataSetReader,
    profile: Profile,
    seed_search: bool = False,
    stored: VerifyPlan | None = None,
    earlier: Results | None = None,
    carry_over: str | None = None,
) -> Planned:
    """A job that is replayed or resumed takes from its `stored` plan what lay beside the files:
    when they were written, and how they were collected."""
    samples = reader.samples(sets)
    if seed_search:
        require_seeds(samples)
    files = [each.reading.file for each in samples if each.reading.file]
    collected = stored.collected if stored else records_beside(files)
    plan = VerifyPlan(
        written=stored.written if stored else _times_written(samples, collected),
        seed_search=seed_search,
        carry_over=carry_over,
        carried=stored.carried if stored else {},
        collected=collected,
        plugins=plugins_used(tests=profile.plugin_tests),
        profile=profile,
        battery=reader.battery,
        nist=reader.nist,
        data=tuple(sets),
        sha256={s.name: s.reading.file.checksums["sha256"] for s in samples if s.reading.file},
    )
    if earlier:
        carried = carried_over(samples, plan, earlier, reader.workspace)
        plan = plan.model_copy(update={"carried": carried})
    return Planned(plan, samples)


def verify_files(
    sets: Sequence[Declaration],
    reader: DataSetReader,
    profile: Profile,
    context: JobContext,
    seed_search: bool = False,
    stored: VerifyPlan | None = None,
    carry_over: str | None = None,
) -> Results:
    earlier = context.retest_of.results if context.retest_of else None
    planned = plan_files(sets, reader, profile, seed_search, stored, earlier, carry_over)
    samples = [with_plugin_tests(sample, profile.plugin_tests) for sample in planned.samples]
    plan = context.begin(planned.plan, planned.new_items)
    with precompiling(_warm_ups(samples), context.executor.spare_cores):
        return _verify_samples(plan, samples, context)


def _warm_ups(samples: Sequence[Sample]) -> Iterator[WarmUp]:
    """Most jobs have one shape of data, so the first data set of each kind stands for the rest."""
    firsts = {e.reading.kind: e for e in reversed(samples) if not e.reading.counts_only}
    yield from warm_ups_of([*firsts.values()])
    if any(map(predictor_of, firsts.values())):
        yield SEED_SEARCH_WARM_UP


def _verify_samples(plan: VerifyPlan, samples: Sequence[Sample], context: JobContext) -> Results:
    examined = examine_all(samples, context)
    marks = [mark for s in samples if s.name not in plan.carried for mark in reuse_marks(s)]
    tried = [_seeds(plan, sample) for sample in samples]
    by_file: dict[str | None, list[Sample]] = {}
    for sample in samples:
        by_file.setdefault(sample.source, []).append(sample)
    parts = [
        with_seed_search(
            part_of(each), each.sample, by_file[each.sample.source], number, seeds, context
        )
        for number, (each, seeds) in enumerate(zip(examined, tried, strict=True), 1)
    ]
    limits = [*parts[0].not_covered, *generator_limits(samples, parts, tried)]
    parts[0] = replace(parts[0], not_covered=limits)
    context.executor.drop_tasks()
    context.progress("Judging", 0, 0)
    return context.finish(
        plan, with_records(_conclude(plan, parts, examined, marks), plan.collected)
    )


def _times_written(samples: Sequence[Sample], collected: Sequence[Collection]) -> dict[str, int]:
    """That of its record, or else of its file or archive, or else now."""
    recorded = {each.output.checksums.get("sha256"): each.started for each in collected}
    times = {}
    for sample in samples:
        if sample.reading.kind == "draws" and (file := sample.reading.file):
            seconds = now().timestamp()
            with suppress(OSError):
                path = Path(file.path)
                holder = next((each for each in path.parents if each.is_file()), path)
                seconds = holder.stat().st_mtime
            if started := recorded.get(file.checksums["sha256"]):
                seconds = started.timestamp() + _TO_START
            times[sample.name] = int(1000 * seconds)
    return times


def _seeds(plan: VerifyPlan, sample: Sample) -> SeedsToTry:
    """A small file, or one of very many, gets a shorter search."""
    is_long = sample.design.values >= _LONG and len(plan.written) <= _MOST_SEARCHED_FAR
    return SeedsToTry(plan.written.get(sample.name), is_long, plan.seed_search)


def _conclude(
    plan: VerifyPlan, parts: Sequence[Part], examined: Sequence[Examined], marks: list[str]
) -> Conclusion:
    return Conclusion(
        parts,
        digest=hash_of(sorted(each.digest for each in examined)),
        minimum_sample=_minimum_in_words(plan.profile.minimum, [each.sample for each in examined]),
        marks=marks,
        data_sets=[data_set_result(each, plan.profile.level) for each in examined],
        files=sts_reports(examined),
    )


def _minimum_in_words(minimum: Minimum, samples: Sequence[Sample]) -> str:
    words = {
        "raw": f"{minimum.raw_bits:,} bits of raw output",
        "draws": f"{minimum.values:,} values of draws, with {minimum.hits_per_value:,} expected "
        "hits on each value (on each card in each position, in a shuffle)",
    }
    return "; ".join(dict.fromkeys(words[sample.reading.kind] for sample in samples))
