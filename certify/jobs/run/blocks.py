"""Playing the blocks of a table. This is what a worker runs."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from certify.errors import JobError
from certify.folder import Folder
from certify.interrupts import stop_if_interrupted
from certify.jobs.run.origins import Seeded, Supplied
from certify.jobs.run.parts import (
    RowHash,
    frame_hash,
    open_part,
    outcome_type,
    part_fault,
    part_name,
)
from certify.jobs.run.sizes import block_rounds, task_sizes
from certify.jobs.run.tally import RoundsTally, TableTotal, milestones_of, tally_block
from certify.jobs.run.wins import WinSums
from certify.pipeline.blocks import BlockWork
from certify.precompiling import WarmUp
from games.documents import DocumentError
from games.odds import Strategy
from games.registry import compile_table
from games.rounds import Engine, Rounds, ShoeRanOutError
from games.table import Table
from rng.stream import DEFAULT_GENERATOR, Stream


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs to play any block of a table."""

    table: Table
    strategy: Strategy
    origin: Seeded | Supplied
    folder: Folder | None
    """Where the rounds go, if they are stored."""

    @cached_property
    def engine(self) -> Engine:
        return compile_table(self.table).make_engine(self.strategy)

    def __getstate__(self) -> dict[str, object]:
        # The engine is a closure over kernels, and a pickled kernel misses Numba's cache.
        return {key: value for key, value in vars(self).items() if key != "engine"}


def deal_rounds(engine: Engine, stream: Stream, rounds: int) -> Iterator[Rounds]:
    while rounds:
        try:
            chunk = engine(stream, rounds).first(rounds)
        except (ShoeRanOutError, DocumentError) as error:
            raise JobError(str(error)) from None
        rounds -= len(chunk)
        yield chunk


def play_block(assignment: Assignment, block: int, rounds: int) -> RoundsTally:
    table, folder = assignment.table, assignment.folder
    if folder and folder.out_of_reach():  # a worker that took a task before it was vetted
        raise JobError(f"a worker cannot reach {folder.url}")
    stream = assignment.origin.stream(table, block)
    outcomes = np.empty((rounds, table.seat_count), outcome_type(table))
    opening = np.empty(rounds, bool) if table.has_cut_card else None
    rows, done, first = RowHash(), 0, block * block_rounds(table) + 1
    model = compile_table(table)
    wins, milestones = WinSums() if model.own_wins else None, milestones_of(model, block, rounds)
    with open_part(folder, table, block, first) if folder else nullcontext() as part:
        for chunk in deal_rounds(assignment.engine, stream, rounds):
            outcomes[done : done + len(chunk)] = chunk.outcomes
            if opening is not None and chunk.places is not None:
                opening[done : done + len(chunk)] = chunk.places < table.opening_rounds
            rows.add(chunk.deals, chunk.lengths, outcomes[done : done + len(chunk)], chunk.wins)
            if wins:
                wins.take(chunk, milestones)
            done += len(chunk)
            if part:
                part.write(chunk)
    tally = replace(tally_block(model, block, rows.digest(), outcomes, opening), wins=wins)
    return replace(tally, frame=frame_hash(folder, part_name(table, block))) if folder else tally


def play_blocks(assignment: Assignment, first: int, rounds: int) -> RoundsTally:
    """So many rounds, from the start of this block. They may fill further blocks."""
    if rounds <= block_rounds(assignment.table):
        return play_block(assignment, first, rounds)
    total = TableTotal(compile_table(assignment.table), charted=first == 0)
    digests = []
    for block, own in task_sizes(assignment.table, rounds):
        stop_if_interrupted()
        total.add(tally := play_block(assignment, first + block, own))
        digests.append(tally.digest)
    return total.as_tally(np.concatenate(digests))


def is_stored(kept: RoundsTally, assignment: Assignment, block: int, rounds: int) -> bool:
    """Whether a finished block's rounds, if they are stored, are still those of its tally."""
    folder = assignment.folder
    return folder is None or not part_fault(folder, assignment.table, block, rounds, kept)


PLAYING = BlockWork(RoundsTally, play_blocks, is_stored)


def table_warm_ups(tables: Iterable[Table]) -> Iterator[WarmUp]:
    """Not of a plug-in, nor of a game whose theory is a long count on the cluster."""
    for table in tables:
        if not ((model := compile_table(table)).plugin or model.own_wins):
            yield WarmUp("games", f"{table.game} {table.seat_count}", partial(_play_a_round, table))


def _play_a_round(table: Table) -> None:
    strategy = compile_table(table).theory.strategy
    play_block(Assignment(table, strategy, Seeded(DEFAULT_GENERATOR, ""), None), 0, 1)
