"""What the report says of a running record."""

from collections.abc import Iterator, Sequence
from itertools import starmap

from reports import monitor_words as words
from reports.audit import Window
from reports.monitor import RunningRecord, TableRecord
from reports.pdf import blocks
from reports.pdf.audit import rtp_plot, window_table
from reports.pdf.blocks import Block
from reports.pdf.faults import charts_of
from reports.pdf.plot import Plot, categories
from reports.results import Results
from reports.sentences import confidence
from reports.wording import printable

_MOST_ON_PAGE_ONE, _MOST_IN_FULL = 8, 20


def overview(results: Results, record: RunningRecord) -> Iterator[Block]:
    yield blocks.facts(words.record_facts(record))
    ranked = words.worst_states_first(results, record)
    yield from _table_list(ranked[:_MOST_ON_PAGE_ONE])
    if len(ranked) > _MOST_ON_PAGE_ONE:
        yield blocks.note(f"The whole list follows, with {len(ranked):,} rows.")


def sections(results: Results, record: RunningRecord) -> Iterator[Block]:
    ranked = words.worst_states_first(results, record)
    if len(ranked) > _MOST_ON_PAGE_ONE:
        yield blocks.heading("Every table")
        yield from _table_list(ranked)
    if len(ranked) > _MOST_IN_FULL:
        ranked = [pair for pair in ranked[:_MOST_IN_FULL] if pair[1] != words.QUIET]
        yield blocks.note(
            f"Only tables with an alarm, or to be watched, are shown by month, and at most "
            f"{_MOST_IN_FULL}. The attached results and {words.RECORD} have every month of all."
        )
    for table, state in ranked:
        yield from _by_month(results, table, state)
    yield blocks.heading("The audits")
    rows = [
        (each.id, *(f"{time:%Y-%m-%d}" for time in each.period), f"{each.tables:,}", each.verdict)
        for each in record.audits
    ]
    yield blocks.verdict_table(("Results", "From", "To", "Tables", "Verdict"), rows, "wllrl")
    yield blocks.note("The attached results have the SHA-256 of each audit's own results.")


def _table_list(ranked: Sequence[tuple[TableRecord, str]]) -> Iterator[Block]:
    alarms = [at for at, (_, state) in enumerate(ranked) if state == words.ALARM]
    yield blocks.table(words.RECORD_HEADER, starmap(words.record_row, ranked), "wrrrrrl", alarms)
    yield blocks.note(words.DETECTABLE)


def _by_month(results: Results, table: TableRecord, state: str) -> Iterator[Block]:
    name = printable(words.name_with_currency(table))
    yield blocks.heading(f"{name}: {state}")
    alarm = state == words.ALARM
    found = [each.message for each in results.findings if alarm and each.part == table.name]
    yield blocks.paragraph(" ".join([f"The game is {table.title}.", *found]), sticky=True)
    if alarm:
        yield from charts_of(results, table.name)
    if len(table.months) > 1:
        caption = f"Each honest point lies in the band at least {confidence(results)} of the time."
        yield blocks.columns(
            _chart(table.months).block("RTP by month", caption),
            _chart(table.to_date).block("RTP from the first month to each", caption),
        )
    yield window_table(("Month", "Rounds", "Turnover"), table.months)


def _chart(windows: Sequence[Window]) -> Plot:
    places = range(len(windows))
    plot = rtp_plot(categories("Month", [each.name for each in windows]), places, windows)
    plot.band(places, [each.low for each in windows], [each.high for each in windows])
    return plot.add("dashed", enumerate(each.expected for each in windows))
