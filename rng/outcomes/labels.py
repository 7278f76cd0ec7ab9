"""Values as the vendor wrote them, for findings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.outcomes.design import Design

_MOST_SPANS = 8


@dataclass(frozen=True)
class Labels:
    low: int = 0
    names: tuple[str, ...] = ()
    """For cards, for bins of floats, or for outcomes that the user named."""
    spelt_out: bool = False
    """The names have no order that a reader knows, so "red to green" would say nothing."""

    def value(self, value: int) -> str:
        return self.names[value] if self.names else str(value + self.low)

    def span(self, start: int, stop: int) -> str:
        if stop - start == 1:
            return self.value(start)
        if self.spelt_out:
            return self._listed(range(start, stop))
        joint = " to " if self.names or self.low < 0 else "-"
        return f"{self.value(start)}{joint}{self.value(stop - 1)}"

    def cells(self, design: Design, cells: Array) -> str:
        """
        >>> from rng.shape import Shape
        >>> Labels(1).cells(Design(Shape(10), 1), np.array([0, 1, 2, 7]))
        '1-3, 8'
        """
        if self.spelt_out and not design.shift:
            return self._listed(cells.tolist())
        runs = np.split(cells, np.flatnonzero(np.diff(cells) != 1) + 1)
        spans = [self.span(design.edges[run[0]], design.edges[run[-1] + 1]) for run in runs]
        listed = ", ".join(spans[:_MOST_SPANS])
        return f"{listed} and others" if len(spans) > _MOST_SPANS else listed

    def _listed(self, values: Sequence[int]) -> str:
        listed, more = ", ".join(map(self.value, values[:_MOST_SPANS])), len(values) - _MOST_SPANS
        return f"{listed} and {more:,} more" if more > 0 else listed
