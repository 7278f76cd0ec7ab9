"""Power: the smallest sample in which a planted defect is caught on every seed."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np

from certify.jobs.selftest.cases import Defect, pass_needs
from certify.jobs.selftest.trials import Outcome, Trial, outcome_of
from reports.validation import Catch
from rng.battery import Tally

REJECTING = "tests that rejected"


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


def try_defect(defect: Defect, seed: str, seeds: int) -> Tally:
    """What a worker runs. Each size gets fresh seeds, and its first miss ends it."""
    for size in ladder(defect.least, defect.most):
        named, rejecting = [], set()
        for number in range(seeds):
            own = f"{seed} {defect.trial.job} {defect.name} {size} {number}"
            outcome = outcome_of(defect.trial, own, size)
            found = [each for each in outcome.findings if each.kind in defect.findings]
            if outcome.verdict != "fail" or not found:
                break
            named.append(found[0])
            rejecting |= _rejecting(outcome)
        else:
            kind = Counter(each.kind for each in named).most_common(1)[0][0]
            example = next(each.message for each in named if each.kind == kind)
            return {
                "size": np.array(size),
                "finding": np.array([kind, example]),
                REJECTING: np.array(sorted(rejecting), str),
            }
    return {}


def try_wreck(trial: Trial, seed: str, size: int) -> Tally:
    return {REJECTING: np.array(sorted(_rejecting(outcome_of(trial, seed, size))), str)}


def _rejecting(outcome: Outcome) -> set[str]:
    return {test.id for test in outcome.tests if test.status == "fail"}


def catch_of(defect: Defect, tally: Tally) -> Catch:
    kind, example = tally["finding"].tolist() if tally else (None, None)
    return Catch(
        job=defect.trial.job,
        defect=defect.name,
        unit=defect.trial.unit,
        size=int(tally["size"]) if tally else None,
        pass_needs=pass_needs(defect.trial),
        largest_allowed=defect.most,
        finding=kind,
        example=example,
        ok=bool(tally),
    )
