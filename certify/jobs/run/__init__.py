"""A certification batch: seeded rounds of each table, held against exact theory."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from certify.folder import Folder
from certify.jobs.counting import count_on
from certify.jobs.examine import examine
from certify.jobs.examine.plugin_tests import with_plugin_tests
from certify.jobs.run.blocks import PLAYING, Assignment, table_warm_ups
from certify.jobs.run.conclusion import conclude
from certify.jobs.run.own_output import own_output, own_output_warm_ups
from certify.jobs.run.pays import write_pays
from certify.jobs.run.request import BatchRequest
from certify.jobs.run.sizes import lot_sizes, task_sizes
from certify.jobs.run.tally import TableTotal
from certify.pipeline.blocks import TableBlock, Task
from certify.pipeline.context import JobContext
from certify.pipeline.plans import BatchPlan, Item, PlannedTable
from certify.pipeline.retest import source_item, table_item
from certify.precompiling import precompiling
from games.registry import compile_table
from reports.results import Results


def run_batch(request: BatchRequest, context: JobContext) -> Results:
    warm_ups = chain(
        table_warm_ups(each.table for each in request.tables), own_output_warm_ups(request)
    )
    with precompiling(warm_ups, context.executor.spare_cores):
        return _run_batch(request, context)


def _run_batch(request: BatchRequest, context: JobContext) -> Results:
    plan, assignments = request.plan(), []
    for each in plan.tables:
        context.progress(f"Working out the theory of {each.table.name}", 0, 0)
        count_on(context.executor, each.table, context.progress)
        strategy = compile_table(each.table).theory.strategy
        assignments.append(Assignment(each.table, strategy, request.origin, None))
    plan = context.begin(plan, items_of(plan))
    if plan.store == "rounds" and context.store.is_evidence:
        folder = context.store.files
        context.executor.require(partial(_out_of_reach, folder))
        write_pays(folder, [compile_table(each.table) for each in plan.tables])
        assignments = [replace(each, folder=folder) for each in assignments]
    totals = play(plan.tables, assignments, context, plan.merged_blocks)
    context.progress("Sampling the generator", 0, 0)
    samples = own_output(request, context.workspace.scratch)
    examined = examine([with_plugin_tests(s, plan.profile.plugin_tests) for s in samples], context)
    context.progress("Judging", 0, 0)
    return context.finish(plan, conclude(plan, totals, examined))


def items_of(plan: BatchPlan) -> list[Item]:
    items = [
        table_item(each, [settlement.bet for settlement in compile_table(each.table).settlements])
        for each in plan.tables
    ]
    return [*items, source_item(plan.source.size)] if plan.source else items


def play(
    tables: Sequence[PlannedTable],
    assignments: Sequence[Assignment],
    context: JobContext,
    merged_blocks: Mapping[str, int] | None = None,
) -> list[TableTotal]:
    shared, merged = list(map(context.executor.share, assignments)), merged_blocks or {}

    def sizes(each: PlannedTable) -> Iterator[tuple[int, int]]:
        return task_sizes(each.table, each.rounds, merged.get(each.table.name, 1))

    def tasks() -> Iterator[Task]:
        for each, assignment in zip(tables, shared, strict=True):
            for number, rounds in sizes(each):
                yield TableBlock(each.table.name, number), (assignment, number, rounds)

    totals: list[TableTotal] = []
    counts = [sum(1 for _ in sizes(each)) for each in tables]
    # Merged blocks go to a worker one task at a time, until their pace is known.
    seconds = [math.inf if each.table.name in merged else 0 for each in tables]
    tallies = context.tallies(
        PLAYING,
        tasks(),
        together=lot_sizes(counts, seconds, lambda: context.executor.threads),
        complete=lambda tally: totals[-1].with_opening(tally),
        worker_stores=lambda block: isinstance(block, TableBlock) and block.table in merged,
    )
    done, in_all = 0, sum(each.rounds for each in tables)
    context.progress("Playing", done, in_all)
    for place, each in enumerate(tables):
        totals.append(TableTotal(compile_table(each.table)))
        started = time.monotonic()
        for number, (_, rounds) in enumerate(sizes(each), 1):
            totals[-1].add(next(tallies))
            if each.table.name in merged:
                seconds[place] = (time.monotonic() - started) * context.executor.threads / number
            context.progress("Playing", done := done + rounds, in_all)
    return totals


def _out_of_reach(folder: Folder) -> str | None:
    return (fault := folder.out_of_reach()) and f"{fault}, or pass --store summary"
