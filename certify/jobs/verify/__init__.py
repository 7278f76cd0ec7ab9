"""Verifying a vendor's RNG output."""

import json
from collections.abc import Sequence
from pathlib import Path

from certify.evidence import Folder
from certify.execution import Cluster
from certify.jobs.examine import examine
from certify.jobs.examine.figures import data_set_result
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.sample import Sample
from certify.jobs.job import Job, Progress, conclude, hash_of, now, publish, storage_faults
from certify.jobs.verify.intake import Intake
from certify.jobs.verify.plan import Declaration
from certify.profiles import Minimum, Profile
from certify.verdict import judge
from reports.results import Results


def plan_json(sets: Sequence[Declaration], intake: Intake, profile: Profile) -> str:
    def stored(declared: Declaration) -> dict[str, object]:
        return declared.model_dump(mode="json", exclude_defaults=True) | {"file": _kept(declared.file)}

    document = {
        "format": 1,
        "kind": "verify",
        "battery": intake.battery,
        "nist": vars(intake.nist),
        "data": list(map(stored, sets)),
        "profile": profile.model_dump(mode="json"),
    }
    return json.dumps(document, indent=1) + "\n"


def _kept(location: str) -> str:
    """A URL may carry credentials, before its host or in its query."""
    scheme, found, rest = location.partition("://")
    if not found:
        return location
    host, slash, path = rest.partition("?")[0].partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def minimum_in_words(minimum: Minimum, samples: Sequence[Sample]) -> str:
    words = {
        "raw": f"{minimum.raw_bits:,} bits of raw output",
        "draws": f"{minimum.values:,} values of draws, with {minimum.hits_per_value:,} expected "
        "hits on each value (on each card in each position, in a shuffle)",
    }
    return "; ".join(dict.fromkeys(words[sample.reading.kind] for sample in samples))


def verify_samples(
    samples: Sequence[Sample],
    plan: str,
    profile: Profile,
    folder: Folder,
    cluster: Cluster,
    scratch: Path,
    report: bool,
    progress: Progress,
) -> Job:
    started = now()
    folder.claim(plan)
    with storage_faults(folder):
        examined = examine(samples, cluster, folder, scratch, progress)
        progress("Judging", 0, 0)
        results: Results = conclude(
            judge(list(map(part_of, examined)), profile),
            profile,
            minimum_sample=minimum_in_words(profile.minimum, samples),
            digest=hash_of(sorted(each.digest for each in examined)),
            started=started,
            kind="verify",
            data_sets=[data_set_result(each, profile.level) for each in examined],
        )
        return publish(results, folder, report, progress)
