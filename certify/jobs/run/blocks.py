"""Playing one block of a table. This is what a worker runs."""

import hashlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from certify.errors import JobError
from certify.evidence import Folder
from certify.jobs.job import hash_of
from certify.jobs.run.parts import open_part
from certify.jobs.run.tally import BlockTally, tally_block
from games.layout import lay_out
from games.odds import Strategy
from games.rounds import Engine, Rounds, ShoeRanOutError
from games.table import Table
from rng.sampling import dtype_for
from rng.stream import Stream, open_stream

BLOCK_ROWS = 10_000_000
"""Part of the stream's definition: it decides which key deals which round."""
_CHUNK_VALUES = 1 << 19
"""Small enough to stay in the processor's cache. It changes no result."""


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs to play any block of a table."""

    table: Table
    strategy: Strategy
    generator: str
    seed: str
    folder: Folder | None
    """Where the rounds go, if they are stored."""

    @cached_property
    def engine(self) -> Engine:
        return lay_out(self.table).game.engine(self.table, self.strategy)

    def __getstate__(self) -> dict[str, object]:
        # The engine is a closure over kernels, and a pickled kernel misses Numba's cache.
        return {key: value for key, value in vars(self).items() if key != "engine"}


def block_rounds(table: Table) -> int:
    return BLOCK_ROWS // table.seat_count


def block_sizes(table: Table, rounds: int) -> Iterator[int]:
    full = block_rounds(table)
    return (min(full, rounds - start) for start in range(0, rounds, full))


def deal_rounds(table: Table, engine: Engine, stream: Stream, rounds: int) -> Iterator[Rounds]:
    shape, opening = table.shape, table.opening_rounds
    while rounds:
        draws = min(_CHUNK_VALUES // shape.per_draw, -(-rounds // opening))
        try:
            chunk = engine(stream.draws(shape, draws)).first(rounds)
        except ShoeRanOutError as error:
            raise JobError(str(error)) from None
        rounds -= len(chunk)
        yield chunk


def play_block(assignment: Assignment, block: int, rounds: int) -> BlockTally:
    table, folder = assignment.table, assignment.folder
    if folder and not folder.holds_plan():
        raise JobError(
            f"a worker cannot see {folder.url}. Put --out on storage that all workers share, "
            "or pass --store summary."
        )
    stream = open_stream(assignment.generator, assignment.seed, table.name, block)
    outcomes = np.empty((rounds, table.seat_count), dtype_for(len(lay_out(table).game.outcomes)))
    opening = np.empty(rounds, bool) if table.has_cut_card else None
    deals, lengths = hashlib.sha256(), hashlib.sha256()
    done, first = 0, block * block_rounds(table) + 1
    with open_part(folder, table, block, first) if folder else nullcontext() as part:
        for chunk in deal_rounds(table, assignment.engine, stream, rounds):
            outcomes[done : done + len(chunk)] = chunk.outcomes
            if opening is not None and chunk.places is not None:
                opening[done : done + len(chunk)] = chunk.places < table.opening_rounds
            done += len(chunk)
            deals.update(chunk.deals.data)
            if chunk.lengths is not None:
                lengths.update(chunk.lengths.data)
            if part:
                part.write(chunk)
    digest = hash_of([deals.digest(), lengths.digest(), hashlib.sha256(outcomes.data).digest()])
    return tally_block(lay_out(table), block, digest, outcomes, opening)
