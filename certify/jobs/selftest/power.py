"""Power: the smallest sample in which a planted defect is caught on every seed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from certify.jobs.selftest.cases import Defect, pass_needs
from certify.jobs.selftest.trials import Trial, TrialVerdict, judged_trial
from certify.pipeline.tallies import BlockTally
from reports.validation import Catch


@dataclass(frozen=True)
class DefectTally(BlockTally):
    rejecting: list[str]
    """The tests that rejected."""
    size: int | None = None
    """Of the sample in which it was caught. None if it was not."""
    finding: str | None = None
    example: str | None = None


def ladder(least: int, most: int) -> Iterator[int]:
    """
    >>> list(ladder(10, 700))
    [10, 20, 50, 100, 200, 500, 700]
    """
    for size in (step * 10**power for power in count() for step in (1, 2, 5)):
        if size >= most:
            break
        if size >= least:
            yield size
    yield most


def try_defect(defect: Defect, seed: str, seeds: int) -> DefectTally:
    """What a worker runs. Each size gets fresh seeds, and its first miss ends it."""
    for size in ladder(defect.least, defect.most):
        named, rejecting = [], set()
        for number in range(seeds):
            own = f"{seed} {defect.trial.job} {defect.name} {size} {number}"
            judged = judged_trial(defect.trial, own, size)
            found = [each for each in judged.findings if each.kind in defect.findings]
            if judged.verdict != "fail" or not found:
                break
            named.append(found[0])
            rejecting |= _rejecting(judged)
        else:
            kind = Counter(each.kind for each in named).most_common(1)[0][0]
            example = next(each.message for each in named if each.kind == kind)
            return DefectTally(sorted(rejecting), size, kind, example)
    return DefectTally([])


def try_wreck(trial: Trial, seed: str, size: int) -> DefectTally:
    return DefectTally(sorted(_rejecting(judged_trial(trial, seed, size))))


def _rejecting(judged: TrialVerdict) -> set[str]:
    return {test.id for test in judged.tests if test.status == "fail"}


def catch_of(defect: Defect, tally: DefectTally) -> Catch:
    return Catch(
        job=defect.trial.job,
        defect=defect.name,
        unit=defect.trial.unit,
        size=tally.size,
        pass_needs=pass_needs(defect.trial),
        largest_allowed=defect.most,
        finding=tally.finding,
        example=tally.example,
        ok=tally.size is not None,
    )
