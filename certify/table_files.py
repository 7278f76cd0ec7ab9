"""Tables whose keys name a CSV file or a workbook. The one reader reads those too."""

import re
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from certify.errors import InputError
from certify.inputs.cells import Cells, strings
from certify.inputs.data import Hints
from certify.inputs.decimals import MARKS, UNCLEAR, amount, decimal_mark, without_currency
from certify.inputs.faults import Fault, plain
from certify.inputs.opening import open_files
from certify.inputs.tables import FileTable
from certify.logs.header import find_columns
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace
from games.loading import read_table, shipped_table
from games.numbers import spell_amount

MOST_ROWS = 1_000_000
_PLAIN = re.compile(r"\d{1,20}(\.(\d\d?|\d{4,20}))?")
_NO_NUMBER = "is not a number of 0 or more. If this is a row of totals, remove it."


def read_columns(path: str, names: Sequence[str]) -> dict[str, str]:
    """As `games.loading.ColumnReader` describes."""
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


named_table = partial(shipped_table, read_columns=read_columns)
table_in = partial(read_table, read_columns=read_columns)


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
    return spell_amount(number) + "%" * text.endswith("%")
