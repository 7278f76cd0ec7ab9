"""Every row at fault: kept on disk, grouped by cause, and written out as Parquet and CSV."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from certify.columns import Columns, picked
from certify.folder import Folder
from certify.inputs.arrow import arrow_csv, pa, pc, pq
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.settling.block import MISPAID
from certify.jobs.audit.settling.examples import example
from certify.jobs.audit.settling.naming import SharedTraitSearch
from certify.jobs.audit.settling.rulebook import Cause
from certify.jobs.audit.settling.variants import VariantSearch
from certify.jobs.money import RULES, joined_sum, split_sum
from certify.jobs.spreadsheets import as_spreadsheet_text
from certify.logs.reader import LogReader
from certify.scratch.files import Scratch, Stored
from games.model import Model
from games.table import Rounding
from reports.audit import Example, FaultGroup
from rng.arrays import Array

FILES = ("findings.parquet", "findings.csv")
_EXAMPLES = 3
_TEXTS = ("kind", "cause", "round", "bet", "file")
_USERS_TEXT = {"table", "round", "file", "currency", "account"}
_AMOUNTS = {"stake": "stake", "paid": "payout", "due": "due"}


class SharedColumns(NamedTuple):
    """For an export of several tables, whose lists of faults are joined into one."""

    decimals: int
    """The most that any table's amounts have."""
    names: frozenset[str]
    """The columns that any table's log has."""


@dataclass
class _Group:
    count: int = 0
    over: int = 0
    under: int = 0
    last: tuple[int, str] = (0, "")
    """The time and the round."""
    earliest: list[tuple[int, Example]] = field(default_factory=list)
    variant: VariantSearch = field(default_factory=VariantSearch)
    shared: SharedTraitSearch = field(default_factory=SharedTraitSearch)


class FaultList:
    def __init__(self, setup: LogSetup, reader: LogReader, scratch: Scratch) -> None:
        self._setup, self._reader, self._scratch, self._money = setup, reader, scratch, setup.money
        self._stored: list[tuple[Cause, str | None, Stored[Columns]]] = []

    @property
    def _model(self) -> Model:
        return self._setup.model

    def __bool__(self) -> bool:
        return bool(self._stored)

    def __contains__(self, cause: Cause) -> bool:
        return any(cause == stored for stored, *_ in self._stored)

    def add(self, cause: Cause, rows: Columns, only_if: str | None = None) -> None:
        """`only_if` names a way of reading the log under which alone these rows are at fault."""
        if len(rows["row"]):
            self._stored.append((cause, only_if, self._scratch.put(rows)))

    def _faults(
        self, rule: Rounding, reading: str | None, waived: Collection[Cause]
    ) -> Iterator[tuple[Cause, Columns]]:
        for cause, only_if, stored in sorted(self._stored, key=lambda each: each[0]):
            if cause in waived or only_if not in (None, reading):
                continue
            rows = stored.load()
            if cause != MISPAID:
                yield cause, rows
                continue
            rows = picked(rows, rows["fits"] >> RULES.index(rule) & 1 == 0)
            rows["due"] = self._money.rounded(rule, rows["due"], rows["inexact"])
            kinds = [each.family for each in self._model.settlements]
            for kind in dict.fromkeys(kinds[bet] for bet in np.unique(rows["bet"])):
                among = np.array([each == kind for each in kinds])[rows["bet"]]
                words = f"A bet on {kind} was paid the wrong amount"
                yield Cause(cause.kind, words), picked(rows, among)

    def write(
        self,
        folder: Folder,
        rule: Rounding,
        reading: str | None,
        waived: Collection[Cause],
        victims: Mapping[int, str],
        lines: Array,
        shared: SharedColumns | None,
    ) -> list[FaultGroup]:
        """`victims` are accounts whose luck failed, each with what the report calls it. `lines`
        counts how all settled bets ended. With `shared`, the files also name the table."""
        mispaid = np.zeros_like(lines)
        groups: dict[tuple[Cause, int], _Group] = {}
        decimals, logged = shared or (self._money.decimals, self._setup.columns)
        amount, texts = pa.decimal128(38, decimals), ("table", *_TEXTS) if shared else _TEXTS
        fields = [*((n, pa.string()) for n in texts), ("line", pa.int64())]
        schema = pa.schema([*fields, *((name, amount) for name in _AMOUNTS)])
        currencies, named = self._reader.currencies, "account" in logged
        if "currency" in logged:
            schema = schema.append(pa.field("currency", pa.string()))
        with_names = schema.append(pa.field("account", pa.string())) if named else schema
        with ExitStack() as stack:
            binary, text = (stack.enter_context(folder.writing(name)) for name in FILES)
            parquet = pq.ParquetWriter(binary, schema, write_page_checksum=True)
            stack.enter_context(parquet)
            csv = stack.enter_context(arrow_csv.CSVWriter(text, with_names))

            def write_csv(columns: dict[str, Any], numbers: Array) -> None:
                typed = columns | {"account": self._accounts(numbers)}
                inert = {
                    name: as_spreadsheet_text(typed[name]) for name in typed.keys() & _USERS_TEXT
                }
                csv.write_table(pa.table(typed | inert, with_names))

            for cause, rows in self._faults(rule, reading, waived):
                columns = self._columns(cause, rows, amount)
                parquet.write_table(pa.table(columns, schema))
                write_csv(columns, rows["row"])
                if "line" in rows:
                    np.add.at(mispaid, rows["line"], 1)
                # Money is never added across currencies. Rows with no known harm stay together.
                currency = rows["currency"] if "due" in rows else np.full(len(rows["row"]), -1)
                for each in np.unique(currency).tolist():
                    own = np.flatnonzero(currency == each)
                    cells = {name: column.take(own) for name, column in columns.items()}
                    group, faulty = groups.setdefault((cause, each), _Group()), picked(rows, own)
                    self._count(group, faulty, cells)
                    group.variant.add(self._model, cause.words, faulty)
                    group.shared.add(self._setup, cause.kind, faulty)
            if victims:
                firsts = self._reader.accounts.first_rows(list(victims))
                columns = self._columns(Cause("selective-rigging", ""), {"row": firsts}, amount)
                causes = [f"The first listed bet of {name}" for name in victims.values()]
                write_csv(columns | {"cause": pa.array(causes)}, firsts)
        return [
            FaultGroup(
                kind=cause.kind,
                cause=cause.words,
                count=group.count,
                overpaid=self._money.in_currency(max(0, currency)).spell(group.over, comma=""),
                underpaid=self._money.in_currency(max(0, currency)).spell(group.under, comma=""),
                harm_known=currency >= 0,
                currency=currencies[currency] if currency >= 0 else None,
                last_round=group.last[1],
                examples=[each for _, each in group.earliest],
                shared=group.shared.found(self._setup, group.count),
                variant=group.variant.found(mispaid, lines),
            )
            for (cause, currency), group in sorted(groups.items())
        ]

    def _accounts(self, rows: Array) -> Any:
        if "account" in self._reader.columns:
            return self._reader.accounts.of_rows(rows)
        return pa.nulls(len(rows), pa.string())

    def _columns(self, cause: Cause, rows: Columns, amount: Any) -> dict[str, Any]:
        count, (starts, names) = len(rows["row"]), zip(*self._reader.parts, strict=True)
        rounds, lines = self._reader.row_index.of(rows["row"])
        bets = pa.array([each.bet for each in self._model.settlements])
        names = tuple(name.encode(errors="replace").decode() for name in names)
        columns = {
            "table": pa.repeat(self._reader.name, count),
            "kind": pa.repeat(cause.kind, count),
            "cause": pa.repeat(cause.words, count),
            "round": rounds,
            "bet": bets.take(rows["bet"]) if "bet" in rows else pa.nulls(count, pa.string()),
            "file": pa.array(names).take(np.searchsorted(starts, rows["row"], "right") - 1),
            "line": pa.array(lines),
        }
        numbers = rows.get("currency", pa.nulls(count, pa.int32()))
        columns["currency"] = pa.array(self._reader.currencies, pa.string()).take(numbers)
        kept = (self._money.in_currency(n).decimals for n in range(len(self._reader.currencies)))
        scales = pa.array([10 ** (amount.scale - each) for each in kept], pa.decimal128(10, 0))
        scales = scales.take(rows.get("currency", np.zeros(count, np.int32)))
        for name, ours in _AMOUNTS.items():
            whole = pa.array(rows[ours]) if ours in rows else pa.nulls(count, pa.int64())
            scaled = pc.multiply(whole.cast(pa.decimal128(19, 0)), scales)
            columns[name] = scaled.cast(pa.decimal128(38, 0)).view(amount)
        return columns

    def _count(self, group: _Group, rows: Columns, columns: dict[str, Any]) -> None:
        group.count += len(rows["row"])
        times, order = rows["time"].tolist(), np.argsort(rows["time"], kind="stable")
        if times[order[-1]] >= group.last[0]:
            group.last = times[order[-1]], columns["round"][order[-1]].as_py()
        if "due" in rows:
            gap = rows["payout"] - rows["due"]
            group.over += joined_sum(*split_sum(gap[gap > 0]))
            group.under += joined_sum(*split_sum(-gap[gap < 0]))
        for at in order[:_EXAMPLES].tolist():
            where = {name: columns[name][at].as_py() for name in ("round", "bet", "file", "line")}
            words = example(self._setup, {name: column[at] for name, column in rows.items()})
            group.earliest.append((times[at], Example(**where, words=words)))
        group.earliest = sorted(group.earliest, key=lambda each: each[0])[:_EXAMPLES]
