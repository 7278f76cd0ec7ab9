"""A slot's outcome is the class of a round's win, and whether the round had a feature.

Each win under 64 credits is a class, and each doubling above that has 32. Classes lie within bands,
such as from 2 to 5 times the stake, which are the lines of the bet. Both hang on the stake alone.
"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from games.bets import Bet, for_one_line
from games.numbers import spell_amount
from rng.arrays import Array
from rng.jit import index, kernel

_STEPS = [Fraction(1, 2), *(digit * Fraction(10) ** n for n in range(6) for digit in (1, 2, 5))]
_LOOKED_UP = 1 << 12


class WinClass(NamedTuple):
    least: int
    most: int
    """Both in credits."""
    band: int
    featured: bool


class WinClasses:
    def __init__(self, stake: int) -> None:
        self.stake = stake
        starts = {0: Fraction(0), 1: Fraction(0)} | {math.ceil(stake * e): e for e in _STEPS}
        self.band_starts = np.array(sorted(starts))
        multiples = [starts[each] for each in self.band_starts.tolist()]
        self.band_labels = ["0", *(f"{float(e):,g}+" if e else ">0" for e in multiples[1:])]
        self.band_names = ["no win", *map(_band_name, multiples[1:], [*multiples[2:], None])]
        fine = (step << shift for shift in range(36) for step in range(32, 64))
        self.starts = np.array(sorted({*range(32), *fine, *starts}))
        self.bands = np.searchsorted(self.band_starts, self.starts, "right") - 1
        self._guide = (np.searchsorted(self.starts, range(_LOOKED_UP), "right") - 1).astype("u2")

    def of(self, wins: Array, featured: Array | None = None) -> Array:
        """Each win's outcome code. Those with no feature come first."""
        featured = np.zeros(len(wins), np.uint8) if featured is None else featured
        return _codes(wins, featured, self.starts, self._guide)

    def outcomes(self, features: bool) -> list[WinClass]:
        ends = [*(self.starts[1:] - 1).tolist(), 1 << 62]
        rows = list(zip(self.starts.tolist(), ends, self.bands.tolist(), strict=True))
        return [
            WinClass(*row, featured) for featured in (False, True)[: 1 + features] for row in rows
        ]

    def bet(self) -> Bet[WinClass]:
        """A line returns the middle of its band. Theory and the rounds give the true amounts."""
        ends = [*(self.band_starts[1:] - 1).tolist(), int(self.band_starts[-1])]
        lines = [
            for_one_line(name, Fraction(start + end, 2 * self.stake))
            for name, start, end in zip(
                self.band_names, self.band_starts.tolist(), ends, strict=True
            )
        ]
        return Bet("spin", lambda outcome: lines[outcome.band], aliases=("main",))


classes_for = lru_cache(maxsize=8)(WinClasses)


def _band_name(low: Fraction, high: Fraction | None) -> str:
    """
    >>> _band_name(Fraction(2), Fraction(5)), _band_name(Fraction(0), Fraction(1, 2))
    ('2x to under 5x', 'under 0.5x')
    """
    if high is None:
        return f"{spell_amount(low, ',')}x or more"
    under = f"under {spell_amount(high, ',')}x"
    return f"{spell_amount(low, ',')}x to {under}" if low else under


def describe(outcome: WinClass) -> str:
    least, most = outcome.least, outcome.most
    amount = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    words = f"wins {amount} credit{'' if most == 1 else 's'}" if most else "no win"
    return f"{words}, with a feature" if outcome.featured else words


@kernel
def _codes(wins: Array, featured: Array, starts: Array, guide: Array) -> Array:
    """The last class that starts at or under each win. `guide` has it for the small wins."""
    codes = np.empty(len(wins), np.uint16)
    for at in range(len(wins)):
        win = wins[at]
        if win < len(guide):
            code = np.int64(guide[index(win)])
        else:
            code = np.searchsorted(starts, win, "right") - 1
        codes[at] = code + featured[at] * len(starts)
    return codes
