"""The table of a standard's clauses."""

from collections.abc import Iterator, Sequence

from reports.binding import clauses_across
from reports.pdf import blocks
from reports.pdf.blocks import Block
from reports.results import ClauseResult, Results, Standard


def section(jobs: Sequence[Results]) -> Iterator[Block]:
    """Several jobs share one table for each standard."""
    if all(each.monitor for each in jobs):
        return
    yield blocks.heading("Clauses")
    if not jobs[1:]:
        yield from _table(jobs[0].standard, jobs[0].clauses)
        return
    for title, clauses in clauses_across(jobs).items():
        own = [each.standard for each in jobs if each.standard.title == title]
        yield from _table(max(own, key=lambda each: bool(each.checked_by)), clauses)
    yield blocks.note(
        "A clause is met if one part meets it, and none refutes it or leaves it in doubt."
    )


def _table(standard: Standard, clauses: Sequence[ClauseResult]) -> Iterator[Block]:
    yield blocks.paragraph(f"Those of {standard.title}. {standard.source}", sticky=True)
    if not clauses:
        return
    header, align = ["Clause", "Requirement", "Status", "Evidence"], "lwlw"
    rows = [[e.id, e.requirement, e.status.replace("-", " "), e.evidence] for e in clauses]
    if not standard.checked_by:
        header, align = [*header, "Basis"], f"{align}l"
        rows = [[*row, each.basis] for row, each in zip(rows, clauses, strict=True)]
    marked = [at for at, each in enumerate(clauses) if each.status == "not-met"]
    yield blocks.table(header, rows, align, marked)
    if not standard.checked_by:
        yield blocks.note(
            "Basis: whether the clause was read in the standard's own text, or is second-hand."
        )
