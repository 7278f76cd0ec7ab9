"""Verifying a vendor's RNG output."""

from collections.abc import Sequence
from typing import Any

from certify.inputs.sources import name_of
from certify.jobs.examine import examine
from certify.jobs.examine.figures import data_set_result, sts_reports
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.marks import marks_found, marks_of
from certify.jobs.examine.sample import Sample
from certify.jobs.job import Job, Venue, hash_of
from certify.jobs.verify.intake import Intake
from certify.jobs.verify.plan import Declaration
from certify.profiles import Minimum, Profile
from certify.retest import data_item


def plan_of(
    sets: Sequence[Declaration], samples: Sequence[Sample], intake: Intake, profile: Profile
) -> dict[str, Any]:
    return {
        "kind": "verify",
        "battery": intake.battery,
        "nist": vars(intake.nist),
        # A URL may carry credentials, which its name leaves out.
        "data": [
            each.model_dump(mode="json", exclude_defaults=True) | {"file": name_of(each.file)}
            for each in sets
        ],
        "sha256": {s.name: s.reading.file.checksums["sha256"] for s in samples if s.reading.file},
        "profile": profile.model_dump(mode="json"),
    }


def verify_samples(
    samples: Sequence[Sample], plan: dict[str, Any], profile: Profile, venue: Venue
) -> Job:
    if wanted := {mark for attempt in venue.earlier for mark in attempt.marks}:
        for sample in samples:
            venue.refuse_reuse(set(marks_found(sample, wanted)), sample.name)
    venue.begin(plan, [data_item(sample.reading, plan) for sample in samples])
    examined = examine(samples, venue, jointly=True)
    venue.progress("Judging", 0, 0)
    return venue.finish(
        list(map(part_of, examined)),
        profile,
        digest=hash_of(sorted(each.digest for each in examined)),
        minimum_sample=_minimum_in_words(profile.minimum, samples),
        extras=sts_reports(examined),
        marks=[mark for sample in samples for mark in marks_of(sample)],
        kind="verify",
        data_sets=[data_set_result(each, profile.level) for each in examined],
    )


def _minimum_in_words(minimum: Minimum, samples: Sequence[Sample]) -> str:
    words = {
        "raw": f"{minimum.raw_bits:,} bits of raw output",
        "draws": f"{minimum.values:,} values of draws, with {minimum.hits_per_value:,} expected "
        "hits on each value (on each card in each position, in a shuffle)",
    }
    return "; ".join(dict.fromkeys(words[sample.reading.kind] for sample in samples))
