"""Each row's line and one of its ids, kept in the scratch folder until a finding needs them."""

from dataclasses import dataclass, field

import numpy as np

from certify.inputs.arrow import Arrow, pa
from certify.inputs.cells import strings
from certify.inputs.spool import lines_at
from certify.scratch.files import Stored
from rng.arrays import Array


@dataclass
class RowIndex:
    pieces: list[tuple[int, int, Stored[tuple[Arrow, Array]]]] = field(default_factory=list)
    """The first row; what to add to the lines; and the ids, with the runs of their lines."""
    rows: int = 0

    def add(self, count: int, line: int, piece: Stored[tuple[Arrow, Array]]) -> None:
        self.pieces.append((self.rows, line, piece))
        self.rows += count

    def of(self, rows: Array) -> tuple[Arrow, Array]:
        """The ids, as text, and the lines."""
        which = np.searchsorted([first for first, *_ in self.pieces], rows, "right") - 1
        ids, lines = np.empty(len(rows), object), np.empty(len(rows), np.int64)
        for at in np.unique(which).tolist():
            first, line, piece = self.pieces[at]
            (text, runs), own = piece.load(), rows[which == at] - first
            ids[which == at] = strings(text.take(own))
            lines[which == at] = line + lines_at(runs, own)
        return pa.array(ids, pa.string()), lines
