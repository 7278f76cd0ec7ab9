"""How a round's win is made up of the wins of its spins and bonuses.

It is written once, for any **measure** of a win: its exact moments, or its generating function at
many points. A measure may cover only some cases, and then its chance is under 1. The sum of two is
that of either case. Their product is that of both wins together, if they are independent.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from math import comb
from operator import add
from typing import Any, NamedTuple, Protocol

import numpy as np

from games.slots.rules import BonusPrize, HoldAndSpin, Slot
from games.slots.spin_count import AWARDED, WIN, SpinCount
from rng.arrays import Array, Floats


class Measuring(Protocol):
    def of(self, wins: Array, ways: Floats, total: int) -> Any:
        """The measure of some wins, each with so many ways in `total`."""

    def sure(self, win: int, chance: Fraction = Fraction(1)) -> Any:
        """The measure of one win with its chance."""

    def branching(self, by_award: Mapping[int, Any]) -> Any:
        """The measure of a spin with all the spins that it leads to. `by_award` has the spin's own,
        for each number of further spins."""

    def matters(self, measure: Any) -> bool:
        """False for a case too rare to change the result."""


@dataclass(frozen=True)
class WinMoments:
    """The sums of chance, of chance times win, and of chance times win squared."""

    chance: Fraction
    first: Fraction
    second: Fraction

    def __add__(self, other: "WinMoments") -> "WinMoments":
        return WinMoments(*map(add, vars(self).values(), vars(other).values()))

    def __mul__(self, other: "WinMoments") -> "WinMoments":
        (a, b, c), (x, y, z) = vars(self).values(), vars(other).values()
        return WinMoments(a * x, a * y + b * x, a * z + 2 * b * y + c * x)

    def __pow__(self, count: int) -> "WinMoments":
        if count < 2:
            return self if count else WinMoments(Fraction(1), Fraction(0), Fraction(0))
        half = self ** (count // 2)
        return half * half * self ** (count % 2)


class Exactly:
    def of(self, wins: Array, ways: Floats, total: int) -> WinMoments:
        rows = list(zip(wins.tolist(), map(int, ways.tolist()), strict=True))
        return WinMoments(*(Fraction(sum(n * win**k for win, n in rows), total) for k in range(3)))

    def sure(self, win: int, chance: Fraction = Fraction(1)) -> WinMoments:
        return WinMoments(chance, chance * win, chance * win**2)

    def branching(self, by_award: Mapping[int, WinMoments]) -> WinMoments:
        """T is the sum over awards a of G(a) times T to the power a. Each moment of T stands in
        that only once, times the mean award, so it follows from the lower ones."""
        ends = 1 - sum(award * each.chance for award, each in by_award.items())
        whole = self.sure(0)
        for moment in ("first", "second"):
            known = total(each * whole**award for award, each in by_award.items())
            whole = WinMoments(**vars(whole) | {moment: getattr(known, moment) / ends})
        return whole

    def matters(self, measure: WinMoments) -> bool:
        return True


def total(measures: Any) -> Any:
    return reduce(add, measures)


class Spin(NamedTuple):
    counted: SpinCount
    cycle: int


Worth = Callable[[Array, int], Any]
"""What to measure of a free spin. It takes its wins, and the multiplier."""


def free_spins(
    table: Slot, spin: Spin, how: Measuring, worth: Worth = np.multiply
) -> Callable[[int], Any]:
    """By the spins first awarded: the measure of a whole feature of this kind of free spin.

    While the multiplier grows, the feature is a Markov chain of its step and the spins left. At
    the last step, each spin that is left starts a branching process of its own.
    """
    rules, (results, ways, *_) = table.free_rules, spin.counted
    awards, last = results[:, AWARDED], len(rules.steps) - 1
    grows = (results[:, WIN] > 0) | (rules.grows_on == "spin")

    @cache
    def one_spin(multiplier: int, by_growth: bool) -> dict[tuple[int, int], Any]:
        """By the spins that it awards, and the steps that it moves the multiplier."""
        moves = grows & by_growth
        return {
            (award, move): how.of(worth(results[own, WIN], multiplier), ways[own], spin.cycle)
            for award, move in sorted({*zip(awards.tolist(), map(int, moves), strict=True)})
            for own in [(awards == award) & (moves == move)]
        }

    @cache
    def at_last_step() -> Any:
        return how.branching(
            {a: each for (a, _), each in one_spin(rules.steps[last], False).items()}
        )

    @cache
    def feature(spins: int) -> Any:
        going, ended = {(0, spins): how.sure(0)}, how.sure(0, Fraction(0))
        while going:
            after: dict[tuple[int, int], Any] = {}
            for (step, left), so_far in going.items():
                if step == last or not left:
                    ended = ended + (so_far * at_last_step() ** left if left else so_far)
                    continue
                for (award, move), each in one_spin(rules.steps[step], True).items():
                    state, both = (step + move, left - 1 + award), so_far * each
                    after[state] = after[state] + both if state in after else both
            going = {state: each for state, each in after.items() if how.matters(each)}
        return ended

    return feature


def prize(table: Slot, prizes: Sequence[BonusPrize], how: Measuring) -> Any:
    wins, weights = [table.credits(e.pays) for e in prizes], [each.weight for each in prizes]
    return how.of(np.array(wins), np.array(weights, float), sum(weights))


@cache
def cells_filled(hold: HoldAndSpin, cells: int, held: int) -> dict[int, Fraction]:
    """The chance of each number of symbols that hold-and-spin can end with, from so many."""
    if not (empty := cells - held):
        return {held: Fraction(1)}
    none = (1 - hold.chance) ** empty
    ends = defaultdict(Fraction, {held: none**hold.respins})
    tries = sum(none**missed for missed in range(hold.respins))
    for new in range(1, empty + 1):
        chance = tries * comb(empty, new) * hold.chance**new * (1 - hold.chance) ** (empty - new)
        for filled, then in cells_filled(hold, cells, held + new).items():
            ends[filled] += chance * then
    return ends


def hold_and_spin(table: Slot, held: int, how: Measuring) -> Any:
    hold, cells = table.hold_and_spin, sum(table.heights)
    assert hold
    one, ends = prize(table, hold.prizes, how), cells_filled(hold, cells, held)
    # Horner's rule: from the full window down, each number of symbols has one prize fewer.
    whole = how.sure(table.credits(hold.full), ends[cells])
    for filled in range(cells - 1, held - 1, -1):
        whole = whole * one + how.sure(0, ends[filled])
    return whole * one**held


def pick_bonus(table: Slot, picks: int, how: Measuring) -> Any:
    assert table.pick
    return prize(table, table.pick.prizes, how) ** picks


def any_free_spins(
    table: Slot, kinds: Sequence[Spin], awards: set[int], how: Measuring
) -> dict[int, Any]:
    """As `free_spins`, where one of the `kinds` is chosen evenly."""
    sums = {spins: how.sure(0, Fraction(0)) for spins in awards}
    for kind in kinds:
        feature, share = free_spins(table, kind, how), how.sure(0, Fraction(1, len(kinds)))
        sums = {spins: each + share * feature(spins) for spins, each in sums.items()}
    return sums


def featured_rounds(table: Slot, base: Spin, kinds: Sequence[Spin], how: Measuring) -> Any:
    """The measure of the rounds that have a feature, with no cap."""
    results, ways, *_ = base.counted
    starts = sorted({*map(tuple, results[:, AWARDED:].tolist())} - {(0, 0, 0)})
    free = any_free_spins(table, kinds, {spins for spins, *_ in starts} - {0}, how)
    whole = how.sure(0, Fraction(0))
    for spins, held, picks in starts:
        own = (results[:, AWARDED:] == (spins, held, picks)).all(axis=1)
        part = how.of(results[own, WIN], ways[own], base.cycle)
        part = part * free[spins] if spins else part
        part = part * hold_and_spin(table, held, how) if held else part
        whole = whole + (part * pick_bonus(table, picks, how) if picks else part)
    return whole
