"""A table's long count: on the cluster, with progress, and only once."""

from collections.abc import Iterator
from functools import partial
from operator import call
from typing import Any

from certify.execution import Executor, Scheduler, connect
from certify.options import documents_as_input
from certify.pipeline.progress import Progress
from games.long_count import CountBlocks, remember
from games.registry import compile_table
from games.table import Table

_WORTH_A_CLUSTER = 2
"""Seconds on one core."""


def count_ahead(
    table: Table, workers: int | None, scheduler: "Scheduler | None", progress: Progress
) -> None:
    """Before a job has its cluster. A short count is done in this thread."""
    if not (wins := compile_table(table).own_wins):
        return
    if wins.count.kept() is None and wins.count.work.seconds > _WORTH_A_CLUSTER:
        with connect(workers, scheduler) as executor:
            count_on(executor, table, progress)
    _ = wins.law


def count_on(executor: Executor, table: Table, progress: Progress) -> None:
    """Also tells every worker the result."""
    if not (wins := compile_table(table).own_wins):
        return
    with documents_as_input():
        if (result := wins.count.kept()) is None:
            work = wins.count.work
            result = wins.count.keep(work.join(_counted(executor, work, progress)))
        _ = wins.law  # which refuses a game that never ends
    executor.require(partial(remember, wins.count.key, result))


def _counted(executor: Executor, work: CountBlocks, progress: Progress) -> Iterator[Any]:
    progress(work.stage, 0, len(work.blocks))
    for done, each in enumerate(executor.map(call, zip(work.blocks)), 1):
        progress(work.stage, done, len(work.blocks))
        yield each
