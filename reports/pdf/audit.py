"""What the report says of an audited log."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from reports import sentences
from reports.audit import AuditResult, Example, LuckGroup, Window
from reports.audit_words import amount, audit_facts, dates_in_words, harm_in_words, variant_in_words
from reports.export_words import layout_rows
from reports.faults import title_of
from reports.pdf import blocks, charts
from reports.pdf.blocks import Block
from reports.pdf.faults import failed_tests, faults_of
from reports.pdf.listing import table_of_tests
from reports.pdf.par_sheet import par_sheet
from reports.pdf.plot import Axis, Plot, categories, linear
from reports.pdf.rules import rules_and_pays
from reports.results import Results, TestResult
from reports.tables import BetResult
from reports.wording import percent, plural, printable, short_percent

WHOSE = (
    "The client supplied this log. The lab did not see it being written, so the results speak of "
    "the rounds in it, and of the game only as far as the log is true and complete."
)
_MOST_BETS_IN_PLACE = 24
_MOST_FILES = 150
_DATE_TICKS = 3


def log_names(results: Results) -> str:
    names = [printable(file.path) for file in results.files]
    return ", ".join([*names[:3], "..."] if len(names) > 3 else names)


def overview(results: Results, audit: AuditResult) -> Iterator[Block]:
    yield blocks.facts([("Table", audit.title), ("Log", log_names(results)), *audit_facts(audit)])


def section(results: Results, audit: AuditResult) -> Iterator[Block]:
    yield from rounds_and_return(results, audit, audit.title)
    yield from rules_and_pays(audit)
    yield from par_sheet(audit, audit.title)


def rounds_and_return(results: Results, audit: AuditResult, name: str) -> Iterator[Block]:
    confidence, tests = sentences.confidence(results), results.tests_of(audit.name)
    if any(each.part == audit.name for each in results.findings):
        yield blocks.heading(f"{name}: what was wrong")
        yield from faults_of(results, audit.name)
    yield blocks.heading(f"{name}: every round")
    if results.audits:
        yield blocks.facts([("Game", audit.title), *audit_facts(audit)])
    settled = f"{plural(audit.rounds, 'round')} were dealt and settled again by the table's rules."
    if audit.money and not any(total.bets for total in audit.money):
        settled = f"The log holds only the results of {plural(audit.rounds, 'round')}, and no bets."
    elif not audit.settled_again:
        settled = (
            f"The log holds only the stakes and wins of {plural(audit.rounds, 'round')}, so none "
            "could be settled again. Each win was held against those that the table can give."
        )
    yield blocks.paragraph(settled if audit.faults else f"{settled} No row is at fault.")
    yield from _faults(results, audit)
    if audit.notes:
        yield blocks.label("Scope")
        yield blocks.bullets(audit.notes)

    yield blocks.heading(f"{name}: the deal and the return")
    if audit.tested_rounds:
        yield blocks.columns(
            charts.counts(audit.frequencies),
            charts.count_deviations(audit.frequencies, audit.band, confidence),
        )
    caption = f"All of an honest log's points lie in the band at least {confidence} of the time"
    caption += ", at best play." if audit.with_choices and not audit.money else "."
    if len(audit.daily) > 1:
        yield blocks.columns(
            _by_day(audit.daily).block("RTP by day", caption),
            _by_day(audit.rolling).block("RTP of up to 30 days, to each day", caption),
        )
    views = {"Stake": audit.by_stake, "Channel": audit.by_channel}
    views = {title: windows for title, windows in views.items() if len(windows) > 1}
    if views:
        plots = [_by_class(t, w).block(f"RTP by {t.lower()}", caption) for t, w in views.items()]
        yield blocks.columns(*plots)
    for title, windows in views.items():
        yield window_table((title, "Rounds with such a bet", "Staked"), windows)
    yield from _luck_table(audit.luck, tests)
    if bets := _placed(results, audit):
        yield blocks.label("Return to player, by bet")
        yield from _bet_table(bets[:_MOST_BETS_IN_PLACE], confidence, bool(audit.with_choices))
    if len(bets) > _MOST_BETS_IN_PLACE:
        yield blocks.note(f"The attached results have all {len(bets):,} bets.")
    yield from failed_tests(results, audit.name)


def logs_read(results: Results) -> Iterator[Block]:
    yield blocks.heading("The logs")
    rows = [(e.path, "", plural(e.size, "byte"), e.checksums["sha256"]) for e in results.files]
    yield blocks.files(rows[:_MOST_FILES], ())
    if (more := len(rows) - _MOST_FILES) > 0:
        yield blocks.note(f"The attached results have the checksums of {more:,} more files.")
    used = sorted({column for each in results.logs for column in each.columns})
    if "table" in results.plan.get("later_columns", ()):
        used.append("table")
    spelt = ", ".join(column.replace("_", " ") for column in used)
    yield blocks.note(f"Columns used: {spelt}. No other was read.")
    if pairs := list(layout_rows(results.plan.get("layout", {}))):
        yield blocks.heading("The layout", 2)
        yield blocks.paragraph("The lab read the client's own files, by these keys.", sticky=True)
        yield blocks.in_two_columns(pairs)


def annex(results: Results, audit: AuditResult) -> Iterator[Block]:
    name = audit.name if results.audits else audit.title
    if len(bets := _placed(results, audit)) > _MOST_BETS_IN_PLACE:
        yield blocks.heading(f"{name}: every bet", 2)
        yield from _bet_table(bets, sentences.confidence(results), bool(audit.with_choices))
    yield blocks.heading(f"{name}: every test", 2)
    yield from table_of_tests(results.tests_of(audit.name))


def _faults(results: Results, audit: AuditResult) -> Iterator[Block]:
    if not audit.faults:
        return
    rows = [
        (
            title_of(each.kind),
            each.cause,
            f"{each.count:,}",
            harm_in_words(each, each.overpaid),
            harm_in_words(each, each.underpaid),
        )
        for each in audit.faults
    ]
    yield blocks.table(("Kind", "Cause", "Count", "Overpaid", "Underpaid"), rows, "w2rrr")
    yield blocks.note(f"{' and '.join(audit.fault_files)} in the output folder list every one.")
    only_file = results.files[0].path if len(results.files) == 1 else None
    for group in audit.faults:
        yield blocks.label(group.cause)
        if group.shared:
            yield blocks.paragraph(group.shared)
        yield blocks.bullets(_example(each, only_file) for each in group.examples)
        if group.variant:
            yield blocks.paragraph(variant_in_words(group).strip())


def _example(example: Example, only_file: str | None) -> str:
    where = f"Round {printable(example.round)}, line {example.line:,}"
    if example.file != only_file:
        where += f" of {printable(example.file)}"
    return f"{where}: {example.words}." if example.words else where


def rtp_plot(x: Axis, xs: Sequence[float], windows: Sequence[Window]) -> Plot:
    # One thin window's band would flatten all the rest.
    widths = sorted(each.high - each.low for each in windows)
    usual = [each for each in windows if each.high - each.low <= 3 * widths[len(widths) // 2]]
    shown = [value for each in usual for value in (each.low, each.high, each.rtp)]
    plot = Plot(x, linear("Return to player", shown, short_percent))
    points = list(zip(xs, windows, strict=True))
    plot.add("dots", [(at, w.rtp) for at, w in points if w.low <= w.rtp <= w.high])
    return plot.add("crosses", [(at, w.rtp) for at, w in points if not w.low <= w.rtp <= w.high])


def _by_day(windows: Sequence[Window]) -> Plot:
    days = [date.fromisoformat(each.name).toordinal() for each in windows]
    span = days[-1] - days[0]
    marked = sorted({days[0] + span * (2 * n + 1) // (2 * _DATE_TICKS) for n in range(_DATE_TICKS)})
    ticks = [(day, str(date.fromordinal(day))) for day in marked]
    plot = rtp_plot(Axis("Day", days[0] - 0.5, days[-1] + 0.5, ticks), days, windows)
    plot.band(days, [each.low for each in windows], [each.high for each in windows])
    return plot.add("dashed", [(day, w.expected) for day, w in zip(days, windows, strict=True)])


def _by_class(title: str, windows: Sequence[Window]) -> Plot:
    labels = [re.sub(r" to under [\d,]+$", "+", printable(each.name)) for each in windows]
    plot = rtp_plot(categories(title, labels), range(len(labels)), windows)
    for at, each in enumerate(windows):
        ends = [at - 0.3, at + 0.3]
        plot.band(ends, [each.low] * 2, [each.high] * 2)
        plot.add("dashed", [(end, each.expected) for end in ends])
    return plot


def window_table(headings: Sequence[str], windows: Sequence[Window]) -> Block:
    """`headings` are of the name, the rounds and the stakes."""
    rows = [
        (
            printable(each.name),
            f"{each.rounds:,}",
            amount(each.staked),
            percent(each.rtp),
            percent(each.expected),
            f"{percent(each.low)} to {percent(each.high)}",
        )
        for each in windows
    ]
    return blocks.table((*headings, "RTP", "Expected", "Tolerance"), rows, "wrrrrr")


def _luck_table(groups: Sequence[LuckGroup], tests: Sequence[TestResult]) -> Iterator[Block]:
    if not groups:
        return
    judged = {test.id: test for test in tests}
    rows = [
        (
            each.test.removeprefix("luck-by-").capitalize(),
            ", ".join(filter(None, (printable(each.name), dates_in_words(each)))),
            f"{each.rounds:,}",
            "; ".join(amount(money.staked, money.currency) for money in each.money),
            "; ".join(amount(money.luck, money.currency) for money in each.money),
            judged[each.test].status,
        )
        for each in groups
    ]
    yield blocks.label("Luck: the least likely group of each kind")
    yield blocks.verdict_table(("By", "Group", "Rounds", "Staked", "Luck", "Test"), rows, "lwrrrl")
    yield blocks.note(
        "Luck is what was paid, less what was expected given all that the player knew and chose. "
        "The least likely of many groups always looks unusual, and each test allows for that."
    )


def _placed(results: Results, audit: AuditResult) -> list[BetResult]:
    return [bet for bet in results.bets_of(audit.name) if bet.observed]


def _bet_table(bets: Sequence[BetResult], confidence: str, choices: bool) -> Iterator[Block]:
    rows = []
    for bet in bets:
        if seen := bet.observed:
            interval = " to ".join(map(percent, seen.rtp_interval or ())) or "-"
            least = "-" if seen.detectable_error is None else percent(seen.detectable_error)
            due = sentences.theory_rtp(bet, 2)
            rows.append((bet.bet, f"{seen.rounds:,}", due, percent(seen.rtp), interval, least))
    header = ("Bet", "Rounds", "Theory", "Observed", f"{confidence} interval", "Detectable")
    yield blocks.table(header, rows, "wrrrrr")
    note = "Detectable: about the least error in RTP that these stakes would show 95 times in 100."
    if choices:
        note = f"Theory is for best play. The tests allow for how the hands were played. {note}"
    yield blocks.note(note)
