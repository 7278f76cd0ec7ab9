"""Decide from the lengths of the rows whether they are draws, or a plain stream of values."""

from collections import Counter

import numpy as np

from certify.inputs.data import Array, Hints
from certify.inputs.faults import Fault, counted
from certify.inputs.limits import MAX_DRAW
from certify.inputs.tokens import TokenBatch

_LONG_ROW = 100


class Lengths:
    """How many rows there are of each length, and the line of the first."""

    def __init__(self) -> None:
        self.rows: Counter[int] = Counter()
        self._first_line: dict[int, int] = {}
        self._open_line = self._open_length = 0

    def add(self, batch: TokenBatch) -> None:
        lines, steps, lengths, rows = batch.runs.T.copy()
        if len(lines) and (batch.unfinished or (self._open_length and lines[0] == self._open_line)):
            self._open_line = int(lines[0])
            self._open_length += int(lengths[0])
            lines[0], rows[0] = lines[0] + steps[0], rows[0] - 1
        if batch.unfinished:
            return
        if self._open_length:
            self._count(self._open_length, 1, self._open_line)
            self._open_length = 0
        lines, lengths, rows = lines[rows > 0], lengths[rows > 0], rows[rows > 0]
        distinct, first, which = np.unique(lengths, return_index=True, return_inverse=True)
        for length, count, line in zip(
            distinct, np.bincount(which, rows), lines[first], strict=True
        ):
            self._count(int(length), int(count), int(line))

    def _count(self, length: int, rows: int, line: int) -> None:
        self.rows[length] += rows
        self._first_line.setdefault(length, line)

    @property
    def usual(self) -> int:
        return max(self.rows, key=lambda length: (self.rows[length], length))

    @property
    def mostly_equal(self) -> bool:
        return 3 * self.rows[self.usual] >= 2 * self.rows.total()

    def require(self, length: int, fix: str = "") -> None:
        others = [(line, other) for other, line in self._first_line.items() if other != length]
        if others:
            line, other = min(others)
            raise Fault(
                f"the row has {counted(other, 'value')} where others have {length:,}. "
                f"Correct or remove it{fix}.",
                line,
            )


def values_per_draw(lengths: Lengths, hints: Hints, known_draws: bool) -> int:
    """`known_draws` is for rows that are draws whatever their lengths, such as named columns."""
    usual, rows = lengths.usual, lengths.rows.total()
    as_stream = "; if the lines are not draws, pass --format integers"
    if hints.positions:
        if lengths.mostly_equal and hints.format != "integers":
            lengths.require(usual, "; if rows may differ in length, pass --format integers")
        return hints.per_draw or hints.positions[1] - hints.positions[0] + 1
    if hints.format == "integers":
        return hints.per_draw or 1
    if hints.per_draw is not None:
        if usual == hints.per_draw and (usual > 1 or lengths.mostly_equal):
            lengths.require(usual, as_stream)
        return hints.per_draw
    few_long_lines = rows == 1 or usual > max(_LONG_ROW, 10 * rows)
    if usual > MAX_DRAW or (not known_draws and (few_long_lines or not lengths.mostly_equal)):
        return 1
    lengths.require(
        usual, "; if the lines are not draws, pass --per-draw 1" if usual > 1 else as_stream
    )
    return usual


def picked(batch: TokenBatch, positions: tuple[int, int]) -> tuple[Array, Array]:
    """The values and runs that are left of a batch of whole rows."""
    first, last = positions
    lines, _, lengths, rows = batch.runs.T
    if len(short := np.flatnonzero(lengths < last)):
        raise Fault(
            f"the row has {counted(int(lengths[short[0]]), 'value')}, too few for "
            f"--positions {first}..{last}. Correct the row or the positions.",
            int(lines[short[0]]),
        )
    if not len(lines):
        return batch.values, batch.runs
    each = np.repeat(lengths, rows)
    places = (np.cumsum(each) - each)[:, None] + np.arange(first - 1, last)
    runs = batch.runs.copy()
    runs[:, 2] = last - first + 1
    return batch.values[places.ravel()], runs
