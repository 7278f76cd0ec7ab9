"""The order of a report: page one, the clauses, the results, the methods, the appendix."""

from collections.abc import Iterator
from typing import Any

from reports import sentences
from reports.pdf import audit, batch, blocks, data_sets
from reports.pdf.blocks import Block
from reports.pdf.methods import METHODS
from reports.results import Results

_TITLES = {"run": "Game certification batch", "verify": "Test of a generator's output"}
_TITLES["audit"] = "Audit of a game's log"
_MOST_FINDINGS_ON_PAGE_ONE = 8


def compose(results: Results) -> dict[str, Any]:
    body = [*_page_one(results), *_clauses(results)]
    for table in results.tables:
        body += batch.section(results, table)
    for data in results.data_sets:
        body += data_sets.section(results, data)
    body += audit.section(results, results.audit) if results.audit else []
    body += [*_methods(results), *_reproduction(results)]
    appendix = [block for table in results.tables for block in batch.appendix(results, table)]
    appendix += [block for data in results.data_sets for block in data_sets.appendix(results, data)]
    appendix += audit.appendix(results, results.audit) if results.audit else []
    if appendix:
        body += [blocks.heading("Appendix", new_page=True), *appendix]
    return {
        "title": _TITLES[results.kind],
        "id": results.id,
        "date": f"{results.finished:%Y-%m-%d}",
        "blocks": body,
    }


def _page_one(results: Results) -> Iterator[Block]:
    yield blocks.verdict(results.verdict, sentences.headline(results))
    notes = [f"{finding.part}: {finding.message}" for finding in results.findings]
    if (more := len(notes) - _MOST_FINDINGS_ON_PAGE_ONE) > 0:
        notes[-more:] = [f"{more} more are listed with the results."]
    for title, items in (
        ("Findings", notes),
        ("What a pass would still need", sentences.still_needed(results)),
        ("To follow up", sentences.cautions(results)),
    ):
        if items:
            yield blocks.label(title)
            yield blocks.bullets(items)
    yield blocks.label("What was tested")
    if results.tables:
        yield from batch.overview(results)
    if results.data_sets:
        yield from data_sets.overview(results)
    if results.audit:
        yield from audit.overview(results.audit)
    yield blocks.paragraph(audit.WHOSE if results.audit else _whose(results))
    standard = results.standard
    yield blocks.label("How it was judged")
    yield blocks.facts(
        [
            ("Standard", standard.title),
            (
                "Decision rule",
                "All tests are judged together, by Holm's method, which is our rule and not the "
                f"standard's. Honest data fails at most {100 * standard.level:g}% of the time. A "
                "broken rule fails by itself.",
            ),
            ("Least data to pass", f"{standard.minimum_sample}."),
            (
                "Limits",
                "The results apply only to the items tested. Source review, seeding and hardware "
                "lie outside them. This report is evidence, not an approval.",
            ),
        ]
    )


def _whose(results: Results) -> str:
    if not (played := results.batch):
        return (
            "The client supplied this data. The lab did not see it being generated, so the results "
            "speak of these files, and of the generator only as far as they truly came from it."
        )
    if played.source:
        return (
            f"The rounds were dealt from the client's bytes in {played.source.path}, by this tool's "
            "own scaling and game logic. That checks each table's rules and pays on those bytes. "
            "It says nothing of the vendor's own scaling or game software."
        )
    return (
        f"The rounds were dealt by this tool's own generator ({played.generator_title}), scaling "
        "and game logic. That checks the design of each table: its rules and pays. It says "
        "nothing of any vendor's software."
    )


def _clauses(results: Results) -> Iterator[Block]:
    yield blocks.contents()
    yield blocks.heading("Clauses")
    yield blocks.paragraph(f"{results.standard.title}. Source: {results.standard.source}")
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


def _methods(results: Results) -> Iterator[Block]:
    yield blocks.heading("Methods", new_page=True)
    yield blocks.paragraph(
        "A p-value is the chance that honest data would look at least this unusual to one test. "
        f"Among {sentences.tests_run(results):,} tests, some p-values are small by luck. The "
        "adjusted p-value allows for that, and a test fails when it is "
        f"{results.standard.level:g} or less. Passing shows that no fault was found at this sample "
        "size, not that none exists."
    )
    if results.tables:
        yield blocks.paragraph(
            "Theory is counted from each table's rules, by code that shares no dealing or "
            "hand-ranking logic with the engine. The house edge is the expected loss per unit of "
            "initial stake, and SD is the standard deviation of one round's net win. Intervals are "
            "exact for bets that only win or lose, and otherwise normal, with the exact variance."
        )
    yield blocks.facts(
        (test, METHODS.get(test, "")) for test in dict.fromkeys(t.id for t in results.tests)
    )


def _reproduction(results: Results) -> Iterator[Block]:
    yield blocks.heading("Reproducing this report")
    yield blocks.paragraph(
        "The same tables and seed give the same rounds, and so the same digest, on any number of "
        "cores. The output folder's plan.json holds the whole job. Every figure here is in "
        "results.json, which is attached to this PDF."
    )
    rows = []
    if (played := results.batch) and played.source:
        rows += [("Source", played.source.path), ("Its SHA-256", played.source.checksums["sha256"])]
    elif played:
        rows += [
            ("Seed", played.seed or ""),
            ("Generator", f"{played.generator}, stream version {played.stream_version}"),
        ]
    rows += [
        ("Digest (SHA-256)", results.digest),
        ("Tested", f"{results.started:%Y-%m-%d %H:%M} to {results.finished:%Y-%m-%d %H:%M} UTC"),
        ("Software", ", ".join(f"{name} {number}" for name, number in results.versions.items())),
    ]
    yield blocks.facts(rows, code=("Seed", "Digest (SHA-256)"))
