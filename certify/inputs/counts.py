"""--counts: a table that holds a value and its count in each row."""

import re
from dataclasses import dataclass
from typing import Any

from certify.inputs.cells import RowBatch
from certify.inputs.columns import Choice, Column, choose, folded
from certify.inputs.data import Hints
from certify.inputs.draws import DrawParser, DrawsPiece, checked
from certify.inputs.faults import Fault, listed
from certify.inputs.kinds import VALUE_KINDS
from certify.inputs.limits import MAX_COUNT
from certify.inputs.notation import Notation
from certify.inputs.tables import SAMPLE_ROWS
from certify.inputs.tokens import tokens_in_cells

_COUNT = re.compile(r"(.* )?(counts?|freq|frequency|hits|occurrences|observed|times|tally)( .*)?")


def refuse_counts(columns: list[Column], hints: Hints) -> None:
    """Tested as draws, counts would fail an honest vendor."""
    first, *others = [each for each in columns if each.kind in VALUE_KINDS] or columns
    if not hints.range or hints.columns or not others or not others[0].numbers:
        return
    (low, high), values = hints.range, first.numbers
    listing = len(set(values)) == len(values) > 1 and low <= min(values) <= max(values) <= high
    complete = len(first.cells) == min(high - low + 1, SAMPLE_ROWS)
    named = _COUNT.fullmatch(folded(others[0].name))
    if (listing or hints.values) and (named or (complete and min(others[0].numbers) > high)):
        raise Fault(
            f"these look like counts: {first.label} lists the values, and {others[0].label} says "
            "how often each came. If so, pass --counts. If not, name the draws with --column."
        )


def choose_counts(columns: list[Column], hints: Hints) -> Choice:
    used = (
        choose(columns, hints).used
        if hints.columns
        else [c for c in columns if c.kind in VALUE_KINDS]
    )
    if not hints.columns:
        used.sort(key=lambda column: bool(_COUNT.fullmatch(folded(column.name))))
    if sum(max(1, column.width) for column in used) != 2 and len(used) != 2:
        raise Fault(
            f"--counts needs two columns, of these: {listed(column.label for column in columns)}. "
            "Name the values with --column, and then their counts."
        )
    others = [
        (each, "not asked for") for each in columns if each not in used and each.kind != "empty"
    ]
    return Choice(used, others, None)


@dataclass(frozen=True)
class CountsParser(DrawParser):
    def piece_of(self, batch: RowBatch) -> DrawsPiece:
        """A value that has several rows gets their sum."""
        (low, high), piece = self.hints.range or (0, 0), DrawsPiece()
        columns: list[list[Any]] = []
        width = 2 // len(self.used)  # one column may hold both
        notations = self.notation, Notation("numbers")
        for own, notation in zip(self.used.items(), notations, strict=False):
            tokens = tokens_in_cells(cells := batch.cells(*own), notation, " ")
            if (odd := checked(tokens, batch.lines).counts != width).any():
                raise cells.fault(int(odd.argmax()), "is not one plain number or value.")
            columns += tokens.values.reshape(-1, width).T.tolist()
        for line, value, count in zip(batch.lines.tolist(), *columns, strict=True):
            if not (low <= value <= high and 0 <= count <= MAX_COUNT) or isinstance(value, float):
                needs = f"a value in {low}..{high}, and then a count of 0 to {MAX_COUNT:,}"
                raise Fault(f"the row has {value} and {count}, but --counts needs {needs}.", line)
            piece.counts[value] += count
        return piece
