"""Cut the chosen cells out of a table's rows, and check that each row has its cells."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from certify.inputs.data import Array
from certify.inputs.faults import Fault, counted, quoted
from certify.inputs.kinds import BLANKS
from certify.inputs.limits import MAX_LINE_BYTES
from certify.inputs.text import ROW_END
from certify.inputs.tokens import too_long
from rng.jit import index, kernel

_DONE, _OPEN_QUOTE, _AFTER_QUOTE, _CELL_COUNT, _EMPTY = range(5)
_QUOTE, _NEWLINE, _TAB, _SPACE = b'"\n\t '
_ROW_END = ROW_END[0]
_IS_BLANK = np.isin(np.arange(256), list(BLANKS.encode() + b"\n" + ROW_END))
_FLATTENED = np.frombuffer(bytes.maketrans(b"\t\n" + ROW_END, b"   "), np.uint8)
_TOTALS = rb"\W*(grand )?(total[se]?|totaal|sum|summe|somme|suma|gesamt|average|mean|count)\b"

KeySink = Callable[[list[bytes], list[int]], None]


@dataclass(frozen=True)
class Cut:
    separator: str
    columns: dict[int, str]
    """The places of the cells to keep, in the order wanted, each with its label."""
    fewest: int
    most: int
    key: int | None = None
    totals: re.Pattern[bytes] | None = None
    """How a last row starts if it sums the others up, and would pass for one more draw."""


def cut_cells(
    chunks: Iterable[bytes], line: int, cut: Cut, keys: KeySink | None = None
) -> Iterator[bytes]:
    """The chosen cells with tabs between, each row on the line that it came from."""
    stops, pads = np.zeros(256, np.bool_), np.zeros(256, np.bool_)
    stops[[ord(cut.separator), _NEWLINE, _ROW_END]] = True
    stops[_TAB] |= cut.separator == " "
    pads[[_SPACE, _TAB]] = True, cut.separator != "\t"
    wanted = np.array(list(cut.columns), np.int64)
    key = -1 if cut.key is None else cut.key
    held, last_row, last_line = b"", b"", line
    for chunk in chain(chunks, [None]):
        held += b"\n" if chunk is None else chunk
        end = max(held.rfind(b"\n"), held.rfind(ROW_END)) + 1
        out = np.empty(2 * end + len(wanted) + 1, np.uint8)
        spans = np.empty((end // 2 + 1 if keys else 0, 3), np.int64)
        text = np.frombuffer(held, np.uint8, end)
        state, taken, written, rows, line, detail = _cut(
            text, stops, pads, wanted, cut.fewest, cut.most, key, line, out, spans
        )
        if keys:
            found = spans[:rows].tolist()
            keys([held[start:stop] for start, stop, _ in found], [at for _, _, at in found])
        yield out[:written].tobytes()
        if state > _OPEN_QUOTE or (state == _OPEN_QUOTE and chunk is None):
            row = held[taken : taken + 300].replace(ROW_END, b"\n").partition(b"\n")[0]
            raise Fault(_cause(state, detail, row, cut), line)
        if rows:
            done = held[:taken].rstrip(b" \t\n,;|")
            last_row = done[done.rfind(b"\n") + 1 :]
            last_line = line - held.count(b"\n", len(done), taken)
        held = held[taken:]
        if len(held) > MAX_LINE_BYTES:
            raise too_long(line)
    if cut.totals and cut.totals.match(last_row):
        raise Fault(f"{quoted(last_row)} looks like a row of totals. Remove it.", last_line)


def totals_under(first_row: str, separator: str) -> re.Pattern[bytes]:
    """A row of totals is labelled so, or lacks the number or date that starts other rows."""
    starts = [_TOTALS, re.escape(separator.encode())][: 1 if separator == " " else 2]
    telling = [start for start in starts if not re.match(start, first_row.encode(), re.I)]
    return re.compile(b"|".join(telling) or b"(?!)", re.I)


def _cause(state: int, detail: int, row: bytes, cut: Cut) -> str:
    if state == _CELL_COUNT:
        usual = cut.fewest if detail < cut.fewest else cut.most
        return (
            f"{quoted(row)} has {counted(detail, 'cell')} where other rows have {usual}. "
            "Correct or remove it; if the file was cut short, ask for it again."
        )
    if state == _EMPTY:
        return f"there is no value under {cut.columns[detail]}. Fill the cell or remove the row."
    return "a quotation mark is not closed at the end of its cell. Close or remove it."


@kernel
def _cut(
    text: Array,
    stops: Array,
    pads: Array,
    wanted: Array,
    fewest: int,
    most: int,
    key: int,
    line: int,
    out: Array,
    keys: Array,
) -> tuple[int, int, int, int, int, int]:
    """`text` ends with the end of a row, which stops every loop outside quotation marks."""
    starts, ends = np.zeros(most, np.int64), np.zeros(most, np.int64)
    at = written = rows = 0
    while at < len(text):
        row, to = at, written
        cells = filled = breaks = 0
        while True:
            while pads[text[index(at)]]:
                at += 1
            start = at
            if text[index(at)] == _QUOTE:
                start = at = at + 1
                while at < len(text) and (text[at] != _QUOTE or text[at + 1] == _QUOTE):
                    breaks += text[at] == _NEWLINE
                    at += 1 + (text[at] == _QUOTE)
                if at >= len(text):
                    return _OPEN_QUOTE, row, written, rows, line, 0
                end, at = at, at + 1
                while pads[text[at]] and not stops[text[at]]:
                    at += 1
                if not stops[text[at]]:
                    return _AFTER_QUOTE, row, written, rows, line, 0
            else:
                while not stops[text[index(at)]]:
                    at += 1
                end = at
            if cells < most:
                starts[index(cells)], ends[index(cells)] = start, end
            cells += 1
            if end > start:
                filled = cells
            stop = text[index(at)]
            at += 1
            if stop == _NEWLINE or stop == _ROW_END:  # noqa: SIM109
                break
        if filled:
            if stops[_SPACE]:
                cells = filled
            if cells < fewest or filled > most:
                return _CELL_COUNT, row, written, rows, line, cells
            for column in wanted:
                blank = True
                if column < cells:
                    for place in range(starts[index(column)], ends[index(column)]):
                        byte = text[index(place)]
                        blank &= _IS_BLANK[byte]
                        out[index(to)] = _FLATTENED[byte]
                        to += 1
                if blank:
                    return _EMPTY, row, written, rows, line, column
                out[index(to)] = _TAB
                to += 1
            to -= 1
            if key >= 0:
                keys[rows, 0], keys[rows, 2] = starts[key], line
                keys[rows, 1] = ends[key] if key < cells else starts[key]
            rows += 1
        out[index(to)] = stop
        for extra in range(breaks):
            out[to + 1 + extra] = _NEWLINE
        written = to + 1 + breaks
        line += breaks + (stop == _NEWLINE)
    return _DONE, at, written, rows, line, 0
