"""The sheets of an xlsx workbook."""

import re
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any
from xml.etree import ElementTree

import numpy as np

from certify.inputs.cells import RowBatch, array_of, spelt
from certify.inputs.delimited import filled_cells
from certify.inputs.faults import Fault, damage_in, quoted
from certify.inputs.limits import MAX_SHARED_TEXT_BYTES, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from certify.inputs.tables import WHOLE_ROW, FileTable, Span, TextRecord, first_few
from certify.scratch.files import CHUNK, File, Scratch, Stored

_CELL = re.compile(rb"<(?:\w+:)?c[\s>]")
_ROW = re.compile(rb"<(?:\w+:)?row[\s/>]")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["'][^<>]{0,500}(?<!/)>""")
_PROMISED = re.compile(rb"""uniqueCount\s*=\s*["'](\d+)""")
_EXCEL_DIGITS = 15
_SPOILT = re.compile(
    rb"""<(?:\w+:)?c\s(?=[^>]*?\br=["']([A-Z]+)(\d+))(?:[^>]*\bt=["']e["']|(?![^>]*\bt=["'](?:str|inl))"""
    rb"""[^>]*>\s*<(?:\w+:)?(f)\b(?:[^>]*/>|[^<]*</[^>]*>)\s*+(?!<(?:\w+:)?v>[^<]))"""
)
"""A cell that holds an error, or a formula with no value. calamine would read it as empty."""


@dataclass(frozen=True, kw_only=True)
class Sheet(FileTable):
    """Its file is a list of its rows, in the scratch folder. A line is a row of the sheet."""

    title: str
    spoilt: dict[tuple[int, int], str]
    """By row and column: what is wrong with a cell."""
    form = "xlsx"

    def spans(self, size: int) -> list[Span]:
        return [self.whole()]

    def records(self, separator: str) -> list[TextRecord]:
        rows = (
            [
                spelt((self.spoilt.get((at, n)) and "0") or cell).strip()
                for n, cell in enumerate(row)
            ]
            for at, row in enumerate(Stored[list[list[Any]]](self.file).load())
        )
        return first_few(
            TextRecord(n + 1, n, "\t".join(r), r) for n, r in enumerate(rows) if any(r)
        )

    def check(self, places: Collection[int]) -> None:
        for (row, place), fault in self.spoilt.items():
            if row >= self.start and (place in places or WHOLE_ROW in places):
                raise Fault(fault, row + 1)

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        every = Stored[list[list[Any]]](self.file).load()
        filled = [n for n in range(span.start, span.stop) if "".join(map(spelt, every[n])).strip()]
        rows = [every[at] for at in filled]
        if WHOLE_ROW in places:
            cells = {WHOLE_ROW: [row[: filled_cells([*map(spelt, row)])] for row in rows]}
        else:
            cells = {place: [row[place] for row in rows] for place in places}
        yield RowBatch({n: array_of(each) for n, each in cells.items()}, np.array(filled, int) + 1)


def sheets(name: str, file: File, scratch: Scratch) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with damage_in("xlsx"), tempfile.TemporaryFile() as copy, zipfile.ZipFile(file.open()) as book:
        sizes = {entry.filename.lower(): entry.file_size for entry in book.infolist()}
        shared = sum(size for part, size in sizes.items() if "sharedstrings" in part)
        if sum(sizes.values()) > MAX_WORKBOOK_BYTES or shared > MAX_SHARED_TEXT_BYTES:
            raise _too_large()
        # calamine refuses zip headers that Excel takes, so it is given a tidy copy.
        with zipfile.ZipFile(copy, "w") as tidy:
            spoilt = {p.rpartition("/")[2]: _copied(book, tidy, p) for p in book.namelist()}
        links, index = (book.read(f"xl/{p}") for p in ("_rels/workbook.xml.rels", "workbook.xml"))
        parts = {e.get("Id"): e.get("Target", "") for e in ElementTree.fromstring(links)}
        part_of = {
            e.get("name"): next((parts[v] for k, v in e.items() if k.endswith("}id")), "")
            for e in ElementTree.fromstring(index).iterfind(".//{*}sheet")
        }
        copy.seek(0)
        for sheet in (opened := CalamineWorkbook.from_filelike(copy)).sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                rows = opened.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                yield Sheet(
                    name=f"{name}, sheet {sheet.name}",
                    file=scratch.put([[*map(_cell, row)] for row in rows]).file,
                    stop=len(rows),
                    title=sheet.name,
                    spoilt=spoilt[part_of[sheet.name].rpartition("/")[2]],
                )


def _too_large() -> Fault:
    return Fault(
        f"the workbook is too large: a sheet may span {MAX_SHEET_CELLS:,} cells, and all may "
        f"unpack to {MAX_WORKBOOK_BYTES >> 20} MiB, with {MAX_SHARED_TEXT_BYTES >> 20} MiB of "
        "shared text. Save it as CSV."
    )


def _copied(book: zipfile.ZipFile, tidy: zipfile.ZipFile, name: str) -> dict[tuple[int, int], str]:
    """Gives the part's spoilt cells. A sheet is loaded whole, as the rectangle from A1 to its
    furthest cell, so that is measured here."""
    cells = rows = columns = in_row = ended = 0
    held, spoilt = b"", {}
    with book.open(name) as part, tidy.open(name, "w") as copy:
        for chunk in chain(iter(partial(part.read, CHUNK), b""), [b""]):
            copy.write(chunk)
            held += chunk
            cut = max(
                (m.start() for m in _CELL.finditer(held, max(0, len(held) - 9999))), default=0
            )
            text, held = (held[:cut], held[cut:]) if chunk and cut else (held, b"")
            cells += (here := len(_CELL.findall(text)))
            if here > text.count(b"<c r="):  # cells that do not say where they are
                lengths = [len(_CELL.findall(row)) for row in _ROW.split(text)]
                lengths[0] += in_row
                columns, in_row, ended = (
                    max(columns, *lengths),
                    lengths[-1],
                    ended + len(lengths) - 1,
                )
            if places := _PLACE.findall(text):
                letters, numbers = zip(*places, strict=True)
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *map(_column_number, set(letters)))
            spanned = max(cells, max(rows, ended) * columns) if cells else 0
            if max([spanned, *map(int, _PROMISED.findall(text))]) > MAX_SHEET_CELLS:
                raise _too_large()
            for letter, row, formula in _SPOILT.findall(text):
                what = "a formula with no saved value" if formula else "an error, such as #N/A"
                spoilt[int(row) - 1, _column_number(letter) - 1] = (
                    f"cell {quoted(letter + row)} holds {what}. Correct it, and save the workbook."
                )
    return spoilt


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


def _cell(value: Any) -> Any:
    if isinstance(value, float | int) and abs(value) >= 10**_EXCEL_DIGITS:
        return f"{value:.{_EXCEL_DIGITS - 2}e}"  # so that it is refused as having lost digits
    return None if value == "" else value
