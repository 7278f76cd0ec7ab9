"""The self-test: known answers, false alarms and power, as this installation gives them."""

import platform
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from operator import call
from typing import Literal

from pydantic import Field

from certify import build
from certify.build import identity
from certify.catalogue import method_version
from certify.errors import InputError
from certify.jobs.job import hash_of
from certify.jobs.selftest import alarms, answers, cases, power
from certify.jobs.selftest.cases import Defect, Honest
from certify.jobs.selftest.trials import profile
from certify.jobs.validation_report import REPORT
from certify.pipeline.blocks import BlockWork, Counted, Task, TrialBlock
from certify.pipeline.context import JobContext
from certify.pipeline.plans import Plan
from certify.pipeline.progress import now
from reports.details import Details
from reports.validation import VALIDATION, Validation

_SEEDS_A_BLOCK, _AHEAD = 10, 64


class SelftestPlan(Plan):
    kind: Literal["selftest"] = "selftest"
    build: str = Field(default_factory=identity)
    """So whatever a resumed self-test finds in its folder came from this very code."""
    seed: str
    short_seeds: int
    long_seeds: int
    defect_seeds: int
    quick: bool = False
    """Whether slow defects are left out."""
    only: list[str]
    """Patterns for "JOB: NAME". With none, everything is tried."""
    command: str
    """The one that gives these trials again."""

    def takes(self, case: Honest | Defect) -> bool:
        if self.quick and isinstance(case, Defect) and case.slow:
            return False
        name = f"{case.trial.job}: {case.name}".lower()
        return not self.only or any(fnmatchcase(name, f"*{each.lower()}*") for each in self.only)

    def blocks_of(self, source: Honest) -> list[range]:
        seeds = range(self.long_seeds if source.long else self.short_seeds)
        return [seeds[at : at + _SEEDS_A_BLOCK] for at in seeds[::_SEEDS_A_BLOCK]]


@dataclass(frozen=True)
class Selftest:
    """A finished self-test."""

    results: Validation
    folder: str
    report: str | None
    """The PDF's path, unless none was asked for."""


def validate(plan: SelftestPlan, context: JobContext, report: bool) -> Selftest:
    sources = list(filter(plan.takes, cases.honest_sources()))
    defects = list(filter(plan.takes, cases.defects()))
    for text in plan.only:
        takes = plan.model_copy(update={"only": [text]}).takes
        if not (any(map(takes, sources)) or any(map(takes, defects))):
            raise InputError(f"--only {text}: no source or defect has such a name")
    context.store.begin(plan)
    folder = context.store.files
    if not folder.holds(VALIDATION):
        folder.write(VALIDATION, _measured(plan, sources, defects, context).to_json().encode())
    results = Validation.model_validate_json(folder.read(VALIDATION))
    if context.details not in (Details(), results.details):
        raise InputError("this self-test has finished. Give it new details with `certify report`.")
    if report and not folder.holds(REPORT):
        from reports.pdf.validation import render

        context.progress("Writing the report", 0, 0)
        folder.write(REPORT, render(folder.read(VALIDATION)))
    return Selftest(results, folder.url, folder.path(REPORT) if report else None)


def _measured(
    plan: SelftestPlan, sources: list[Honest], defects: list[Defect], context: JobContext
) -> Validation:
    checking = [context.executor.start(check, ()) for check in reversed(answers.CHECKS)]
    trials: list[Task] = [
        (TrialBlock("honest", number, seeds.start), (alarms.try_honest, source, plan.seed, seeds))
        for number, source in enumerate(sources, 1)
        for seeds in plan.blocks_of(source)
    ]
    tallies = iter(_tallies("Trying honest sources", alarms.HonestTally, trials, context))
    evidence = [
        alarms.HonestTrials(each, islice(tallies, len(plan.blocks_of(each)))) for each in sources
    ]
    plantings: list[Task] = [
        (TrialBlock("defects", number), (power.try_defect, defect, plan.seed, plan.defect_seeds))
        for number, defect in enumerate(defects, 1)
    ]
    plantings += [
        (TrialBlock("wrecks", number), (power.try_wreck, trial, plan.seed, size))
        for number, (trial, size) in enumerate([] if plan.only else cases.wrecks(), 1)
    ]
    planted = _tallies("Planting defects", power.DefectTally, plantings, context)
    known, level = [answer for wait in reversed(checking) for answer in wait()], profile().level
    rejections = Counter(test for each in planted for test in each.rejecting)
    tails = alarms.tails(evidence, level, rejections)
    return Validation(
        power=list(map(power.catch_of, defects, planted)),
        answers=known,
        false_alarms=alarms.false_alarms(evidence, level),
        tails=tails,
        untried_tests=alarms.untried(tails),
        level=level,
        confidence=alarms.CONFIDENCE,
        seed=plan.seed,
        command=plan.command,
        defect_seeds=plan.defect_seeds,
        only=plan.only,
        build=plan.build,
        method_version=method_version(),
        versions=build.versions(),
        machine=f"{platform.system()} {platform.release()}, {platform.machine()}",
        started=context.started,
        finished=now(),
        details=context.details,
    )


def _tallies(
    stage: str, tally_type: type[Counted], tasks: Sequence[Task], context: JobContext
) -> list[Counted]:
    """A task's first argument is the function to call. Tasks are done in a mixed order, so that the
    pace is even, and so that two workers seldom compile the same kernel at once."""
    order = sorted(range(len(tasks)), key=lambda at: hash_of([tasks[at][0].path.encode()]))
    mixed, found = (tasks[at] for at in order), dict[int, Counted]()
    context.progress(stage, 0, len(tasks))
    tallies = context.tallies(BlockWork(tally_type, call), mixed, ahead=_AHEAD)
    for at, tally in zip(order, tallies, strict=True):
        found[at] = tally
        context.progress(stage, len(found), len(tasks))
    return [found[at] for at in range(len(tasks))]
