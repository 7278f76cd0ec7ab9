"""Sorts more rows than memory holds, and cuts them into blocks that no file's layout can move."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from certify.errors import InputError
from certify.logs.rows import Columns
from rng.arrays import Array

BLOCK_ROWS = 1 << 17
_RUN_ROWS = 1 << 19
_FENCE = 512
_MOST_AT_ONCE = 1 << 21


def picked(columns: Columns, rows: Array | slice) -> Columns:
    if isinstance(rows, slice):
        return {name: column[rows] for name, column in columns.items()}
    places = np.flatnonzero(rows) if rows.dtype == bool else rows
    return {name: column.take(places, axis=0) for name, column in columns.items()}


def joined(parts: Sequence[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def in_order(columns: Columns, keys: Array) -> Columns:
    if (keys[1:] >= keys[:-1]).all():
        return columns
    return picked(columns, np.argsort(keys, kind="stable"))


def starts_of(*keys: Array) -> Array:
    """Whether each row differs from the one before."""
    new = np.zeros(len(keys[0]), bool)
    new[:1] = True
    for key in keys:
        new[1:] |= key[1:] != key[:-1]
    return new


class Sorter:
    """Rows go to disk in sorted runs. Every 512th key stays in memory, to find them again."""

    def __init__(self, path: Path, key: str, what: str) -> None:
        self._path, self._key, self._what = path, key, what
        self._waiting: list[Columns] = []
        self._runs: list[tuple[int, int, Array]] = []
        self._empty: Columns = {}
        self.rows = 0

    def add(self, columns: Columns) -> None:
        if count := len(columns[self._key]):
            self._waiting.append(columns)
            self.rows += count
            if sum(len(each[self._key]) for each in self._waiting) >= _RUN_ROWS:
                self._spill()

    def _spill(self) -> None:
        run, self._waiting = self._waiting, []
        keys = np.concatenate([part[self._key] for part in run])
        if (keys[1:] < keys[:-1]).any():
            run = [in_order(joined(run), keys)]
            keys = run[0][self._key]
        self._empty = self._empty or {name: column[:0].copy() for name, column in run[0].items()}
        with self._path.open("ab") as file:
            self._runs.append((file.tell(), len(keys), np.append(keys[::_FENCE], keys[-1])))
            for name in self._empty:
                file.writelines(np.ascontiguousarray(part[name]).data for part in run)

    def blocks(self) -> Iterator[Columns]:
        """BLOCK_ROWS each, and as many more as share the last one's key."""
        held: list[Columns] = []
        wanted = BLOCK_ROWS
        for rest in self._parts():
            while len(keys := rest[self._key]) >= wanted:
                cut = int(np.searchsorted(keys, keys[wanted - 1], "right"))
                yield joined([*held, picked(rest, slice(cut))])
                held, wanted, rest = [], BLOCK_ROWS, picked(rest, slice(cut, None))
            if len(keys):
                held, wanted = [*held, rest], wanted - len(keys)
        if held:
            yield joined(held)

    def _parts(self) -> Iterator[Columns]:
        if not self._runs and self._waiting:
            whole, self._waiting = joined(self._waiting), []
            yield in_order(whole, whole[self._key])
        if self._waiting:
            self._spill()
        if not self._runs:
            return
        fences = np.sort(np.concatenate([fence for *_, fence in self._runs]))
        edges = [*np.unique(fences[:: _RUN_ROWS // _FENCE]).tolist(), int(fences[-1]) + 1]
        for low, high in pairwise(edges):
            if np.diff(np.searchsorted(fences, [low, high]))[0] * _FENCE > _MOST_AT_ONCE:
                raise InputError(f"over a million rows have one {self._what}. Check that column.")
            runs = [run for run in self._runs if run[2][0] < high and run[2][-1] >= low]
            pieces = [self._between(*run, low, high) for run in runs]
            pieces = [piece for piece in pieces if len(piece[self._key])]
            if all(a[self._key][-1] < b[self._key][0] for a, b in pairwise(pieces)):
                yield from pieces
            else:
                yield in_order(part := joined(pieces), part[self._key])
        self._path.unlink()

    def _between(self, offset: int, count: int, fence: Array, low: int, high: int) -> Columns:
        before, after = np.searchsorted(fence, [low, high]).tolist()
        start, stop = max(0, before - 1) * _FENCE, min(count, after * _FENCE)
        columns = {}
        with self._path.open("rb") as file:
            for name, empty in self._empty.items():
                columns[name] = column = np.empty((stop - start, *empty.shape[1:]), empty.dtype)
                width = empty.itemsize * int(np.prod(empty.shape[1:]))
                file.seek(offset + start * width)
                file.readinto(column.reshape(-1).view(np.uint8).data)
                offset += count * width
        return picked(columns, slice(*np.searchsorted(columns[self._key], [low, high])))
