"""One verdict over every test and fact in a report."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal

from certify.build import METHOD_CHANGES
from certify.profiles import Clause, Profile
from reports.results import ClauseResult, Finding, PartVerdict, TestResult, Verdict
from rng.stats.holm import holm
from rng.stats.result import Result

_MOST_NAMED = 10


@dataclass(frozen=True)
class Part:
    """All that was learnt of one table or data set."""

    name: str
    tests: Sequence[Result]
    explain: Callable[[list[Result]], list[Finding]]
    """Says in words what the tests that rejected have in common."""
    facts: Sequence[Finding] = ()
    """Broken rules. Each fails the job by itself."""
    checked: frozenset[str] = frozenset()
    """The kinds of fact that were looked for."""
    shortfalls: list[str] = field(default_factory=list)
    vendors_generator: bool = False
    """Only a vendor's own output says anything about a vendor's generator."""
    kind: Literal["table", "raw", "draws", "log"] = "table"
    not_covered: Sequence[str] = ()
    """What this evidence leaves unchecked, as sentences that stand beside the verdict."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    tests: list[TestResult]
    findings: list[Finding]
    shortfalls: list[str]
    parts: list[PartVerdict]
    clauses: list[ClauseResult]


@dataclass(frozen=True)
class _Judged:
    part: Part
    tests: list[TestResult]
    findings: list[Finding]
    shortfalls: list[str]


def family_size(tests: Sequence[Result]) -> int:
    return sum(test.log_p is not None for test in tests)


def judge(parts: Sequence[Part], profile: Profile) -> Judgement:
    limit = math.log(profile.level)
    family = [test.log_p for part in parts for test in part.tests if test.log_p is not None]
    adjusted = iter(holm(family))
    judged = []
    for part in parts:
        tests = [
            _record(part.name, test, None if test.log_p is None else next(adjusted), limit)
            for test in part.tests
        ]
        rejected = [
            test for test, row in zip(part.tests, tests, strict=True) if row.status == "fail"
        ]
        findings = [*part.facts, *(part.explain(rejected) if rejected else ())]
        judged.append(_Judged(part, tests, findings, _shortfalls(part, profile)))

    shortfalls = [shortfall for each in judged for shortfall in each.shortfalls]
    return Judgement(
        _verdict(any(map(_failed, judged)), shortfalls),
        [test for each in judged for test in each.tests],
        [finding for each in judged for finding in each.findings],
        shortfalls,
        [_alone(each, limit) for each in judged],
        [_assess(clause, judged) for clause in profile.clauses],
    )


def _among(test: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(test, pattern) for pattern in patterns)


def _listed(names: Iterable[str]) -> str:
    """The many tests of a standard suite go by its name."""
    suites = {"nist": "the NIST tests", "diehard": "the Diehard tests"}
    listed = sorted({suites.get(name.partition("-")[0], name) for name in names})
    more = len(listed) - _MOST_NAMED
    return ", ".join(listed[:_MOST_NAMED]) + f" and {more} more" * (more > 0)


def _verdict(failed: bool, shortfalls: list[str]) -> Verdict:
    return "fail" if failed else "inconclusive" if shortfalls else "pass"


def _failed(judged: _Judged) -> bool:
    return bool(judged.part.facts) or any(test.status == "fail" for test in judged.tests)


def _alone(judged: _Judged, limit: float) -> PartVerdict:
    """More tests loosen each one's threshold, so clean parts can dilute a bad one."""
    own = holm([test.log_p for test in judged.part.tests if test.log_p is not None])
    failed = _failed(judged) or min(own, default=0) <= limit
    return PartVerdict(
        name=judged.part.name,
        verdict=_verdict(failed, judged.shortfalls),
        fails_only_alone=failed and not _failed(judged),
    )


def _shortfalls(part: Part, profile: Profile) -> list[str]:
    missing = {test.id: test.reason for test in part.tests if test.log_p is None}
    return part.shortfalls or [
        f"{part.name}: the profile requires the {test} test, which was not run: {reason}."
        for test, reason in missing.items()
        if _among(test, profile.required)
    ]


def _record(part: str, test: Result, adjusted: float | None, limit: float) -> TestResult:
    def plain(log: float | None) -> float | None:
        return None if log is None else math.exp(log)

    def base_ten(log: float | None) -> float | None:
        return None if log is None else log / math.log(10)

    return TestResult(
        id=test.id,
        method=METHOD_CHANGES.get(test.id, 1),
        subject=f"{part}: {test.about}" if test.about else part,
        part=part,
        status="not-run" if adjusted is None else "fail" if adjusted <= limit else "pass",
        p_value=plain(test.log_p),
        adjusted_p_value=plain(adjusted),
        log10_p=base_ten(test.log_p),
        log10_adjusted_p=base_ten(adjusted),
        sample_size=test.sample_size,
        statistic=test.statistic,
        expected=test.expected,
        degrees_of_freedom=test.degrees,
        reason=test.reason,
    )


def _failures(judged: _Judged, patterns: Sequence[str]) -> set[str]:
    return {t.id for t in judged.tests if t.status == "fail" and _among(t.id, patterns)}


def _against(clause: Clause, judged: list[_Judged]) -> set[str]:
    """The tests and kinds of finding that refute a clause."""
    found = {finding.kind for each in judged for finding in each.findings} & {*clause.findings}
    fair = (each for each in judged if not _failures(each, clause.assumes))
    return found.union(*(_failures(each, clause.tests) for each in fair))


def _assess(clause: Clause, judged: list[_Judged]) -> ClauseResult:
    def result(status: Literal["met", "not-met", "not-assessed"], evidence: str) -> ClauseResult:
        return ClauseResult(
            id=clause.id,
            requirement=clause.requirement,
            basis=clause.basis,
            status=status,
            evidence=evidence,
        )

    if clause.about == "other":
        return result("not-assessed", "Outside this tool.")
    judged = [each for each in judged if clause.only in (None, each.part.kind)]
    logs = [each for each in judged if each.part.kind == "log"]
    if judged and clause.about == "generator":
        judged = [each for each in judged if each.part.vendors_generator]
        # A log's outcomes came from the vendor's generator, but the lab did not see how.
        if not judged and not _against(clause, logs):
            unseen = "No output of a vendor's generator was tested."
            return result("not-assessed", "A log can only refute this." if logs else unseen)
    if against := _against(clause, [*judged, *logs]):
        return result("not-met", f"Failed on: {_listed(against)}.")
    if any(_failures(each, clause.assumes) for each in judged):
        return result("not-assessed", "The frequencies are wrong, which upsets these tests too.")
    tests = [test for each in judged for test in each.tests if _among(test.id, clause.tests)]
    ran = sorted({test.id for test in tests if test.status == "pass"})
    checked = sorted({kind for each in judged for kind in each.part.checked} & {*clause.findings})
    if ran and clause.refute_only:
        return result("not-assessed", f"Nothing was found by {_listed(ran)}. That is no proof.")
    # A table's rules are checked exactly, however few rounds were played.
    sampled = [
        each
        for each in judged
        if any(_among(test.id, clause.tests) for test in each.tests)
        or (each.part.kind != "table" and each.part.checked & {*clause.findings})
    ]
    if any(each.shortfalls for each in sampled):
        return result("not-assessed", "Too little data to pass.")
    if not ran and clause.about == "generator" and any(map(_failed, sampled)):
        return result("not-assessed", "The data failed in other ways, which could hide this.")
    if ran:
        return result("met", f"Passed: {_listed(ran)}.")
    if checked:
        return result("met", f"Checked for {', '.join(checked)}, and found none.")
    return result("not-assessed", "Nothing in this job bears on it.")
