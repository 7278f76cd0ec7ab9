"""Names a fault by the traits that its rounds share, and that other rounds lack.

A condition is a subject with some of its values. It is added only if it saves more bits, in saying
which rounds are wrong, than it takes to state (Rissanen's minimum description length). So a few
wrong rounds are not named after what they share by chance.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from games.facts import Value, any_of
from games.forcing.rounds import Lists
from games.forcing.traits import Subject, Trait
from rng.arrays import Array

_BITS_FOR_A_SUBJECT, _MOST_CONDITIONS, _MOST_GROUPS, _MOST_SPELT = 6, 4, 5, 8


@dataclass(frozen=True)
class TraitTable:
    """Each item is a round or a bet."""

    traits: list[Trait]
    of_item: Lists
    """Places in `traits`."""

    @classmethod
    def of(cls, items: Iterable[Iterable[Trait]]) -> Self:
        places: dict[Trait, int] = {}
        lists = [{places.setdefault(each, len(places)) for each in item} for item in items]
        return cls([*places], Lists.of([sorted(each) for each in lists]))

    def __getitem__(self, items: Array) -> "TraitTable":
        return TraitTable(self.traits, self.of_item[items])

    def counts(self, among: Array) -> Array:
        """By trait: how many of these items have it."""
        held = self.of_item.values[among.repeat(np.diff(self.of_item.starts))]
        return np.bincount(held, minlength=len(self.traits))


class Condition(NamedTuple):
    subject: Subject
    values: list[tuple[Value, ...]]

    def in_words(self, words: str | None = None) -> str:
        """
        >>> drawn = Subject("Banker has {} against {}")
        >>> Condition(drawn, [(3, 9), (3, 0), (3, 1), (3, 2)]).in_words()
        'Banker has 3 against 0 to 2 or 9'
        """
        template, ordered = words or self.subject.words, sorted(self.values, key=_natural_order)
        if not ordered[0]:
            return template
        slots = [[*dict.fromkeys(each)] for each in zip(*ordered, strict=True)]
        if math.prod(map(len, slots)) == len(ordered):
            return template.format(*map(_any_value, slots))
        parts = [
            template.format(*first, _any_value([each[-1] for each in group]))
            for first, group in groupby(ordered, lambda each: each[:-1])
        ]
        more = [f"{len(parts) - 3} more such cases hold"] if len(parts) > 4 else []
        return ", or ".join(parts[:3] + more if more else parts)


class SharedTraits(NamedTuple):
    conditions: list[Condition]
    """Empty for wrong items that share nothing."""
    wrong: Array
    holds: Array
    """Both are by item: whether it is one of this fault's, and whether it meets the conditions."""
    precision: float
    """The share of the items that meet them which are wrong."""

    def in_words(self) -> str:
        return ", and ".join(each.in_words() for each in self.conditions)


class _Column(NamedTuple):
    """All that the items say of one subject."""

    subject: Subject
    values: list[tuple[Value, ...]]
    items: Array
    places: Array
    """By entry: its item, and its place in `values`."""

    def holds(self, places: Array, size: int) -> Array:
        return np.bincount(self.items[np.isin(self.places, places)], minlength=size) > 0


def shared_traits(tables: Sequence[TraitTable], wrong: Array, right: Array) -> list[SharedTraits]:
    """Splits the wrong items into faults. Each table has a row for every item."""
    columns = [column for table in tables for column in _columns(table)]
    wrong, right, found = wrong.copy(), right.copy(), list[SharedTraits]()
    while wrong.any():
        grown = _grown(columns if len(found) < _MOST_GROUPS else [], wrong, right)
        found.append(grown)
        wrong &= ~grown.holds
        right &= ~grown.holds
    return found


def _columns(table: TraitTable) -> Iterator[_Column]:
    lists, by_subject = table.of_item, defaultdict[Subject, list[int]](list)
    items = np.arange(len(lists.starts) - 1).repeat(np.diff(lists.starts))
    for place, trait in enumerate(table.traits):
        by_subject[trait.subject].append(place)
    for subject, own in by_subject.items():
        if subject.names_faults:
            entries, values = np.isin(lists.values, own), [table.traits[n].values for n in own]
            yield _Column(
                subject, values, items[entries], np.searchsorted(own, lists.values[entries])
            )


def _grown(columns: Sequence[_Column], wrong: Array, right: Array) -> SharedTraits:
    size, chosen = len(wrong), list[tuple[_Column, Array]]()
    holds = np.ones(size, bool)
    while len(chosen) < _MOST_CONDITIONS and columns and (right & holds).any():
        # Once most of its items are wrong, a fault is narrowed but no longer split.
        whole = bool(chosen) and (wrong & holds).sum() >= (right & holds).sum()
        tried = [
            (*_best_values(each, wrong & holds, right & holds, whole), each) for each in columns
        ]
        saved, places, column = max(tried, key=lambda each: each[0])
        if saved <= 0:
            break
        chosen.append((column, places))
        holds &= column.holds(places, size)
    # A later condition may have made an earlier one needless.
    for at in reversed(range(len(chosen) - 1)):
        others = [column.holds(own, size) for column, own in chosen[:at] + chosen[at + 1 :]]
        if ((wider := np.logical_and.reduce(others)) & right).sum() == (holds & right).sum():
            holds = wider
            del chosen[at]
    conditions = []
    for column, places in chosen:
        met = np.intersect1d(places, column.places[(wrong & holds)[column.items]])
        conditions.append(Condition(column.subject, [column.values[n] for n in met.tolist()]))
    precision = (wrong & holds).sum() / ((wrong | right) & holds).sum()
    return SharedTraits(conditions, wrong & holds, holds, float(precision))


def _bits(wrong: Array, right: Array) -> Array:
    """To say which of so many items are the wrong ones."""
    both = wrong + right
    bits: Array = (xlogy(both, both) - xlogy(wrong, wrong) - xlogy(right, right)) / math.log(2)
    return bits


def _best_values(column: _Column, wrong: Array, right: Array, whole: bool) -> tuple[float, Array]:
    """The bits that the best condition on this subject saves, and its values. Values are added in
    the order of how often their items are wrong."""
    count, kinds = len(column.values), (wrong, right)
    bad, good = (np.bincount(column.places[each[column.items]], minlength=count) for each in kinds)
    order = np.lexsort((-bad, -bad / (bad + good + 0.5)))
    first = np.full(len(wrong), count)
    np.minimum.at(first, column.items, np.argsort(order)[column.places])
    bad, good = (np.bincount(first[each], minlength=count + 1).cumsum() for each in kinds)
    saved = _bits(bad[-1], good[-1]) - _bits(bad, good) - _bits(bad[-1] - bad, good[-1] - good)
    taken = np.arange(1, count + 2)
    saved -= _BITS_FOR_A_SUBJECT + taken * (1 + np.log2(np.maximum(count / np.sqrt(taken), 1)))
    saved[(bad * good[-1] <= good * bad[-1]) | (whole & (bad < bad[-1]))] = 0
    best = int(np.argmax(saved))
    return float(saved[best]), order[: best + 1]


def _natural_order(values: Sequence[Value]) -> list[list[str]]:
    return [[part.zfill(20) for part in re.split(r"(\d+)", str(value))] for value in values]


def _any_value(values: Sequence[Value]) -> str:
    words: list[object] = []
    ordered = sorted(values, key=lambda value: _natural_order([value]))
    steps = [(v - n if isinstance(v, int) else v, v) for n, v in enumerate(ordered)]
    for _, group in groupby(steps, lambda each: each[0]):
        run = [value for _, value in group]
        words += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    if len(words) > _MOST_SPELT:
        words[_MOST_SPELT - 2 :] = [f"one of {len(words) - _MOST_SPELT + 2:,} more"]
    return any_of(words)
