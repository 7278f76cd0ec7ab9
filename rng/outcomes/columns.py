"""Whether columns of values that stand side by side are independent, whatever their ranges.

The columns belong to one data set or to several. Row n of one is compared with row n of another.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np

from rng.arrays import Array, Floats
from rng.jit import index, kernel
from rng.lazy import lazy
from rng.outcomes import relations
from rng.outcomes.block import classed
from rng.outcomes.design import Design
from rng.record import StatisticalTest
from rng.stats import tails
from rng.stats.contingency import cross_table, independence, joined

LEAST_ROWS = 64
LAGS = (1, -1, 2, -2, 3, -3, 4, -4)
FURTHEST_OFFSET, _TRANSFORM = 4096, 1 << 14
EVERY_SET_UP_TO, EVERY_TRIPLE_UP_TO = 6, 16
_CLASSES, _FEW_CLASSES, _PER_CELL = 128, 4, 20
_MOST_MATCHED, _MOST_COMPARISONS = 1 << 17, 1 << 26
_BEYOND_DOUBT = math.log(1e-10)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Codes:
    """A column's values, each reduced to one of a few codes."""

    name: str
    codes: Array
    chances: Floats
    _least: dict[int, float] = field(default_factory=dict)

    def least(self, most: int) -> float:
        """The smallest chance, once neighbouring codes are joined to leave `most` or fewer."""
        if most not in self._least:
            size = len(self.chances)
            groups = np.arange(size) * min(most, size) // size
            self._least[most] = float(np.bincount(groups, self.chances).min())
        return self._least[most]


@dataclass(frozen=True, eq=False)
class ComparedColumn:
    name: str
    design: Design
    cells: Array
    values: Array
    """In full, or their lowest 64 bits."""

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def size(self) -> int:
        return self.design.shape.size

    @property
    def uniform(self) -> bool:
        return not (self.design.weights or self.design.unordered)

    @lazy
    def views(self) -> list[Codes]:
        """Its classes of value, and then what those could hide: low bits, or a rare value."""
        classes = self.design.classes(_CLASSES, of_terms=True)
        views = [Codes("value", classed(self.cells, classes).astype(np.uint8), classes.chances)]
        if self.uniform and self.size >= 8:
            bits = min(6, self.size.bit_length() - 2)
            # Reversed, so that joining neighbours keeps the lowest bits.
            codes = np.array(
                [int(f"{low:0{bits}b}"[::-1], 2) for low in range(1 << bits)], np.uint8
            )
            low = codes[self.values.astype(np.uint8) & (len(codes) - 1)]
            views.append(Codes("low bits", low, self._shares(len(codes))[codes]))
        if self.design.weights and not self.design.unordered:
            chances = self.design.chances
            rarest = int(np.where(chances > 0, chances, 1).argmin())
            shares = np.array([1 - chances[rarest], chances[rarest]])
            views.append(Codes("rarest value", (self.cells == rarest).view(np.uint8), shares))
        return views

    @lazy
    def spectrum(self) -> tuple[Array, float]:
        """Of its leading classes about their mean, with their sum of squares."""
        codes = self.views[0].codes[: _TRANSFORM - FURTHEST_OFFSET]
        scores = codes - codes.mean()
        return np.fft.rfft(scores, _TRANSFORM), float((scores**2).sum())

    def _shares(self, modulus: int) -> Floats:
        each, more = divmod(self.size, modulus)
        return np.array([(each + (low < more)) / self.size for low in range(modulus)])

    def remainders(self, modulus: int) -> Codes:
        codes = (self.values % self.values.dtype.type(modulus)).astype(np.uint8)
        return Codes(f"remainder modulo {modulus}", codes, self._shares(modulus))

    @lazy
    def match_chance(self) -> float:
        """That two values are equal. A column that is itself uneven is judged by its own counts,
        so that it is not taken for a dependent one."""
        counts = np.unique(self.values[:_MOST_MATCHED], return_counts=True)[1]
        seen = float(counts @ (counts - 1)) / (int(counts.sum()) * (int(counts.sum()) - 1))
        chances = self.design.term_chances
        declared = 1 / min(self.size, 2**64) if self.uniform else float(chances @ chances)
        return min(1.0, max(seen, declared))


class ColumnComparison(NamedTuple):
    """One comparison. Its p-value does not yet allow for the others."""

    log_p: float
    columns: tuple[int, ...]
    rows: int
    evidence: str


Comparable: TypeAlias = Callable[[int, int], bool]
"""Whether the null hypothesis makes two columns independent."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ColumnTest(StatisticalTest):
    """The record of a test that compares columns with each other."""

    compare: Callable[[Sequence[ComparedColumn], Comparable], Iterator[ColumnComparison]]
    within_draws: bool = True
    """Whether it compares the columns of one data set too, and not only those of several."""


def pairs(columns: Sequence[ComparedColumn], comparable: Comparable) -> Iterator[ColumnComparison]:
    """Null: two columns are independent. Statistic: Pearson's, on the table of one's values by the
    other's, in the same row and up to four rows apart. See `independence`.

    Each table is judged with as many classes as leave 20 to a cell, and again with four a side.
    In the same row, low bits, remainders and a rare value get tables too. Rows further apart
    are compared by correlation. Needs 64 rows.
    """
    for (i, one), (j, two) in combinations(enumerate(columns), 2):
        if not comparable(i, j):
            continue
        tables = [(a, b, 0) for a, b in product(one.views, two.views)]
        tables += [(one.views[0], two.views[0], lag) for lag in LAGS]
        if one.uniform and two.size < min(one.size, _CLASSES):
            tables.append((one.remainders(two.size), two.views[0], 0))
        if two.uniform and one.size < min(two.size, _CLASSES):
            tables.append((one.views[0], two.remainders(one.size), 0))
        logs = [(log_p, n) for n, table in enumerate(tables) for log_p in _judged(*table)]
        log_p, worst = min(logs)
        a, b, lag = tables[worst]
        rows, near = min(len(one), len(two)), tails.bonferroni(log_p, len(logs))
        yield ColumnComparison(near, (i, j), rows, _together(one, a, two, b, lag))
        far, lag = _strongest_offset(one, two)
        yield ColumnComparison(
            far, (i, j), rows, _together(one, one.views[0], two, two.views[0], lag)
        )


def _together(one: ComparedColumn, a: Codes, two: ComparedColumn, b: Codes, lag: int) -> str:
    if lag < 0:
        return _together(two, b, one, a, -lag)
    where = {0: "in the same row", 1: "in the next row"}.get(lag, f"in the row {lag:,} further on")
    helps = "help" if a.name.endswith("bits") else "helps"
    return f"the {a.name} of {one.name} {helps} to predict the {b.name} of {two.name} {where}"


def _strongest_offset(one: ComparedColumn, two: ComparedColumn) -> tuple[float, int]:
    """The log p-value of the strongest correlation between the columns' leading rows, and its lag.

    Given the first column, it is a sum of independent terms within known bounds, so Hoeffding's
    inequality gives its tail (J. Amer. Statist. Assoc. 58, 1963).
    """
    (first, squares), (second, _) = one.spectrum, two.spectrum
    lags = np.arange(-FURTHEST_OFFSET, FURTHEST_OFFSET + 1)
    sums = np.abs(np.fft.irfft(first.conj() * second)[lags]).round(3)
    worst, span = int(sums.argmax()), len(two.views[0].chances) - 1
    exponent = 2 * sums[worst] ** 2 / (squares * span**2) if squares * span else 0.0
    return tails.bonferroni(-float(exponent), 2 * len(lags)), int(lags[worst])


def _judged(a: Codes, b: Codes, lag: int) -> Iterator[float]:
    first, second = a.codes[max(0, -lag) :], b.codes[max(0, lag) :]
    rows, height, width = min(len(first), len(second)), len(a.chances), len(b.chances)
    table, most = cross_table(first, second, height, width), _CLASSES
    while most > 2 and rows * a.least(most) * b.least(most) < _PER_CELL:
        most //= 2
    for shape in {(min(height, n), min(width, n)) for n in (most, min(most, _FEW_CLASSES))}:
        yield independence(joined(table, *shape))


def _keys(count: int) -> list[tuple[int, ...]]:
    """The sets of columns from which another might follow."""
    if count > EVERY_TRIPLE_UP_TO:
        return [*((i,) for i in range(count)), *pairwise(range(count))]
    sizes = range(1, count if count <= EVERY_SET_UP_TO else 3)
    return [key for size in sizes for key in combinations(range(count), size)]


def matches(
    columns: Sequence[ComparedColumn], comparable: Comparable
) -> Iterator[ColumnComparison]:
    """Null: a column is independent of a set of others. Statistic: among pairs of rows that agree
    in those others, how many agree in this one too (Friedman, Riverbank Publication 22, 1922).

    No row is in two pairs, so the count is binomial. Only too many can fail. It finds any rule,
    such as c = (a + b) mod n, which leaves every two columns independent. Needs 64 rows.
    """
    keys = _keys(len(columns))
    most = min(_MOST_MATCHED, _MOST_COMPARISONS // (len(keys) * len(columns)))
    explained: list[set[int]] = []
    for key in keys:
        others = [i for i in range(len(columns)) if all(comparable(i, j) for j in key)]
        if not others:
            continue
        rows = min(most, *(len(columns[i]) for i in key))
        hashes = np.zeros(rows, np.uint64)
        for i in key:
            hashes = (hashes ^ hashes >> np.uint64(29) ^ columns[i].values[:rows]) * _ODD
        earlier, later = _partners(hashes, rows.bit_length())
        known = " and ".join(columns[i].name for i in key)
        for i in others:
            column, trials = columns[i], int(np.searchsorted(later, len(columns[i])))
            same = column.values[earlier[:trials]] == column.values[later[:trials]]
            hits, chance = int(np.count_nonzero(same)), column.match_chance
            evidence = (
                f"of {trials:,} pairs of rows that agree in {known}, {hits:,} agree in "
                f"{column.name} too, where about {trials * chance:,.0f} should"
            )
            # A column that adds nothing to a smaller set's dependence is not accused with it.
            if any(smaller < {*key, i} for smaller in explained):
                hits = 0
            if (log_p := tails.binomial_log_at_least(hits, trials, chance)) < _BEYOND_DOUBT:
                explained.append({*key, i})
            yield ColumnComparison(log_p, (*key, i), min(rows, len(column)), evidence)


@kernel
def _partners(hashes: Array, bits: int) -> tuple[Array, Array]:
    """Pairs off rows whose hashes are equal. A row waits in the slot of its top bits, until its
    partner comes or another row takes the slot."""
    waiting, found = np.full(1 << bits, -1, np.int32), 0
    earlier, later = np.empty(len(hashes) // 2, np.int64), np.empty(len(hashes) // 2, np.int64)
    for row in range(len(hashes)):
        slot = index(hashes[row] >> np.uint64(64 - bits))
        other = waiting[slot]
        if other >= 0 and hashes[other] == hashes[row]:
            earlier[found], later[found], waiting[slot] = other, row, -1
            found += 1
        else:
            waiting[slot] = row
    return earlier[:found], later[:found]


def relation(
    columns: Sequence[ComparedColumn], comparable: Comparable
) -> Iterator[ColumnComparison]:
    """A whole-number relation among up to eight columns of large range. See `relations.find`."""
    chosen: list[int] = []
    for i, column in enumerate(columns):
        wide = column.uniform and relations.LEAST_RANGE <= column.size <= 2**64
        if wide and len(chosen) < relations.MOST_TERMS and all(comparable(i, j) for j in chosen):
            chosen.append(i)
    if len(chosen) < 2:
        return
    own = [columns[i] for i in chosen]
    rows = min(relations.MOST_ROWS, *map(len, own))
    points = np.column_stack([relations.fractions(each.values[:rows], each.size) for each in own])
    if found := relations.find(points, min(each.size for each in own)):
        letters = found.letters([each.name for each in own])
        evidence = f"{found.in_words('rows')}, where {letters}, each as a fraction of its range"
        yield ColumnComparison(found.log_p, tuple(chosen[i] for i in found.columns), rows, evidence)
    yield ColumnComparison(0.0, tuple(chosen), rows, "nothing was found")


STREAM_PAIRS = ColumnTest(
    id="stream-pairs",
    version=2,
    description="Compares each two columns, in one data set or in two, in the same row and up to "
    "4,096 rows apart. Their ranges may differ.",
    source="Pearson's test, and the bound of Hoeffding, J. Amer. Statist. Assoc. 58, 1963",
    topic="independence",
    flaw="dependence",
    least_data="64 rows of two columns",
    compare=pairs,
)
STREAM_MATCHES = ColumnTest(
    id="stream-matches",
    version=2,
    description="Where two rows agree in some columns, counts how often they agree in another. It "
    "finds a column that follows from several others.",
    source="Friedman, Riverbank Publication 22, 1922",
    topic="independence",
    flaw="dependence",
    least_data="64 rows of two columns",
    compare=matches,
)
STREAM_RELATION = ColumnTest(
    id="stream-relation",
    version=2,
    description="Seeks a whole-number relation among the values of different data sets.",
    source="Marsaglia, Proc. Nat. Acad. Sci. 61, 1968",
    topic="independence",
    flaw="dependence",
    least_data="64 rows of two data sets, in ranges of 256 or more",
    compare=relation,
    within_draws=False,
)
