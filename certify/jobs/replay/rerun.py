"""From a stored plan back to a job. A path in the plan is only a name: it is never opened."""

import secrets
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

import pyarrow.parquet as pq

from certify.catalogue import method_version
from certify.errors import InputError
from certify.folder import Folder
from certify.jobs.audit import AuditRequest, audit_logs
from certify.jobs.monitor import monitor_audits
from certify.jobs.monitor.joining import plan_of
from certify.jobs.replay.engine import rerun_engine
from certify.jobs.replay.matching import ChangedInputError, matched, matched_files
from certify.jobs.replay.store import ReplayStore
from certify.jobs.run import run_batch
from certify.jobs.run.origins import Seeded, Supplied, share_out
from certify.jobs.run.parts import part_fault, part_name
from certify.jobs.run.pays import pays_fault
from certify.jobs.run.request import BatchRequest
from certify.jobs.run.sizes import task_sizes
from certify.jobs.run.tally import RoundsTally
from certify.jobs.verify import verify_files
from certify.jobs.verify.data_sets import DataSetReader
from certify.logs.header import LATER, Spelling
from certify.options import generator, seed_or_new
from certify.pipeline.blocks import TableBlock
from certify.pipeline.context import JobContext
from certify.pipeline.declaration import Declaration
from certify.pipeline.plans import AuditPlan, BatchPlan, EnginePlan, MonitorPlan, VerifyPlan
from certify.programs.running import Launch
from games.registry import compile_table
from reports.data_sets import Reading
from reports.wording import plural


def batch_request(plan: BatchPlan, inputs: Sequence[str]) -> BatchRequest:
    origin: Seeded | Supplied
    if facts := plan.source:
        (path,) = matched_files([facts], inputs)
        tables, rounds = [e.table for e in plan.tables], [e.rounds for e in plan.tables]
        origin = share_out(Path(path), tables, rounds)[0]
        if origin.facts.checksums != facts.checksums:
            raise ChangedInputError(f"{path} changed while it was being read")
    elif plan.generator and plan.seed:
        origin = Seeded(generator(plan.generator), seed_or_new(plan.seed))
    else:
        raise InputError("the stored plan is damaged: it has no seed and generator, and no source")
    return BatchRequest(plan.tables, origin, plan.store, plan.profile, None, plan.merged_blocks)


def rerun(
    store: ReplayStore,
    context: JobContext,
    inputs: Sequence[str],
    sample: int | None,
    launch: Launch | None,
) -> None:
    """`context` works with `store`, which gathers the differences."""
    plan = store.plan
    if isinstance(plan, EnginePlan):
        return rerun_engine(plan, store, context, inputs, launch)
    if isinstance(plan, BatchPlan):
        return _batch(batch_request(plan, inputs), store, context, sample)
    if isinstance(plan, MonitorPlan):
        return _record(plan, store, context, inputs)
    if sample is not None:
        store.comparison.notes.append("--sample is for batches. These files were read in full.")
    if isinstance(plan, AuditPlan):
        return _logs(plan, store, context, inputs)
    return _files(plan, store, context, inputs)


def _batch(
    request: BatchRequest, store: ReplayStore, context: JobContext, sample: int | None
) -> None:
    merged = request.merged_blocks or {}
    blocks = {
        TableBlock(each.table.name, number): (each.table, number, rounds)
        for each in request.tables
        for number, rounds in task_sizes(each.table, each.rounds, merged.get(each.table.name, 1))
    }
    chosen, folder, comparison = list(blocks), store.evidence, store.comparison
    if sample is not None and sample < len(blocks):
        if folder is None:
            raise InputError(
                "--sample needs the output folder, whose tallies stand in for the rest"
            )
        chosen = secrets.SystemRandom().sample(chosen, sample)  # so that no forger can foresee it
        store.played = frozenset(chosen)
        what = "runs of blocks" if merged else "blocks"
        comparison.notes.append(f"Only {sample:,} of {len(blocks):,} {what} were played again.")
    run_batch(request, context)
    if folder is None or request.store != "rounds":
        return
    names = {block: part_name(table, number) for block, (table, number, _) in blocks.items()}
    expected = set(names.values())
    found = {
        f"outcomes/{game}/{part}"
        for game in folder.names("outcomes")
        for part in folder.names(f"outcomes/{game}")
    }
    faults = [f"{name} is missing" for name in sorted(expected - found)]
    faults += [f"{name} does not belong to this job" for name in sorted(found - expected)]
    tasks = (
        (folder, *blocks[block], tally)
        for block in chosen
        if names[block] in found and (tally := RoundsTally.read(folder.read_tally(block.path)))
    )
    for done, fault in enumerate(context.executor.map(part_fault, tasks), 1):
        context.progress("Checking the stored rounds", done, len(chosen))
        faults += filter(None, [fault])
    faults += filter(None, [pays_fault(folder, [compile_table(e.table) for e in request.tables])])
    comparison.record(faults, f"the rounds in {plural(len(chosen), 'Parquet part')}, exactly")


def _files(
    plan: VerifyPlan, store: ReplayStore, context: JobContext, inputs: Sequence[str]
) -> None:
    data_sets = store.stored.data_sets
    facts = [each.file for each in data_sets if each.file]
    places = matched([(each.file, each.member) for each in plan.data], facts, inputs)
    reader = DataSetReader(
        plan.profile.minimum,
        plan.battery,
        plan.nist,
        context.workspace,
        context.progress,
        data_sets,
    )
    sets = []
    for each in plan.data:
        file, member = places[each.file, each.member]
        sets.append(each.model_copy(update={"file": file, "member": member}))
    if len(sets) == len(data_sets):
        sets = list(map(_grouped_as_stored, sets, data_sets))
    verify_files(sets, reader, plan.profile, context, plan.seed_search, plan)


def _grouped_as_stored(declared: Declaration, stored: Reading) -> Declaration:
    """Up to certify 0.3, `--per-draw 1` without replacement meant whole shuffles end to end."""
    if declared.per_draw == 1 and declared.copies:
        return declared.model_copy(update={"per_draw": stored.per_draw})
    return declared


def _logs(plan: AuditPlan, store: ReplayStore, context: JobContext, inputs: Sequence[str]) -> None:
    stored, evidence, comparison = store.stored, store.evidence, store.comparison
    # Version 1 read neither of these columns, so they are no part of its digest.
    unread = {"account": "", "currency": ""} if plan.method_version < 2 else {}
    unread |= {name: "" for name in LATER if name not in plan.later_columns}
    request = AuditRequest(
        matched_files(stored.files, inputs),
        plan.all_games,
        Spelling(plan.mapping | unread, plan.decimal, plan.dates, plan.layout),
        plan.profile,
        tuple(log.name for log in plan.logs),
        plan.reading,
    )
    fresh = audit_logs(request, context, plan.collected)
    if evidence is None:
        return
    if stored.versions.get("certify") != fresh.versions["certify"]:
        comparison.notes.append(
            "The lists of faults are in an older version's words: not compared."
        )
        return
    for name in fresh.logs[0].fault_files:
        try:
            pairs = zip_longest(_pieces(evidence, name), _pieces(store.files, name))
            same = all(old == new for old, new in pairs)
        except (OSError, ValueError):
            same = False
        comparison.expect(same, f"{name} is missing or changed", name)


def _record(
    plan: MonitorPlan, store: ReplayStore, context: JobContext, inputs: Sequence[str]
) -> None:
    monitor_audits(plan, context)
    if not inputs:
        store.comparison.notes.append(
            "The audits' sums were taken from the plan. To check them, name each audit's folder "
            "with --input."
        )
        return
    same = plan_of(inputs, plan.profile).document() == plan.document() | {
        "method_version": method_version()
    }
    fault = "the folders given with --input are not the audits that the record joined"
    store.comparison.expect(same, fault, f"the sums of {plural(len(plan.audits), 'audit')}")


def _pieces(folder: Folder, name: str) -> Iterator[object]:
    """Parquet by its rows, since its bytes depend on the library's version."""
    with folder.reading(name) as file:
        if name.endswith(".parquet"):
            yield from pq.ParquetFile(file).iter_batches()
        else:
            yield from iter(partial(file.read, 1 << 20), b"")
