"""Reads logs in any of the containers that `verify` takes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from certify.errors import InputError
from certify.inputs import parquet
from certify.inputs.containers import Member, Unpacker
from certify.inputs.data import Hints, ReadingState
from certify.inputs.documents import json_text
from certify.inputs.faults import Fault, NoValues, blamed_on, plain
from certify.inputs.formats import is_json, refuse_foreign
from certify.inputs.sources import Source, files_in, is_covering_document, name_of
from certify.inputs.text import Text, decoded, encoding_of
from certify.inputs.workbooks import sheets
from certify.logs.amounts import Amounts, is_currency
from certify.logs.cells import stretches
from certify.logs.header import find_header
from certify.logs.labels import Accounts, LabelNumbers
from certify.logs.row_index import RowIndex
from certify.logs.rows import RowReader
from certify.logs.spill import Columns
from certify.logs.timestamps import TimestampParser
from games.model import Model
from reports.data_sets import FileFacts

DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = ("day-first", "month-first")
_HEAD = 1 << 16
_MOST_ROWS = 1 << 30


@dataclass(frozen=True)
class Spelling:
    """What the user says of how the logs are written."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    dates: str | None = None


class LogReader:
    """Its attributes are complete once `read` has been run to its end."""

    def __init__(self, model: Model, spelling: Spelling, decimals: int, scratch: Path) -> None:
        self.files: list[FileFacts] = []
        self.columns: list[str] = []
        self.notes: list[str] = []
        self.row_index = RowIndex(scratch / "row index")
        self.accounts = Accounts(scratch / "accounts")
        self.parts: list[tuple[int, str]] = []
        """The first row of each file or sheet, and its name."""
        self._rows = RowReader(model, self.accounts)
        self.signs: set[str] = set()
        """Of currencies, in the amounts or the header of any log that has no currency column."""
        self.model, self._spelling = model, spelling
        self._decimals, self._scratch = decimals, scratch

    @property
    def labels(self) -> dict[str, LabelNumbers]:
        return self._rows.labels

    @property
    def channels(self) -> list[str]:
        return self.labels["channel"].names() if "channel" in self.labels else []

    @property
    def currencies(self) -> list[str | None]:
        """By number. A log with no such column has one, with no name."""
        if "currency" not in self.labels:
            return [None]
        return [name.upper() or "(no currency)" for name in self.labels["currency"].spellings()]

    def numbered(self, blocks: Iterable[Columns]) -> Iterator[Columns]:
        """Labels were numbered as they were met. This numbers them by name, and accounts by key."""
        numbers = {name: labels.renumbering() for name, labels in self.labels.items()}
        for block in blocks:
            block = block | {name: each[block[name]] for name, each in numbers.items()}
            if "account" in block:
                places = np.searchsorted(self.accounts.keys, block["account"])
                block["account"] = places.astype(np.int32)
            yield block

    def read(self, logs: Sequence[str], progress: Callable[[int, int], None]) -> Iterator[Columns]:
        for location in _files(logs):
            with closing(Source(location, progress)) as source, blamed_on(source.name):
                for member in Unpacker(source, self._scratch):
                    yield from self._member(member)
                sums = source.checksums()
            if any(file.checksums == sums for file in self.files):
                raise InputError(f"{plain(source.name, 500)} is given twice. Name each log once.")
            self.files.append(FileFacts(path=source.name, size=source.size, checksums=sums))
        if not self.row_index.rows:
            raise InputError(f"{plain(name_of(logs[0]), 500)}: the log holds no bets.")

    def _member(self, member: Member) -> Iterator[Columns]:
        if member.workbook is None:
            with blamed_on(member.name):
                yield from self._table(member.name, self._text(member))
            return
        with blamed_on(member.name):
            for sheet, text in sheets(member.workbook):
                with blamed_on(name := f"{member.name}, sheet {sheet}"):
                    try:
                        yield from self._table(name, text)
                    except NoValues:
                        self.notes.append(f"{plain(name, 200)} has no log's header: not read.")

    def _text(self, member: Member) -> Text:
        if not (head := member.stream.peek(_HEAD)):
            raise Fault("the file is empty. Ask for it again.")
        if head.startswith(parquet.SIGNATURE):
            return parquet.parquet_text(member.stream.as_file(self._scratch))
        refuse_foreign(head)
        if (encoding := encoding_of(member.stream)) is None:
            raise Fault("this is not text. Save the log as CSV, xlsx, JSON or Parquet.")
        stream = decoded(member.stream, encoding)
        if is_json(stream.peek(_HEAD)):
            return json_text(stream, ReadingState(member.name, Hints(), self._scratch))[0]
        return Text(stream)

    def call_files(self, names: Sequence[str]) -> None:
        """Gives the files that were read other names."""
        renamed = {file.path: name for file, name in zip(self.files, names, strict=True)}
        for at, (row, part) in enumerate(self.parts):
            old = max(filter(part.startswith, renamed), key=len)  # a sheet or member, or the file
            self.parts[at] = row, renamed[old] + part.removeprefix(old)
        self.files = [file.model_copy(update={"path": renamed[file.path]}) for file in self.files]

    def _table(self, name: str, text: Text) -> Iterator[Columns]:
        spelling = self._spelling
        header = find_header(text, self.model.log.columns, spelling.mapping)
        if self.columns and (odd := set(self.columns) ^ header.places.keys()):
            raise Fault(
                f"only some of the logs have the column {min(odd)}. Audit them apart, or leave it "
                f"out with --map {min(odd)}="
            )
        self.columns = sorted(header.places)
        self.parts.append((self.row_index.rows, name))
        signs: set[str] | None = None if "currency" in header.places else set()
        amounts = Amounts(
            self._decimals, DECIMAL_MARKS.get(spelling.decimal or ""), currencies=signs
        )
        timestamps = TimestampParser(DATE_ORDERS.index(spelling.dates) if spelling.dates else None)
        places = list(header.places.items())
        for cells in stretches(
            text.stream, header.separator, header.next_line, header.width, places
        ):
            columns, first = self._rows.read(cells, amounts, timestamps), self.row_index.rows
            self.row_index.add(cells["round"])
            if self.row_index.rows > _MOST_ROWS:
                raise Fault(f"an audit takes {_MOST_ROWS:,} rows at most. Audit the log in parts.")
            yield columns | {"row": np.arange(first, self.row_index.rows, dtype=np.int32)}
        if signs is not None:
            self.signs |= signs or ({header.unit} if is_currency(header.unit) else set())


def _files(logs: Sequence[str]) -> Iterator[str]:
    for location in logs:
        with blamed_on(name_of(location)):
            inside = files_in(location)
        yield from (
            [location] if inside is None else (f for f in inside if not is_covering_document(f))
        )
