"""The order of a report: page one, the clauses, the results, the methods, and any annex.

What passed is summarised, and what failed is given in full. The annex has everything.
"""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from reports import history
from reports.issue import Issue
from reports.pdf import (
    audit,
    batch,
    blocks,
    clauses,
    data_sets,
    engine,
    export,
    faults,
    front,
    lab,
    methods,
    monitor,
    programs,
)
from reports.pdf.blocks import Block
from reports.results import Results
from reports.wording import at_most

_MOST_NOTES, _MOST_ITEMS, _MOST_INPUTS = 100, 100, 12
_ATTACHED = "in the attached results"


def compose(jobs: Sequence[Results], issue: Issue) -> dict[str, Any]:
    issue = issue.model_copy(update={"details": issue.details.without_placeholders()})
    first, bound = jobs[0], len(jobs) > 1
    body = [
        *front.parties(jobs, issue),
        *(
            front.bound_summary(jobs, issue.details)
            if bound
            else front.summary(first, issue.details)
        ),
    ]
    body += [blocks.contents(), *clauses.section(jobs)]
    if bound:
        for number, results in enumerate(jobs, 1):
            body += [blocks.heading(f"Part {number}: {front.TITLES[results.kind]}", new_page=True)]
            body += front.summary(results, issue.details)
            body += map(blocks.demoted, [*_chapters(results), *_reproduction(results)])
    methods_used = methods.sections(jobs, issue.methods)
    body += methods_used if bound else [*_chapters(first), *methods_used, *_reproduction(first)]
    body += [*lab.statement(issue.details), *_revisions(issue)]
    if issue.annex:
        body += [blocks.heading("Annex", new_page=True), *(b for e in jobs for b in _annex(e))]
    details, own = issue.details, f"{first.id}+{len(jobs) - 1}" if bound else first.id
    return {
        "title": "Combined test report" if bound else front.TITLES[first.kind],
        "id": f"{details.reference} ({own})" if details.reference else own,
        "revision": issue.revision,
        "draft": front.draft_note(details),
        **lab.letterhead(details),
        "blocks": body,
    }


def _chapters(results: Results) -> Iterator[Block]:
    yield from _history(results)
    if results.monitor:
        yield from monitor.sections(results, results.monitor)
    for table in results.tables:
        yield from batch.section(results, table)
    yield from data_sets.sections(results)
    if results.audit:
        yield from audit.section(results, results.audit)
    if results.audits:
        yield from export.sections(results)
    if results.logs:
        yield from audit.logs_read(results)
    if results.collected:
        yield from programs.collections(results.collected)
    for record in results.collected:
        yield from faults.faults_of(results, record.part_name)
    if longer := front.left_off_page_one(results):
        yield blocks.heading("Further notes")
    for title, notes in longer.items():
        yield blocks.label(title)
        yield blocks.bullets(at_most(notes, _MOST_NOTES, _ATTACHED), small=True)
    if results.engine:
        yield from engine.sections(results, results.engine)


def _annex(results: Results) -> Iterator[Block]:
    for table in results.tables:
        yield from batch.annex(results, table)
    for data in results.data_sets:
        yield from data_sets.annex(results, data)
    for log in results.logs:
        yield from audit.annex(results, log)
    if results.engine:
        yield from engine.annex(results.engine)


def _history(results: Results) -> Iterator[Block]:
    if rows := history.history_rows(results):
        yield blocks.heading("Each item's history")
        yield blocks.verdict_table(("Item", "History", "Today"), rows[:_MOST_ITEMS], "w2l")
        if (more := len(rows) - _MOST_ITEMS) > 0:
            yield blocks.note(f"There are {more:,} more items {_ATTACHED}.")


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
    if len(inputs) > _MOST_INPUTS:
        lines[1:] = ["--input FOLDER-OF-THE-FILES"]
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
