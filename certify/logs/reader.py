"""What is known of one table's log once it has been read, with its runs sorted by round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from certify.errors import InputError
from certify.inputs.decimals import is_currency
from certify.inputs.faults import Fault, blamed_on, plain
from certify.inputs.scanning import Scan
from certify.logs.labels import Accounts, LabelNumbers, merged_accounts
from certify.logs.pieces import LogParser
from certify.logs.row_index import RowIndex
from certify.logs.suitless import Suitless
from certify.logs.unknown import UnknownValue
from certify.scratch.files import Stored
from certify.scratch.sorting import Run
from certify.scratch.workspace import Workspace
from games.table import Table
from rng.arrays import Array

_MOST_ROWS = 1 << 30


@dataclass
class LogReader:
    name: str
    table: Table
    table_name: str | None = None
    """As the export has it."""
    runs: list[Run] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    suitless: Suitless | None = None
    notes: list[str] = field(default_factory=list)
    row_index: RowIndex = field(default_factory=RowIndex)
    accounts: Accounts = field(default_factory=lambda: Accounts(RowIndex()))
    """They have their numbers only after `number_accounts`."""
    labels: dict[str, LabelNumbers] = field(default_factory=dict)
    parts: list[tuple[int, str]] = field(default_factory=list)
    """The first row of each file or sheet, and its name."""
    signs: set[str] = field(default_factory=set)
    """Of currencies, in the amounts or the header of any log that has no currency column."""
    unknown: list[UnknownValue] = field(default_factory=list)
    period: tuple[int, ...] = ()
    """The first and last time, if there are any."""
    _accounts: list[tuple[int, Stored[tuple[Array, Array]]]] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, table: Table, scans: Sequence[Scan]) -> "LogReader":
        """From the table's scans, once they have been read."""
        reader = cls(name, table)
        for scan in scans:
            reader._take(scan)
        by_name = {name: labels.renumbering() for name, labels in reader.labels.items()}
        reader.runs = [
            replace(run, renumbered={n: by_name[n][met] for n, met in run.renumbered.items()})
            for run in reader.runs
        ]
        return reader

    @property
    def channels(self) -> list[str]:
        return self.labels["channel"].names() if "channel" in self.labels else []

    @property
    def currencies(self) -> list[str | None]:
        """By number. A log with no such column has one, with no name."""
        if "currency" not in self.labels:
            return [None]
        return [name.upper() or "(no currency)" for name in self.labels["currency"].spellings()]

    def number_accounts(self, workspace: Workspace) -> None:
        if "account" in self.columns:
            stored = workspace.start(merged_accounts, self._accounts, workspace.scratch)()
            self.accounts = replace(self.accounts, stored=stored)

    def _take(self, scan: Scan) -> None:
        """Numbers the rows and labels of one file or sheet, after those of the ones before."""
        assert isinstance(scan.parser, LogParser)
        self.parts.append((self.row_index.rows, scan.table.name))
        self.columns, self.suitless = scan.parser.columns, scan.parser.suitless
        self.notes += [note for note in scan.parser.notes if note not in self.notes]
        signs = {sign for _, piece in scan.pieces for sign in piece.signs}
        if "currency" not in self.columns:
            self.signs |= signs or set(filter(is_currency, [scan.parser.stake_unit]))
        for line, piece in scan.pieces:
            try:
                met = {
                    name: np.array(
                        [*map(self.labels.setdefault(name, LabelNumbers(name)).number, own)]
                    )
                    for name, own in piece.labels.items()
                }
            except ValueError as error:
                raise InputError(f"{plain(scan.table.name, 500)}: a label {error}") from None
            self.runs.append(
                replace(piece.rows, added={"row": self.row_index.rows}, renumbered=met)
            )
            self._accounts.append((self.row_index.rows, piece.accounts))
            self.period = joined_period([self.period, piece.period])
            self.unknown += [
                replace(each, line=line + each.line, file=scan.table.name) for each in piece.unknown
            ]
            for name, ids in piece.ids.items():
                index = self.row_index if name == "round" else self.accounts.names
                index.add(piece.count, line, ids)
        if self.row_index.rows > _MOST_ROWS:
            raise InputError(f"an audit takes {_MOST_ROWS:,} rows at most. Audit the log in parts.")

    def rename_files(self, renamed: Mapping[str, str]) -> None:
        """Gives the files that were read other names."""
        for at, (row, part) in enumerate(self.parts):
            old = max(filter(part.startswith, renamed), key=len)  # a sheet or member, or the file
            self.parts[at] = row, renamed[old] + part.removeprefix(old)


def joined_period(periods: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    times = [time for period in periods for time in period]
    return (min(times), max(times)) if times else ()


def check_alike(scans: Sequence[Scan]) -> None:
    """The files of one table must show the same things."""
    first = scans[0].parser
    for scan in scans:
        assert isinstance(first, LogParser)
        assert isinstance(scan.parser, LogParser)
        with blamed_on(scan.table.name):
            if odd := {*first.columns} ^ {*scan.parser.columns}:
                fix = f"Audit them apart, or leave it out with --map {min(odd)}="
                raise Fault(f"only some of the logs have the column {min(odd)}. {fix}")
            if first.suitless != scan.parser.suitless:
                fix = 'Audit them apart, or give a layout with cards = "points".'
                raise Fault(f"the logs do not all show as much of each card. {fix}")
