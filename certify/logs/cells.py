"""Cuts delimited text into cells, and keeps each row's line."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from certify.inputs.faults import Fault, quoted
from certify.inputs.limits import MAX_LINE_BYTES
from certify.inputs.streams import ByteStream
from rng.arrays import Array, Bytes
from rng.jit import index, kernel
from rng.unaligned import load

_CHUNK = 1 << 22
_MOST_ROWS = 100_000
"""Not a power of two, or every column's bounds would compete for one set of cache lines."""
_SLOTS = 1 << 18
_NEWLINE, _ROW_END, _QUOTE, _SPACE = b'\n\x1e" '
_BLANKS = frozenset({"", "-", "null", "none", "nan", "na", "n/a", "\\n"})


@dataclass(frozen=True)
class Cells:
    """One column of a stretch of rows."""

    name: str
    text: Bytes
    starts: Array
    stops: Array
    lines: Array

    def __len__(self) -> int:
        return len(self.starts)

    def at(self, row: int) -> str:
        return self.text[self.starts[row] : self.stops[row]].tobytes().decode(errors="replace")

    def only(self, rows: Array) -> "Cells":
        return Cells(self.name, self.text, self.starts[rows], self.stops[rows], self.lines[rows])

    def fault(self, row: int, complaint: str) -> Fault:
        return Fault(f"{self.name} {quoted(self.at(row))} {complaint}", int(self.lines[row]))

    def each(self, parse: Callable[[str], Any], dtype: Any) -> Array:
        """Parses each different cell once. A ValueError says what is wrong with it."""
        codes, firsts = _distinct(self.text, self.starts, self.stops)
        values = []
        for row in firsts.tolist():
            text = self.at(row).strip()
            try:
                values.append(parse("" if text.lower() in _BLANKS else text))
            except ValueError as error:
                raise self.fault(row, str(error)) from None
        return np.array(values, dtype).take(codes, axis=0)


def stretches(
    stream: ByteStream, separator: str, line: int, width: int, places: Sequence[tuple[str, int]]
) -> Iterator[dict[str, Cells]]:
    """The named columns of rows that have `width` cells. Only empty rows are passed over. A stretch
    lasts until the next is asked for."""
    slots = np.full(width, -1)
    slots[[place for _, place in places]] = range(len(places))
    bounds, lines = np.zeros((len(places), 2, _MOST_ROWS), np.int32), np.empty(_MOST_ROWS, np.int64)
    held, ended = b"", False
    while held or not ended:
        if not ended and len(held) < _CHUNK:
            more = stream.read(_CHUNK)
            held, ended = held + (more or b"\n"), not more
        text = np.frombuffer(held, np.uint8)
        rows, used, line, surplus = _split(text, ord(separator), slots, line, bounds, lines)
        if surplus:
            raise Fault(
                f"the row has more cells than the header's {width}. If a number or a hand holds "
                "the separator, put it in quotes.",
                line,
            )
        if not used and (ended or len(held) >= min(_CHUNK, MAX_LINE_BYTES)):
            raise Fault("the row never ends. Close or remove its quotation mark.", line)
        if rows:
            yield {
                name: Cells(
                    name, text, bounds[slot, 0, :rows], bounds[slot, 1, :rows], lines[:rows]
                )
                for slot, (name, _) in enumerate(places)
            }
        held = held[used:]


@kernel
def _plain_rows(
    text: Bytes, start: int, separator: int, slots: Array, bounds: Array, row: int
) -> tuple[int, int]:
    """Takes rows, eight bytes at a time, until one has anything unusual: a quote, padding, a null,
    or too few or many cells. Gives that row's number and start."""
    ones = np.uint64(0x0101010101010101)
    low, high = ones * np.uint64(0x7F), ones * np.uint64(0x80)
    cell, first, odd = 0, start, False
    for at in range(start, len(text) - 8, 8):
        word = np.uint64(load(text, at, np.uint64))
        unlike = word ^ ones * np.uint64(separator)
        # A byte's top bit is left clear if it is the separator, or a control character.
        marks = ~(((unlike & low) + low | unlike) & ((word & low) + ones * np.uint64(0x60) | word))
        marks &= high
        while marks:
            lowest = marks & (~marks + np.uint64(1))
            marks ^= lowest
            place = ((lowest >> np.uint64(7)) * np.uint64(0x0001020304050607)) >> np.uint64(56)
            stop = int(at + np.int64(place))
            lead, byte = text[index(first)], text[index(stop)]
            if cell == len(slots) or stop == start or row == bounds.shape[2]:
                return row, start
            odd |= (lead == _SPACE) | (lead == _QUOTE) | (text[index(stop - 1)] == _SPACE)
            odd |= (lead | 32 == 110) & (stop - first == 4)
            if slots[index(cell)] >= 0:
                bounds[index(slots[index(cell)]), 0, index(row)] = first
                bounds[index(slots[index(cell)]), 1, index(row)] = stop
            cell, first = cell + 1, stop + 1
            if byte != separator:
                if odd or byte != _NEWLINE or cell != len(slots):
                    return row, start
                row, start, cell = row + 1, first, 0
    return row, start


@kernel
def _split(
    text: Bytes, separator: int, slots: Array, line: int, bounds: Array, lines: Array
) -> tuple[int, int, int, bool]:
    """The rows found, the bytes they took, the next line, and whether that has too many cells."""
    rows = used = 0
    size = len(text)
    while used < size and rows < len(lines):
        plain, used = _plain_rows(text, used, separator, slots, bounds, rows)
        for row in range(rows, plain):
            lines[index(row)], line = line, line + 1
        rows = plain
        if rows == len(lines):
            break
        at, cell, breaks, filled = used, 0, 0, False
        while True:
            while at < size and text[index(at)] == _SPACE:
                at += 1
            start, closing = at, -2
            if at < size and text[index(at)] == _QUOTE:
                at += 1
                while at < size - 1 and not (text[at] == _QUOTE and text[at + 1] != _QUOTE):
                    breaks += text[at] == _NEWLINE
                    at += 1 + (text[at] == _QUOTE)
                if at >= size - 1:
                    return rows, used, line, False
                closing = at
            byte = 0
            while at < size:
                byte = text[index(at)]
                if byte == separator or (byte < _SPACE and byte in (_NEWLINE, _ROW_END)):
                    break
                at += 1
            if at == size:
                return rows, used, line, False
            stop = at
            while stop > start and text[index(stop - 1)] <= _SPACE:
                stop -= 1
            if closing == stop - 1:
                start, stop = start + 1, closing
                while stop > start and text[stop - 1] == _SPACE:
                    stop -= 1
                while stop > start and text[start] == _SPACE:
                    start += 1
            if stop - start == 4 and text[start] | 32 == 110 and text[start + 1] | 32 == 117:
                stop -= 4 * (text[start + 2] | 32 == 108 and text[start + 3] | 32 == 108)  # null
            filled |= stop > start
            if cell >= len(slots):
                if stop > start:
                    return rows, used, line, True
            elif slots[index(cell)] >= 0:
                bounds[index(slots[index(cell)]), 0, index(rows)] = start
                bounds[index(slots[index(cell)]), 1, index(rows)] = stop
            at, cell = at + 1, cell + 1
            if byte != separator:
                break
        for missing in range(cell, len(slots)):
            if slots[missing] >= 0:
                bounds[slots[missing], 0, rows] = bounds[slots[missing], 1, rows] = 0
        lines[index(rows)] = line
        rows, used, line = rows + filled, at, line + breaks + (byte == _NEWLINE)
    return rows, used, line, False


@kernel
def _distinct(text: Bytes, starts: Array, stops: Array) -> tuple[Array, Array]:
    """For each cell, the number of its text; and for each text, its first cell."""
    mask = _SLOTS - 1
    table = np.zeros(mask + 1, np.int32)
    codes, firsts, found = np.empty(len(starts), np.int32), np.empty(len(starts), np.int64), 0
    for row in range(len(starts)):
        start, size, slot = starts[row], stops[row] - starts[row], 0
        for at in range(start, start + size):
            slot = slot * 1_000_003 + text[index(at)]
        slot ^= slot >> 29
        while True:
            slot &= mask
            if not table[index(slot)]:
                firsts[found] = row
                found += 1
                table[slot] = found
                break
            other = firsts[index(table[index(slot)] - 1)]
            same = stops[index(other)] - starts[index(other)] == size
            for at in range(size * same):
                same &= text[index(start + at)] == text[index(starts[index(other)] + at)]
            if same:
                break
            slot += 1
        codes[row] = table[index(slot)] - 1
    return codes, firsts[:found]
