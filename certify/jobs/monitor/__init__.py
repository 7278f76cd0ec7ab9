"""A running record of RTP, by month and table, from the folders of finished audits."""

import csv
import io
import json
from collections.abc import Iterator, Sequence

from certify.inputs.arrow import pa
from certify.jobs.job import hash_of
from certify.jobs.monitor.alarm import Evidence, detectable_error
from certify.jobs.monitor.notices import check_overlaps, not_covered, notices
from certify.jobs.monitor.series import TableMonths, series_of
from certify.jobs.spreadsheets import as_spreadsheet_text
from certify.pipeline.conclusion import Conclusion
from certify.pipeline.context import JobContext
from certify.pipeline.plans import MonitorPlan
from certify.verdict import Part
from reports.audit_words import amount
from reports.monitor import JoinedAudit, RunningRecord, TableRecord
from reports.monitor_words import RECORD
from reports.results import Finding, Results
from reports.wording import percent
from rng.stats.result import Result

_COLUMNS = ("rounds", "staked", "paid", "rtp", "expected", "low", "high")


def monitor_audits(plan: MonitorPlan, context: JobContext) -> Results:
    check_overlaps(plan)
    return context.finish(context.begin(plan, []), conclusion_of(plan))


def conclusion_of(plan: MonitorPlan) -> Conclusion:
    every, level = series_of(plan), plan.profile.level
    first = min(each.months[0].number for each in every)
    by_table: dict[str, list[Evidence]] = {}
    for series in every:
        by_table.setdefault(series.name, []).append(Evidence.of(series, first))
    tables = [_record(each, first, level, len(every)) for each in every]
    audits = [JoinedAudit(**dict(each)) for each in plan.audits]
    sums = json.dumps([each.model_dump(mode="json") for each in plan.audits])
    caveats = list(not_covered(plan))
    return Conclusion(
        [_part(name, own, level / len(every), caveats) for name, own in by_table.items()],
        digest=hash_of([sums.encode()]),
        minimum_sample="no least sample: each table has its detectable error",
        monitor=RunningRecord(audits=audits, tables=tables, notices=list(notices(plan))),
        files={RECORD: _as_csv(tables)},
    )


def _record(series: TableMonths, first: int, level: float, family: int) -> TableRecord:
    return TableRecord(
        name=series.name,
        title=series.title,
        currency=series.currency,
        months=[each.window(level) for each in series.months],
        to_date=[each.window(level) for each in series.to_date],
        detectable_error=detectable_error(series, first, level / family),
    )


def _part(name: str, own: Sequence[Evidence], level: float, caveats: list[str]) -> Part:
    def explain(rejected: list[Result]) -> list[Finding]:
        return [_finding(each, level) for each in own if each.result in rejected]

    return Part(name, [each.result for each in own], explain, kind="record", not_covered=caveats)


def _finding(evidence: Evidence, level: float) -> Finding:
    start, span = evidence.strongest()
    currency, window = evidence.series.currency, span.window(level)
    way, off = "high" if span.luck > 0 else "low", amount(f"{abs(span.luck):.2f}", currency)
    when = f"In {start}" if start == span.name else f"From {start} to {span.name}"
    return Finding(
        kind="rtp-drift",
        part=evidence.series.name,
        message=f"The RTP is too {way}. {when} it was {percent(window.rtp)} "
        f"on {amount(window.staked, currency)} staked, where {percent(window.expected)} was "
        f"expected: a difference of {off}. The alarm dates from {evidence.raised_in(level)}.",
    )


def _as_csv(tables: Sequence[TableRecord]) -> bytes:
    def rows(table: TableRecord) -> Iterator[list[object]]:
        names = as_spreadsheet_text(pa.array([table.name, table.currency or ""])).to_pylist()
        for month, to_date in zip(table.months, table.to_date, strict=True):
            figures = [getattr(each, key) for each in (month, to_date) for key in _COLUMNS]
            yield [*names, month.name, *(f"{e:.6f}" if type(e) is float else e for e in figures)]

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["table", "currency", "month", *_COLUMNS, *(f"{e}_to_date" for e in _COLUMNS)])
    writer.writerows(row for table in tables for row in rows(table))
    return text.getvalue().encode()
