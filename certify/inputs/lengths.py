"""Decide from the lengths of the rows whether they are draws, or a plain stream of values."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from certify.inputs.data import Hints
from certify.inputs.faults import Fault
from certify.inputs.limits import MAX_DRAW
from certify.inputs.spool import runs_of
from reports.wording import plural
from rng.arrays import Array

_LONG_ROW = 100


@dataclass(frozen=True)
class RowsOfLength:
    length: int
    rows: int
    line: int
    """Of the first."""


def lengths_in(counts: Array, lines: Array, unfinished: bool) -> list[RowsOfLength]:
    """The first row and any unfinished one may be parts of longer rows. So the first is listed
    first, by itself, and an unfinished one last, as no rows."""
    runs = runs_of(counts[1 : len(lines) - unfinished], lines[1:])
    lengths, firsts, which = np.unique(runs[:, 3], return_index=True, return_inverse=True)
    found = np.column_stack([lengths, np.bincount(which, runs[:, 4]).astype(int), runs[firsts, 1]])
    first = [[int(counts[0]), 1, int(lines[0])]] if len(counts) > unfinished else []
    last = [[int(counts[-1]), 0, int(lines[-1])]] if unfinished else []
    return [RowsOfLength(*each) for each in (*first, *found.tolist(), *last)]


class Lengths:
    """How many rows there are of each length, and the line of the first."""

    def __init__(self, found: Iterable[tuple[int, RowsOfLength]]) -> None:
        self.rows: Counter[int] = Counter()
        self._first_line: dict[int, int] = {}
        held = 0
        for line, each in found:
            if (held := held + each.length) and each.rows:
                self.rows[held] += each.rows
                self._first_line.setdefault(held, line + each.line)
                held = 0

    @property
    def usual(self) -> int:
        return max(self.rows, key=lambda length: (self.rows[length], length))

    @property
    def mostly_equal(self) -> bool:
        return 3 * self.rows[self.usual] >= 2 * self.rows.total()

    def first_unlike(self, length: int) -> tuple[int, int] | None:
        """Its line and its length."""
        return min(((line, n) for n, line in self._first_line.items() if n != length), default=None)

    def require(self, length: int, fix: str = "") -> None:
        if other := self.first_unlike(length):
            cause = f"the row has {plural(other[1], 'value')} where others have {length:,}"
            raise Fault(f"{cause}. Correct or remove it{fix}.", other[0])


def values_per_draw(lengths: Lengths, hints: Hints, known_draws: bool) -> int:
    """`known_draws` is for rows that are draws whatever their lengths, such as named columns."""
    usual, rows = lengths.usual, lengths.rows.total()
    as_stream = "; if the lines are not draws, pass --format integers"
    if hints.positions:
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
