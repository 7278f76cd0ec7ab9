"""False alarms: how often an honest source fails, and whether any test's far tail is too heavy."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from certify.catalogue import own_records
from certify.jobs.selftest.cases import Honest
from certify.jobs.selftest.trials import judged_trial
from certify.pipeline.tallies import BlockTally
from reports.validation import TAIL_LEVELS, FalseAlarms, Tail
from rng.arrays import Array, Counts, Floats
from rng.stats.frequency import share_interval
from rng.stats.holm import holm
from rng.stats.tails import binomial_log_at_least

CONFIDENCE = 0.95


@dataclass(frozen=True)
class HonestTally(BlockTally):
    seeds: Counts
    failed: Counts
    wrong: Counts
    """The seeds whose verdict does not follow from their p-values."""
    findings: Array
    tests: Array
    least: Floats
    """For each of `tests`, which holds a test's id once for each verdict that used it."""


def try_honest(source: Honest, seed: str, numbers: range) -> HonestTally:
    """What a worker runs. A verdict may use a test many times, on figures that depend on each
    other. So it gives one p-value for each test: its least, times how many there were."""
    failed, wrong, least = [], [], []
    findings: list[str] = []
    tests: list[str] = []
    for number in numbers:
        own = f"{seed} {source.trial.job} {source.name} {source.size} {number}"
        judged, by_test = judged_trial(source.trial, own, source.size), defaultdict(list)
        if judged.verdict == "fail":
            failed.append(number)
            findings += {finding.kind for finding in judged.findings}
        by_chance = any(test.status == "fail" for test in judged.tests)
        if judged.verdict != ("fail" if by_chance else "pass" if source.long else "inconclusive"):
            wrong.append(number)
        for test in judged.tests:
            if test.p_value is not None:
                by_test[test.id].append(test.p_value)
        tests += by_test
        least += [min(1.0, len(each) * min(each)) for each in by_test.values()]
    return HonestTally(
        np.array(numbers),
        np.array(failed, int),
        np.array(wrong, int),
        np.array(findings, str),
        np.array(tests, str),
        np.array(least),
    )


class HonestTrials:
    """Of one honest source."""

    def __init__(self, source: Honest, tallies: Iterable[HonestTally]) -> None:
        fields = zip(*(vars(tally).values() for tally in tallies), strict=True)
        whole = HonestTally(*map(np.concatenate, fields))
        self.source, self.seeds = source, len(whole.seeds)
        self.failed, self.wrong = len(whole.failed), len(whole.wrong)
        self.findings = Counter(sorted(whole.findings.tolist()))
        self.p_values: dict[str, Floats] = {
            test: whole.least[whole.tests == test] for test in set(whole.tests.tolist())
        }


def false_alarms(evidence: Sequence[HonestTrials], level: float) -> list[FalseAlarms]:
    """A rate is too high if it is so at `level`, allowing for how many rates there are. Rates are
    also pooled, by job and by length, since one source's few seeds may prove nothing."""
    pools = defaultdict(list)
    for each in evidence:
        job, long = each.source.trial.job, each.source.long
        for key in (each, "all", job, long, (job, long)):
            pools[key].append(each)
    groups = list(dict.fromkeys(map(tuple, pools.values())))
    log_ps = holm(
        [
            binomial_log_at_least(sum(e.failed for e in group), sum(e.seeds for e in group), level)
            for group in groups
        ]
    )
    too_high = {
        each
        for group, log_p in zip(groups, log_ps, strict=True)
        for each in group
        if log_p <= math.log(level) and each.failed > level * each.seeds
    }
    return [
        FalseAlarms(
            job=each.source.trial.job,
            source=each.source.name,
            size=each.source.size,
            unit=each.source.trial.unit,
            seeds=each.seeds,
            failed=each.failed,
            interval=share_interval(each.failed, each.seeds, 1 - CONFIDENCE),
            findings=each.findings,
            misjudged=each.wrong,
            ok=not each.wrong and each not in too_high,
        )
        for each in evidence
    ]


def tails(evidence: Sequence[HonestTrials], level: float, rejections: Counter[str]) -> list[Tail]:
    """Each test is held to its claim over all sources, and on each by itself."""
    by_test = defaultdict(list)
    for each in evidence:
        for test, p_values in each.p_values.items():
            by_test[test].append(p_values)
    rows = []
    for test, samples in sorted(by_test.items()):
        pooled = np.concatenate(samples)
        chances = [
            binomial_log_at_least(int((sample <= cut).sum()), len(sample), cut)
            for sample in (pooled, *samples)
            for cut in TAIL_LEVELS
        ]
        rows.append(
            Tail(
                test=test,
                verdicts=len(pooled),
                counts=[int((pooled <= cut).sum()) for cut in TAIL_LEVELS],
                rejections=rejections[test],
                least=float(pooled.min()),
                ok=min(chances) > math.log(level / len(chances) / len(by_test)),
            )
        )
    return rows


def untried(rows: Sequence[Tail]) -> list[str]:
    """The tests that no honest source gave a p-value, so that their tails are not measured."""
    tests = {test.id for test in own_records().values() if not test.only_marks_a_gap}
    return sorted(tests - {row.test for row in rows})
