"""Page one: all that a reader who is no statistician needs in order to act."""

from collections.abc import Iterator, Sequence

from reports import binding, history, sentences
from reports.details import Details
from reports.faults import FaultInBrief, faults_in_brief
from reports.issue import Issue
from reports.pdf import audit, batch, blocks, data_sets, engine, export, monitor, programs
from reports.pdf.blocks import Block
from reports.pdf.lab import given
from reports.results import Results
from reports.wording import at_most, named, plural, short_percent

TITLES = {
    "run": "Game certification batch",
    "verify": "Test of a generator's output",
    "audit": "Audit of a game's log",
    "engine": "Test of a game's engine",
    "monitor": "Running record of return to player",
}
_NEEDED, _FOLLOW_UP = "What a pass would still need", "To follow up"
_NOT_COVERED = "Not covered by this verdict"
_MOST_FAULTS, _MOST_NOTES, _LONGEST_FINDING = 4, 4, 450
_LATER = "later in this report"
_SCOPE = (
    "The results apply only to the items tested. Source review, seeding and hardware lie outside "
    "them. This report is evidence, not an approval."
)


def parties(jobs: Sequence[Results], issue: Issue) -> Iterator[Block]:
    details = issue.details
    days = sorted({f"{day:%Y-%m-%d}" for each in jobs for day in (each.started, each.finished)})
    product = details.product
    yield blocks.columns(
        blocks.facts(
            [
                ("Laboratory", given(details.lab.name, details.lab.address)),
                ("Accreditation", given(details.lab.accreditation)),
                ("Client", given(details.client.name, details.client.address)),
                ("Product", given(product.name)),
            ]
        ),
        blocks.facts(
            [
                ("Version", given(product.version)),
                ("Received", given(details.received)),
                ("Tested", days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"),
                ("Issued", f"{issue.date:%Y-%m-%d}"),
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


def bound_summary(jobs: Sequence[Results], details: Details) -> Iterator[Block]:
    """Page one of a report that binds several jobs. Each has a summary of its own later."""
    verdict, parts = binding.worst_verdict(jobs), list(enumerate(jobs, 1))
    worst = [number for number, each in parts if each.verdict == verdict]
    how = "failed" if verdict == "fail" else "found no fault, but could not pass"
    words = f"{binding.parts_named(worst)} of {len(jobs)} {how}."
    yield blocks.verdict(
        verdict,
        f"No fault was found in any of the {len(jobs)} parts." if verdict == "pass" else words,
    )
    yield from _listed(
        "The parts do not agree", (odd := binding.disagreements(jobs, details)), len(odd)
    )
    faults = [
        fault._replace(title=f"Part {number}, {fault.title}")
        for number, each in parts
        for fault in faults_in_brief(each, 2)
    ]
    yield from _faults(faults)
    notes = {
        _NEEDED: sentences.still_needed,
        _FOLLOW_UP: sentences.cautions,
        "Retests": history.attempts,
    }
    for title, of in notes.items():
        yield from _listed(
            title, [f"Part {n}: {e}" for n, job in parts for e in of(job)], _MOST_NOTES
        )
    rows = [
        (
            f"{n}. {TITLES[e.kind]}",
            _subject(e),
            sentences.headline(e),
            sentences.verdict_word(e).lower(),
        )
        for n, e in parts
    ]
    failed = [at for at, each in enumerate(jobs) if each.verdict == "fail"]
    yield blocks.label("What was tested")
    yield blocks.table(("Part", "Of", "Result", "Verdict"), rows, "lw2l", failed)
    origins: dict[str, list[int]] = {}
    for number, each in parts:
        if not (each.engine or each.monitor):
            origins.setdefault(_origin(each, details), []).append(number)
    told = (f"{binding.parts_named(numbers)}: {words}" for words, numbers in origins.items())
    yield blocks.bullets(told, small=True)
    yield from _listed(
        _NOT_COVERED, binding.not_covered(jobs), _most_gaps(verdict) + (0 if faults else 10)
    )
    yield blocks.label("How it was judged")
    level = sum(each.standard.level for each in jobs if not each.engine)
    yield blocks.paragraph(
        f"Against {named(list(dict.fromkeys(each.standard.title for each in jobs)))}. The verdict "
        "is the worst of the parts'. Each was judged by itself, so their chances of a false alarm "
        f"add up: honest data fails at most {short_percent(level)} of the time. {_SCOPE}"
    )


def _subject(results: Results) -> str:
    names = list(dict.fromkeys(each.title for each in results.all_tables))
    if results.kind == "verify":
        return plural(len(results.data_sets), "data set")
    return named(names or [each.name for each in results.parts])


def summary(results: Results, details: Details) -> Iterator[Block]:
    yield blocks.verdict(
        results.verdict, sentences.headline(results), sentences.verdict_word(results)
    )
    yield from _faults(faults_in_brief(results, _MOST_FAULTS))
    notes = _notes(results)
    for title in (_NEEDED, _FOLLOW_UP):
        yield from _listed(title, *notes[title])
    attempts = history.attempts(results)
    yield from _listed(
        f"This is attempt {len(results.earlier_attempts) + 1}", attempts, len(attempts)
    )
    yield blocks.label("What was tested")
    if results.monitor:
        yield from monitor.overview(results, results.monitor)
    else:
        yield from engine.overview(results.engine) if results.engine else _tested(results, details)
    yield from _listed(_NOT_COVERED, *notes[_NOT_COVERED])
    yield blocks.label("How it was judged")
    yield blocks.paragraph(f"{_rule(results)} {_SCOPE}")


def _most_gaps(verdict: str) -> int:
    """Nobody relies on a FAIL, so its gaps give way to its faults."""
    return 3 if verdict == "fail" else 24


def _notes(results: Results) -> dict[str, tuple[list[str], int]]:
    """By title. With each list, how much of it page one has room for."""
    return {
        _NEEDED: (sentences.still_needed(results), _MOST_NOTES),
        _FOLLOW_UP: (sentences.cautions(results), _MOST_NOTES),
        _NOT_COVERED: (results.not_covered, _most_gaps(results.verdict)),
    }


def left_off_page_one(results: Results) -> dict[str, list[str]]:
    return {title: own[most:] for title, (own, most) in _notes(results).items() if own[most + 1 :]}


def _faults(faults: Sequence[FaultInBrief]) -> Iterator[Block]:
    if faults:
        yield blocks.label("What was wrong, and what must be done")
    for each in faults[:_MOST_FAULTS]:
        yield blocks.fault(each.title, _opening(each.words), each.action)
    if others := faults[_MOST_FAULTS:]:
        yield blocks.bullets(
            (f"{e.title}. {_opening(e.words, _LONGEST_FINDING // 2)} {e.action}" for e in others),
            small=True,
        )


def _opening(words: str, most: int = _LONGEST_FINDING) -> str:
    """As many whole sentences as there is room for. The item's own section has them all."""
    if len(words) <= most:
        return words
    whole, stop, _ = words[:most].rpartition(". ")
    return f"{whole}." if stop else f"{words[:most]}\u2026"


def _tested(results: Results, details: Details) -> Iterator[Block]:
    if results.tables:
        yield from batch.overview(results)
    if results.data_sets:
        yield from data_sets.overview(results)
    if results.audit:
        yield from audit.overview(results, results.audit)
    if results.audits:
        yield from export.overview(results)
    yield blocks.paragraph(_origin(results, details))


def _origin(results: Results, details: Details) -> str:
    whose = audit.WHOSE if results.logs else _whose(results)
    if details.collected_by and not results.batch:
        whose = (
            f"Who collected the data: {details.collected_by.rstrip('.')}. The results speak of "
            "these files, and of the product only as far as they are its true and complete output."
        )
    return programs.who_collected(results) or whose


def _rule(results: Results) -> str:
    standard, level = results.standard, short_percent(results.standard.level)
    if results.monitor:
        return (
            f"At the confidence of {standard.title}. If every game is honest, the chance that this "
            f"record ever raises an alarm is at most {level}, however many months and tables are "
            "added. The tolerance is for one figure alone, so an honest month sometimes lies "
            "outside it. Only the alarm is a finding."
        )
    if results.engine:
        return (
            f"Against {standard.title}. The lab ran the client's program, gave it each deal, and "
            "checked its reply against the table's rules. No statistics are involved: one wrong "
            f"reply fails. A pass also needs {standard.minimum_sample}."
        )
    retest = (
        " That rate is for each attempt, with any items that were carried over. A retest gives a "
        "faulty item a second chance, so it must also pass by itself."
    )
    return (
        f"Against {standard.title}. All tests are judged together by Holm's method, which is our "
        f"rule and not the standard's: honest data fails at most {level} of the time."
        f"{retest if results.earlier_attempts else ''} A broken rule fails by itself. A pass also "
        f"needs {standard.minimum_sample}."
    )


def _listed(title: str, notes: Sequence[str], most: int) -> Iterator[Block]:
    if notes:
        yield blocks.label(title)
        yield blocks.bullets(at_most(notes, most, _LATER), small=True)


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
