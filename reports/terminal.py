"""Results as text. Users' words go in as plain text, never as markup."""

import io
import shutil
import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import starmap

from rich.console import Console
from rich.table import Table
from rich.text import Text

from reports import engine_words, export_words, history, monitor_words, sentences, validation_words
from reports.audit_words import terminal_facts
from reports.collected import Collected
from reports.data_sets import Preview
from reports.engine import EngineResult
from reports.faults import action_of, faults_in_brief
from reports.monitor import RunningRecord
from reports.par_sheet import ParSheet
from reports.par_tables import par_tables
from reports.results import Results
from reports.tables import BetResult, TheoryDocument
from reports.validation import VALIDATION, Validation
from reports.wording import at_most, percent, plural, printable

_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}
_MOST_FINDINGS, _MOST_TABLES, _MOST_IN_FULL = 8, 20, 3
_MOST_NOTES = 5


class _Page:
    def __init__(self) -> None:
        self._text = io.StringIO()
        on_screen = sys.stdout.isatty()
        self._console = Console(
            file=self._text,
            force_terminal=on_screen,
            width=shutil.get_terminal_size().columns if on_screen else 200,
        )

    def line(self, text: str = "", lead: str = "", style: str = "bold") -> None:
        self._console.print(
            Text.assemble((printable(lead), style), printable(text)), soft_wrap=True
        )

    def facts(self, pairs: Sequence[tuple[str, str]]) -> None:
        width = max(len(name) for name, _ in pairs)
        for name, value in pairs:
            self.line(value, f"  {name:{width}}  ", "dim")

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], align: str, gap: bool = True
    ) -> None:
        table = Table(box=None, pad_edge=False)
        for title, side in zip(header, align, strict=True):
            table.add_column(
                Text(title), justify="right" if side == "r" else "left", overflow="fold"
            )
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        if gap:
            self.line()
        self._console.print(table)

    def __str__(self) -> str:
        return "".join(f"{line.rstrip()}\n" for line in self._text.getvalue().splitlines())


def summary(results: Results, folder: str, report: str | None) -> str:
    page = _Page()
    style = f"bold {_COLOURS[results.verdict]}"
    page.line(f"  {sentences.headline(results)}", sentences.verdict_word(results), style)
    if len(results.findings) <= _MOST_FINDINGS:
        faults = [
            (f"{e.part}: {e.message} [{e.kind}]", action_of(results, e)) for e in results.findings
        ]
    else:
        faults = [(f"{e.title}. {e.words}", e.action) for e in faults_in_brief(results, 0)]
    for words, action in faults:
        page.line()
        page.line(f"- {words}")
        page.line(action, "  To do: ")
    notes = history.attempts(results)
    for own in sentences.still_needed(results), sentences.cautions(results):
        notes += at_most(own, _MOST_NOTES, "like these in results.json")
    if notes:
        page.line()
    for note in notes:
        page.line(f"- {note}")
    if results.not_covered:
        page.line()
        page.line(lead="Not covered by this verdict:")
    for sentence in at_most(results.not_covered, _MOST_TABLES, "in results.json"):
        page.line(f"  {sentence}")
    if results.tables:
        _batch(page, results)
    if results.data_sets:
        _data_sets(page, results)
    if results.audit:
        page.line()
        page.facts(terminal_facts(results.audit, folder))
    if results.audits:
        _export(page, results, folder)
    if results.monitor:
        _record(page, results, results.monitor, folder)
    if results.engine:
        _engine(page, results.engine, folder)
    for record in results.collected[:_MOST_TABLES]:
        page.line()
        page.line(f"The lab collected {record.output.path} from: {record.program.command_line}")
    page.line()
    if results.engine:
        page.line(results.engine.seed, "Seed     ")
    elif results.batch and (source := results.batch.source):
        page.line(f"{source.path}, SHA-256 {source.checksums['sha256']}", "Source   ")
    elif results.batch:
        page.line(f"{results.batch.seed} ({results.batch.generator})", "Seed     ")
    page.line(results.digest, "Digest   ")
    page.line(f"{folder}/results.json", "Results  ")
    if report:
        page.line(report, "Report   ")
    return str(page)


def _batch(page: _Page, results: Results) -> None:
    rows = []
    for table in results.tables:
        name, main = sentences.main_bet(results, table)
        seen = percent(main.observed.rtp, 3) if main.observed else "-"
        verdict = sentences.own_verdict(results, table.name)
        due = sentences.theory_rtp(main, 3)
        rows.append((table.name, f"{table.rounds:,}", name, due, seen, verdict))
    header = "Table", "Rounds", "Main bet", sentences.rtp_heading(results.bets), "Observed"
    page.table((*header, "Verdict"), rows, "lrlrrl")
    for table in results.tables:
        name, main = sentences.main_bet(results, table)
        if (rtp := main.all_rounds_rtp) is not None:
            page.line(
                f"{table.name} has a cut card, so {table.tested_rounds:,} opening rounds were "
                f"tested. Over all rounds, {name} returned {percent(rtp, 3)} (an estimate)."
            )


def _export(page: _Page, results: Results, folder: str) -> None:
    shown = export_words.worst_first(results)[:_MOST_TABLES]
    rows = export_words.table_rows(results, shown)
    page.table(export_words.TABLE_HEADER, rows, "llrrrrl")
    if more := len(results.audits) - len(shown):
        page.line(f"The report has {more:,} more tables, none with a worse verdict.")
    facts = [*(("Log", file.path) for file in results.files), *export_words.export_facts(results)]
    if any(each.faults for each in results.audits):
        facts.append(("At fault", f"{folder}/{shown[0].fault_files[-1]}"))
    page.line()
    page.facts(facts)


def _record(page: _Page, results: Results, record: RunningRecord, folder: str) -> None:
    shown = monitor_words.worst_states_first(results, record)[:_MOST_TABLES]
    page.table(monitor_words.RECORD_HEADER, starmap(monitor_words.record_row, shown), "lrrrrrl")
    if more := len(record.tables) - len(shown):
        page.line(f"The report has {more:,} more rows, none in a worse state.")
    page.line(monitor_words.DETECTABLE)
    page.line()
    by_month = "By month", f"{folder}/{monitor_words.RECORD}"
    page.facts([*monitor_words.record_facts(record), by_month])


def _engine(page: _Page, engine: EngineResult, folder: str) -> None:
    page.table(engine_words.RULE_HEADER, engine_words.rule_rows(engine.rules), "lrrr")
    facts = [*engine_words.engine_facts(engine), ("Cases", f"{folder}/{engine_words.COVERAGE}")]
    facts += [("At fault", f"{folder}/{engine_words.FINDINGS}")] if engine.faults else []
    page.line()
    page.facts(facts)


def collection_sheet(collected: Collected) -> str:
    page, record = _Page(), collected.record
    for finding in collected.findings:
        page.line(f"  {finding.message} [{finding.kind}]", "FAIL", f"bold {_COLOURS['fail']}")
        page.line(finding.action or "", "To do: ")
    if record.starts and not collected.findings:
        page.line(f"All {len(record.starts):,} runs began differently.")
    for sentence in collected.not_covered:
        page.line(sentence, "Not covered: ")
    page.line()
    size = plural(record.output.size, "byte")
    size += f" in {plural(record.lines, 'line')}" if record.lines else ""
    page.facts(
        [
            ("Collected", f"{record.output.path}, {size}"),
            ("SHA-256", record.output.checksums["sha256"]),
            ("Command", record.program.command_line),
            ("Hashed", ", ".join(file.path for file in record.program.files[:_MOST_TABLES])),
            ("Record", collected.record_path),
        ]
    )
    page.line()
    page.line("The output has not been tested yet. Pass it to `certify verify` or `certify audit`.")
    return str(page)


def _data_sets(page: _Page, results: Results) -> None:
    shown = results.data_sets
    if results.kind == "run" or len(shown) > _MOST_IN_FULL:
        first = "Generator's output" if results.kind == "run" else "Data set"
        page.table(
            (first, "Holds", "Verdict"), sentences.data_set_rows(results, _MOST_TABLES), "lll"
        )
        faulty = {each.part for each in results.findings}
        shown = [each for each in shown if each.name in faulty and results.kind != "run"]
    for data in shown[:_MOST_IN_FULL]:
        page.line()
        page.line(f": {sentences.own_verdict(results, data.name)}", data.name)
        facts = sentences.reading_facts(data) + [("Note", note) for note in data.notes]
        if data.ent:
            facts.append(("Bytes", sentences.ent_figures(data.ent)))
        page.facts(facts)


def validation_sheet(results: Validation, folder: str, report: str | None) -> str:
    page, words = _Page(), validation_words
    style = f"bold {_COLOURS[results.verdict]}"
    page.line(f"  {words.headline(results)}", results.verdict.upper(), style)
    page.line()
    page.facts(words.overview(results))
    for note in words.faults(results) + words.cautions(results):
        page.line(f"- {note}")
    for header, rows, align, _ in (words.alarm_rows(results), words.power_rows(results)):
        if rows:
            page.table(header, rows, align)
    page.line()
    page.line(f"{folder}/{VALIDATION}", "Results  ")
    if report:
        page.line(report, "Report   ")
    return str(page)


def outlook_sheet(preview: Preview) -> str:
    page = _Page()
    for item in preview.items:
        page.line(lead=item.name)
        page.facts(sentences.outlook_facts(item))
        page.line()
    for note in preview.notes:
        page.line(note)
    return str(page)


def theory_sheet(document: TheoryDocument) -> str:
    page, table = _Page(), document.table
    page.line(lead=table.title)
    if table.par_sheet:
        _par_sheet(page, document, table.par_sheet)
        return str(page)
    rules = [s for s in table.settings if "." not in s.key and "{" not in s.value]
    if rules:
        page.line(", ".join(f"{setting.key} = {setting.value}" for setting in rules))
    known = {each.key.partition(".")[0] for each in table.settings if not each.assumed}
    assumed = dict.fromkeys(
        each.key if section in known or not dot else f"all of {section}"
        for each in table.settings
        for section, dot, _ in [each.key.partition(".")]
        if each.assumed
    )
    if assumed:
        page.line(f"Assumed, to be checked against the vendor's sheet: {', '.join(assumed)}")
    page.table(
        ("Bet", "House edge", "RTP", "SD", "Hit rate"),
        [
            (
                b.bet,
                percent(b.house_edge, 6),
                percent(b.rtp, 4),
                f"{b.sd:.4f}",
                percent(b.hit_rate, 4),
            )
            for b in document.bets
        ],
        "lrrrr",
    )
    _flags(page, document)
    page.table(("Bet", "Result", "Net win", "Probability"), _pay_lines(document.bets), "llrr")
    for note in [*(f"{bet.bet}: {bet.note}" for bet in document.bets if bet.note), table.strategy]:
        if note:
            page.line()
            page.line(note)
    for chart in table.charts:
        rows = [(hand, *plays) for hand, plays in chart.rows.items()]
        page.table((chart.title, *chart.columns), rows, "l" + "r" * len(chart.columns))
        page.line(chart.key)
    return str(page)


def _flags(page: _Page, document: TheoryDocument) -> None:
    if document.flags:
        page.line()
    for flag in document.flags:
        page.line(f"{flag.message} [{flag.kind}]", "! ", "bold yellow")
    for bet in document.bets:
        for line in sentences.declared(bet):
            page.line(line)


def _par_sheet(page: _Page, document: TheoryDocument, sheet: ParSheet) -> None:
    for rule in document.table.in_words.rules if document.table.in_words else ():
        page.line(rule.text)
    for place, each in enumerate(par_tables(sheet)):
        page.line()
        page.line(lead=each.title)
        page.table(each.header, each.texts, each.align, gap=False)
        if each.note:
            page.line(each.note)
        if not place:
            _flags(page, document)


def facts_sheet(rows: Iterable[Sequence[str]]) -> str:
    page = _Page()
    page.line("A pay rule's `when` may test these facts of a round.")
    page.table(("Fact", "Meaning", "Values"), rows, "lll")
    return str(page)


def _pay_lines(bets: list[BetResult]) -> Iterable[tuple[str, ...]]:
    """Bets of one kind and one price, such as the 37 straights, are shown once."""
    alike: dict[tuple[object, ...], list[BetResult]] = {}
    for bet in bets:
        alike.setdefault((bet.bet.partition(":")[0], *bet.outcomes), []).append(bet)
    for (kind, *_), group in alike.items():
        name = ", ".join(bet.bet for bet in group) if len(group) < 3 else f"each {kind}"
        for line in group[0].outcomes:
            yield name, line.name, f"{float(Fraction(line.net)):.10g}", f"{line.probability:.12f}"
            name = ""
