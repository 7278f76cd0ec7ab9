"""From batches of rows to pieces of a data set. This is what a worker runs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from certify.inputs.arrow import pa, pc
from certify.inputs.cells import RowBatch, as_text, strings
from certify.inputs.conventions import Convention
from certify.inputs.data import Hints
from certify.inputs.faults import Fault, quoted
from certify.inputs.lengths import RowsOfLength, lengths_in
from certify.inputs.notation import Notation
from certify.inputs.ordering import keys_in
from certify.inputs.spool import SpoolPiece, runs_of
from certify.inputs.tokens import Tokens, tokens_in_cells
from certify.scratch.files import Scratch
from reports.wording import plural
from rng.arrays import Array

TOTALS = r"\W*(grand )?(total[se]?|totaal|sum|summe|somme|suma|gesamt|average|mean|count)\b"
_VALUE = r"(?:[-+]?\d[\d.]*|(?i:(?:10|[2-9tjqka])[cdhs♣♦♥♠]))"
_DATE = r"\d{4}-\d\d-\d\d|\d\.\d\d?\.\d"


@dataclass
class DrawsPiece:
    spool: SpoolPiece | None = None
    lengths: list[RowsOfLength] = field(default_factory=list)
    keys: Any = None
    blank: int = 0
    first_line: int = 0
    """So many rows have no values, from this line on."""
    late: dict[int, tuple[int, int]] = field(default_factory=dict)
    """By column that is watched: how many cells hold values, and the line of the first."""
    totals: Fault | None = None
    """If its last row looks like one of totals."""
    counts: Counter[int] = field(default_factory=Counter)
    """With --counts: how often each value came."""


@dataclass(frozen=True)
class DrawParser:
    hints: Hints
    notation: Notation
    used: Mapping[int, str]
    """The places to read, in order, each with its label."""
    separator: str = " "
    """Within what is read."""
    skips_blanks: bool = False
    key: tuple[int, str, bool] | None = None
    """The column of --order-by, its label, and whether it holds dates."""
    watched: Mapping[int, str] = field(default_factory=dict)
    """The columns that held no values in the first rows."""
    totals: str | None = None
    """What the first cell of a row of totals would match."""
    width: int = 0

    @property
    def places(self) -> list[int]:
        key = [self.key[0]] if self.key else []
        return [*self.used, *key, *self.watched, *range(self.width if self.totals else 0)]

    def pieces(self, batches: Iterator[RowBatch], *_: Convention) -> Iterator[DrawsPiece]:
        return map(self.piece_of, batches)

    def stored(self, piece: DrawsPiece, scratch: Scratch) -> DrawsPiece:
        keys = None if piece.keys is None else scratch.put(piece.keys)
        return replace(piece, spool=piece.spool and piece.spool.stored(scratch), keys=keys)

    def missing(self, label: str) -> str:
        cause = f"there is no value under {label}. Fill the cell or remove the row."
        advice = f"To leave out such rows, pass --where {quoted(label + '!=')}."
        return f"{cause} {advice}" if self.width else cause

    def piece_of(self, batch: RowBatch) -> DrawsPiece:
        piece = DrawsPiece(first_line=int(batch.lines[0]), late=dict(self._late(batch)))
        if self.totals:
            last = [strings(as_text(batch.columns[n][-1:]))[0] for n in range(self.width)]
            if re.match(self.totals, last[0], re.I):
                cause = f"{quoted(','.join(last))} looks like a row of totals. Remove it."
                piece.totals = Fault(cause, int(batch.lines[-1]))
        columns = self.columns_of(batch)
        if not self.skips_blanks and not any(each.counts[0] for each in columns):
            filled = np.flatnonzero(sum(each.counts for each in columns))
            piece.blank = int(filled[0]) if len(filled) else len(batch.lines)
            if not len(filled):
                return piece
            columns = self.columns_of(batch := batch.only(np.arange(piece.blank, len(batch.lines))))
        tokens, lines = self._side_by_side(columns), batch.lines
        piece.lengths = lengths_in(tokens.counts, lines, batch.unfinished)
        tokens = checked(self._at_positions(tokens, lines), lines)
        if len(tokens.values):
            ranges = len(self.hints.ranges) or 1
            piece.spool = SpoolPiece.of(tokens.values, runs_of(tokens.counts, lines), ranges)
        if self.key:
            piece.keys = keys_in(batch.cells(*self.key[:2]), self.key[2], self.hints.date_format)
        return piece

    def columns_of(self, batch: RowBatch) -> list[Tokens]:
        return [
            tokens_in_cells(batch.cells(*each), self.notation, self.separator)
            for each in self.used.items()
        ]

    def _side_by_side(self, columns: list[Tokens]) -> Tokens:
        """Row by row. An empty cell counts as one value that is missing."""
        if len(columns) == 1 and (self.skips_blanks or columns[0].counts.all()):
            return columns[0]
        counts = np.column_stack([np.maximum(each.counts, 1) for each in columns])
        starts = (np.cumsum(counts) - counts.ravel()).reshape(counts.shape)
        filled = [each.values for each in columns if len(each.values)]
        fits = all(each.dtype != object and int(each.max()) < 2**63 for each in filled)
        kinds = {each.dtype for each in filled}
        values = np.zeros(
            counts.sum(), kinds.pop() if len(kinds) == 1 else np.int64 if fits else object
        )
        sound = all(each.faults is None and each.counts.all() for each in columns)
        faults = None if sound else np.full(len(values), None)
        for own, each, label in zip(starts.T, columns, self.used.values(), strict=True):
            places = own
            if (each.counts != 1).any():
                firsts = np.cumsum(each.counts) - each.counts
                places = np.repeat(own - firsts, each.counts) + np.arange(len(each.values))
            values[places] = each.values
            if faults is not None:
                faults[places], faults[own[each.counts == 0]] = each.faults, self.missing(label)
        return Tokens(values, counts.sum(axis=1, dtype=np.int32), faults)

    def _at_positions(self, tokens: Tokens, lines: Array) -> Tokens:
        if not self.hints.positions:
            return tokens
        (first, last), counts = self.hints.positions, tokens.counts
        if len(short := np.flatnonzero((counts < last) & (counts > 0))):
            raise Fault(
                f"the row has {plural(int(counts[short[0]]), 'value')}, too few for "
                f"--positions {first}..{last}. Correct the row or the positions.",
                int(lines[short[0]]),
            )
        starts = (np.cumsum(counts) - counts)[counts > 0]
        places = (starts[:, None] + np.arange(first - 1, last)).ravel()
        faults = None if tokens.faults is None else tokens.faults[places]
        return Tokens(tokens.values[places], np.minimum(counts, last - first + 1), faults)

    def _late(self, batch: RowBatch) -> Iterator[tuple[int, tuple[int, int]]]:
        value = "|".join([_VALUE, *(f"(?i:{re.escape(name)})" for name in self.hints.values)])
        for place in self.watched:
            with suppress(pa.ArrowException):  # a type that holds no values
                text = as_text(batch.columns[place])
                holds = pc.match_substring_regex(text, rf"^[\s\[(]*(?:(?:{value})[\s,;|+\])-]*)+$")
                rows = pc.indices_nonzero(holds)
                rows = rows.filter(pc.invert(pc.match_substring_regex(text.take(rows), _DATE)))
                if len(rows):
                    yield place, (len(rows), int(batch.lines[rows[0].as_py()]))


def checked(tokens: Tokens, lines: Array) -> Tokens:
    if tokens.faults is not None and len(bad := np.flatnonzero(tokens.faults.astype(bool))):
        row = np.searchsorted(np.cumsum(tokens.counts), bad[0], "right")
        raise Fault(tokens.faults[bad[0]], int(lines[row]))
    return tokens
