"""Whether a clause is met: only ever by a check that the client's evidence could have failed."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Literal, TypeAlias

from certify.profiles import Clause
from certify.verdict.parts import Judged
from reports import binding
from reports.faults import title_of
from reports.results import ClauseResult
from rng.record import StatisticalTest, Topic

Records: TypeAlias = Mapping[str, StatisticalTest]

_MOST_NAMED = 10
_EVIDENCE = {"table": "a batch", "raw": "raw output", "draws": "final outcomes", "log": "a log"}
_EVIDENCE |= {"engine": "a test of the engine"}


def among(test: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(test, pattern) for pattern in patterns)


def _listed(names: Iterable[str], records: Records) -> str:
    """`names` are tests or kinds of finding. The many tests of a suite go by the suite's name."""
    suites = {test: record.suite for test, record in records.items() if record.suite}
    listed = sorted({suites.get(n, n) if n in records else title_of(n).lower() for n in names})
    shown, more = ", ".join(listed[:_MOST_NAMED]), len(listed) - _MOST_NAMED
    return f"{shown} and {more} more" if more > 0 else shown


def _with_topics_spelt_out(clause: Clause, records: Records) -> Clause:
    """The same clause, in which `tests` and `but_not` also name each test of its topics."""

    def tests_of(topics: Sequence[Topic]) -> list[str]:
        return [test for test, record in records.items() if record.topic in topics]

    tests = (*clause.tests, *tests_of(clause.topics))
    but_not = (*clause.but_not, *tests_of(clause.but_not_topics))
    return clause.model_copy(update={"tests": tests, "but_not": but_not})


def _bears_on(clause: Clause, test: str) -> bool:
    return among(test, clause.tests) and not among(test, clause.but_not)


def _upset(clause: Clause, judged: Judged) -> bool:
    return any(test.status == "fail" and among(test.id, clause.assumes) for test in judged.tests)


def _against(clause: Clause, judged: list[Judged]) -> set[str]:
    """The tests and kinds of finding that refute a clause."""
    found = {finding.kind for each in judged for finding in each.findings} & {*clause.findings}
    tests = (test for each in judged if not _upset(clause, each) for test in each.tests)
    return found | {t.id for t in tests if t.status == "fail" and _bears_on(clause, t.id)}


def assess_clause(
    clause: Clause, judged: list[Judged], records: Records, checked: bool
) -> ClauseResult:
    """`checked` says that the lab has checked the clause against the standard's own text."""
    status, evidence = _status(_with_topics_spelt_out(clause, records), judged, records)
    return ClauseResult(
        id=clause.id,
        requirement=clause.requirement,
        basis="read" if checked else clause.basis,
        status=status,
        evidence=evidence,
    )


def _status(
    clause: Clause, judged: list[Judged], records: Records
) -> tuple[Literal["met", "not-met", "not-assessed"], str]:
    if clause.about == "other":
        return "not-assessed", "Outside this tool."
    judged = [each for each in judged if clause.takes(each.part.kind)]
    logs = [each for each in judged if each.part.kind == "log"]
    if judged and clause.about == "generator":
        judged = [each for each in judged if each.part.vendors_generator]
        # A log's outcomes came from the vendor's generator, but the lab did not see how.
        if not judged and not _against(clause, logs):
            unseen = "No output of a vendor's generator was tested."
            return "not-assessed", "A log can only refute this." if logs else unseen
    if against := _against(clause, [*judged, *logs]):
        return "not-met", f"Failed on: {_listed(against, records)}."
    if any(_upset(clause, each) for each in judged):
        return "not-assessed", binding.UPSET
    tests = [test for each in judged for test in each.tests if _bears_on(clause, test.id)]
    ran = {test.id for test in tests if test.status == "pass"}
    checked = sorted({kind for each in judged for kind in each.part.checked} & {*clause.findings})
    if not (tests or checked):
        return "not-assessed", "Nothing in this job bears on it."
    if clause.refute_only:
        return (
            "not-assessed",
            f"{binding.NOTHING_FOUND} against it, but testing cannot establish it.",
        )
    if doubt := _doubt(clause, judged, ran, records):
        return "not-assessed", doubt
    if ran:
        markers = {test for test, record in records.items() if record.only_marks_a_gap}
        apart = dict.fromkeys(f" {test.reason}" for test in tests if test.id in markers)
        gaps = f" It does not cover these streams.{''.join(apart)}" if apart else ""
        return "met", f"Passed: {_listed(ran, records)}.{gaps}"
    if not checked:
        return "not-assessed", "None of its tests could be run."
    shown = [each.part.shown[k] for each in judged for k in checked if k in each.part.shown]
    unsaid = [kind for kind in checked if not any(kind in each.part.shown for each in judged)]
    sentences = (
        [f"The data shows no fault of these kinds: {_listed(unsaid, records)}."] if unsaid else []
    )
    # One table's sentence may be the start of another's.
    sentences += [a for a in dict.fromkeys(shown) if not any(b.startswith(f"{a} ") for b in shown)]
    return "met", " ".join(sentences)


def _doubt(clause: Clause, judged: list[Judged], ran: set[str], records: Records) -> str | None:
    """Why finding nothing is not enough here."""
    if clause.met_by and all(each.part.kind != clause.met_by for each in judged):
        return (
            f"{binding.NOTHING_FOUND} against it, but only {_EVIDENCE[clause.met_by]} can meet it."
        )
    if any(each.part.counts_only for each in judged):
        return binding.ONLY_COUNTS
    # A table's rules are checked exactly, however few rounds were played.
    sampled = [
        each
        for each in judged
        if any(_bears_on(clause, test.id) for test in each.tests)
        or (each.part.kind != "table" and each.part.checked & {*clause.findings})
    ]
    if any(each.shortfalls for each in sampled):
        engines = all(each.part.kind == "engine" for each in sampled)
        return binding.NOT_REACHED if engines else binding.TOO_LITTLE
    if not ran and any(each.failed for each in sampled):
        return binding.HIDDEN
    if missing := [test for test in clause.needs if test not in ran]:
        return f"It also needs {_listed(missing, records)}, which this evidence does not allow."
    return None
