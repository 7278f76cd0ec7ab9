"""Rounds as Parquet."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from certify.folder import Folder
from certify.jobs.job import hash_of
from certify.jobs.run.sizes import block_rounds
from certify.jobs.run.tally import RoundsTally
from games.registry import compile_table
from games.rounds import Rounds
from games.table import Table
from rng.arrays import Array
from rng.sampling import dtype_for

_GROUP_ROWS = 1 << 20


def part_name(table: Table, block: int) -> str:
    return f"outcomes/game={table.name}/part-{block:06}.parquet"


def outcome_type(table: Table) -> np.dtype[np.generic]:
    """As outcomes are hashed."""
    return dtype_for(len(compile_table(table).outcomes))


class RowHash:
    """A block's hash. Each column has its own, so that it does not matter how rows are batched."""

    def __init__(self) -> None:
        self._columns = [hashlib.sha256() for _ in range(3)]
        self._deals_are_outcomes = True
        """So far. A wheel's are, and one hash then serves both columns."""

    def add(self, deals: Array, lengths: Array | None, outcomes: Array, wins: Array | None) -> None:
        if wins is not None and len(self._columns) == 3:
            self._columns.append(hashlib.sha256())
        self._deals_are_outcomes = self._deals_are_outcomes and _same_bytes(deals, outcomes)
        own = deals, lengths, None if self._deals_are_outcomes else outcomes, wins
        for column, values in zip(self._columns, own, strict=False):
            if values is not None:
                column.update(values.data)
        if self._deals_are_outcomes:
            self._columns[2] = self._columns[0].copy()

    def digest(self) -> bytes:
        return hash_of(column.digest() for column in self._columns)


def _same_bytes(one: Array, other: Array) -> bool:
    return one.nbytes == other.nbytes and one.tobytes() == other.tobytes()


class PartWriter:
    def __init__(self, file: IO[bytes], first_round: int) -> None:
        self._file = file
        self._next_round = first_round
        self._writer: Any = None
        self._batches: list[Any] = []

    def write(self, rounds: Rounds) -> None:
        self._batches.append(_batch(rounds, self._next_round))
        self._next_round += len(rounds)
        if sum(map(len, self._batches)) >= _GROUP_ROWS:
            self.flush()

    def flush(self) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        if not self._batches:
            return
        group, self._batches = pa.Table.from_batches(self._batches), []
        counters = {"round", "seat", "shoe_round"}.intersection(group.column_names)
        self._writer = self._writer or pq.ParquetWriter(
            self._file,
            group.schema,
            compression="none",  # random cards shrink too little to pay for the time
            use_dictionary=False,
            column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
            write_statistics=["round"],
            write_page_checksum=True,  # without it, a flipped bit reads back as other cards
            write_batch_size=1 << 14,
        )
        self._writer.write_table(group, row_group_size=len(group))

    def close(self) -> None:
        if self._writer:
            self._writer.close()


@contextmanager
def open_part(folder: Folder, table: Table, block: int, first_round: int) -> Iterator[PartWriter]:
    with folder.writing(part_name(table, block)) as file:
        part = PartWriter(file, first_round)
        try:
            yield part
            part.flush()
        finally:
            part.close()


def frame_hash(folder: Folder, name: str) -> Array:
    """Of the part's first bytes and its footer, which its pages' own checksums do not cover."""
    with folder.reading(name) as file:
        head, size = file.read(4), file.seek(0, 2)
        file.seek(max(0, size - 8))
        file.seek(max(0, size - 8 - int.from_bytes(file.read(4), "little")))
        return np.frombuffer(hash_of([head, file.read(1 << 24)]), np.uint8)


def part_fault(
    folder: Folder, table: Table, block: int, rounds: int, tally: RoundsTally
) -> str | None:
    """What is wrong with a stored part, if it is not the one that its tally was taken from."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows, seats, seen = RowHash(), table.seat_count, 0
    first, name = block * block_rounds(table) + 1, part_name(table, block)
    try:
        with folder.reading(name) as file:
            part = pq.ParquetFile(file, page_checksum_verification=True)
            for batch in part.iter_batches(_GROUP_ROWS, use_threads=False):
                places = np.arange(seen, seen + len(batch))
                numbered = np.array_equal(batch["round"], first + places // seats)
                if not numbered or (
                    seats > 1 and not np.array_equal(batch["seat"], places % seats + 1)
                ):
                    return f"{name} holds rounds with the wrong numbers"
                outcomes = batch["outcome"].to_numpy()
                if outcomes.max() >= len(compile_table(table).outcomes):
                    return f"{name} holds an unknown outcome"
                wins = batch["win"].to_numpy() if compile_table(table).own_wins else None
                deals = _deals(batch["deal"], np.uint8 if wins is None else np.uint32)
                rows.add(*deals, outcomes.astype(outcome_type(table)), wins)
                seen += len(batch)
    except FileNotFoundError:
        return f"{name} is missing"
    except (OSError, KeyError, ValueError, pa.ArrowException) as error:
        return f"{name} is damaged: {''.join(str(error).splitlines()[:1])}"
    if (seen, rows.digest()) != (rounds * seats, tally.digest.tobytes()):
        return f"{name} holds other rounds"
    intact = tally.frame is not None and np.array_equal(frame_hash(folder, name), tally.frame)
    return None if intact else f"{name} has been rewritten, or is damaged at one end"


def _deals(column: Any, length_type: type[np.generic]) -> tuple[Array, Array | None]:
    import pyarrow as pa

    data = np.frombuffer(column.buffers()[-1], np.uint8)
    if pa.types.is_fixed_size_binary(column.type):
        width = column.type.byte_width
        return data[column.offset * width :][: len(column) * width], None
    offsets = np.frombuffer(column.buffers()[1], np.int32)[column.offset :][: len(column) + 1]
    return data[offsets[0] : offsets[-1]], np.diff(offsets).astype(length_type)


def _column(values: Array) -> Any:
    import pyarrow as pa

    # pa.array would import pandas, where it is installed.
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _batch(rounds: Rounds, first_round: int) -> Any:
    import pyarrow as pa

    count, seats = rounds.outcomes.shape

    def each_seat(values: Array) -> Any:
        return _column(values if seats == 1 else values.repeat(seats))

    columns = {"round": each_seat(np.arange(first_round, first_round + count))}
    if seats > 1:
        columns["seat"] = _column(np.tile(np.arange(1, seats + 1, dtype=np.uint8), count))
    if rounds.places is not None:
        columns["shoe_round"] = each_seat(rounds.places + np.uint8(1))
    if rounds.lengths is None:
        kind, buffers = pa.binary(rounds.deals.shape[1]), [rounds.deals]
    else:
        offsets = np.zeros(count * seats + 1, np.int32)
        np.cumsum(rounds.lengths, dtype=np.int32, out=offsets[1:])
        kind, buffers = pa.binary(), [offsets, rounds.deals]
    columns["deal"] = pa.Array.from_buffers(
        kind, count * seats, [None, *map(pa.py_buffer, buffers)]
    )
    columns["outcome"] = _column(rounds.outcomes.ravel())
    if rounds.wins is not None:
        columns["win"] = _column(rounds.wins)
    schema = pa.schema(
        [pa.field(name, each.type, nullable=False) for name, each in columns.items()]
    )
    return pa.record_batch(list(columns.values()), schema=schema)
