"""What follows from a batch's totals."""

from collections.abc import Sequence
from dataclasses import replace

from certify.jobs.examine import Examined
from certify.jobs.examine.figures import data_set_result
from certify.jobs.examine.findings import part_of
from certify.jobs.job import hash_of
from certify.jobs.run.assess import assess
from certify.jobs.run.figures import bet_results, table_result
from certify.jobs.run.tally import TableTotal
from certify.jobs.table_facts import table_caveats
from certify.pipeline.conclusion import Conclusion
from certify.pipeline.plans import BatchPlan
from certify.profiles import Profile
from certify.verdict import Part, family_size
from reports.results import Batch
from rng.stream import GENERATORS


def conclude(
    plan: BatchPlan, totals: Sequence[TableTotal], examined: Sequence[Examined]
) -> Conclusion:
    """`examined` holds the samples of the generator's own output."""
    parts, level = parts_of(totals, examined, plan.profile), plan.profile.level
    family = sum(family_size(part.tests) for part in parts)
    by_name = sorted(totals, key=lambda total: total.model.table.name)
    return Conclusion(
        parts,
        digest=hash_of(total.digest for total in by_name),
        minimum_sample=f"{plan.profile.minimum.rounds:,} rounds of each table",
        marks=[plan.source.checksums["sha256"]] if plan.source else [],
        batch=Batch(
            seed=plan.seed,
            generator=plan.generator,
            generator_title=GENERATORS[plan.generator].title if plan.generator else None,
            stream_version=plan.stream_version,
            store=plan.store,
            source=plan.source,
        ),
        tables=[table_result(total, level) for total in totals],
        bets=[bet for total in totals for bet in bet_results(total, level, family)],
        data_sets=[data_set_result(each, level) for each in examined],
    )


def parts_of(
    totals: Sequence[TableTotal], examined: Sequence[Examined], profile: Profile
) -> list[Part]:
    first, *others = (assess(total, profile) for total in totals)
    caveats = table_caveats([total.model for total in totals])
    first = replace(first, not_covered=[*first.not_covered, *caveats])
    return [first, *others, *map(part_of, examined)]
