"""Values wait in the scratch folder, in pieces as narrow as can be, until their range is known."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, count
from typing import Any

import numpy as np

from certify.scratch.files import Scratch, Stored
from rng.arrays import Array
from rng.jit import kernel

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
class SpoolPiece:
    values: Any
    runs: Any
    """These two are arrays until they are stored. A lone run is not worth a file."""
    count: int
    bounds: list[tuple[int, int]]
    """The least and the most. With a range for each column, they are taken column by column."""
    places: int | None
    """For floats: the most decimal places, or more than MOST_PLACES."""
    ones: int
    line: int = 0
    """What to add to the lines in `runs`."""

    @classmethod
    def of(cls, values: Array, runs: Array, ranges: int) -> "SpoolPiece":
        if values.dtype.kind == "f":
            # The quotient of two exact numbers is correctly rounded, as the parsed decimal was.
            fit = (
                n > MOST_PLACES or (np.rint(values * 10.0**n) / 10.0**n == values).all()
                for n in count()
            )
            places = next(n for n, fits in enumerate(fit) if fits)
            return cls(values, runs, len(values), [(0, 0)], places, int((values == 1).sum()))
        columns = (values[at::ranges] for at in range(min(ranges, len(values))))
        piece = cls(
            None, runs, len(values), [(int(c.min()), int(c.max())) for c in columns], None, 0
        )
        return replace(piece, values=above(values, piece.least, piece.most - piece.least))

    @property
    def least(self) -> int:
        return min(self.bounds)[0]

    @property
    def most(self) -> int:
        return max(most for _, most in self.bounds)

    def stored(self, scratch: Scratch) -> "SpoolPiece":
        runs = scratch.put(self.runs) if len(self.runs) > 1 else self.runs
        return replace(self, values=scratch.write([self.values.data]), runs=runs)

    def read(self, start: int, stop: int) -> Array:
        least, most = self.least, self.most
        dtype, limbs = narrowest(most - least) if self.places is None else ("<f8", ())
        size = self.values.size // self.count
        values = self.values.read(start * size, (stop - start) * size)
        if limbs:
            rows = values.reshape(-1, size)
            return np.array([least + int.from_bytes(row.data, "little") for row in rows], object)
        if least == 0:
            return np.asarray(values.view(dtype))
        wide = np.int64 if least >= -(2**63) and most < 2**63 else object
        return np.asarray(
            values.view(dtype).astype(narrowest(most)[0] if 0 < least <= most < 2**64 else wide)
            + least
        )


class Spool:
    def __init__(self, pieces: Sequence[SpoolPiece]) -> None:
        self.pieces, self._starts = pieces, [*accumulate((p.count for p in pieces), initial=0)]
        self.count = self._starts[-1]
        self.least, self.most = min(p.least for p in pieces), max(p.most for p in pieces)

    def read(self, start: int, stop: int) -> list[Array]:
        """Each piece gives its values in a type of its own."""
        found, at = [], bisect_right(self._starts, start) - 1
        while at < len(self.pieces) and (first := self._starts[at]) < stop:
            piece, at = self.pieces[at], at + 1
            found.append(piece.read(max(0, start - first), min(piece.count, stop - first)))
        return found

    def line(self, index: int) -> int:
        at = bisect_right(self._starts, index) - 1
        piece = self.pieces[at]
        runs = piece.runs.load() if isinstance(piece.runs, Stored) else piece.runs
        return piece.line + int(lines_at(runs, index - self._starts[at]))

    def first_outside(self, ranges: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
        """The index and the value. The values take the ranges in turn."""
        for start, piece in zip(self._starts, self.pieces, strict=False):
            own = [ranges[(start + at) % len(ranges)] for at in range(len(piece.bounds))]
            if any(
                a < low or b > high for (a, b), (low, high) in zip(piece.bounds, own, strict=True)
            ):
                for at, value in enumerate(piece.read(0, piece.count).tolist(), start):
                    if not (limits := ranges[at % len(ranges)])[0] <= value <= limits[1]:
                        return at, value
        return None


def lines_at(runs: Array, indices: Array | int) -> Array:
    """The lines of these values, from `runs_of`."""
    first, line, step, length, _ = runs[np.searchsorted(runs[:, 0], indices, "right") - 1].T
    return np.asarray(line + (indices - first) // length * step)


@kernel
def runs_of(counts: Array, lines: Array) -> Array:
    """Stretches of like rows. Each has its first value's index, its first line, the lines from row
    to row, the values in a row, and its rows. Rows with no values are passed over."""
    gap, uneven = lines[1] - lines[0] if len(counts) > 1 else 0, 0
    for row in range(1, len(counts)):  # mostly all are alike, which vector instructions can show
        uneven |= counts[row] ^ counts[0] | (lines[row] - lines[row - 1]) ^ gap
    if len(counts) and counts[0] and not uneven:
        return np.array([[0, lines[0], gap, counts[0], len(counts)]])
    runs, run, values = np.empty((len(counts), 5), np.int64), -1, 0
    length = last = step = rows = 0
    for row in range(len(counts)):
        if counts[row]:
            if counts[row] != length or (rows > 1 and lines[row] - last != step):
                run, length, rows = run + 1, counts[row], 0
                runs[run, 0], runs[run, 1], runs[run, 3] = values, lines[row], length
            step, last, rows, values = lines[row] - last, lines[row], rows + 1, values + length
            runs[run, 2], runs[run, 4] = step, rows
    return runs[: run + 1].copy()
