"""What a reader who is no statistician needs: who, what, and the verdict."""

from collections.abc import Iterator, Sequence

from reports import sentences
from reports.details import Details
from reports.issue import Issue
from reports.pdf import audit, batch, blocks, data_sets, engine, export, monitor, programs
from reports.pdf.blocks import Block
from reports.results import Results
from reports.wording import plural

TITLES = {
    "run": "Game certification batch",
    "verify": "Test of a generator's output",
    "audit": "Audit of a game's log",
    "engine": "Test of a game's engine",
    "monitor": "Running record of return to player",
}
_MOST_NOTES = 6
_WORST_FIRST = ("fail", "inconclusive", "pass")


def parties(all_results: Sequence[Results], issue: Issue) -> Iterator[Block]:
    details = issue.details

    def given(*parts: object) -> str:
        return ", ".join(str(part) for part in parts if part) if parts[0] else "(not given)"

    days = sorted(
        {f"{day:%Y-%m-%d}" for each in all_results for day in (each.started, each.finished)}
    )
    product = details.product
    yield blocks.columns(
        blocks.facts(
            [
                ("Laboratory", given(details.lab.name, details.lab.address)),
                ("Client", given(details.client.name, details.client.address)),
                ("Product", given(product.name)),
                ("Version", given(product.version)),
            ]
        ),
        blocks.facts(
            [
                ("Received", given(details.received)),
                ("Tested", days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"),
                ("Issued", f"{issue.date:%Y-%m-%d}"),
                ("Authorised by", given(details.signatory.name, details.signatory.role)),
            ]
        ),
    )
    if issue.amendments:
        last = issue.amendments[-1]
        yield blocks.paragraph(
            f"It replaces revision {issue.revision - 1}. Reason: {last.reason}",
            lead=f"This is revision {issue.revision}.",
        )


def draft_note(details: Details) -> str | None:
    return f"Draft. Not given: {', '.join(details.missing)}." if details.missing else None


def binder(all_results: Sequence[Results]) -> Iterator[Block]:
    verdicts = [results.verdict for results in all_results]
    yield blocks.verdict(
        min(verdicts, key=_WORST_FIRST.index),
        f"This report binds {plural(len(verdicts), 'part')}, each with a verdict of its own. The "
        "one shown here is the worst of them.",
    )
    rows = [
        (
            f"{number}. {TITLES[each.kind]}",
            each.standard.name,
            sentences.headline(each),
            sentences.verdict_word(each).lower(),
        )
        for number, each in enumerate(all_results, 1)
    ]
    failed = [i for i, verdict in enumerate(verdicts) if verdict == "fail"]
    yield blocks.table(("Part", "Profile", "Result", "Verdict"), rows, "llwl", failed)
    findings = [f"{found.part}: {found.message}" for each in all_results for found in each.findings]
    yield from _listed("Findings", findings)
    yield from _not_covered([sentence for each in all_results for sentence in each.not_covered])
    yield blocks.paragraph(
        "Each part was judged by itself, so the chances of a false alarm add up: at most "
        f"{100 * sum(each.standard.level for each in all_results):g}% for the whole."
    )


def summary(results: Results) -> Iterator[Block]:
    yield blocks.verdict(
        results.verdict, sentences.headline(results), sentences.verdict_word(results)
    )
    yield from _listed("Findings", [f"{each.part}: {each.message}" for each in results.findings])
    yield from _listed("What a pass would still need", sentences.still_needed(results))
    yield from _listed("To follow up", sentences.cautions(results))
    yield from _not_covered(results.not_covered)
    if results.earlier_attempts:
        yield blocks.label(f"This is attempt {len(results.earlier_attempts) + 1}")
        yield blocks.bullets(sentences.attempts(results))
    yield blocks.label("What was tested")
    if results.monitor:
        yield from monitor.overview(results, results.monitor)
    else:
        yield from engine.overview(results, results.engine) if results.engine else _tested(results)
    yield blocks.paragraph(
        "The results apply only to the items tested. Source review, seeding and hardware lie "
        "outside them. This report is evidence, not an approval."
    )


def _tested(results: Results) -> Iterator[Block]:
    if results.tables:
        yield from batch.overview(results)
    if results.data_sets:
        yield from data_sets.overview(results)
    if results.audit:
        yield from audit.overview(results, results.audit)
    if results.audits:
        yield from export.overview(results)
    whose = audit.WHOSE if results.logs else _whose(results)
    yield blocks.paragraph(programs.who_collected(results) or whose)
    standard = results.standard
    yield blocks.label("How it was judged")
    yield blocks.paragraph(
        f"Against {standard.title}. All tests are judged together by Holm's method, which is our "
        f"rule and not the standard's: honest data fails at most {100 * standard.level:g}% of the "
        f"time. A broken rule fails by itself. A pass also needs {standard.minimum_sample}."
    )


def _listed(title: str, items: Sequence[str]) -> Iterator[Block]:
    if items:
        shown = list(items[:_MOST_NOTES])
        if more := len(items) - len(shown):
            shown.append(f"And {more} more, given later.")
        yield blocks.label(title)
        yield blocks.bullets(shown)


def _not_covered(items: Sequence[str]) -> Iterator[Block]:
    if items:
        yield blocks.label("Not covered by this verdict")
        yield blocks.bullets(dict.fromkeys(items), small=True)


def _whose(results: Results) -> str:
    if not (played := results.batch):
        return (
            "The client supplied this data. The lab did not see it being made, so the results "
            "speak of these files, and of the product only as far as they truly came from it."
        )
    added = {plugin["kind"] for plugin in results.plan.get("plugins", ())}
    logic = "game logic that a plug-in added" if "game" in added else "its own game logic"
    if played.source:
        return (
            f"The rounds were dealt from the client's bytes in {played.source.path}, by this "
            f"tool's own scaling and {logic}. That checks each table's rules and pays on those "
            "bytes. It says nothing of the vendor's own scaling or game software."
        )
    whose = "a plug-in's" if "generator" in added else "this tool's own"
    return (
        f"The rounds were dealt by {whose} generator ({played.generator_title}), with this tool's "
        f"scaling and {logic}. That checks the design of each table: its rules and pays. It says "
        "nothing of any vendor's software. A test of its engine does."
    )
