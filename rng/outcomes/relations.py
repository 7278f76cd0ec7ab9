"""Small whole-number relations among values that are read as fractions of their range.

A poor congruential generator puts its points on a few planes: in RANDU, 9x - 6y + z is always a
whole number (Marsaglia, Proc. Nat. Acad. Sci. 61, 1968).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.jit import kernel
from rng.record import StatisticalTest
from rng.stats import tails
from rng.stats.result import Result, too_few

LINEAR_RELATION = StatisticalTest(
    id="linear-relation",
    version=2,
    description="Seeks a sum of small multiples of nearby values, each as a fraction of its "
    "range, that is always a whole number. It is fitted on 33 rows, and judged on the later ones.",
    source="Marsaglia, Proc. Nat. Acad. Sci. 61, 1968",
    topic="independence",
    flaw="dependence",
    least_data="64 draws, in a range of 256 or more",
)

LEAST_RANGE, LEAST_ROWS, MOST_TERMS, MOST_ROWS = 256, 64, 8, 1 << 14
_LARGEST = {2: 64, 3: 16, 4: 4, 5: 2, 6: 1, 7: 1, 8: 1}
"""By the number of terms, the largest coefficient that is tried."""
_FITTED, _LEAST_HITS = 33, 6
_MOST_POSITIONS = 4
_FINEST = 1 << 40
_LETTERS = "xyzuvwst"


@dataclass(frozen=True)
class Relation:
    coefficients: tuple[int, ...]
    whole: bool
    """Whether the sum is a whole number, and not just a constant more than one."""
    hits: int
    rows: int
    log_p: float

    @property
    def columns(self) -> list[int]:
        return [i for i, coefficient in enumerate(self.coefficients) if coefficient]

    def in_words(self, unit: str) -> str:
        """
        >>> Relation((9, 0, -6, 1), True, 400, 400, -1.0).in_words("rows")
        '9x - 6y + z is a whole number in all 400 rows'
        """
        terms = [
            f"{'+' if c > 0 else '-'} {abs(c) if abs(c) > 1 else ''}{letter}"
            for c, letter in zip(filter(None, self.coefficients), _LETTERS, strict=False)
        ]
        what = "is a whole number" if self.whole else "has the same fractional part"
        share = "all" if self.hits == self.rows else f"{self.hits:,} of"
        return f"{' '.join(terms)[2:]} {what} in {share} {self.rows:,} {unit}"

    def letters(self, names: Sequence[str]) -> str:
        pairs = zip(_LETTERS, self.columns, strict=False)
        return ", ".join(f"{letter} is {names[column]}" for letter, column in pairs)


def fractions(values: Array, size: int) -> Array:
    """In units of 2^-64, so that arithmetic which wraps around drops the whole part."""
    return (values / size * 2.0**52).astype(np.uint64) << np.uint64(12)


def find(points: Array, grid: int, sliding: bool = False) -> Relation | None:
    """Null: each row's last term is uniform whatever came before, to one part in `grid`.

    Every small relation is tried on the first 33 rows. Statistic: how many later rows keep to the
    best of them, which is at most binomial. With `sliding`, the rows are overlapping stretches of
    one series, so only relations that use the first column need be tried.
    """
    unit = 2**64 // min(grid, _FINEST)
    steps = np.ascontiguousarray(np.diff(points[:_FITTED], axis=0).T).view(np.int64)
    best, coefficients = 0.0, np.zeros(len(steps), np.int64)
    for terms in range(2, len(steps) + 1):
        for columns in map(list, combinations(range(len(steps)), terms)):
            if columns[0] == 0 or not sliding:
                score, found = _best_relation(steps[columns], _LARGEST[terms], unit)
                if score > best:
                    best, coefficients[:] = score, 0
                    coefficients[columns] = found
    if not best:
        return None
    sums = (points.view(np.int64) * coefficients).sum(axis=1)
    slack = int(np.abs(coefficients).sum()) * unit

    def near(differences: Array) -> Array:
        return np.asarray((differences >= -slack) & (differences <= slack))

    constant = sums[near(sums[:_FITTED, None] - sums[:_FITTED]).sum(axis=1).argmax(), None]
    whole = bool(near(sums[:_FITTED]).sum() >= near(sums[:_FITTED] - constant).sum())
    hits = near(sums if whole else sums - constant)
    # The band is two slacks wide. The rest allows for the grid, and for values not replaced.
    later, chance = hits[_FITTED:], 4 * slack / 2**64
    log_p = tails.binomial_log_at_least(int(later.sum()), len(later), chance)
    return Relation(tuple(coefficients.tolist()), whole, int(hits.sum()), len(hits), log_p)


@kernel
def _best_relation(steps: Array, largest: int, unit: int) -> tuple[float, Array]:
    """Tries every set of coefficients up to `largest`, none zero and the first positive. A hit is a
    step between rows that leaves the sum's fractional part the same, but for rounding. The score
    is minus the logarithm of the chance of that many hits, roughly."""
    terms, rows = steps.shape
    trial, sums = np.full(terms, -largest), np.zeros(rows, np.int64)
    trial[0] = 1
    best, found, last = 0.0, trial.copy(), steps[-1]
    while trial[0] <= largest:
        weight = 0
        sums[:] = 0
        for term in range(terms - 1):
            weight += int(abs(trial[term]))
            for row in range(rows):
                sums[row] += trial[term] * steps[term, row]
        for final in range(-largest, largest + 1):
            if not final or (weight + abs(final)) * float(unit) > 2.0**64 / 32:
                continue
            slack, hits = (weight + abs(final)) * unit, 0
            for row in range(rows):
                shifted = np.uint64(sums[row] + final * last[row] + slack)
                hits += 1 if shifted <= np.uint64(2 * slack) else 0
            if hits >= _LEAST_HITS and hits * math.log(2.0**60 / slack) > best:
                best = hits * math.log(2.0**60 / slack)
                for term in range(terms - 1):
                    found[term] = trial[term]
                found[-1] = final
        term = terms - 2
        while term and trial[term] == largest:
            trial[term] = -largest
            term -= 1
        trial[term] += 2 if trial[term] == -1 else 1
    return best, found


@dataclass(frozen=True)
class LinearRelations:
    """The battery, for `count` rows of `per_row` equally likely values in a range of `size`.

    It searches a row's values, successive values, and each position down the rows. See `find`.
    Finding nothing has a p-value of one. Needs 64 rows.
    """

    count: int
    per_row: int
    size: int
    grid: int
    """Less than `size` where printing has rounded the values."""
    replaced: bool = True

    def planned(self) -> dict[str, str | None]:
        short = too_few(LINEAR_RELATION.id, self.count, LEAST_ROWS, "draws").reason
        return {LINEAR_RELATION.id: short if self.count < LEAST_ROWS else None}

    def pieces(self) -> Iterator[Piece]:
        if self.count >= LEAST_ROWS:
            yield Piece(0, min(self.count, MOST_ROWS, max(LEAST_ROWS, (1 << 20) // self.per_row)))

    def tally(self, piece: Piece, rows: Array) -> Tally:
        searches = [*self._searches(fractions(rows, self.size))]
        found = [(relation, unit, names) for relation, unit, names in searches if relation]
        if not found:
            return {}
        # Of several that hold throughout, the first is the plainest to tell.
        relation, unit, names = min(
            found, key=lambda each: -math.inf if each[0].hits == each[0].rows else each[0].log_p
        )
        message = (
            f"Values depend on each other: {relation.in_words(unit)}, where "
            f"{relation.letters(names)}, each as a fraction of its range."
        )
        log_p = tails.bonferroni(relation.log_p, len(searches))
        return {
            LINEAR_RELATION.id: np.array([relation.hits, relation.rows, log_p]),
            "says": np.frombuffer(message.encode(), np.uint8),
        }

    def _searches(self, points: Array) -> Iterator[tuple[Relation | None, str, list[str]]]:
        """What each finds, with the words for its rows and for its columns."""
        series = {"values": points.ravel()[:MOST_ROWS]} if self.replaced else {}
        if self.per_row > 1:
            names = [f"value {place + 1} of the row" for place in range(MOST_TERMS)]
            yield find(points[:, :MOST_TERMS], self.grid), "rows", names
            for place in range(min(self.per_row, _MOST_POSITIONS)):
                series[f"values of position {place + 1}"] = points[:, place]
        names = ["a value", *(f"the one {lag} later" for lag in range(1, MOST_TERMS))]
        for what, values in series.items():
            relation = find(sliding_window_view(values, MOST_TERMS), self.grid, sliding=True)
            yield relation, f"runs of successive {what}", names

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return tally

    def results(self, total: Tally) -> list[Result]:
        if reason := self.planned()[LINEAR_RELATION.id]:
            return [Result(LINEAR_RELATION.id, self.count, reason=reason)]
        hits, rows, log_p = total.get(
            LINEAR_RELATION.id, np.array([0, next(self.pieces()).count, 0.0])
        ).tolist()
        return [Result(LINEAR_RELATION.id, int(rows), log_p, hits)]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        return [Flaw("dependence", total["says"].tobytes().decode())]
