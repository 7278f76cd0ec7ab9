"""Which data sets of a retest are those that passed before. All the others must be new.

A data set that is carried over is read and tested again, beside the new ones. So they are compared
with each other, and all are judged as one family, as in a first attempt.
"""

from collections.abc import Sequence

from certify.errors import InputError
from certify.jobs.examine import Examined, block_hashes
from certify.jobs.examine.reuse import hash_of_counts, reuse_marks_found
from certify.jobs.examine.sample import Sample
from certify.pipeline.attempts import attempts_up_to, refuse_reuse, short_name
from certify.pipeline.plans import VerifyPlan, read_plan
from certify.pipeline.retest import data_item, unsettled
from certify.scratch.workspace import Workspace
from reports.results import Results
from rng.counted import CountsBattery


def _digest(sample: Sample) -> str:
    form = sample.form
    hashes = [hash_of_counts(form)] if isinstance(form, CountsBattery) else block_hashes(sample)
    return Examined(sample, [], hashes).digest.hex()


def carried_over(
    samples: Sequence[Sample], plan: VerifyPlan, earlier: Results, workspace: Workspace
) -> dict[str, str]:
    """By name: what each was called before. Raises InputError for old data that may not stay."""
    before = read_plan(earlier.kind, earlier.plan)
    if not isinstance(before, VerifyPlan):
        return {}  # the rules of a retest refuse it
    failed, attempts = unsettled(earlier, before), attempts_up_to(earlier)
    passed = {each.digest: each for each in earlier.data_sets if each.name not in failed}
    marks, carried = {mark for attempt in attempts for mark in attempt.marks}, {}
    names = {short_name(each.name) for each in earlier.data_sets}
    for sample in samples:
        bare, there = sample.for_worker(), sample.on_workers
        old = (
            passed.pop(workspace.start(_digest, bare, on_workers=there)(), None) if passed else None
        )
        if old is None:
            found = workspace.start(reuse_marks_found, bare, marks, on_workers=there)()
            refuse_reuse(attempts, found, sample.name)
        elif plan.carry_over is None:
            raise InputError(
                f"--retest-of: {sample.name} is unchanged since attempt {earlier.id}. A retest "
                "needs new data, unless the client declares that the fix did not touch it. Give "
                "that declaration with --carry-over."
            )
        elif data_item(old, before).shape != data_item(sample.reading, plan).shape:
            raise InputError(
                f"--carry-over: {sample.name} is not declared as it was in attempt {earlier.id}. "
                "Declare it as before, or send new data for it."
            )
        elif short_name(sample.name) in names - {short_name(old.name)}:
            raise InputError(
                f"--carry-over: {sample.name} holds the data that was {old.name} in attempt "
                f"{earlier.id}. One item cannot pass on another's data. Ask for it again."
            )
        else:
            carried[sample.name] = old.name
    return carried
