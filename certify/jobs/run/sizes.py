"""How a table's rounds are cut into blocks, and those are gathered into tasks."""

from collections.abc import Callable, Iterator, Sequence

from games.table import Table

BLOCK_ROWS = 10_000_000
"""Part of the stream's definition: it decides which key deals which round."""
_MOST_MERGED, _LEAST_TASKS = 128, 64
_MOST_IN_A_LOT, _LOTS_A_THREAD, _SECONDS_A_LOT = 4, 4, 10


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


def lot_sizes(
    counts: Sequence[int], seconds: Sequence[float], threads: Callable[[], int]
) -> Iterator[int]:
    """How many tasks go to a worker in each message, since Dask spends about 5 ms on any message.
    Lots shrink towards the end, so that all workers finish together. For each table, `counts` has
    its tasks, and `seconds` is read afresh for how long one takes.

    >>> list(lot_sizes([14, 8], [1, 60], lambda: 1))
    [4, 4, 3, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1]
    """
    left = sum(counts)
    for place, count in enumerate(counts):
        while count:
            spare = left // (_LOTS_A_THREAD * max(1, threads()))
            size = max(1, min(_MOST_IN_A_LOT, spare, count))
            while size > 1 and size * seconds[place] > _SECONDS_A_LOT:
                size -= 1
            yield size
            count, left = count - size, left - size
