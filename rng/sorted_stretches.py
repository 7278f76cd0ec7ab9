"""Stretches of draws that were stored sorted, in a file whose other draws were not."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from rng.arrays import Array
from rng.outcomes import BLOCK_VALUES, chance_in_order
from rng.outcomes.block import comparable
from rng.outcomes.design import Design

_CERTAIN = math.log(1e-6)
"""An honest file is said to hold such a stretch with this chance, at most."""
_MOST_EXTRA_BALLS, _LEAST_BEFORE_EXTRAS = 2, 3
_MOST_KEPT = 1000
_WIDEST_SLIP = 3
"""Two stretches are one if only so many draws lie between them."""


@dataclass(frozen=True)
class SortedStretch:
    start: int
    stop: int
    width: int
    """So many leading values of each draw are in order. Any others are bonus balls."""


@dataclass
class _Runs:
    """The runs of draws whose first `width` values are in one order, rising or falling."""

    width: int
    chance: float
    log_tries: float
    count: int = 0
    breaks: int = 0
    """The draws that are not in that order."""
    long: list[tuple[int, int, int]] = field(default_factory=list)
    """Each one's number of telling draws, its start and its stop."""
    _open: tuple[int, int] | None = None

    def _least(self, chance: float) -> float:
        return max(2, (_CERTAIN - self.log_tries) / math.log(min(chance, 1 - 1e-12)))

    def add(self, start: int, ordered: Array, telling: Array, last: bool) -> None:
        places = np.flatnonzero(ordered)
        self.breaks += len(ordered) - len(places)
        firsts = np.flatnonzero(np.diff(places, prepend=-2) > 1)
        told = np.add.reduceat(telling[places], firsts, dtype=np.int64)
        starts = places[firsts] + start
        runs = np.column_stack([told, starts, starts + np.diff(firsts, append=len(places))])
        if self._open and ordered[0]:
            runs[0, :2] = runs[0, 0] + self._open[0], self._open[1]
        elif self._open:
            runs = np.vstack([(*self._open, start), runs])
        self._open = None
        if ordered[-1] and not last:
            self._open, runs = (int(runs[-1, 0]), int(runs[-1, 1])), runs[:-1]
        self.count += len(runs)
        found = runs[runs[:, 0] >= self._least(self.chance)].tolist()
        self.long = sorted([*self.long, *map(tuple, found)])[-_MOST_KEPT:]

    def stretches(self) -> list[SortedStretch]:
        """Sorted draws that are scattered all over a file are a flaw, and they also fall next to
        each other. So a run must be too long for the rate at which the other runs start, too."""
        least = self._least(max(self.chance, (self.count - 1) / (self.breaks + 1)))
        return [SortedStretch(a, b, self.width) for told, a, b in self.long if told >= least]


def sorted_stretches(design: Design, read: Callable[[int, int], Array]) -> list[SortedStretch]:
    """In the file's order. `read` takes the first draw and a number of draws.

    If a draw is in order with chance p, then n draws hold a run of L such draws with chance n p^L
    at most. A draw of one value throughout, or a copy of the draw before, does not count towards L:
    a stuck generator gives those. A shuffle that leaves its deck in order is a flaw too.
    """
    per_draw = design.shape.per_draw
    if per_draw == 1 or design.whole_shoe:
        return []
    narrowest = min(per_draw, max(_LEAST_BEFORE_EXTRAS, per_draw - _MOST_EXTRA_BALLS))
    widths = range(narrowest, per_draw + 1)
    log_tries = math.log(2 * len(widths) * design.count)
    ways = {
        width: [_Runs(width, _chance(design, width), log_tries) for _ in ("rising", "falling")]
        for width in widths
    }
    step = max(1, BLOCK_VALUES // per_draw)
    for start in range(0, design.count, step):
        count = min(step, design.count - start)
        values = np.ascontiguousarray(comparable(read(start, count)).T)
        fresh = np.append(True, (values[:, 1:] != values[:, :-1]).any(axis=0))
        rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
        for width, (up, down) in ways.items():
            rose, fell = (np.asarray(each[: width - 1].any(axis=0)) for each in (rises, falls))
            up.add(start, ~fell, rose & fresh, start + count == design.count)
            down.add(start, ~rose, fell & fresh, start + count == design.count)
    best: list[SortedStretch] = []
    for width in reversed(widths):
        found = _joined([each for runs in ways[width] for each in runs.stretches()])
        # Fewer values are in order more often, so they must cover clearly more draws.
        best = found if _length(found) > 2 * _length(best) else best
    return best


def _chance(design: Design, width: int) -> float:
    if design.shape.copies == 1:
        return 1 / math.factorial(min(width, 30))
    return chance_in_order(replace(design, shape=replace(design.shape, per_draw=width)))


def _length(stretches: list[SortedStretch]) -> int:
    return sum(each.stop - each.start for each in stretches)


def _joined(stretches: list[SortedStretch]) -> list[SortedStretch]:
    joined: list[SortedStretch] = []
    for each in sorted(stretches, key=lambda each: each.start):
        if joined and each.start - joined[-1].stop <= _WIDEST_SLIP:
            joined[-1] = replace(joined[-1], stop=max(each.stop, joined[-1].stop))
        else:
            joined.append(each)
    return joined
