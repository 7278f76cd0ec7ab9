"""Groups of neighbouring rows, such as the rows of each round, and sums over each group."""

from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.jit import index, kernel

_REDUCTIONS = np.add, np.minimum, np.maximum
_SUM, _LEAST, _GREATEST = range(3)


@dataclass(frozen=True)
class RowGroups:
    firsts: Array
    """By group: its first row."""
    of_row: Array
    """By row: its group."""

    @classmethod
    def at(cls, opens: Array) -> "RowGroups":
        return cls(np.flatnonzero(opens), numbered(opens))

    def count(self, chosen: Array) -> Array:
        return np.bincount(self.of_row[chosen], minlength=len(self.firsts))

    def any(self, chosen: Array) -> Array:
        if chosen.all():
            return np.ones(len(self.firsts), bool)
        found = np.zeros(len(self.firsts), bool)
        if chosen.any():
            _any(found, self.of_row, chosen)
        return found

    def any_by_row(self, chosen: Array) -> Array:
        """By row: whether any row of its group is chosen."""
        return self.any(chosen).take(self.of_row)

    def reduce(self, how: np.ufunc, values: Array) -> Array:
        """By group: the sum, the least or the greatest of its values."""
        reduced = np.empty(len(self.firsts), values.dtype)
        _reduce(reduced, self.of_row, values, _REDUCTIONS.index(how))
        return reduced


@kernel
def numbered(opens: Array) -> Array:
    """Each row's group, counted from 0, where `opens` marks the first row of each."""
    of_row, group = np.empty(len(opens), np.int64), -1
    for row in range(len(opens)):
        group += opens[row]
        of_row[row] = group
    return of_row


@kernel
def _reduce(reduced: Array, of_row: Array, values: Array, how: int) -> None:
    """Fills in each group's sum, least or greatest value. Each row writes the result so far, so
    that no branch hangs on the length of a group."""
    so_far, last = 0, -1
    for row in range(len(values)):
        value, group = values[row], of_row[row]
        if how == _SUM:
            joined = so_far + value
        else:
            joined = min(so_far, value) if how == _LEAST else max(so_far, value)
        so_far, last = joined if group == last else value, group
        reduced[index(group)] = so_far


@kernel
def _any(found: Array, of_row: Array, chosen: Array) -> None:
    """Sets `found` for each group that has a chosen row."""
    for row in range(len(chosen)):
        found[index(of_row[row])] |= chosen[row]
