"""Auditing a vendor's game logs.

An audit asks three questions, and has a package for each: `settling`, `deal` and `rtp`. `reading`
reads the logs, `passes` takes each table through the three, and `conclusion` says what follows.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from certify.errors import InputError
from certify.installed import plugins_used
from certify.jobs.audit.conclusion import TableAudit
from certify.jobs.audit.many_tables import audit_tables, renamed
from certify.jobs.audit.one_table import audit_table
from certify.jobs.audit.reading import AuditRequest, read_logs, rows_left_out
from certify.jobs.collect.records import records_beside, with_records
from certify.jobs.counting import count_on
from certify.jobs.job import hash_of
from certify.logs.export_layout import ANY_TABLE
from certify.logs.exports import Export
from certify.pipeline.conclusion import Conclusion
from certify.pipeline.context import JobContext
from certify.pipeline.plans import LOG_TALLY_FORMAT, AuditPlan, Item, PlannedLog
from certify.pipeline.retest import log_item
from reports.programs import Collection
from reports.results import Results

__all__ = ["AuditRequest", "audit_logs"]
_MOST_MARKS = 2048


def audit_logs(
    request: AuditRequest, context: JobContext, collected: tuple[Collection, ...] | None = None
) -> Results:
    """`collected` holds the records of `certify collect`. By default, those beside the files."""
    for table in request.games.values():
        count_on(context.executor, table, context.progress)
    export, setups = read_logs(request, context.workspace, context.progress)
    collected = records_beside(export.files) if collected is None else collected
    plan = context.begin(plan_of(request, export, collected), items_of(export))
    logs = list(zip(setups, export.logs, strict=True))
    try:
        if len(logs) > 1:
            audits = audit_tables(logs, plan.profile, context)
        else:
            audits = [audit_table(*logs[0], plan.profile, context, context.store.files)]
    except InputError:
        context.executor.drop_tasks()
        context.store.withdraw()  # the answer to the question changes the plan
        raise
    if (name := export.logs[0].name) != audits[0].part.name:
        audits = [renamed(audits[0], name, plan.profile.level)]
    context.progress("Judging", 0, 0)
    return context.finish(plan, with_records(_conclusion(plan, export, audits), collected))


def items_of(export: Export) -> list[Item]:
    return [log_item(e.name, e.table, e.row_index.rows, e.columns) for e in export.logs]


def plan_of(request: AuditRequest, export: Export, collected: tuple[Collection, ...]) -> AuditPlan:
    spelling = request.spelling
    later_columns = ["table"] if export.by_table else []
    if any("shoe_round" in log.columns for log in export.logs):
        later_columns.append("shoe_round")
    return AuditPlan(
        plugins=plugins_used(request.games.values(), tests=request.profile.plugin_tests),
        profile=request.profile,
        table=request.games.get(ANY_TABLE),
        games={name: table for name, table in request.games.items() if name != ANY_TABLE},
        layout=spelling.layout,
        later_columns=tuple(later_columns),
        mapping=dict(spelling.mapping),
        decimal=spelling.decimal,
        dates=spelling.dates,
        logs=tuple(PlannedLog(name=f.path, sha256=f.checksums["sha256"]) for f in export.files),
        reading=request.overrides,
        collected=collected,
        tally_format=LOG_TALLY_FORMAT,
    )


def _conclusion(plan: AuditPlan, export: Export, audits: Sequence[TableAudit]) -> Conclusion:
    first, *others = (each.part for each in audits)
    first = replace(first, not_covered=[*rows_left_out(export, plan.reading), *first.not_covered])
    results = [each.result for each in audits]
    # The files are listed only once, as there may be hundreds of both.
    results[0] = results[0].model_copy(
        update={"files": export.files, "notes": [*export.notes, *results[0].notes]}
    )
    digest = audits[0].digest
    if others:
        names = json.dumps([each.name for each in results]).encode()
        digest = hash_of([names, *(each.digest for each in audits)])
    marks = [mark for each in audits for mark in each.marks[: max(4, _MOST_MARKS // len(audits))]]
    return Conclusion(
        [first, *others],
        digest=digest,
        minimum_sample=f"{plan.profile.minimum.log_rounds:,} rounds "
        + ("of each table" if others else "in a log"),
        marks=[*(log.sha256 for log in plan.logs), *marks],
        audit=None if others else results[0],
        audits=results if others else [],
        bets=[bet for each in audits for bet in each.bets],
    )
