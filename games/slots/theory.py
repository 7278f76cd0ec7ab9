"""A slot's exact figures, from the counts of its spins."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from games.documents import DocumentError
from games.long_count import Arrays
from games.slots import counts, features
from games.slots.analysis import (
    FREE_SPINS,
    HOLD_AND_SPIN,
    PICK_BONUS,
    Analysis,
    FeatureFigures,
    WinChances,
)
from games.slots.checks import multiples_of_cost
from games.slots.counting import SpinKind, free_kinds, line_selections, on_lines, spin_count
from games.slots.features import Exactly, Spin, WinMoments, Worth
from games.slots.machine import NO_CAP
from games.slots.rules import Slot
from games.slots.spin_count import AWARDED, HELD, PICKS, WEIGHT_LIMIT, WIN, SpinCount
from games.slots.transform import distribution
from rng.arrays import Array

_EXACTLY = Exactly()
_NOTHING = WinChances(np.zeros(0, np.int64), np.zeros(0))


def counted_analysis(table: Slot, counted: Arrays) -> Analysis:
    others: dict[int | None, Slot] = {n: on_lines(table, n) for n in line_selections(table)}
    if table.buy:
        others[None] = table.model_copy(update={"bought": not table.bought})
    rtps = {key: _Counted(each, counted).rtp_and_sd[0] for key, each in others.items()}
    return replace(_Counted(table, counted).analysis(), other_rtps=rtps)


def _spin(counted: Arrays, kind: SpinKind) -> Spin:
    count = spin_count(counted, kind)
    return Spin(count, sum(map(int, count.ways.tolist())))


def _chance(spin: Spin, chosen: Array) -> Fraction:
    return Fraction(sum(map(int, spin.counted.ways[chosen].tolist())), spin.cycle)


class _Counted:
    def __init__(self, table: Slot, counted: Arrays) -> None:
        self.table = table
        self.base = _spin(counted, SpinKind(table.lines_played, False))
        self.kinds = [_spin(counted, kind) for kind in free_kinds(table)]
        for spin, free in ((self.base, False), *((each, True) for each in self.kinds)):
            cycle = math.prod(map(sum, table.stop_weights(free)))
            if abs(spin.cycle - cycle) > (0 if cycle <= WEIGHT_LIMIT else cycle >> 36):
                raise ArithmeticError(f"the ways to the wins of {table.name} miss its cycle")
        if table.buy and table.bought:
            none = np.zeros_like(self.base.counted.hits)
            results = np.array([[0, table.buy.free_spins, 0, 0]])
            self.base = Spin(SpinCount(results, np.ones(1), none, none), 1)
        self.results = self.base.counted.results
        self.plain = ~self.results[:, AWARDED:].any(axis=1)
        for spin in self.kinds:
            if (further := spin.counted.ways @ spin.counted.results[:, AWARDED] / spin.cycle) >= 1:
                raise DocumentError(
                    f"{table.name}: free_spins: a free spin awards {further:.3g} further spins on "
                    "average, so the feature never ends. Check the scatters' free_spins and the "
                    "strips, or set free_spins.retrigger = false."
                )

    @cached_property
    def uncapped(self) -> WinMoments:
        ways = self.base.counted.ways[self.plain]
        plain = _EXACTLY.of(self.results[self.plain, WIN], ways, self.base.cycle)
        featured: WinMoments = features.featured_rounds(self.table, self.base, self.kinds, _EXACTLY)
        return plain + featured

    @cached_property
    def featured(self) -> WinChances:
        """With no cap."""
        if self.plain.all():
            return _NOTHING
        table, steps = self.table, self.table.free_rules.steps
        wins = [self.results[~self.plain, WIN]]
        wins += [each.counted.results[:, WIN] * step for each in self.kinds for step in {*steps}]
        prizes = (
            pays for key, pays in multiples_of_cost(table) if key.startswith(("hold", "pick"))
        )
        every = np.concatenate([*wins, np.array([table.credits(pays) for pays in prizes], int)])
        measure = partial(features.featured_rounds, table, self.base, self.kinds)
        unit, largest = max(1, int(np.gcd.reduce(every))), max(1, int(every.max()))
        return WinChances(*distribution(measure, unit, largest))

    @cached_property
    def rtp_and_sd(self) -> tuple[Fraction, float]:
        moments, cap, stake = self.uncapped, self.table.most_won, self.table.stake
        first, second = moments.first, moments.second
        if cap:
            wins = np.minimum(self.results[self.plain, WIN], cap)
            plain = _EXACTLY.of(wins, self.base.counted.ways[self.plain], self.base.cycle)
            wins, chances = 1.0 * np.minimum(self.featured.credits, cap), self.featured.chances
            first = plain.first + Fraction(math.fsum(chances * wins))
            second = plain.second + Fraction(math.fsum(chances * wins**2))
        return Fraction(first) / stake, math.sqrt(max(0.0, float(second - first**2))) / stake

    def analysis(self) -> Analysis:
        table, base, wins = self.table, self.base, self.results[:, WIN]
        cap, cycle = table.most_won or NO_CAP, float(base.cycle)
        hits, paid = np.zeros((2, 2, *base.counted.hits.shape))
        hits[0], paid[0] = base.counted.hits / cycle, base.counted.paid / cycle
        for kind in self.kinds:
            share = 1 / (len(self.kinds) * float(kind.cycle))
            hits[1] += share * self._in_free_spins(kind, lambda _, times: 1) * kind.counted.hits
            paid[1] += share * self._in_free_spins(kind, lambda _, times: times) * kind.counted.paid
        cycles = [base.cycle, *(kind.cycle for kind in self.kinds)]
        return Analysis(
            plain=WinChances(
                np.minimum(wins[self.plain], cap), base.counted.ways[self.plain] / cycle
            ),
            featured=WinChances(np.minimum(self.featured.credits, cap), self.featured.chances),
            rtp=self.rtp_and_sd[0],
            is_fraction=max(cycles) <= WEIGHT_LIMIT
            and not (table.max_win and len(self.featured[0])),
            sd=self.rtp_and_sd[1],
            hit_rate=_chance(base, wins > 0),
            any_hit_rate=_chance(base, self.results.max(axis=1) > 0),
            hits=hits,
            paid=paid,
            features=self._features(float(paid[1].sum())),
            events=self._events(),
            lost_in_base=float((wins - cap).clip(0) @ base.counted.ways / cycle),
            largest=(min(cap, int(wins.max())), float(_chance(base, wins >= min(cap, wins.max())))),
        )

    def _by_start(self, column: int) -> dict[int, Fraction]:
        """The chance of each number of free spins, symbols held or picks, but for none."""
        starts = self.results[:, column]
        return {each: _chance(self.base, starts == each) for each in {*starts.tolist()} - {0}}

    def _in_free_spins(self, kind: Spin, worth: Worth) -> float:
        """The mean over all rounds of a sum over their free spins."""
        feature = features.free_spins(
            self.table, kind, _EXACTLY, lambda wins, times: np.full(len(wins), worth(wins, times))
        )
        return float(sum(p * feature(spins).first for spins, p in self._by_start(AWARDED).items()))

    def _features(self, free_credits: float) -> dict[str, FeatureFigures]:
        table, found = self.table, {}
        if chance := float(sum(self._by_start(AWARDED).values())):
            spins = np.mean([self._in_free_spins(kind, lambda *_: 1) for kind in self.kinds])
            found[FREE_SPINS] = FeatureFigures(chance, free_credits / table.stake, spins / chance)
        if starts := self._by_start(HELD):
            assert table.hold_and_spin
            cells, filled = sum(table.heights), Counter[int]()
            for held, p in starts.items():
                ends = features.cells_filled(table.hold_and_spin, cells, held)
                filled.update({count: p * then for count, then in ends.items()})
            found[HOLD_AND_SPIN] = self._bonus(starts, features.hold_and_spin, filled)._replace(
                full=float(filled[cells])
            )
        if starts := self._by_start(PICKS):
            found[PICK_BONUS] = self._bonus(starts, features.pick_bonus, starts)
        return found

    def _bonus(
        self,
        starts: Mapping[int, Fraction],
        bonus: Callable[..., WinMoments],
        drawn: Mapping[int, Any],
    ) -> FeatureFigures:
        """`drawn` has the chance that a round draws each number of the bonus's prizes."""
        won = sum(p * bonus(self.table, start, _EXACTLY).first for start, p in starts.items())
        prizes = float(sum(count * p for count, p in drawn.items()))
        return FeatureFigures(
            float(sum(starts.values())), float(won / self.table.stake), None, prizes
        )

    def _events(self) -> dict[str, float]:
        events = {
            name: float(_chance(self.base, self.results[:, column] > 0))
            for name, column in zip(counts.EVENTS, (WIN, AWARDED, HELD, PICKS), strict=False)
        }
        for kind in self.kinds[:1]:  # an expanding symbol does not change the scatters
            events[counts.RETRIGGERS] = float(_chance(kind, kind.counted.results[:, AWARDED] > 0))
        return events
