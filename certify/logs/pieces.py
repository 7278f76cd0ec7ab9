"""From batches of a log's rows to sorted runs. This is what a worker runs."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from certify.columns import Columns, joined
from certify.inputs.arrow import Arrow, pa
from certify.inputs.cells import RowBatch
from certify.inputs.conventions import Convention
from certify.inputs.spool import runs_of
from certify.logs.amounts import Amounts
from certify.logs.money_columns import MoneyForm, MoneyReader
from certify.logs.rows import RowReader
from certify.logs.suitless import Suitless
from certify.logs.translation import Translation
from certify.logs.unknown import UnknownValue
from certify.scratch.files import Scratch
from certify.scratch.sorting import Run
from games.registry import compile_table
from games.table import Table

_RUN_ROWS = 1 << 19


@dataclass(frozen=True)
class LogPiece:
    """Its rows and labels are numbered from 0."""

    count: int
    """Of the file's rows. Each may hold several steps."""
    rows: Any
    ids: dict[str, Any]
    """For rounds and accounts: what a `RowIndex` holds."""
    accounts: Any
    """Each key, and a row that holds it. These three are arrays until they are stored."""
    labels: dict[str, list[str]]
    signs: Set[str] = frozenset()
    """Of currencies."""
    unknown: Sequence[UnknownValue] = ()
    period: tuple[int, ...] = ()
    """Its first and last time, if it has any."""


@dataclass(frozen=True)
class LogParser:
    table: Table
    translation: Translation
    money: MoneyForm
    date_format: str | None
    stake_unit: str
    suitless: Suitless | None
    notes: Sequence[str]

    @property
    def columns(self) -> list[str]:
        return sorted(self.translation.origins)

    @property
    def places(self) -> list[int]:
        return self.translation.places

    def pieces(
        self, batches: Iterator[RowBatch], dates: Convention, decimals: Convention
    ) -> Iterator[LogPiece]:
        signs: set[str] = set()
        amounts = Amounts(*self.money, decimals, None if "currency" in self.columns else signs)
        model = compile_table(self.table)
        money = MoneyReader(amounts, self.translation.layout, bool(model.log.steps))
        reader = RowReader(model, money, dates, self.date_format, self.suitless)
        while piece := self._piece(reader, batches):
            yield replace(piece, signs=signs)

    def _piece(self, reader: RowReader, batches: Iterator[RowBatch]) -> LogPiece | None:
        """Takes batches until it has enough for a run."""
        reader.labels, parts, lines, count = {}, [], [], 0
        ids: dict[str, list[Arrow]] = {n: [] for n in ("round", "account") if n in self.columns}
        reader.unknown = []
        for batch in batches:
            cells = {name: self.translation.cells(batch, name) for name in self.columns}
            parts.append(part := reader.read(cells))
            in_batch = part.get("row", np.arange(len(batch.lines), dtype=np.int32))
            part["row"] = in_batch + np.int32(count)
            count += len(batch.lines)
            lines.append(batch.lines)
            ids["round"].append(self.translation.shown_id(batch, cells["round"]))
            if "account" in ids:
                ids["account"].append(cells["account"].text)
            if count >= _RUN_ROWS:
                break
        if not count:
            return None
        rows = joined(parts)
        keys, firsts = np.unique(rows.get("account", np.zeros(0)), return_index=True)
        runs = runs_of(np.ones(count, np.int32), np.concatenate(lines))
        return LogPiece(
            count,
            rows,
            {name: (pa.concat_arrays(own), runs) for name, own in ids.items()},
            (keys, rows["row"][firsts].astype(np.int64)) if "account" in rows else None,
            {name: labels.met() for name, labels in reader.labels.items()},
            unknown=reader.unknown,
            period=_period(rows),
        )

    def stored(self, piece: LogPiece, scratch: Scratch) -> LogPiece:
        ids = {name: scratch.put(each) for name, each in piece.ids.items()}
        accounts = piece.accounts and scratch.put(piece.accounts)
        return replace(piece, rows=Run.of(piece.rows, "key", scratch), ids=ids, accounts=accounts)


def _period(rows: Columns) -> tuple[int, ...]:
    times = rows.get("time", rows.get("closed_at"))
    if times is None or not (last := int(times.max())):
        return ()
    return int(times.min()) or int(times[times > 0].min()), last
