"""The sheets of an xlsx workbook, as tab-separated rows."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from certify.inputs.containers import damage_in
from certify.inputs.faults import Fault
from certify.inputs.limits import MAX_SHARED_TEXT_BYTES, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from certify.inputs.streams import ByteStream, chunks_of
from certify.inputs.text import Text, as_cell

_CELL = re.compile(rb"<(?:\w+:)?c[\s>]")
_ROW = re.compile(rb"<(?:\w+:)?row[\s/>]")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["'][^<>]{0,500}(?<!/)>""")
_PROMISED = re.compile(rb"""uniqueCount\s*=\s*["'](\d+)""")
_EXCEL_DIGITS = 15


def sheets(path: Path) -> Iterator[tuple[str, Text]]:
    """Each worksheet's name and rows. A line is a row of the sheet."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with path.open("rb") as file:
        with damage_in("xlsx"):
            _check_size(path)
            book = CalamineWorkbook.from_filelike(file)
        for sheet in book.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                yield sheet.name, Text(ByteStream(_rows(book, sheet.name)), "\t")


def _check_size(path: Path) -> None:
    """A sheet is loaded whole, as the rectangle from A1 to its furthest cell."""
    too_large = Fault(
        f"the workbook is too large: a sheet may span {MAX_SHEET_CELLS:,} cells, and all may "
        f"unpack to {MAX_WORKBOOK_BYTES >> 20} MiB. Save it as CSV."
    )
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        shared = sum(e.file_size for e in entries if "sharedstrings" in e.filename.lower())
        if sum(e.file_size for e in entries) > MAX_WORKBOOK_BYTES or shared > MAX_SHARED_TEXT_BYTES:
            raise too_large
        for entry in entries:
            cells = rows = columns = in_row = ended = 0
            held = b""
            with archive.open(entry) as part:
                for chunk in chunks_of(part):
                    text, _, tail = (held + chunk).rpartition(b"<")
                    held = b"<" + tail[:1000]
                    cells += (here := len(_CELL.findall(text)))
                    if here > text.count(b"<c r="):  # Cells that do not say where they are.
                        lengths = [len(_CELL.findall(row)) for row in _ROW.split(text)]
                        lengths[0] += in_row
                        columns, in_row = max(columns, *lengths), lengths[-1]
                        ended += len(lengths) - 1
                    if any(int(count) > MAX_SHEET_CELLS for count in _PROMISED.findall(text)):
                        raise too_large
                    if places := _PLACE.findall(text):
                        letters, numbers = zip(*places, strict=True)
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *map(_column_number, set(letters)))
                    if cells and max(cells, max(rows, ended) * columns) > MAX_SHEET_CELLS:
                        raise too_large


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


def _rows(book: Any, name: str) -> Iterator[bytes]:
    with damage_in("xlsx"):
        sheet = book.get_sheet_by_name(name)
        for row in sheet.iter_rows() if sheet.height else ():
            yield ("\t".join(map(_cell, row)) + "\n").encode(errors="replace")


def _cell(value: object) -> str:
    if not isinstance(value, float | int) or isinstance(value, bool):
        return as_cell(str(value))
    if abs(value) >= 10**_EXCEL_DIGITS:
        return f"{value:.{_EXCEL_DIGITS - 2}e}"  # So that it is refused as having lost digits.
    return repr(value).removesuffix(".0")
