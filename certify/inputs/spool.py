"""Hold values on disk until their range is known, then write them in their final form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from certify.inputs.data import Array, Rows, new_file

MOST_PLACES = 9


def narrowest(largest: int) -> tuple[str, tuple[int, ...]]:
    """The type and shape of one value.

    >>> narrowest(255), narrowest(256), narrowest(2**64)
    (('<u1', ()), ('<u2', ()), ('<u8', (2,)))
    """
    bits = largest.bit_length()
    if bits > 64:
        return "<u8", (-(-bits // 64),)
    return f"<u{next(size for size in (1, 2, 4, 8) if bits <= 8 * size)}", ()


def above(values: Array, low: int, largest: int) -> Array:
    """values - low, which is at most `largest`, in the narrowest form that holds it."""
    dtype, limbs = narrowest(largest)
    if limbs:
        size = 8 * limbs[0]
        packed = b"".join([(value - low).to_bytes(size, "little") for value in values.tolist()])
        return np.frombuffer(packed, dtype).reshape(-1, *limbs)
    if values.dtype == object:
        return (values - low).astype(dtype)
    # The difference fits, so arithmetic that wraps around gives it exactly.
    narrow = values.astype(dtype)
    narrow -= narrow.dtype.type(low % 256**narrow.itemsize)
    return narrow


@dataclass(frozen=True)
class _Part:
    count: int
    least: int
    most: int
    dtype: str
    shape: tuple[int, ...]


class Spool:
    """Each batch is kept as narrow as its own values allow."""

    def __init__(self, scratch: Path) -> None:
        self.count = 0
        self.places = 0
        """For floats, the most decimal places seen, or more than `MOST_PLACES`."""
        self.ones = 0
        self._scratch = scratch
        self._path = new_file(scratch)
        self._runs = Rows(new_file(scratch), "<i8", (4,), 0)
        self._parts: list[_Part] = []

    @property
    def least(self) -> int:
        return min(part.least for part in self._parts)

    @property
    def most(self) -> int:
        return max(part.most for part in self._parts)

    @property
    def runs(self) -> Rows | None:
        return self._runs if self._runs.count else None

    def add(self, values: Array, runs: Array | None = None) -> None:
        if not len(values):
            return
        least = most = 0
        if values.dtype.kind == "f":
            self.ones += int(np.count_nonzero(values == 1))
            while self.places <= MOST_PLACES and not _has_places(values, self.places):
                self.places += 1
        else:
            least, most = int(values.min()), int(values.max())
            values = above(values, least, most - least)
        _append(self._path, values)
        self._parts.append(_Part(len(values), least, most, values.dtype.str, values.shape[1:]))
        if runs is not None:
            sizes = runs[:, 2] * runs[:, 3]
            firsts = self.count + np.cumsum(sizes) - sizes
            _append(self._runs.path, np.column_stack([firsts, runs[:, :3]]).astype("<i8"))
            self._runs = replace(self._runs, count=self._runs.count + len(runs))
        self.count += len(values)

    def first_outside(self, low: int, high: int) -> tuple[int, int] | None:
        """The index and the value."""
        if low <= self.least and self.most <= high:
            return None
        start = 0
        for part, values in self._read():
            if part.least < low or part.most > high:
                return next(
                    (start + at, value)
                    for at, value in enumerate(values.tolist())
                    if not low <= value <= high
                )
            start += part.count
        return None

    def write(self, convert: Callable[[Array], Array]) -> Path:
        path = new_file(self._scratch)
        with path.open("wb") as file:
            for _, values in self._read():
                file.write(np.ascontiguousarray(convert(values)).data)
        self._path.unlink()
        return path

    def _read(self) -> Iterator[tuple[_Part, Array]]:
        with self._path.open("rb") as file:
            for part in self._parts:
                size = Rows(self._path, part.dtype, part.shape, 1).row_bytes
                yield part, _restored(file.read(part.count * size), size, part)


def _restored(stored: bytes, size: int, part: _Part) -> Array:
    values: Array
    if part.shape:
        starts = range(0, len(stored), size)
        values = np.array(
            [int.from_bytes(stored[at : at + size], "little") for at in starts], object
        )
        return values + part.least
    values = np.frombuffer(stored, part.dtype)
    if part.least == 0:
        return values
    if part.least > 0 and part.most < 2**64:
        values = values.astype(narrowest(part.most)[0])
    else:
        values = values.astype(np.int64 if part.least >= -(2**63) and part.most < 2**63 else object)
    return values + part.least


def _has_places(values: Array, places: int) -> bool:
    # The quotient of two exact numbers is correctly rounded, as the parsed decimal was.
    scale = float(10**places)
    return bool((np.rint(values * scale) / scale == values).all())


def _append(path: Path, values: Array) -> None:
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values).data)
