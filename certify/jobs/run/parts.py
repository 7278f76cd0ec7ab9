"""Rounds as Parquet, and the pays that let anyone settle them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from certify.evidence import Folder
from games.layout import Layout
from games.rounds import Rounds
from games.table import Table
from rng.arrays import Array

_GROUP_ROWS = 1 << 20


class Part:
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
def open_part(folder: Folder, table: Table, block: int, first_round: int) -> Iterator[Part]:
    with folder.writing(f"outcomes/game={table.name}/part-{block:06}.parquet") as file:
        part = Part(file, first_round)
        try:
            yield part
            part.flush()
        finally:
            part.close()


def _column(values: Array) -> Any:
    # pa.array would import pandas, where it is installed.
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _batch(rounds: Rounds, first_round: int) -> Any:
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
    schema = pa.schema(
        [pa.field(name, each.type, nullable=False) for name, each in columns.items()]
    )
    return pa.record_batch(list(columns.values()), schema=schema)


def write_pays(folder: Folder, layouts: Sequence[Layout]) -> None:
    """A row for each bet on each outcome on which it is offered. A jackpot has no fixed pays."""
    pieces = []
    for layout in layouts:
        descriptions = pa.array(map(layout.game.describe, layout.game.outcomes))
        for settlement in layout.settlements:
            if layout.jackpot_on(settlement):
                continue
            codes = np.flatnonzero(settlement.line_of >= 0)
            lines, places = settlement.lines, settlement.line_of[codes]
            columns = {
                "game": pa.repeat(layout.table.name, len(codes)),
                "bet": pa.repeat(settlement.bet, len(codes)),
                "outcome": codes.astype(np.uint16),
                "description": descriptions.take(codes),
                "result": pa.array([line.name for line in lines]).take(places),
                "staked": np.array([float(line.staked) for line in lines])[places],
                "returned": np.array([float(line.returned) for line in lines])[places],
                "probability": layout.probabilities[codes],
            }
            pieces.append(pa.table(columns))
    if not pieces:
        return
    with folder.writing("pays.parquet") as file:
        pq.write_table(pa.concat_tables(pieces), file, compression="zstd", write_page_checksum=True)
