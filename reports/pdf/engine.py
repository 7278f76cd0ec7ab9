"""What the report says of a client's engine."""

from collections.abc import Iterator

from reports import engine_words as words
from reports.engine import EngineFault, EngineResult
from reports.pdf import blocks
from reports.pdf.blocks import Block
from reports.pdf.faults import faults_of
from reports.pdf.programs import program_files
from reports.pdf.rules import rules_and_pays
from reports.results import Results
from reports.wording import plural, sentence_case

_LINES = ("Sent", "Came back", "Due", "Standard error")
_LONGEST_LINE, _MOST_FAULTS = 1500, 40


def overview(engine: EngineResult) -> Iterator[Block]:
    yield blocks.facts(words.engine_facts(engine))


def sections(results: Results, engine: EngineResult) -> Iterator[Block]:
    if results.findings:
        yield blocks.heading("Findings")
        yield from faults_of(results, engine.name)
        yield from _findings(engine)
    yield blocks.heading("Coverage")
    yield blocks.paragraph(
        "The cases of each rule follow from the table. A case is reached once the engine has "
        "answered a round that was chosen for it. Random rounds do not count here.",
        sticky=True,
    )
    marked = [at for at, rule in enumerate(engine.rules) if rule.not_reached]
    yield blocks.table(words.RULE_HEADER, words.rule_rows(engine.rules), "wrrr", marked)
    yield blocks.note(
        "One wrong round counts against every case that it belongs to. "
        f"{words.COVERAGE} in the output folder lists every case."
    )
    if marked and not engine.error:
        yield blocks.label("Not reached")
        yield blocks.bullets(
            f"{rule.title}: {'; '.join(rule.not_reached)}"
            + ("; ..." if rule.cases - rule.reached > len(rule.not_reached) else ".")
            for rule in map(engine.rules.__getitem__, marked)
        )
    yield blocks.heading("The program")
    yield from program_files(engine.program)
    yield blocks.note("The hashes were the same before and after the test, and on every worker.")
    yield blocks.heading(engine.title)
    yield from rules_and_pays(engine)


def annex(engine: EngineResult) -> Iterator[Block]:
    yield blocks.heading("The cases of the shorter rules", 2)
    for rule in (each for each in engine.rules if each.listed):
        rows = [(case.title, f"{case.rounds:,}", f"{case.wrong:,}") for case in rule.listed]
        marked = [at for at, e in enumerate(rule.listed) if e.wrong == e.rounds]
        yield blocks.table((rule.title, "Rounds", "Wrong"), rows, "wrr", marked)
    yield blocks.note("A marked case was not reached, or was wrong in every round.")


def _brief(line: str) -> str:
    return f"{line[:_LONGEST_LINE]}..." if len(line) > _LONGEST_LINE else line


def _findings(engine: EngineResult) -> Iterator[Block]:
    if error := engine.error:
        yield blocks.label(f"In round {error.round:,}, the engine {error.summary}")
        rows = [("Sent", _brief(error.request)), ("Came back", error.reply or "(nothing)")]
        lines = error.standard_error.splitlines() or ["(nothing)"]
        rows += [("" if at else "Standard error", line) for at, line in enumerate(lines)]
        yield blocks.facts(rows, code=(*_LINES, ""))
    for fault in engine.faults[:_MOST_FAULTS]:
        yield from _fault(fault)
    if engine.faults:
        yield blocks.note(
            f"Of {plural(engine.wrong_rounds, 'wrong round')}, {engine.examined_rounds:,} were "
            f"examined, and {words.FINDINGS} in the output folder lists those."
        )
    uncounted = {bet for e in engine.faults for bet in {*e.bets} - {own.bet for own in e.effects}}
    if measured := [each for each in engine.measured if each.bet in uncounted]:
        yield blocks.label("What the faults cost or gave in the random rounds")
        yield blocks.paragraph(
            "In percentage points of RTP, with a plus where players gained: "
            f"{words.effects_in_words(measured, None)}. These are measured on a sample, with "
            "any choices made at random, so they are only a guide."
        )


def _fault(fault: EngineFault) -> Iterator[Block]:
    yield blocks.label(fault.summary)
    recurs = {
        True: "It was wrong again when it was sent by itself.",
        False: "Sent again, it came out right, so the fault hangs on something else.",
        None: "",
    }
    effect = "It cannot be counted from these rounds"
    if fault.effects:
        effect = f"Exactly, in percentage points: {words.effects_in_words(fault.effects, None)}"
    rows = [
        ("Rounds", f"{fault.rounds:,}, such as round {fault.round:,}"),
        ("Simplest", f"{sentence_case(fault.note)}. {recurs[fault.recurs]}"),
        *zip(_LINES, map(_brief, (fault.request, fault.reply, fault.due)), strict=False),
        ("Effect on RTP", effect),
    ]
    yield blocks.facts(rows, code=_LINES)
