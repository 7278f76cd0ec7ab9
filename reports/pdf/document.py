"""The order of a report: page one, the clauses, the results, the methods, the appendix."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from reports import sentences
from reports.issue import Issue
from reports.pdf import (
    audit,
    batch,
    blocks,
    charts,
    data_sets,
    engine,
    export,
    front,
    lab,
    monitor,
    programs,
)
from reports.pdf.blocks import Block
from reports.results import Method, Results

_LEAST_FOR_A_SPREAD, _MOST_NEEDS = 40, 250


def compose(all_results: Sequence[Results], issue: Issue) -> dict[str, Any]:
    issue = issue.model_copy(update={"details": issue.details.without_placeholders()})
    first, bound = all_results[0], len(all_results) > 1
    body = [*front.parties(all_results, issue)]
    body += front.binder(all_results) if bound else front.summary(first)
    body += [blocks.contents(2 if bound else 1)]
    for number, results in enumerate(all_results, 1):
        if bound:
            body += [blocks.heading(f"Part {number}: {front.TITLES[results.kind]}", new_page=True)]
            body += front.summary(results)
        body += [blocks.sunk(block) if bound else block for block in _chapters(results, issue)]
    body += lab.statement(issue.details)
    body += _revisions(issue)
    details, own = issue.details, f"{first.id}+{len(all_results) - 1}" if bound else first.id
    return {
        "title": "Combined test report" if bound else front.TITLES[first.kind],
        "id": f"{details.reference} ({own})" if details.reference else own,
        "revision": issue.revision,
        "draft": front.draft_note(details),
        **lab.letterhead(details),
        "blocks": body,
    }


def _chapters(results: Results, issue: Issue) -> Iterator[Block]:
    yield from () if results.monitor else _clauses(results)
    if len(needs := sentences.still_needed(results) + sentences.cautions(results)) > 6:
        yield blocks.label("Everything still needed, or to follow up")
        yield blocks.bullets(_first(needs))
    if results.monitor:
        yield from monitor.sections(results, results.monitor)
    for table in results.tables:
        yield from batch.section(results, table)
    for data in results.data_sets:
        yield from data_sets.section(results, data)
    if results.audit:
        yield from audit.section(results, results.audit)
    if results.audits:
        yield from export.sections(results)
    if results.collected:
        yield from programs.collections(results.collected)
    if results.engine:
        yield from engine.sections(results, results.engine)
    else:
        yield from _methods(results, results.methods or issue.methods)
    yield from _reproduction(results)
    appendix = [block for table in results.tables for block in batch.appendix(results, table)]
    appendix += [block for data in results.data_sets for block in data_sets.appendix(results, data)]
    appendix += audit.appendix(results, results.audit) if results.audit else []
    appendix += export.appendix(results) if results.audits else []
    appendix += engine.appendix(results.engine) if results.engine else []
    if appendix:
        yield blocks.heading("Appendix")
        yield from appendix


def _clauses(results: Results) -> Iterator[Block]:
    yield blocks.heading("Clauses")
    yield blocks.paragraph(f"Those of {results.standard.title}. {results.standard.source}")
    if results.clauses:
        yield blocks.table(
            ("Clause", "Requirement", "Basis", "Status", "Evidence"),
            [
                (
                    each.id,
                    each.requirement,
                    each.basis,
                    each.status.replace("-", " "),
                    each.evidence,
                )
                for each in results.clauses
            ],
            "lwllw",
            marked=[i for i, each in enumerate(results.clauses) if each.status == "not-met"],
        )
        yield blocks.note(
            "Basis: whether we read the clause in the standard's own text, or have it second-hand."
        )


def _first(needs: Sequence[str]) -> list[str]:
    more = [f"And {len(needs) - _MOST_NEEDS:,} more."] * (len(needs) > _MOST_NEEDS)
    return [*needs[:_MOST_NEEDS], *more]


def _methods(results: Results, described: Sequence[Method]) -> Iterator[Block]:
    yield blocks.heading("Methods")
    tests = f"{count:,}" if (count := sentences.tests_run(results)) > 1 else "many"
    policy = (
        "The least data for a pass, and the rule for retests, are the profile's policy. "
        f"{results.standard.retest_rule}"
    )
    yield blocks.paragraph(
        "A p-value is the chance that honest data would look at least this unusual to one test. "
        f"Among {tests} tests, some p-values are small by luck. The "
        "adjusted p-value allows for that, and a test fails when it is "
        f"{results.standard.level:g} or less. Passing shows that no fault was found at this sample "
        "size, not that none exists." + ("" if results.monitor else f" {policy}")
    )
    if results.bets:
        slots = any(each.par_sheet for each in (*results.tables, *results.logs))
        shared = " For a slot, the two do share the code that pays one window." if slots else ""
        yield blocks.paragraph(
            "Theory is counted from each table's rules, by code that shares no dealing or "
            f"hand-ranking logic with the engine.{shared} The house edge is the expected loss per "
            "unit of initial stake, and SD is the standard deviation of one round's net win."
        )
    if (
        len(ps := [t.log10_p for t in results.tests if t.log10_p is not None])
        >= _LEAST_FOR_A_SPREAD
    ):
        yield blocks.columns(charts.p_value_spread(ps))
    yield blocks.label("The tests")
    methods = {method.id: method for method in described}
    used = dict.fromkeys(test.id for test in results.tests)
    yield blocks.facts((test, _in_words(methods.get(test))) for test in used)


def _in_words(method: Method | None) -> str:
    if method is None:
        return "From another version, whose manual describes it."
    return f"{method.description} Source: {method.source}." if method.source else method.description


def _reproduction(results: Results) -> Iterator[Block]:
    yield blocks.heading("Reproducing this report")
    yield blocks.paragraph(
        "Every figure here is in the results file attached to this PDF, with the whole plan of the "
        "job. The command below does the job again and says whether anything differs. The digest "
        "is a hash of the data, and is the same on any number of cores."
    )
    played = results.batch
    named = [each["file"] for each in results.plan.get("data", ())]  # a folder, not its files
    inputs = dict.fromkeys(named or [file.path for file in results.files])
    lines = ["certify replay FOLDER-OR-PDF", *(f"--input {shlex.quote(each)}" for each in inputs)]
    lines += [f"-- {results.engine.program.command_line}"] if results.engine else []
    lines = [f"{line} \\" for line in lines[:-1]] + lines[-1:]
    rows = [("" if number else "Command", line) for number, line in enumerate(lines)]
    if played and played.source:
        rows += [("Source's SHA-256", played.source.checksums["sha256"])]
    elif played:
        rows += [
            ("Seed", played.seed or ""),
            ("Generator", f"{played.generator}, stream version {played.stream_version}"),
        ]
    elif results.engine:
        rows += [("Seed", results.engine.seed)]
    rows += [
        ("Digest (SHA-256)", results.digest),
        ("Results", f"{results.id}, method version {results.method_version}"),
        ("Tested", f"{results.started:%Y-%m-%d %H:%M} to {results.finished:%Y-%m-%d %H:%M} UTC"),
        ("Software", ", ".join(f"{name} {number}" for name, number in results.versions.items())),
    ]
    yield blocks.facts(rows, code=("Command", "", "Seed", "Digest (SHA-256)", "Source's SHA-256"))


def _revisions(issue: Issue) -> Iterator[Block]:
    if issue.amendments:
        yield blocks.heading("Revisions")
    for number, amendment in enumerate(issue.amendments, 2):
        rows = [
            (f"Revision {number}", f"{amendment.date:%Y-%m-%d}. {amendment.reason}"),
            ("Replaces", f"SHA-256 {amendment.replaces}"),
        ]
        yield blocks.facts(rows, code=["Replaces"])
