"""How a table's rounds are cut into blocks."""

from collections.abc import Iterator

from games.table import Table

BLOCK_ROWS = 10_000_000
"""Part of the stream's definition: it decides which key deals which round."""
_MOST_MERGED, _LEAST_TASKS = 128, 64


def block_rounds(table: Table) -> int:
    return BLOCK_ROWS // table.seat_count


def blocks_to_merge(table: Table, rounds: int) -> int:
    """How many blocks a worker plays as one task, and adds up to one tally.

    The client and the scheduler spend about as long on a task as a worker does on a quarter of a
    block of the quickest game. The number hangs on the plan alone, so that a replay makes the same
    tallies.
    """
    return max(1, min(_MOST_MERGED, rounds // block_rounds(table) // _LEAST_TASKS))


def task_sizes(table: Table, rounds: int, merged: int = 1) -> Iterator[tuple[int, int]]:
    """Each task's first block, and its rounds."""
    full = block_rounds(table)
    starts = range(0, rounds, full * merged)
    return ((start // full, min(full * merged, rounds - start)) for start in starts)
