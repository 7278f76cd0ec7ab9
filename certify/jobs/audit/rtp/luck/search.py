"""Finds the least likely of many groups, and allows for how many there are."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from certify.columns import starts_of
from certify.jobs.audit.rtp.luck.sums import (
    DOWN,
    GAIN,
    GAIN_REACH,
    GAIN_VARIANCE,
    LOSS,
    LOSS_REACH,
    LOSS_VARIANCE,
    MAIN,
    MAIN_DOWN,
    MAIN_UP,
    MAIN_VARIANCE,
    MONEY,
    ROUNDS,
    SIGN,
    SIGN_DOWN,
    SIGN_UP,
    SIGN_VARIANCE,
    SLOTS,
    STEPS,
    UP,
    VARIANCE,
    accumulated,
    merge,
    merged,
    whole,
)
from rng.arrays import Array, Floats
from rng.jit import inline, kernel
from rng.stats.martingale import log_e_value
from rng.stats.result import Result

_MOST_LISTED = 1000
_MOST_WINDOWS = 32
_LONGEST = 7
_UNWEIGHTED_TILTS = 2 ** (np.arange(-52, 17) / 4)
_TILTS_A_UNIT = 2 ** (np.arange(-176, 9) / 4)
WAYS = (
    (1, MONEY, VARIANCE, UP),
    (-1, MONEY, VARIANCE, DOWN),
    (1, GAIN, GAIN_VARIANCE, GAIN_REACH),
    (1, LOSS, LOSS_VARIANCE, LOSS_REACH),
    (1, MAIN, MAIN_VARIANCE, MAIN_UP),
    (-1, MAIN, MAIN_VARIANCE, MAIN_DOWN),
    (1, SIGN, SIGN_VARIANCE, SIGN_UP),
    (-1, SIGN, SIGN_VARIANCE, SIGN_DOWN),
)
"""The tests of a group: a sign, and the slots of the sum, its variance and its reach. They look for
too much luck and for too little, by turns."""


@dataclass(frozen=True)
class Group:
    name: str
    currency: int | None
    """None for all of them."""
    sums: Floats = field(default_factory=lambda: np.zeros(SLOTS))
    log_e: float = 0.0
    account: int | None = None
    way: int = 0
    """Of the WAYS, the one in which it is least likely."""

    @property
    def lucky(self) -> bool:
        """Whether that way shows too much luck. Its money may point the other way."""
        return self.way % 2 == 0


@dataclass
class _Stratum:
    """Groups that share one weight."""

    count: int = 0
    log_total: float = -math.inf
    worst: list[Group] = field(default_factory=list)


@dataclass
class Search:
    """Null: each bet's luck has a mean of zero, given all that was known before its cards fell.

    Statistic: a weighted mean of the groups' e-values (see `log_e_value`), whose inverse is the
    p-value. Each family of groups has an equal weight. That is shared equally among its lengths of
    window, and then among the groups. It holds for any staking system, and when players leave.
    Only the least likely groups are added up, which can only raise the p-value. It needs one round.
    """

    test: str
    unit: int
    """The table's unit of money."""
    rounds: int
    _strata: dict[tuple[str, int], _Stratum] = field(default_factory=dict)

    def add(self, family: str, sums: Floats, named: Callable[[int], Group]) -> None:
        """`named` says which group a row of `sums` is."""
        count = int((sums[:, ROUNDS] > 0).sum())
        rows = _worth_adding(_rates(sums), count, _MOST_LISTED)
        self._add((family, 0), count, sums[rows], lambda at: named(rows[at]), _MOST_LISTED)

    def add_windows(self, sums: Floats, owners: Array, named: Callable[[int], Group]) -> None:
        """Every window of one to seven neighbouring rows that have one owner. Then the rows are
        joined in pairs for windows of four to seven, and so on. `named` takes an owner."""
        base, base_owners, firsts, level = sums, owners, np.arange(len(sums) + 1), 0
        while len(sums):
            rates, count = _window_rates(sums, owners, 4 if level else 1)
            start, extra = np.divmod(_worth_adding(rates.ravel(), count, _MOST_WINDOWS), _LONGEST)
            spans = list(zip(start.tolist(), (start + extra + 1).tolist(), strict=True))
            found = np.array([whole(sums[a:b]) for a, b in spans]).reshape(-1, SLOTS)

            def closest(
                at: int, spans: list[tuple[int, int]] = spans, rows: Array = firsts
            ) -> Group:
                first, stop = rows[list(spans[at])]
                sharp = _sharpened(base, base_owners, first, stop)
                return replace(named(base_owners[first]), sums=sharp)

            self._add(("windows", level), count, found, closest, 1)
            pairs = np.cumsum(place_among(owners) % 2 == 0) - 1
            opens = np.flatnonzero(starts_of(pairs))
            sums, owners = merged(sums, pairs, len(opens)), owners[opens]
            firsts, level = np.append(firsts[opens], len(base)), level + 1
            if place_among(owners).max() < 3:
                break

    def _add(
        self,
        key: tuple[str, int],
        count: int,
        sums: Floats,
        named: Callable[[int], Group],
        most: int,
    ) -> None:
        if not count:
            return
        stratum = self._strata.setdefault(key, _Stratum())
        stratum.count += count
        if len(sums):
            by_way = _log_e_values(sums, self.unit)
            log_es = np.logaddexp.reduce(by_way) - math.log(len(WAYS))
            stratum.log_total = float(special.logsumexp([stratum.log_total, *log_es]))
            # Only a group that stands out even among these can be worth listing.
            listed = _highest(log_es - math.log(count), most)
            for at in listed if len(listed) else [int(log_es.argmax())]:
                group = named(at)
                own, ways = sums[at], by_way[:, at]
                if group.sums.any():  # a window whose ends were moved
                    own, ways = group.sums, _log_e_values(group.sums[None], self.unit)
                way = int(ways.argmax())
                stratum.worst.append(replace(group, sums=own, log_e=float(log_es[at]), way=way))
            stratum.worst = sorted(stratum.worst, key=lambda group: -group.log_e)[:most]

    def outcome(self) -> tuple[Result, list[Group]] | None:
        """The test; and its least likely groups, worst first, each with its weighted e-value."""
        if not self._strata:
            return None
        levels = Counter(family for family, _ in self._strata)
        terms, groups = [], []
        for (family, _), stratum in self._strata.items():
            weight = -math.log(len(levels) * levels[family] * stratum.count)
            terms.append(stratum.log_total + weight)
            groups += [replace(group, log_e=group.log_e + weight) for group in stratum.worst]
        groups.sort(key=lambda group: -group.log_e)
        log_p = min(0.0, -float(np.logaddexp.reduce(terms)))
        return Result(self.test, self.rounds, log_p), groups


def _log_e_values(sums: Floats, unit: int) -> Floats:
    """By way and group. An e-value is taken as zero where the sum points the other way."""
    logs = np.full((len(WAYS), len(sums)), -np.inf)
    for log, (sign, total, variance, reach) in zip(logs, WAYS, strict=True):
        tilts = _TILTS_A_UNIT / unit if total == MONEY else _UNWEIGHTED_TILTS
        at_risk = (sign * sums[:, total] > 0) & (sums[:, variance] > 0) & (sums[:, reach] > 0)
        if at_risk.any():
            own = sums[at_risk].T
            log[at_risk] = log_e_value(
                sign * own[total], own[variance], own[reach], own[STEPS], tilts
            )
    return logs


def place_among(owners: Array) -> Array:
    """For each row, how many rows of its owner stand before it."""
    rows = np.arange(len(owners))
    places: Array = rows - np.maximum.accumulate(rows * starts_of(owners))
    return places


def _highest(rates: Floats, most: int) -> Array:
    rows = np.flatnonzero(rates > 0)
    return rows[np.argsort(-rates[rows], kind="stable")[:most]]


def _worth_adding(rates: Floats, count: int, most: int) -> Array:
    """The worst of `count` groups, and those whose e-value could add much to the mean of all."""
    worst = _highest(rates, most)
    return worst[: max(1, int((rates[worst] > math.log(max(1, count))).sum()))]


def _sharpened(sums: Floats, owners: Array, start: int, stop: int) -> Floats:
    """The window with each end moved to where it is least likely. This only dates a finding."""
    owner, length = owners[start], stop - start
    low = max(start - length, int(np.searchsorted(owners, owner)))
    high = min(stop + length, int(np.searchsorted(owners, owner, "right")))
    for _ in range(2):
        if (rates := _rates(accumulated(sums[start:high]))).any():
            stop = start + 1 + int(rates.argmax())
        if (rates := _rates(accumulated(sums[low:stop][::-1]))).any():
            start = stop - 1 - int(rates.argmax())
    return whole(sums[start:stop])


@inline
def _rate(sums: Floats) -> float:
    """Chernoff's exponent at the best tilt, in the worst of the WAYS. It ranks groups cheaply.
    It is zero for a sum within two standard deviations."""
    worst = 0.0
    for sign, total, variance, reach in WAYS:
        luck, spread, most = sign * sums[total], sums[variance], sums[reach]
        if luck > 0 and luck * luck > 4 * spread and spread > 0 and most > 0:
            scale = spread + sums[STEPS] * most * most
            chance, seen = spread / scale, min((spread + luck * most) / scale, 1 - 1e-12)
            rate = seen * math.log(seen / chance) + (1 - seen) * math.log((1 - seen) / (1 - chance))
            worst = max(worst, sums[STEPS] * rate)
    return worst


@kernel
def _rates(sums: Floats) -> Floats:
    """The `_rate` of each group."""
    rates = np.empty(len(sums))
    for row in range(len(sums)):
        rates[row] = _rate(sums[row])
    return rates


@kernel
def _window_rates(sums: Floats, owners: Array, shortest: int) -> tuple[Floats, int]:
    """By first row and length less one: the rate of each window. Also, how many there are."""
    rates, window, count = np.zeros((len(sums), _LONGEST)), np.empty(SLOTS), 0
    for start in range(len(sums)):
        window[:] = 0
        for row in range(start, min(len(sums), start + _LONGEST)):
            if owners[row] != owners[start]:
                break
            merge(window, sums[row])
            if row - start + 1 >= shortest:
                rates[start, row - start] = _rate(window)
                count += 1
    return rates, count
