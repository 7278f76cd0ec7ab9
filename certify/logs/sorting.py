"""Sorts more rows than memory holds, and cuts them into blocks that no file's layout can move."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from certify.errors import InputError
from certify.logs.spill import Columns, Segment, SpillFile
from rng.arrays import Array
from rng.jit import index, kernel

BLOCK_ROWS = 1 << 18
_RUN_ROWS = 1 << 19
_FENCE = 512
_MOVES_A_ROW = 32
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


def writable(columns: Columns) -> Columns:
    """Arrays from another machine may be read-only, and a kernel would compile again for those."""
    return {name: np.require(each, requirements=["C", "W", "A"]) for name, each in columns.items()}


def in_order(columns: Columns, keys: Array) -> Columns:
    if (keys[1:] >= keys[:-1]).all():
        return columns
    return picked(columns, np.argsort(keys, kind="stable"))


def order_by(keys: Array, ties: Array) -> Array:
    """A stable order, which is found quickest when each row is near its place."""
    order, done = _by_insertion(keys, ties)
    return order if done else np.lexsort((ties, keys))


@kernel
def _by_insertion(keys: Array, ties: Array) -> tuple[Array, bool]:
    """Gives up if rows have far to go."""
    order, moves_left = np.arange(len(keys)), _MOVES_A_ROW * len(keys)
    for row in range(1, len(keys)):
        at, key = row, keys[row]
        while at:
            other = index(order[index(at - 1)])
            if keys[other] < key or (keys[other] == key and ties[other] <= ties[row]):
                break
            order[index(at)] = other
            at -= 1
        order[index(at)] = row
        moves_left -= row - at
        if moves_left < 0:
            return order, False
    return order, True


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
        self._spill_file, self._key, self._what = SpillFile(path), key, what
        self._waiting: list[Columns] = []
        self._runs: list[tuple[Segment, int, Array]] = []
        self.rows = 0

    def add(self, columns: Columns) -> None:
        if count := len(columns[self._key]):
            self._waiting.append(columns)
            self.rows += count
            if sum(len(each[self._key]) for each in self._waiting) >= _RUN_ROWS:
                self._spill()

    @property
    def most_blocks(self) -> int:
        return -(-self.rows // BLOCK_ROWS)

    def _spill(self) -> None:
        run, self._waiting = self._waiting, []
        keys = np.concatenate([part[self._key] for part in run])
        if (keys[1:] < keys[:-1]).any():
            run = [in_order(joined(run), keys)]
            keys = run[0][self._key]
        self._runs.append(
            (self._spill_file.put(run), len(keys), np.append(keys[::_FENCE], keys[-1]))
        )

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
        self._spill_file.clear()

    def _between(self, segment: Segment, count: int, fence: Array, low: int, high: int) -> Columns:
        before, after = np.searchsorted(fence, [low, high]).tolist()
        start, stop = max(0, before - 1) * _FENCE, min(count, after * _FENCE)
        columns = self._spill_file.get(segment, start, stop)
        return picked(columns, slice(*np.searchsorted(columns[self._key], [low, high])))
