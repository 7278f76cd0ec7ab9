"""A block of draws, in the forms that the tests count."""

from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.fingerprints import fingerprints
from rng.jit import index, kernel
from rng.lazy import lazy
from rng.outcomes.design import Classes, Design


def comparable(rows: Array) -> Array:
    """Values over 64 bits wide come as limbs, lowest first. These compare and sort as they do."""
    if rows.ndim == 2:
        return rows
    text = np.ascontiguousarray(rows[:, :, ::-1], ">u8").view(f"S{8 * rows.shape[2]}")
    return text[:, :, 0]


def in_order(rows: Array) -> tuple[Array, Array]:
    """For each draw: whether its values never fall, and whether they never rise."""
    values = comparable(rows)
    before, after = values[:, :-1], values[:, 1:]
    return np.all(before <= after, axis=1), np.all(before >= after, axis=1)


def in_sorted_order(rows: Array) -> Array:
    if rows.ndim == 2:
        return _insertion_sorted(rows) if rows.shape[1] <= 128 else np.sort(rows, axis=1)
    return np.take_along_axis(rows, np.argsort(comparable(rows), axis=1)[:, :, None], axis=1)


@dataclass(frozen=True, eq=False)
class Block:
    design: Design
    start: int
    given: Array

    @lazy
    def rows(self) -> Array:
        return in_sorted_order(self.given) if self.design.unordered else self.given

    @lazy
    def cells(self) -> Array:
        """By draw and position."""
        rows, shift = self.rows, self.design.shift
        if rows.ndim == 2:
            return (rows >> shift if shift else rows).astype(np.uint16, order="C")
        limb, bits = divmod(shift, 64)
        top = rows[:, :, limb] >> np.uint64(bits)
        if bits and limb + 1 < rows.shape[2]:
            top |= rows[:, :, limb + 1] << np.uint64(64 - bits)
        return top.astype(np.uint16, order="C")

    @lazy
    def identities(self) -> Array:
        """Numbers that are equal where values are."""
        if self.rows.ndim == 2:
            return self.rows.astype(np.uint64) if self.design.shift else self.cells
        return fingerprints(self.rows.reshape(-1, self.rows.shape[2])).reshape(self.cells.shape)

    @lazy
    def terms(self) -> Array:
        """The sequence of independent cells."""
        design = self.design
        return self.cells.ravel() if design.flat else self.cells[:, design.term_position].copy()

    @lazy
    def most_copies(self) -> Array:
        """For each draw, how often its commonest value occurs."""
        if self.design.shift:
            ordered = np.sort(self.identities, axis=1)
            return _longest_ties(ordered)
        return _most_copies(self.cells, self.design.shape.size)


def classed(cells: Array, classes: Classes) -> Array:
    if len(classes) == len(classes.of_cell):
        return cells
    return _look_up(cells.ravel(), classes.of_cell).reshape(cells.shape)


@kernel
def _insertion_sorted(rows: Array) -> Array:
    """Each row in rising order. Nearly every row is in order already, and then costs one pass."""
    out = rows.copy()
    for row in range(len(out)):
        for place in range(1, out.shape[1]):
            while place and out[index(row), index(place - 1)] > out[index(row), index(place)]:
                out[row, place - 1], out[row, place] = out[row, place], out[row, place - 1]
                place -= 1
    return out


@kernel
def _look_up(cells: Array, table: Array) -> Array:
    """`table[cells]`, without NumPy's copy of the subscripts in a wider type."""
    out = np.empty_like(cells)
    for i in range(len(cells)):
        out[index(i)] = table[cells[index(i)]]
    return out


@kernel
def _most_copies(cells: Array, size: int) -> Array:
    """For each row, how often its commonest cell occurs. After a row, only the counts that it
    touched are cleared."""
    out, held = np.empty(len(cells), np.int32), np.zeros(size, np.int32)
    for row in range(len(cells)):
        most = 0
        for place in range(cells.shape[1]):
            cell = cells[index(row), index(place)]
            held[cell] += 1
            most = max(most, held[cell])
        for place in range(cells.shape[1]):
            held[cells[index(row), index(place)]] = 0
        out[row] = most
    return out


@kernel
def _longest_ties(ordered: Array) -> Array:
    """For each sorted row, the length of its longest run of equal values."""
    out = np.ones(len(ordered), np.int32)
    for row in range(len(ordered)):
        run = 1
        for place in range(1, ordered.shape[1]):
            run = run + 1 if ordered[row, place] == ordered[row, place - 1] else 1
            out[row] = max(out[row], run)
    return out
