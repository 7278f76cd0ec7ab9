"""One verdict over every test and fact in a report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from certify.catalogue import records_with
from certify.profiles import Profile
from certify.verdict.clauses import Records, among, assess_clause
from certify.verdict.parts import Judged, Part
from reports import binding
from reports.results import ClauseResult, Finding, PartVerdict, TestResult, Verdict
from rng.stats.holm import holm
from rng.stats.result import Result

__all__ = ["Judgement", "Part", "family_size", "judge"]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    tests: list[TestResult]
    findings: list[Finding]
    shortfalls: list[str]
    not_covered: list[str]
    parts: list[PartVerdict]
    clauses: list[ClauseResult]


def family_size(tests: Sequence[Result]) -> int:
    return sum(test.log_p is not None for test in tests)


def judge(parts: Sequence[Part], profile: Profile) -> Judgement:
    limit, records = math.log(profile.level), records_with(profile.plugin_tests)
    family = [test.log_p for part in parts for test in part.tests if test.log_p is not None]
    adjusted = iter(holm(family))
    judged = []
    for part in parts:
        tests = [
            _row(part.name, test, None if test.log_p is None else next(adjusted), limit, records)
            for test in part.tests
        ]
        rejected = [
            test for test, row in zip(part.tests, tests, strict=True) if row.status == "fail"
        ]
        findings = [*part.facts, *_explained(part, rejected, records)]
        judged.append(Judged(part, tests, findings, _shortfalls(part, profile)))

    shortfalls = [shortfall for each in judged for shortfall in each.shortfalls]
    shortfalls += _plugin_tests_left_out(parts, profile)
    return Judgement(
        _verdict(any(each.failed for each in judged), shortfalls),
        [test for each in judged for test in each.tests],
        findings := [finding for each in judged for finding in each.findings],
        shortfalls,
        list(dict.fromkeys(_not_covered(parts, findings))),
        [_alone(each, profile.level) for each in judged],
        [
            assess_clause(each, judged, records, bool(profile.checked_by))
            for each in profile.clauses
        ],
    )


def _explained(part: Part, rejected: list[Result], records: Records) -> list[Finding]:
    """Where the part has no words for its rejections, the strongest one's record gives them."""
    if not rejected:
        return []
    if findings := part.explain(rejected):
        return findings
    strongest = min(rejected, key=lambda test: test.log_p or 0)
    flaw = records[strongest.id].flaw_shown_by(strongest)
    return [Finding(kind=flaw.kind, message=flaw.message, part=part.name)]


def _not_covered(parts: Sequence[Part], findings: Sequence[Finding]) -> Iterator[str]:
    vendors = {part.kind for part in parts if part.vendors_generator}
    outcomes = "draws" in vendors or any(part.kind == "log" for part in parts)
    if outcomes and "raw" not in vendors and all(each.kind != "predictable" for each in findings):
        yield (
            f"{binding.NO_RAW_OUTPUT}. A weak one can hide behind its scaling, so "
            "ask for its raw output too."
        )
    elif vendors == {"raw"}:
        yield f"{binding.NO_OUTCOMES}. Ask for those too."
    # Our own generator's samples are not what the verdict is about.
    for part in parts:
        if part.vendors_generator or part.kind not in ("raw", "draws"):
            yield from part.not_covered


def _verdict(failed: bool, shortfalls: list[str]) -> Verdict:
    return "fail" if failed else "inconclusive" if shortfalls else "pass"


def _alone(judged: Judged, level: float) -> PartVerdict:
    """More tests loosen each one's threshold, so clean parts can dilute a bad one."""
    failed = judged.failed or judged.part.rejects_alone(level)
    return PartVerdict(
        name=judged.part.name,
        verdict=_verdict(failed, judged.shortfalls),
        fails_only_alone=failed and not judged.failed,
    )


def _shortfalls(part: Part, profile: Profile) -> list[str]:
    missing = {test.id: test.reason for test in part.tests if test.log_p is None}
    of_data = part.shortfalls or [
        f"{part.name}: the profile requires the {test} test, which was not run: {reason}."
        for test, reason in missing.items()
        if among(test, profile.required) and test not in profile.plugin_tests
    ]
    return of_data + [
        f"{part.name}: the plug-in test {test} was asked for, but was not run: {missing[test]}."
        for test in profile.plugin_tests
        if test in missing
    ]


def _plugin_tests_left_out(parts: Sequence[Part], profile: Profile) -> list[str]:
    present = {test.id for part in parts for test in part.tests}
    return [
        f"The plug-in test {test} was asked for, but this job has no data that it applies to."
        for test in profile.plugin_tests
        if test not in present
    ]


def _row(
    part: str, test: Result, adjusted: float | None, limit: float, records: Records
) -> TestResult:
    def plain(log: float | None) -> float | None:
        return None if log is None else math.exp(log)

    def base_ten(log: float | None) -> float | None:
        return None if log is None else log / math.log(10)

    return TestResult(
        id=test.id,
        method=records[test.id].version,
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
