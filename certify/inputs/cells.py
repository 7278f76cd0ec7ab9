"""Batches of rows, as every form of file gives them: an Arrow array for each column."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from certify.inputs.arrow import Arrow, pa, pc
from certify.inputs.faults import Fault, quoted
from rng.arrays import Array, Bytes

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

    @cached_property
    def text(self) -> Arrow:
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
        if is_coded := pa.types.is_dictionary(self.array.type):
            coded = self.array.indices.dictionary_encode("encode")
        else:
            coded = (self.array if is_numeric(self.array) else self.text).dictionary_encode(
                "encode"
            )
        found = self.array.dictionary.take(coded.dictionary) if is_coded else coded.dictionary
        codes = coded.indices.to_numpy()
        firsts = np.searchsorted(
            np.maximum.accumulate(codes), np.arange(len(found), dtype=codes.dtype)
        )
        return Cells(self.name, found, self.lines[firsts]), codes

    def each(self, parse: Callable[[str], Any], dtype: Any) -> Array:
        """Parses each different cell once. A ValueError says what is wrong with it."""
        (distinct, codes), values = self.distinct(), []
        for row, text in enumerate(strings(distinct.text)):
            try:
                values.append(parse("" if text.lower() in _BLANKS else text))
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
    bounds = np.frombuffer(offsets, np.int32)[text.offset :][: len(text) + 1].astype(np.int64)
    return np.append(np.frombuffer(data or b"", np.uint8)[: bounds[-1]], _SPARE), bounds


def text_array(text: Any, bounds: Array) -> Arrow:
    offsets = pa.py_buffer(bounds.astype(np.int32, copy=False))
    return pa.StringArray.from_buffers(len(bounds) - 1, offsets, pa.py_buffer(text))


def as_text(array: Arrow) -> Arrow:
    """Cells of any type, as a CSV file would have them. A list has bars between its items."""
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        return as_text(array.dictionary).take(array.indices).fill_null("")
    if is_list(array):
        bounds = np.append(0, np.cumsum(array.value_lengths().fill_null(0))).astype(np.int32)
        items = as_text(flat := array.flatten())
        items = pc.if_else(flat.is_null(), "null", items) if flat.null_count else items
        return pc.binary_join(pa.ListArray.from_arrays(bounds, items), "|")
    if isinstance(kind, pa.BaseExtensionType):
        return as_text(array.storage)
    if types.is_timestamp(kind):
        array = array.view(pa.timestamp(kind.unit))
    try:
        return array.cast(pa.string()).fill_null("")
    except pa.ArrowInvalid:  # bytes that are no text: 16 of them are a UUID
        digits = pa.array([(each or b"").hex() for each in array.to_pylist()])
        uuid = "^(.{8})(.{4})(.{4})(.{4})(.{12})$"
        return pc.replace_substring_regex(digits, uuid, r"\1-\2-\3-\4-\5")


def array_of(values: Sequence[Any]) -> Arrow:
    """Python's values keep their type if they share one that Arrow has, and are else spelt out."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} or kinds in ({str}, {list}):
        try:
            if "struct" not in str((array := pa.array(values)).type):
                return array
        except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
            pass
    return pa.array([spelt(value).encode(errors="replace") for value in values]).view(pa.string())


def spelt(value: Any) -> str:
    """
    >>> spelt([1.0, None, [True, 2**70]])
    '1|null|true|1180591620717411303424'
    """
    if isinstance(value, list):
        return "|".join(spelt(each) or "null" for each in value)
    if isinstance(value, bool | float):
        return repr(value).lower().removesuffix(".0" if abs(value) < 2**53 else "")
    return "" if value is None else "{object}" if isinstance(value, dict) else str(value)
