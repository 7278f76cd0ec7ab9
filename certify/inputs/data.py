"""What the user declares about a file, and what reading it gives."""

import math
import os
import tempfile
from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from certify.errors import InputError

Array = NDArray[Any]
Endian = Literal["little", "big"]
Values = Literal["numbers", "cards", "floats"]
RangeSource = Literal["declared", "implied", "inferred"]


@dataclass(frozen=True)
class Hints:
    """What the user declared. None means "work it out"."""

    format: str | None = None
    bits: int | None = None
    endian: Endian = "little"
    range: tuple[int, int] | None = None
    ranges: tuple[tuple[int, int], ...] = ()
    """One for each column. `range` then spans them all, and `per_draw` is their number."""
    per_draw: int | None = None
    copies: int | None = None
    columns: tuple[str, ...] = ()
    positions: tuple[int, int] | None = None
    order_by: str | None = None
    values: tuple[str, ...] = ()
    """The names of the outcomes. `range` then numbers them from 0."""
    counts: bool = False
    where: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    date_format: str | None = None
    bit_order: str = "msb"
    checksums: tuple[str, ...] = ()
    """Those to take beside SHA-256. MD5 and SHA-1 would add a quarter to a large job."""


@dataclass(frozen=True)
class Rows:
    """A flat little-endian file of `count` rows, each an array of `shape`."""

    path: Path
    dtype: str
    shape: tuple[int, ...]
    count: int

    @property
    def row_bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * math.prod(self.shape)

    def read(self, start: int, count: int) -> Array:
        """A fresh array of `count` rows, or of as many as are left."""
        count = max(0, min(count, self.count - start))
        rows = np.empty((count, *self.shape), self.dtype)
        with self.path.open("rb") as file:
            file.seek(start * self.row_bytes)
            if file.readinto(rows.reshape(-1).view(np.uint8).data) != rows.nbytes:
                raise InputError(f"{self.path}: the file shrank while in use. Run the job again.")
        return rows


@dataclass(frozen=True)
class Origins:
    """Where each stored value stood in its file."""

    runs: Rows | None = None
    """Stretches of like rows: first value's index, first line, lines per row, values per row."""
    order: Rows | None = None
    """After sorting, each row's place in the file."""
    keys: Rows | None = None
    row_length: int = 1
    words_per_value: int = 1
    stride: int = 1
    offset: int = 0
    """For one column of several: how many there are, and which it is."""

    def line(self, index: int) -> int | None:
        if (runs := self.runs) is None:
            return None
        index = self._unsorted(index)
        run = bisect_right(range(runs.count), index, key=lambda at: runs.read(at, 1)[0, 0]) - 1
        first, line, step, length = map(int, runs.read(run, 1)[0])
        return line + (index - first) // length * step

    def key(self, index: int) -> str | None:
        if self.keys is None:
            return None
        written: bytes = self.keys.read(self._unsorted(index) // self.row_length, 1)[0]
        return written.decode(errors="replace")

    def _unsorted(self, index: int) -> int:
        index = index // self.words_per_value * self.stride + self.offset
        if self.order is None:
            return index
        row, place = divmod(index, self.row_length)
        return int(self.order.read(row, 1)[0]) * self.row_length + place


@dataclass(frozen=True)
class Data:
    """One data set: raw words, or draws stored as value - `low`."""

    name: str
    kind: Literal["raw", "draws"]
    rows: Rows
    count: int
    bits: int | None
    endian: Endian
    low: int
    size: int
    per_draw: int
    range_source: RangeSource
    values: Values
    coarse: bool
    """Floats whose low bits cannot be trusted."""
    format: str
    description: list[tuple[str, str]]
    notes: list[str]
    file_size: int
    checksums: dict[str, str]
    origins: Origins = Origins()
    columns: tuple[str, ...] = ()
    """The labels of those that were read, if the file is a table."""
    unused_columns: tuple[str, ...] = ()
    """Those that could hold outcomes too."""
    column: str | None = None
    """Where each column has its own range: the one that this data set holds."""
    counts: tuple[int, ...] | None = None
    """With --counts: how often each value came, from `low` up. `count` is their sum, and `rows`
    holds nothing to test."""
    left_out: tuple[str, ...] = ()
    """The rows and cells that hold values and were not read, as sentences for page one."""

    def line_of(self, row: int, place: int = 0) -> int | None:
        """The line, from 1, that holds a row's value, where the file has lines."""
        return self.origins.line(row * self.per_draw + place) if 0 <= row < self.count else None

    def key_of(self, row: int) -> str | None:
        """With `order_by`, the row's key as written."""
        return self.origins.key(row * self.per_draw) if 0 <= row < self.count else None


@dataclass(frozen=True)
class ReadingState:
    """One data set on its way in, with the account that each layer adds to."""

    name: str
    hints: Hints
    scratch: Path
    description: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def describe(self, label: str, words: str) -> None:
        self.description.append((label, words))


def new_file(scratch: Path) -> Path:
    scratch.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(".spool", dir=scratch)
    os.close(handle)
    return Path(name).absolute()
