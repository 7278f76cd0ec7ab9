"""What the terminal and the PDF both say of a running record."""

from collections.abc import Iterator

from reports.audit_words import amount
from reports.monitor import RunningRecord, TableRecord
from reports.results import Results
from reports.wording import percent, plural, printable

RECORD = "record.csv"
"""In the output folder: every month of every table."""
ALARM, WATCH, QUIET = _WORST_FIRST = "ALARM", "watch", "no alarm so far"
RECORD_HEADER = ("Table", "Turnover", "RTP", "Expected", "Tolerance", "Detectable", "State")
DETECTABLE = (
    "Detectable: an error in RTP, there from the table's first month, that would have raised the "
    "alarm by now 95 times in 100. A smaller or later one may be there unseen."
)


def name_with_currency(table: TableRecord) -> str:
    return f"{table.name}, {table.currency}" if table.currency else table.name


def state_of(results: Results, table: TableRecord) -> str:
    """A table is to be watched if it would raise the alarm in a record of its own."""
    subject = f"{table.name}: {table.currency}" if table.currency else table.name
    test = next(each for each in results.tests_of(table.name) if each.subject == subject)
    if test.status == "fail":
        return ALARM
    return WATCH if (test.p_value or 0) <= results.standard.level else QUIET


def worst_states_first(results: Results, record: RunningRecord) -> list[tuple[TableRecord, str]]:
    states = [(each, state_of(results, each)) for each in record.tables]
    return sorted(states, key=lambda pair: _WORST_FIRST.index(pair[1]))


def record_headline(results: Results, record: RunningRecord) -> str:
    tables = plural(len({each.name for each in record.tables}), "table")
    months = plural(len({month.name for each in record.tables for month in each.months}), "month")
    if drifting := len({each.part for each in results.findings}):
        return f"Over {months}, the RTP has strayed beyond chance at {drifting:,} of {tables}."
    failed = sum(each.verdict == "fail" for each in record.audits)
    but = f" But {plural(failed, 'audit')} FAILED." if failed else ""
    return f"Over {months}, the RTP of {tables} has stayed within chance.{but}"


def record_row(table: TableRecord, state: str) -> tuple[str, ...]:
    whole, error = table.to_date[-1], table.detectable_error
    return (
        printable(table.name),
        amount(whole.staked, table.currency),
        percent(whole.rtp),
        percent(whole.expected),
        f"{percent(whole.low)} to {percent(whole.high)}",
        "-" if error is None else percent(error),
        state,
    )


def record_facts(record: RunningRecord) -> Iterator[tuple[str, str]]:
    times = [time for each in record.audits for time in each.period]
    yield "Period", f"{min(times):%Y-%m-%d} to {max(times):%Y-%m-%d} (UTC)"
    verdicts = [each.verdict for each in record.audits]
    counts = ", ".join(f"{verdicts.count(each):,} {each}" for each in sorted({*verdicts}))
    yield "Audits", counts


def record_cautions(results: Results, record: RunningRecord) -> Iterator[str]:
    yield from record.notices
    for table, state in worst_states_first(results, record):
        name, whole = name_with_currency(table), table.to_date[-1]
        if state == WATCH:
            yield f"{name}: it would raise the alarm in a record of its own. Watch it."
        elif state == QUIET and not whole.low <= whole.rtp <= whole.high:
            yield (
                f"{name}: its RTP of {percent(whole.rtp)} is outside the tolerance. That is for "
                "one look at one figure, and leaves out rounding. The alarm allows for every look."
            )
