"""The self-test: known answers, false alarms and power, as this installation gives them."""

import platform
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from itertools import islice
from operator import call

from certify import build
from certify.errors import InputError
from certify.jobs.job import Task, Venue, now
from certify.jobs.selftest import alarms, answers, cases, power
from certify.jobs.selftest.cases import Defect, Honest
from certify.jobs.selftest.trials import profile
from reports.validation import VALIDATION, Validation
from rng.battery import Tally

REPORT = "validation.pdf"
_SEEDS_A_BLOCK = 10


@dataclass(frozen=True)
class Scope:
    seed: str
    short_seeds: int
    long_seeds: int
    defect_seeds: int
    only: list[str]
    """Patterns for "JOB: NAME". With none, everything is tried."""

    command: str
    """The one that gives these trials again."""

    def takes(self, case: Honest | Defect) -> bool:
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


def validate(scope: Scope, venue: Venue) -> Selftest:
    sources = list(filter(scope.takes, cases.honest_sources()))
    defects = list(filter(scope.takes, cases.defects()))
    for text in scope.only:
        takes = replace(scope, only=[text]).takes
        if not (any(map(takes, sources)) or any(map(takes, defects))):
            raise InputError(f"--only {text}: no source or defect has such a name")
    venue.begin({"kind": "selftest", "build": build.identity(), **asdict(scope)})
    folder = venue.folder
    if not folder.holds(VALIDATION):
        folder.write(VALIDATION, _measured(scope, sources, defects, venue).to_json().encode())
    results = Validation.model_validate_json(folder.read(VALIDATION))
    if venue.report and not folder.holds(REPORT):
        from reports.pdf.validation import render

        venue.progress("Writing the report", 0, 0)
        folder.write(REPORT, render(results))
    return Selftest(results, folder.url, folder.path(REPORT) if venue.report else None)


def _measured(
    scope: Scope, sources: list[Honest], defects: list[Defect], venue: Venue
) -> Validation:
    venue.progress("Checking known answers", 0, 0)
    known = [
        answer
        for group in venue.cluster.map(call, ((check,) for check in answers.CHECKS))
        for answer in group
    ]
    trials = [
        (f"honest.{number}/{seeds.start:06}", (alarms.try_honest, source, scope.seed, seeds))
        for number, source in enumerate(sources, 1)
        for seeds in scope.blocks_of(source)
    ]
    tallies = _tallies("Trying honest sources", trials, venue)
    evidence = [
        alarms.Evidence(each, islice(tallies, len(scope.blocks_of(each)))) for each in sources
    ]
    plantings: list[Task] = [
        (f"defects/{number:06}", (power.try_defect, defect, scope.seed, scope.defect_seeds))
        for number, defect in enumerate(defects, 1)
    ]
    plantings += [
        (f"wrecks/{number:06}", (power.try_wreck, trial, scope.seed, size))
        for number, (trial, size) in enumerate([] if scope.only else cases.wrecks(), 1)
    ]
    planted, level = list(_tallies("Planting defects", plantings, venue)), profile().level
    rejections = Counter(test for each in planted for test in each.get(power.REJECTING, ()))
    return Validation(
        power=list(map(power.catch_of, defects, planted)),
        answers=known,
        false_alarms=alarms.false_alarms(evidence, level),
        tails=alarms.tails(evidence, level, rejections),
        level=level,
        confidence=alarms.CONFIDENCE,
        seed=scope.seed,
        command=scope.command,
        defect_seeds=scope.defect_seeds,
        only=scope.only,
        build=build.identity(),
        method_version=build.METHOD_VERSION,
        versions=build.versions(),
        machine=f"{platform.system()} {platform.release()}, {platform.machine()}",
        started=venue.started,
        finished=now(),
    )


def _tallies(stage: str, tasks: Sequence[Task], venue: Venue) -> Iterator[Tally]:
    venue.progress(stage, 0, len(tasks))
    tallies = venue.blocks(call, tasks, _is_sound)
    for done, ((name, _), tally) in enumerate(zip(tasks, tallies, strict=True), 1):
        venue.keep(name, tally)
        venue.progress(stage, done, len(tasks))
        yield tally


def _is_sound(kept: Tally, *arguments: object) -> bool:
    """The plan names the build, so whatever was kept came from this very code."""
    return True
