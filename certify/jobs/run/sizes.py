"""How a table's rounds are cut into blocks."""

from collections.abc import Iterator

from games.table import Table

BLOCK_ROWS = 10_000_000
"""Part of the stream's definition: it decides which key deals which round."""


def block_rounds(table: Table) -> int:
    return BLOCK_ROWS // table.seat_count


def block_sizes(table: Table, rounds: int) -> Iterator[int]:
    full = block_rounds(table)
    return (min(full, rounds - start) for start in range(0, rounds, full))
