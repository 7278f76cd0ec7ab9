"""The audit of an export of several tables. A small table is one task for a worker."""

import math
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from certify.execution import Executor
from certify.folder import Folder
from certify.inputs.arrow import pq
from certify.inputs.faults import listed
from certify.jobs.audit.conclusion import TableAudit
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.misreading import of_table
from certify.jobs.audit.one_table import audit_table
from certify.jobs.audit.settling.fault_list import FILES, SharedColumns
from certify.logs.reader import LogReader
from certify.pipeline.context import JobContext
from certify.pipeline.progress import quiet
from certify.pipeline.stores import FolderKeeper, NullStore
from certify.profiles import Profile
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace
from reports.results import Finding
from reports.wording import plural
from rng.stats.holm import holm
from rng.stats.result import Result

_SMALL = 1 << 21
"""Rows. A larger table's blocks are tasks of their own."""
_MOST_NAMED = 3


@dataclass(frozen=True)
class _WholeExport:
    """What every table's audit needs to know of the whole."""

    profile: Profile
    tables: int
    columns: SharedColumns
    scratch: Scratch

    def folder(self, number: int) -> Folder:
        return Folder(f"{self.scratch.url}/faults-{number}")


@dataclass(frozen=True)
class _Explained:
    """In place of a part's `explain`, which cannot leave its worker. However many tables are judged
    together, the tests that reject are those with the least p-values."""

    by_count: Sequence[list[Finding]]

    def __call__(self, rejected: list[Result]) -> list[Finding]:
        return self.by_count[len(rejected) - 1]


def audit_tables(
    logs: Sequence[tuple[LogSetup, LogReader]], profile: Profile, context: JobContext
) -> list[TableAudit]:
    decimals = max(setup.money.decimals for setup, _ in logs)
    columns = SharedColumns(decimals, frozenset().union(*(setup.columns for setup, _ in logs)))
    whole = _WholeExport(profile, len(logs), columns, context.workspace.scratch)
    keeper = context.store.keeper()
    small = {
        n
        for n, (_, log) in enumerate(logs)
        if log.row_index.rows <= _SMALL and context.workers_keep
    }
    tasks = ((whole, number, *logs[number], keeper) for number in sorted(small))
    on_workers, audits = context.executor.map(_on_a_worker, tasks), []
    for number, log in enumerate(logs):
        context.progress("Auditing the tables", number, len(logs))
        audits.append(
            next(on_workers) if number in small else _audited(whole, number, *log, context)
        )
    _join_faults([whole.folder(n) for n in range(len(logs))], context.store.files)
    caveats = list(_caveats(audits))
    return [
        replace(e, part=replace(e.part, not_covered=caveats if e is audits[0] else ()))
        for e in audits
    ]


def _on_a_worker(
    whole: _WholeExport, number: int, setup: LogSetup, reader: LogReader, keeper: FolderKeeper
) -> TableAudit:
    store = NullStore(whole.folder(number), tallies=keeper)
    return _audited(
        whole, number, setup, reader, JobContext(Executor(), store, Workspace(whole.scratch))
    )


def _audited(
    whole: _WholeExport, number: int, setup: LogSetup, reader: LogReader, context: JobContext
) -> TableAudit:
    own = replace(context, progress=quiet, table=number + 1)
    with of_table(reader.name):
        audit = audit_table(
            setup, reader, whole.profile, own, whole.folder(number), whole.tables, whole.columns
        )
    audit = renamed(audit, reader.name, whole.profile.level)
    result = audit.result.model_copy(update={"not_covered": list(audit.part.not_covered)})
    return replace(audit, result=result, bets=[bet for bet in audit.bets if bet.observed])


def renamed(audit: TableAudit, name: str, level: float) -> TableAudit:
    """With the export's name for the table, in place of its game's."""
    part = audit.part

    def ours(findings: Sequence[Finding]) -> list[Finding]:
        return [each.model_copy(update={"part": name}) for each in findings]

    ran = [test for test in part.tests if test.log_p is not None]
    adjusted = holm([test.log_p or 0 for test in ran])
    failing = sorted(
        test.log_p or 0 for test, p in zip(ran, adjusted, strict=True) if p <= math.log(level)
    )
    explained = {
        most: ours(part.explain([test for test in ran if (test.log_p or 0) <= most]))
        for most in {*failing}
    }
    part = replace(
        part,
        name=name,
        explain=_Explained([explained[most] for most in failing]),
        facts=ours(part.facts),
        shortfalls=[f"{name}:{each.removeprefix(f'{part.name}:')}" for each in part.shortfalls],
    )
    bets = [bet.model_copy(update={"game": name}) for bet in audit.bets]
    return replace(
        audit, part=part, bets=bets, result=audit.result.model_copy(update={"name": name})
    )


def _caveats(audits: Sequence[TableAudit]) -> Iterator[str]:
    """What the tables' verdicts do not cover. Sentences that differ only in figures stand once."""
    alike = defaultdict[str, dict[str, str]](dict)
    for audit in audits:
        for sentence in audit.part.not_covered:
            shape = re.sub(
                r"\d[\d,.]*( \w+)?", "#", re.sub(r"(placed|much of the RTP):.*", "", sentence)
            )
            alike[shape][audit.part.name] = sentence
    for by_table in alike.values():
        first, *others = by_table
        if len({*by_table.values()}) > 1:
            yield f"{first}: {by_table[first]} Likewise at {plural(len(others), 'more table')}."
        elif len(by_table) == len(audits):
            yield by_table[first]
        else:
            yield f"{listed(by_table, _MOST_NAMED)}: {by_table[first]}"


def _join_faults(parts: Sequence[Folder], folder: Folder) -> None:
    """Every table's files have the same columns."""
    parquet, csv = FILES
    with folder.writing(parquet) as binary, folder.writing(csv) as text:
        writer = None
        for part in parts:
            with part.reading(parquet) as file:
                rows = pq.ParquetFile(file)
                if writer is None:
                    writer = pq.ParquetWriter(binary, rows.schema_arrow, write_page_checksum=True)
                for batch in rows.iter_batches(use_threads=False) if rows.metadata.num_rows else ():
                    writer.write_batch(batch)
            with part.reading(csv) as file:
                header = file.readline()
                text.write(header if part is parts[0] else b"")
                shutil.copyfileobj(file, text)
        if writer:
            writer.close()
