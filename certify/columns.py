"""Rows of numbers, held as an array for each column."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from rng.arrays import Array
from rng.jit import index, kernel

Columns: TypeAlias = dict[str, Array]
_MOVES_A_ROW = 32


def picked(columns: Columns, rows: Array | slice) -> Columns:
    if isinstance(rows, slice):
        return {name: column[rows] for name, column in columns.items()}
    places = np.flatnonzero(rows) if rows.dtype == bool else rows
    return {name: column.take(places, axis=0) for name, column in columns.items()}


def joined(parts: Sequence[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def for_kernels(array: Array) -> Array:
    """Arrays from another machine may be read-only, and a kernel would compile again for those."""
    return np.require(array, requirements=["C", "W", "A"])


def writable(columns: Columns) -> Columns:
    return {name: for_kernels(each) for name, each in columns.items()}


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
