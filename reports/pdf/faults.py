"""The findings of one item in full, each with its remedy and a chart that shows it."""

import math
from collections.abc import Container, Iterator, Sequence

from reports.audit import AuditResult
from reports.audit_words import amount
from reports.engine import EngineResult
from reports.engine_words import cases_reached
from reports.faults import action_of, title_of
from reports.pdf import blocks
from reports.pdf.blocks import Block
from reports.pdf.listing import about, table_of_tests
from reports.results import Finding, Measure, Results, TestResult
from reports.wording import figure, plural

_MOST_FINDINGS, _MOST_BARS, _MOST_MEASURES, _MOST_TESTS = 40, 6, 4, 12
_MOST_OTHERS = 100
_LONGEST_BAR = 30
"""In powers of ten. Beyond this, a longer bar would tell the reader nothing more."""


def faults_of(results: Results, part: str, own_charts: Sequence[Block] = ()) -> Iterator[Block]:
    """`own_charts` show the item's data itself, so they come first."""
    findings = [each for each in results.findings if each.part == part]
    by_kind: dict[str, list[Finding]] = {}
    for each in findings[:_MOST_FINDINGS]:
        by_kind.setdefault(each.kind, []).append(each)
    for kind, own in by_kind.items():
        yield blocks.fault(title_of(kind), " ".join(map(_located, own)), action_of(results, own[0]))
    if (more := len(findings) - _MOST_FINDINGS) > 0:
        yield blocks.note(f"The attached results have {plural(more, 'more finding')} here.")
    yield from charts_of(results, part, own_charts)


def charts_of(results: Results, part: str, own: Sequence[Block] = ()) -> list[Block]:
    findings = [each for each in results.findings if each.part == part]
    measures = [each.measure for each in findings if each.measure]
    charts = [*map(_measured, measures[:_MOST_MEASURES]), *own, *_of_tests(results, part)]
    charts += [c for log in results.logs if log.name == part for c in _of_rows(log)]
    charts += _of_engine(results.engine) if results.engine else ()
    charts += _of_draws(results, findings)
    return blocks.in_pairs(charts)


def other_findings(results: Results, parts: Container[str], title: str) -> Iterator[Block]:
    """Of the items that have no section of their own."""
    if others := [each for each in results.findings if each.part in parts]:
        rows = [(e.part, _located(e), action_of(results, e)) for e in others[:_MOST_OTHERS]]
        yield blocks.heading(title)
        yield blocks.table(("Item", "Finding", "What must be done"), rows, "w2w")
        if more := len(others) - len(rows):
            yield blocks.note(f"The attached results have {plural(more, 'more finding')}.")


def failed_tests(results: Results, part: str) -> Iterator[Block]:
    if failed := _failed(results, part):
        yield blocks.label("The tests that failed")
        yield from table_of_tests(failed[:_MOST_TESTS])
        if (more := len(failed) - _MOST_TESTS) > 0:
            yield blocks.note(f"The attached results have {more:,} more.")


def _located(finding: Finding) -> str:
    return f"{finding.message} See line {finding.line:,}." if finding.line else finding.message


def _failed(results: Results, part: str) -> list[TestResult]:
    """The clearest first."""
    failed = (test for test in results.tests_of(part) if test.status == "fail")
    return sorted(failed, key=lambda test: test.log10_p or 0)


def _against(title: str, caption: str, found: float, due: float, due_is: str) -> Block:
    rows = [("Found", found, figure(found), True), (due_is, due, figure(due), False)]
    return blocks.bars(title, caption, rows)


def _measured(measure: Measure) -> Block:
    gap = f"They differ by {figure(abs(measure.found - measure.due))}."
    return _against(measure.what, gap, measure.found, measure.due, measure.due_is)


def _one_in(log10_p: float) -> str:
    """
    >>> _one_in(-2), _one_in(-4.6), _one_in(-300.2)
    ('1 in 100', '1 in 40,000', '1 in 10^300')
    """
    if log10_p <= -7:
        return f"1 in 10^{math.floor(-log10_p)}"
    return f"1 in {float(f'{10**-log10_p:.2g}'):,.0f}"


def _of_tests(results: Results, part: str) -> Iterator[Block]:
    if not (failed := _failed(results, part)):
        return
    for test in failed:
        if test.statistic is None or test.expected is None:
            continue
        if test.expected or test.statistic.is_integer():  # a bare score would tell a reader nothing
            of = f", for {about(test)}" if about(test) else ""
            caption = f"What the {test.id} test measures{of}."
            yield _against("Against honest data", caption, test.statistic, test.expected, "Honest")
            break
    clearest = {test.id: test.log10_adjusted_p or 0 for test in reversed(failed)}
    logs = sorted(clearest.items(), key=lambda each: each[1])[:_MOST_BARS]
    rows = [(test, min(-log, _LONGEST_BAR), _one_in(log), True) for test, log in logs]
    limit = math.log10(results.standard.level)
    yield blocks.bars(
        "How seldom chance would do this",
        "For the tests that failed most clearly. A test fails if its bar is longer than the limit.",
        [*rows, ("Limit", -limit, _one_in(limit), False)],
    )


def _of_rows(audit: AuditResult) -> Iterator[Block]:
    groups = sorted(audit.faults, key=lambda group: -group.count)[:_MOST_BARS]
    if groups:
        rows = [(title_of(each.kind), each.count, f"{each.count:,}", True) for each in groups]
        caption = f"Of {plural(audit.rows, 'row')}, by cause. None should be at fault."
        yield blocks.bars("Rows at fault", caption, rows)
    money = [
        (f"{title_of(each.kind)}: {way}", float(text), amount(text, each.currency), True)
        for each in groups
        for way, text in (("overpaid", each.overpaid), ("underpaid", each.underpaid))
        if each.harm_known and float(text) and each.currency == groups[0].currency
    ]
    if money:
        yield blocks.bars("Money paid wrongly", "By cause.", money[:_MOST_BARS])


def _of_engine(engine: EngineResult) -> Iterator[Block]:
    if engine.faults:
        faults = sorted(engine.faults, key=lambda each: -each.rounds)[:_MOST_BARS]
        rows = [(each.summary, each.rounds, f"{each.rounds:,}", True) for each in faults]
        caption = (
            f"Of {engine.forced_rounds + engine.random_rounds:,} rounds. None should be wrong."
        )
        yield blocks.bars("Wrong rounds, by fault", caption, rows)
    if engine.error:
        reached, cases = cases_reached(engine)
        yield _against("Cases answered", "Before the engine broke down.", reached, cases, "Needed")


def _of_draws(results: Results, findings: Sequence[Finding]) -> Iterator[Block]:
    """For the faults that need no test: a draw that cannot occur, and runs that begin alike."""
    sizes = {each.name: each.count for each in results.data_sets}
    for finding in findings:
        if finding.kind == "impossible-draw" and finding.position and finding.part in sizes:
            first, count = finding.position, sizes[finding.part]
            rows = [
                ("Up to the first", first, f"{first:,}", True),
                ("All", count, f"{count:,}", False),
            ]
            yield blocks.bars("Where the first such draw lies", "In draws from the start.", rows)
    for record in results.collected:
        if any(each.part == record.part_name for each in findings):
            openings = record.different_openings
            caption = "Every run of the program should begin differently."
            yield _against("Different openings", caption, openings, len(record.starts), "Runs")
