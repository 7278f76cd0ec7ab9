"""Batches of rows, as every form of file gives them: an Arrow array for each column."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

import numpy as np

from certify.columns import for_kernels
from certify.inputs.arrow import Arrow, pa, pc
from certify.inputs.faults import Fault, quoted
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load

TOO_LONG_FOR_ITS_FLOAT = "is too long for a 32-bit float, and has lost digits. Export it in full."
_ZEROS = r"^(0)E-\d+$|(\.\d*[1-9])0+$|\.0+$"
"""Those after a decimal point that say nothing."""
_LOW_BYTES, _ODD = np.array([*(256**size - 1 for size in range(8)), -1]), 0x2545F4914F6CDD1D
_SPARE = np.zeros(8, np.uint8)
_BLANKS = frozenset({"", "-", "null", "none", "nan", "na", "n/a", "\\n"})


@dataclass(frozen=True)
class Cells:
    """One column of a batch. Its strings may hold bytes that are not UTF-8."""

    name: str
    array: Arrow
    lines: Array

    def __len__(self) -> int:
        return len(self.array)

    @property
    def is_typed(self) -> bool:
        """Whether these are numbers, and not their spellings."""
        return is_numeric(self.array) or bool(pa.types.is_decimal(self.array.type))

    @cached_property
    def text(self) -> Arrow:
        flat = self.array.flatten() if (nested := is_list(self.array)) else self.array
        lost = pc.greater(pc.abs(flat), 2**24) if flat.type == pa.float32() else None
        if lost is not None and (at := pc.index(lost, True).as_py()) >= 0:
            row = pc.list_parent_indices(self.array)[at].as_py() if nested else at
            cause = f"{self.name} '{flat[at]}' {TOO_LONG_FOR_ITS_FLOAT}"
            raise Fault(cause.strip(), int(self.lines[row]))
        try:
            return as_text(self.array)
        except pa.ArrowException:
            kind = quoted(self.array.type)
            raise Fault(f"{self.name} has the type {kind}. Save it as text or numbers.") from None

    def at(self, row: int) -> str:
        return strings(self.text.slice(row, 1))[0]

    def only(self, rows: Array) -> "Cells":
        return Cells(self.name, self.array.take(rows), self.lines[rows])

    def fault(self, row: int, complaint: str) -> Fault:
        return Fault(f"{self.name} {quoted(self.at(row))} {complaint}", int(self.lines[row]))

    def distinct(self) -> tuple["Cells", Array]:
        """The different cells in the order met, with their first lines; and each row's number."""
        if pa.types.is_string(self.array.type) and (short := _coded(*buffers(self.text))):
            return self.only(short[0]), short[1]
        if is_coded := pa.types.is_dictionary(self.array.type):
            coded = self.array.indices.dictionary_encode("encode")
        else:
            typed = self.is_typed or pa.types.is_temporal(self.array.type)
            coded = (self.array if typed else self.text).dictionary_encode("encode")
        found = self.array.dictionary.take(coded.dictionary) if is_coded else coded.dictionary
        codes = coded.indices.to_numpy()
        firsts = np.searchsorted(
            np.maximum.accumulate(codes), np.arange(len(found), dtype=codes.dtype)
        )
        return Cells(self.name, found, self.lines[firsts]), codes

    def each(self, parse: Callable[[str], Any], dtype: Any, as_written: bool = False) -> Array:
        """Parses each different cell once. A ValueError says what is wrong with it. Words such as
        null are passed as empty, unless `as_written`."""
        (distinct, codes), values = self.distinct(), []
        for row, text in enumerate(strings(distinct.text)):
            try:
                values.append(parse(text if as_written or text.lower() not in _BLANKS else ""))
            except ValueError as error:
                raise distinct.fault(row, str(error)) from None
        return np.array(values, dtype).take(codes, axis=0)


@dataclass(frozen=True)
class RowBatch:
    columns: dict[int, Arrow]
    """By their places in the table."""
    lines: Array
    unfinished: bool = False
    """Whether the last row is part of a very long line, which goes on in the next batch."""

    def cells(self, place: int, name: str) -> Cells:
        return Cells(name, self.columns[place], self.lines)

    def only(self, rows: Array) -> "RowBatch":
        columns = {place: array.take(rows) for place, array in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])


def is_numeric(array: Arrow) -> bool:
    return bool(pa.types.is_integer(array.type) or pa.types.is_floating(array.type))


def is_list(array: Arrow) -> bool:
    return hasattr(array, "value_lengths")


def strings(text: Arrow) -> list[str]:
    return [each.decode(errors="replace").strip() for each in text.view(pa.binary()).to_pylist()]


def buffers(text: Arrow) -> tuple[Bytes, Array]:
    """For a kernel: the strings' bytes, with a word to spare; and where each string starts."""
    _, offsets, data = text.buffers()
    bounds, raw = np.frombuffer(offsets, np.int32), np.frombuffer(data or b"", np.uint8)
    bounds = for_kernels(bounds[text.offset :][: len(text) + 1])
    if len(raw) < bounds[-1] + len(_SPARE) or not raw.flags.writeable:
        raw = np.append(raw[: bounds[-1]], _SPARE)
    return raw, bounds


@inline
def _word(text: Bytes, at: int, stop: int) -> int:
    """Eight bytes, with zeros from `stop` on."""
    return int(load(text, min(at, stop), np.int64) & _LOW_BYTES[index(max(0, min(stop - at, 8)))])


@kernel
def _coded(text: Bytes, bounds: Array) -> tuple[Array, Array] | None:
    """The first row with each different string, and each row's number among those. None if one has
    over 23 bytes: with its length, it must fit three words, which are looked up in a hash table."""
    rows, count, bits, longest = len(bounds) - 1, 0, 1, 0
    for row in range(rows):
        longest = max(longest, bounds[row + 1] - bounds[row])
    if longest > 23:
        return None
    while 1 << bits < 2 * rows:
        bits += 1
    slots, last = np.full(1 << bits, -1, np.int32), (1 << bits) - 1
    met = np.empty((rows, 3), np.int64)
    firsts, codes = np.empty(rows, np.int64), np.empty(rows, np.int64)
    for row in range(rows):
        start, stop = bounds[row], bounds[row + 1]
        a, b, c = _word(text, start, stop), 0, stop - start
        if longest > 8:
            b, c = _word(text, start + 8, stop), _word(text, start + 16, stop) << 8 | c
        slot = ((a * _ODD + b) * _ODD + c) * _ODD >> 64 - bits
        code = slots[index(slot & last)]
        while code >= 0 and (met[code, 0] ^ a) | (met[code, 1] ^ b) | (met[code, 2] ^ c):
            slot += 1
            code = slots[index(slot & last)]
        if code < 0:
            slots[slot & last], firsts[count] = count, row
            met[count, 0], met[count, 1], met[count, 2] = a, b, c
            code, count = count, count + 1
        codes[row] = code
    return firsts[:count], codes


def text_array(text: Any, bounds: Array) -> Arrow:
    offsets = pa.py_buffer(bounds.astype(np.int32, copy=False))
    return pa.StringArray.from_buffers(len(bounds) - 1, offsets, pa.py_buffer(text))


def as_text(array: Arrow) -> Arrow:
    """Cells of any type, as a CSV file would have them. A list has bars between its items."""
    kind, types = array.type, pa.types
    if types.is_string(kind) and not array.null_count:
        return array
    if types.is_dictionary(kind):
        return as_text(array.dictionary).take(array.indices).fill_null("")
    if is_list(array):
        bounds = np.append(0, np.cumsum(array.value_lengths().fill_null(0))).astype(np.int32)
        items = as_text(flat := array.flatten())
        items = pc.if_else(flat.is_null(), "null", items) if flat.null_count else items
        items = pc.replace_substring(items, "|", " ") if is_list(flat) else items
        return pc.binary_join(pa.ListArray.from_arrays(bounds, items), "|")
    if isinstance(kind, pa.BaseExtensionType):
        return as_text(array.storage)
    if types.is_timestamp(kind) or types.is_decimal(kind):
        plain = array.view(pa.timestamp(kind.unit)) if types.is_timestamp(kind) else array
        return pc.replace_substring_regex(plain.cast("string").fill_null(""), _ZEROS, r"\1\2")
    with suppress(pa.ArrowInvalid):
        text = array.cast(pa.string()).fill_null("")
        if not types.is_fixed_size_binary(kind) or pc.all(pc.utf8_is_printable(text)).as_py():
            return text
    digits = pa.array([(each or b"").hex() for each in array.to_pylist()], pa.string())
    uuid = "^(.{8})(.{4})(.{4})(.{4})(.{12})$"  # 16 bytes that are no text
    return pc.replace_substring_regex(digits, uuid, r"\1-\2-\3-\4-\5")


def array_of(values: Sequence[Any]) -> Arrow:
    """Python's values keep their type if they share one that Arrow has, and are else spelt out."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {date, datetime}:  # a workbook gives a time at midnight as a date
        return array_of([datetime(*e.timetuple()[:3]) if type(e) is date else e for e in values])
    if kinds <= {int, float} or kinds in ({str}, {list}, {date}, {datetime}):
        try:
            if "struct" not in str((array := pa.array(values)).type):
                return array
        except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
            pass
    return pa.array([spelt(value).encode(errors="replace") for value in values]).view(pa.string())


def spelt(value: Any) -> str:
    """
    >>> spelt([1.0, None, [True, 2**70]])
    '1|null|true 1180591620717411303424'
    """
    if isinstance(value, list):
        items = (spelt(e).replace("|", " ") if isinstance(e, list) else spelt(e) for e in value)
        return "|".join(each or "null" for each in items)
    if isinstance(value, bool | float):
        return repr(value).lower().removesuffix(".0" if abs(value) < 2**53 else "")
    return "" if value is None else "{object}" if isinstance(value, dict) else str(value)
