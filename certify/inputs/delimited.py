"""Text in lines and cells. Regular rows are simply split, or if they hold quotation marks, parsed
by Arrow. Python's csv module parses any others."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from certify.inputs.arrow import Arrow, arrow_csv, pa, pc
from certify.inputs.cells import RowBatch, text_array
from certify.inputs.faults import Fault, quoted
from certify.inputs.limits import MAX_LINE_BYTES
from certify.inputs.splitting import line_bounds, split
from certify.inputs.tables import WHOLE_ROW, FileTable, Span, TextRecord, first_few
from certify.inputs.text import plain_lines
from reports.wording import plural

_BATCH_BYTES, _HEAD_BYTES, _LINE_SHOWN = 3 << 20, 1 << 20, 100_000
_LONG_LINE = 1 << 20
_LINE_END = re.compile(rb"\r\n|\n|\r(?=[^\n])")
_OPEN_QUOTE = "a quotation mark is not closed at the end of its cell. Close or remove it."
csv.field_size_limit(max(MAX_LINE_BYTES, csv.field_size_limit()))


@dataclass(frozen=True, kw_only=True)
class Delimited(FileTable):
    """The file is in UTF-8."""

    separator: str | None = None
    may_cut_lines: bool = False
    """Whether a very long line may be read in pieces."""

    @property
    def base_line(self) -> int:
        return self.first_line

    @cached_property
    def head(self) -> list[TextRecord]:
        """The first lines that hold anything, not yet split."""

        def lines(at: int) -> Iterator[TextRecord]:
            raws = self.file.bytes_at(at, min(_HEAD_BYTES, self.stop - at)).splitlines(True)
            for line, raw in enumerate(raws, self.first_line):
                shown = plain_lines(raw[:_LINE_SHOWN]).decode(errors="replace").rstrip("\n")
                if len(raw) > _LINE_SHOWN:
                    shown = shown[:-100] + re.sub(r"[ ,;\t|][^ ,;\t|]*$", "", shown[-100:])
                elif at + len(raw) == self.start + _HEAD_BYTES:
                    return
                if shown.strip():
                    yield TextRecord(line, at, shown, [])
                at += len(raw)

        return first_few(lines(self.start))

    def records(self, separator: str) -> list[TextRecord]:
        texts = [line.text.replace("\0", "\ufffd") for line in self.head]
        if separator == " ":
            texts = [text.replace("\t", " ").strip() for text in texts]
        reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
        records, taken = [], 0
        for row in reader:
            first, taken = self.head[taken], reader.line_num
            if any(cells := [cell.strip() for cell in row]):
                records.append(TextRecord(first.line, first.offset, first.text, cells))
        return records

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        span.start = at = span.start if span.exact else self._row_from(span.start)
        span.stop = max(at, self._row_from(span.stop))
        while at < span.stop:
            end = min(self._row_from(at + _BATCH_BYTES), span.stop)
            text = self._text(at, end)
            unfinished = text[-1:] != b"\n"
            if not self.may_cut_lines and (unfinished or len(text) > MAX_LINE_BYTES):
                sizes = np.diff(line_bounds(text))
                if unfinished or sizes.max() > MAX_LINE_BYTES:
                    raise Fault(
                        f"a row or value runs on for over {MAX_LINE_BYTES >> 20} MiB. "
                        "Check the file's separators, line ends and quotation marks.",
                        span.lines + int(sizes.argmax()),
                    )
            if WHOLE_ROW in places:
                columns = {WHOLE_ROW: text_array(text, line_bounds(text))}
            else:
                columns = self._regular(self._spaced(text), places)
            if columns:
                lines = np.arange(span.lines, span.lines + len(next(iter(columns.values()))))
                batch, count = RowBatch(columns, lines, unfinished), len(lines) - unfinished
            else:
                batch, end, count = self._irregular(text, end, places, span.lines)
            at, span.stop, span.lines = end, max(end, span.stop), span.lines + count
            yield batch

    def _text(self, start: int, stop: int) -> bytes:
        text = plain_lines(self.file.bytes_at(start, stop - start))
        return text + b"\n" if stop == self.stop and text[-1:] != b"\n" else text

    def _row_from(self, place: int) -> int:
        """Where the first line starts from here on. A task finds the end of its span by the same
        rule as the next task finds its start."""
        for size in (1 << 12, _LONG_LINE if self.may_cut_lines else MAX_LINE_BYTES + 2):
            window = self.file.bytes_at(place - 1, min(size, self.stop - place + 1))
            if end := _LINE_END.search(window):
                return place - 1 + end.end()
            if place - 1 + size >= self.stop:
                return self.stop
        for sign in map(re.escape, f"{self.separator} \t;|,-"):
            if end := re.search(rf"[^{sign}\se]{sign} *(?=[^{sign}\s-]|-\d)".encode(), window):
                return place - 1 + end.end()
        return place

    def _regular(self, text: bytes, places: Sequence[int]) -> dict[int, Arrow]:
        """Empty unless every line is one row with the same number of cells, and holds something."""
        sign, (fewest, most) = self.separator or ",", self.cell_counts
        last = text[text.rfind(b"\n", 0, -1) + 1 :]
        if (quotes := b'"' in text) and (last.count(b'"') % 2 or f'{sign} "'.encode() in text):
            return {}
        width = re.sub(rb'"[^"]*"', b"", last).count(sign.encode()) + 1
        if width < max(fewest, *(place + 1 for place in places)):
            return {}
        wanted = [*places, *range(most, width)]
        if not (columns := (_parsed if quotes else split)(text, sign, width, wanted)):
            return {}
        if any(pc.max(pc.binary_length(each)).as_py() for each in columns[len(places) :]):
            return {}
        may_be_blank = pc.min(pc.binary_length(columns[0])).as_py() == 0
        if may_be_blank and re.search(rf'(?m)^[ \t"{re.escape(sign)}]*\n'.encode(), text):
            return {}
        return dict(zip(places, columns, strict=False))

    def _irregular(
        self, text: bytes, end: int, places: Sequence[int], line: int
    ) -> tuple[RowBatch, int, int]:
        """Reads on past `end` while a quoted cell is open. Gives the new end and the lines read."""
        sign, (fewest, most) = self.separator or ",", self.cell_counts
        texts, furthest = list[str](), min(self.stop, end + MAX_LINE_BYTES)

        def lines(more: bytes) -> Iterator[str]:
            nonlocal end
            while True:
                own = [
                    f"{each}\n" for each in self._spaced(more).decode("latin-1").split("\n")[:-1]
                ]
                texts.extend(own)
                yield from own
                if (quote := self.file.bytes_at(end, furthest - end).find(b'"')) < 0:
                    return
                more = self._text(end, end := self._row_from(end + quote + 1))

        reader = csv.reader(lines(text), delimiter=sign, skipinitialspace=True)
        rows, numbers, taken = [], [], 0
        try:
            for row in reader:
                if reader.line_num > taken + 1 or (row and row[-1].endswith("\n")):
                    # A stray quotation mark must not swallow the rows below it.
                    own = texts[taken : reader.line_num]
                    own = own if sign == " " else [re.sub('" +', '"', each) for each in own]
                    list(csv.reader(own, delimiter=sign, skipinitialspace=True, strict=True))
                if filled := len(row) if row and row[-1].strip() else filled_cells(row):
                    if len(row) < fewest or filled > most:
                        raise self._misfit(texts[taken].strip("\n"), len(row), line + taken)
                    rows.append(row + [""] * (most - len(row)))
                    numbers.append(line + taken)
                if (taken := reader.line_num) == len(texts):
                    break
        except csv.Error:
            raise Fault(_OPEN_QUOTE, line + taken) from None
        columns = {at: [row[at].encode("latin-1") for row in rows] for at in places}
        arrays = {at: pa.array(each, pa.binary()).view(pa.string()) for at, each in columns.items()}
        return RowBatch(arrays, np.array(numbers, np.int64)), end, taken

    def _spaced(self, text: bytes) -> bytes:
        """Where spaces separate the cells: with just one between two cells."""
        if self.separator != " ":
            return text
        text = re.sub(rb"\t[ \t]*| [ \t]+", b" ", text).lstrip(b" ")
        return text.replace(b"\n ", b"\n").replace(b" \n", b"\n")

    def _misfit(self, row: str, cells: int, line: int) -> Fault:
        fewest, most = self.cell_counts
        shown = f"{quoted(row.encode('latin-1'))} has {plural(cells, 'cell')} where other rows"
        if cells < fewest:
            return Fault(f"{shown} have {fewest}. Correct it, or ask for the whole file.", line)
        return Fault(f"{shown} have {most}. If a cell holds the separator, put it in quotes.", line)


def _parsed(text: bytes, sign: str, width: int, places: Sequence[int]) -> list[Arrow] | None:
    """As `split`, for text with quotation marks."""
    names, wanted = [*map(str, range(width))], [*map(str, places)]
    types = dict.fromkeys(wanted, pa.string())
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(text),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=names),
            arrow_csv.ParseOptions(delimiter=sign),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=types, include_columns=wanted),
        )
    except pa.ArrowInvalid:
        return None
    lines = len(line_bounds(text)) - 1
    return [each.chunk(0) for each in table.columns] if len(table) == lines else None


def filled_cells(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)
