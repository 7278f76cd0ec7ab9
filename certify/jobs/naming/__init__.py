"""Names a fault by the traits that its rounds share, and that other rounds lack.

A condition is added only if it saves more bits, in saying which rounds are wrong, than it takes to
state (Rissanen's minimum description length). So a few wrong rounds are not named after what they
share by chance. With many wrong rounds the price rises, so that a name stays short.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from certify.jobs.naming.conditions import TraitCondition
from certify.jobs.naming.trait_table import TraitTable
from games.facts import Value
from games.forcing.traits import Subject
from rng.arrays import Array

_BITS_FOR_A_SUBJECT, _BITS_AT_PAR = 6, 300
_MOST_CONDITIONS, _MOST_FAULTS, _STARTS = 4, 3, 3


class SharedTraits(NamedTuple):
    conditions: list[TraitCondition]
    """Empty for wrong items that share nothing."""
    wrong: Array
    holds: Array
    """Both are by item: whether it is one of this fault's, and whether it meets the conditions."""
    precision: float
    """The share of the items that meet them which are wrong."""

    def in_words(self) -> str:
        return ", and ".join(each.in_words() for each in self.conditions)


class _TraitColumn(NamedTuple):
    """All that the items say of one subject."""

    subject: Subject
    values: list[tuple[Value, ...]]
    items: Array
    places: Array
    """By entry: its item, and its place in `values`."""
    weights: Array
    """By item."""


class _Step(NamedTuple):
    saved: float
    """In bits, less the price."""
    price: float
    column: _TraitColumn
    places: Array

    @property
    def holds(self) -> Array:
        met = self.column.items[np.isin(self.column.places, self.places)]
        return np.bincount(met, minlength=len(self.column.weights)) > 0


def shared_traits(
    tables: Sequence[tuple[TraitTable, Array]], wrong: Array, right: Array, misdealt: bool = False
) -> list[SharedTraits]:
    """Splits the wrong items into faults. Each table has a row and a weight for every item. Items
    that only repeat one another should weigh 1 together. If they are `misdealt`, a rule of
    drawing makes a better name than any other trait that does as well."""
    columns = [column for table in tables for column in _columns(*table)]
    found = list[SharedTraits]()
    while wrong.any():
        tried = columns if len(found) < _MOST_FAULTS and right.any() else []
        fault = _NameSearch(tried, tables[-1][1], wrong, right, misdealt).best()
        if not fault.conditions:  # a deal that was wrong again and again then counts each time
            ones = np.ones(len(wrong))
            tried = [each._replace(weights=ones) for each in tried]
            fault = _NameSearch(tried, ones, wrong, right, misdealt).best()
        found.append(fault)
        wrong, right = wrong & ~fault.holds, right & ~fault.holds
    return found


def _columns(table: TraitTable, weights: Array) -> Iterator[_TraitColumn]:
    lists, by_subject = table.of_item, defaultdict[Subject, list[int]](list)
    items = np.arange(len(weights)).repeat(np.diff(lists.starts))
    for place in np.unique(lists.values).tolist():
        by_subject[table.traits[place].subject].append(place)
    for subject, own in by_subject.items():
        if subject.names_faults:
            entries, values = np.isin(lists.values, own), [table.traits[n].values for n in own]
            places = np.searchsorted(own, lists.values[entries])
            yield _TraitColumn(subject, values, items[entries], places, weights)


def _bits(wrong: Array, right: Array) -> Array:
    """To say which of so many items are the wrong ones."""
    both = (wrong := np.maximum(wrong, 0)) + (right := np.maximum(right, 0))
    bits: Array = (xlogy(both, both) - xlogy(wrong, wrong) - xlogy(right, right)) / math.log(2)
    return bits


@dataclass
class _NameSearch:
    """Its first condition may leave out some wrong items, as another fault's. No later one does."""

    columns: Sequence[_TraitColumn]
    weights: Array
    wrong: Array
    right: Array
    misdealt: bool

    def best(self) -> SharedTraits:
        every = np.ones(len(self.wrong), bool)
        starts = [step for whole in (True, False) for step in self._steps(every, whole)[:_STARTS]]
        steps = max(map(self._grown, starts), key=self._saved, default=self._only_theirs())
        holds, conditions = self._holds(steps), []
        for _, _, column, places in steps:
            met = np.intersect1d(places, column.places[(self.wrong & holds)[column.items]])
            conditions.append(
                TraitCondition(column.subject, [column.values[n] for n in met.tolist()])
            )
        bad, good = (self.weights @ (each & holds) for each in (self.wrong, self.right))
        return SharedTraits(conditions, self.wrong & holds, holds, float(bad / (bad + good)))

    def _holds(self, steps: Sequence[_Step]) -> Array:
        holds: Array = np.logical_and.reduce([self.weights > 0, *(step.holds for step in steps)])
        return holds

    def _saved(self, steps: Sequence[_Step]) -> float:
        holds, kinds = self._holds(steps), (self.wrong, self.right)
        left = (_bits(*(self.weights @ (e & side) for e in kinds)) for side in (holds, ~holds))
        # Wrong items that are left out will need a name too.
        names = 2 if (self.wrong & ~holds).any() else 1
        return -float(sum(left)) - names * sum(step.price for step in steps)

    def _grown(self, first: _Step) -> list[_Step]:
        steps = [first]
        while len(steps) < _MOST_CONDITIONS and (more := self._steps(self._holds(steps), True)):
            steps.append(more[0])
        for step in steps[:-1]:  # a later condition may have made it needless
            others = [each for each in steps if each is not step]
            if self._saved(others) >= self._saved(steps):
                steps = others
        return steps

    def _only_theirs(self) -> list[_Step]:
        """However few the wrong items are: a trait that all of them have, and no other."""
        for column in self.columns:
            bad, good = (
                np.bincount(column.places[each[column.items]], minlength=len(column.values))
                for each in (self.wrong, self.right)
            )
            if len(own := np.flatnonzero((bad == self.wrong.sum()) & (good == 0))):
                return [_Step(0, 0, column, own[:1])]
        return []

    def _steps(self, holds: Array, whole: bool) -> list[_Step]:
        """Those that save anything, the best first."""
        if not (holds & self.right).any():
            return []
        steps = (self._step(column, holds, whole) for column in self.columns)
        return sorted((each for each in steps if each.saved > 0), key=lambda each: -each.saved)

    def _step(self, column: _TraitColumn, holds: Array, whole: bool) -> _Step:
        """Values are added in the order of how often their items are wrong."""
        count, weights = len(column.values), column.weights
        kinds = [weights * (each & holds) for each in (self.wrong, self.right)]
        bad, good = (np.bincount(column.places, each[column.items], count) for each in kinds)
        all_bad, all_good = (each.sum() for each in kinds)
        order, taken = np.lexsort((-bad, -bad / (bad + good + 0.5))), np.arange(1, count + 1)
        if column.subject.is_bound:
            bad, good = bad[order], good[order]
        else:
            first = np.full(len(weights), count)
            np.minimum.at(first, column.items, np.argsort(order)[column.places])
            bad, good = (np.bincount(first, each, count + 1).cumsum()[:-1] for each in kinds)
        size = np.ones(count) if column.subject.is_bound else taken
        favoured = self.misdealt and column.subject.takes
        price = (0 if favoured else _BITS_FOR_A_SUBJECT) + size * (
            1 + np.log2(count / np.sqrt(size))
        )
        price *= max(1, _bits(*(weights @ e for e in (self.wrong, self.right))) / _BITS_AT_PAR)
        saved = _bits(all_bad, all_good) - _bits(bad, good) - _bits(all_bad - bad, all_good - good)
        saved -= price
        saved[(bad * all_good <= good * all_bad) | (whole & (bad < all_bad - 1e-6))] = 0
        best = int(np.argmax(saved.round(6)))
        places = order[best if column.subject.is_bound else 0 : best + 1]
        return _Step(round(float(saved[best]), 6), float(price[best]), column, places)
