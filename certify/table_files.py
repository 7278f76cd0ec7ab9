"""Tables whose keys name a CSV file or a workbook. Those are read as a vendor's files are."""

import csv
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.inputs.cells import Cells, spelt, strings
from certify.inputs.data import Hints
from certify.inputs.decimals import MARKS, UNCLEAR, amount, decimal_mark, without_currency
from certify.inputs.delimited import Delimited
from certify.inputs.faults import Fault, listed, plain
from certify.inputs.opening import open_files
from certify.inputs.tables import FileTable
from certify.inputs.text import plain_lines
from certify.inputs.workbooks import Sheet
from certify.logs.header_search import find_columns
from certify.scratch.files import Scratch, Stored
from certify.scratch.workspace import Workspace
from games.grids import RANGE, Grid, Place
from games.loading import FileReaders, read_table, shipped_table
from games.numbers import spell_amount

MOST_ROWS = 1_000_000
_MOST_GRID_BYTES = 1 << 24
_PLAIN = re.compile(r"\d{1,20}(\.(\d\d?|\d{4,20}))?")
_NO_NUMBER = "is not a number of 0 or more. If this is a row of totals, remove it."


def read_columns(path: str, names: Sequence[str]) -> dict[str, str]:
    """As `games.loading.FileReaders` describes."""
    with tempfile.TemporaryDirectory(prefix="certify-") as folder:
        workspace, read = Workspace(Scratch(folder)), partial(_columns_in, names)
        ((source, opened),) = open_files([str(Path(path))], Hints(), workspace, read)
        if len(opened.tables) != 1:
            raise InputError(
                f"{plain(path, 500)}: {len(opened.tables) or 'none'} of its sheets or members have "
                f"the columns {' and '.join(names)}. Exactly one must."
            )
        file = f"{plain(Path(path).name, 200)}, SHA-256 {source.checksums()['sha256']}"
    return {**opened.tables[0], "file": file}


def read_grid(named: str) -> Grid:
    """`named` is a file, and then perhaps a sheet and a range, as in "par.xlsx#Base!B3:F60"."""
    path, _, part = (
        (named, "", "") if Path(named).is_file() or "#" not in named else named.rpartition("#")
    )
    cells = RANGE.fullmatch(part.rpartition("!")[2])
    title = part.rpartition("!")[0] if cells else part
    with tempfile.TemporaryDirectory(prefix="certify-") as folder:
        ((source, opened),) = open_files(
            [str(Path(path))], Hints(), Workspace(Scratch(folder)), _cells_in
        )
        checksum = source.checksums()["sha256"]
    grids = [
        each for each in opened.tables if each.source.casefold() == title.casefold() or not title
    ]
    if len(grids := [each for each in grids if each.cells or title]) != 1:
        sheets = listed((plain(each.source) for each in opened.tables if each.source), 30)
        cause = (
            f"it has no sheet named {plain(title)}" if title else "it has several parts, or none"
        )
        fix = (
            f" Its sheets are {sheets}. Name one, as in {Path(path).name}#SHEET." if sheets else ""
        )
        raise InputError(f"{plain(path, 500)}: {cause}.{fix}")
    file = plain(Path(path).name + (f"#{part}" if part else ""), 200)
    grid = replace(grids[0], source=f"{file}, SHA-256 {checksum}")
    return grid.within(cells) if cells else grid


_READERS = FileReaders(read_columns, read_grid)
named_table = partial(shipped_table, readers=_READERS)
table_in = partial(read_table, readers=_READERS)


def _cells_in(rows: FileTable, scratch: Scratch) -> Grid:
    """Its `source` is the title of its sheet, if it has one."""
    cells: dict[Place, str] = {}
    for row, texts in enumerate(_rows_in(rows)):
        cells |= {(row, at): text.strip() for at, text in enumerate(texts) if text.strip()}
    sheet = rows if isinstance(rows, Sheet) else None
    spoilt = sheet.spoilt if sheet else {}
    return Grid(
        plain(rows.name, 500),
        cells | dict.fromkeys(spoilt, "#"),
        sheet.title if sheet else "",
        spoilt,
    )


def _rows_in(rows: FileTable) -> Iterable[Iterable[str]]:
    if isinstance(rows, Sheet):
        return (map(spelt, row) for row in Stored[list[list[Any]]](rows.file).load())
    if not isinstance(rows, Delimited) or rows.stop > _MOST_GRID_BYTES:
        raise Fault("this is not a sheet of a table. Save it as CSV or xlsx, of 16 MiB at most.")
    text = plain_lines(rows.file.bytes_at(rows.start, rows.stop - rows.start)).decode(
        errors="replace"
    )
    return csv.reader(
        text.split("\n"), delimiter=max(",;\t|", key=text.count), skipinitialspace=True
    )


def _columns_in(names: Sequence[str], rows: FileTable, scratch: Scratch) -> dict[str, str]:
    if type(rows) is FileTable:
        raise Fault("this is not text. Save it as CSV or xlsx.")
    spellings = {n: name for name in names for n in (name, f"{name}s", name.removesuffix("s"))}
    table, _, places = find_columns(rows, spellings, names)
    table.check(places.values())
    found: list[Cells] = []
    for batch in table.batches(table.whole(), [*places.values()]):
        found += [Cells(n, batch.columns[places[n]], batch.lines + table.base_line) for n in names]
        if sum(map(len, found)) > MOST_ROWS * len(names):
            raise Fault(f"it has over {MOST_ROWS:,} rows. Join the rows that pay the same.")
    texts = [strings(cells.text) for cells in found]
    marks = {decimal_mark(e) for own in texts for e in {*own} if not UNCLEAR.fullmatch(e)} - {""}
    if not marks and table.separator == ",":  # a decimal comma would have led to semicolons
        marks = {"."}
    way = MARKS.index(marks.pop()) if len(marks) == 1 else None
    columns: dict[str, list[str]] = {name: [] for name in names}
    for cells, own in zip(found, texts, strict=True):
        parse = partial(_number, 0 if cells.is_typed else way)
        is_plain = all(map(_PLAIN.fullmatch, own))
        columns[cells.name] += own if is_plain else cells.each(parse, object).tolist()
    return {name: " ".join(numbers) for name, numbers in columns.items()}


def _number(way: int | None, text: str) -> str:
    """`way` is the place of the decimal mark in MARKS, if the file shows it.

    >>> _number(1, "1.000"), _number(None, "2,5x"), _number(None, "1e-07"), _number(None, "25%")
    ('1000', '2.5', '0.0000001', '25%')
    """
    if re.fullmatch(r"\d+/\d+", text):
        return text
    try:
        digits, currency = without_currency(text.strip("xX\N{MULTIPLICATION SIGN}% "))
        number = amount(digits, way or 0)
    except ValueError:
        raise ValueError(_NO_NUMBER) from None
    if currency:
        raise ValueError("is an amount of money. Divide it by the stake.")
    if way is None and UNCLEAR.fullmatch(digits):
        raise ValueError("could hold a decimal mark or a thousands separator. Save it as xlsx.")
    return spell_amount(number) + ("%" if text.endswith("%") else "")
