"""The audit of one table's log, once it has been read."""

from certify.folder import Folder
from certify.jobs.audit.conclusion import TableAudit, conclude, doubts_about
from certify.jobs.audit.figures import rounding_rule
from certify.jobs.audit.judging import LogTests
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.passes import add_up
from certify.jobs.audit.settling.fault_list import SharedColumns
from certify.logs.reader import LogReader
from certify.pipeline.context import JobContext
from certify.profiles import Profile


def audit_table(
    setup: LogSetup,
    reader: LogReader,
    profile: Profile,
    context: JobContext,
    folder: Folder,
    tables: int = 1,
    shared: SharedColumns | None = None,
) -> TableAudit:
    """It lists its faults in `folder`. `tables` is how many are judged together."""
    totals = add_up(setup, reader, profile, context)
    context.progress("Judging", 0, 0)
    tests, doubts = LogTests(totals, profile, tables), doubts_about(totals)
    faults = context.workspace.start(
        totals.faults.write,
        folder,
        rounding_rule(totals),
        doubts.meter_reading,
        doubts.waived,
        tests.victims(),
        totals.counts.lines,
        shared,
        on_workers=context.workers_keep,
    )()
    return conclude(totals, tests, doubts, faults, profile.level)
