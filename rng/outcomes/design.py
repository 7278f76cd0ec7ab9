"""The null hypothesis for a set of draws. It comes from their declared shape and size."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from rng.arrays import Array, Floats
from rng.shape import Shape

MOST_COUNTED_SINGLY = 1 << 16
_BIN_BITS = 8


@dataclass(frozen=True, eq=False)
class Classes:
    """Neighbouring cells, joined."""

    of_cell: Array
    chances: Floats

    def __len__(self) -> int:
        return len(self.chances)

    @cached_property
    def mean(self) -> float:
        """Of a class's number, which serves as its score."""
        return float(self.chances @ np.arange(len(self)))

    def moment(self, power: int) -> float:
        return float(self.chances @ (np.arange(len(self)) - self.mean) ** power)

    @property
    def least_for_products(self) -> float:
        """Terms enough that a sum of products of two scores is normal far into its tails."""
        variance = self.moment(2)
        skew, kurtosis = self.moment(3) / variance**1.5, self.moment(4) / variance**2
        return max(500, 150 * kurtosis**2, 2500 * skew**4)


@dataclass(frozen=True)
class Design:
    """`count` independent draws of this shape."""

    shape: Shape
    count: int
    unordered: bool = False
    """The values were sorted within each draw, so their order says nothing."""
    weights: tuple[float, ...] | None = None
    """For each value. Only with replacement."""

    @property
    def values(self) -> int:
        return self.count * self.shape.per_draw

    @property
    def replaced(self) -> bool:
        return self.shape.copies is None or self.shape.per_draw == 1

    @property
    def has_positions(self) -> bool:
        return self.shape.per_draw > 1 and not self.unordered

    @property
    def whole_shoe(self) -> bool:
        return not self.replaced and self.shape.per_draw == self.shape.pool

    @property
    def correlation(self) -> float:
        """Between any function of one position's value and the same of another's."""
        return 0.0 if self.replaced else -1 / (self.shape.pool - 1)

    @property
    def counted(self) -> int:
        """The leading positions whose values are counted. A whole shoe's counts cannot vary."""
        return self.shape.per_draw // 2 if self.whole_shoe else self.shape.per_draw

    @property
    def inflation(self) -> float:
        """What Pearson's statistic of those counts must be multiplied by."""
        return 1 / (1 + (self.counted - 1) * self.correlation)

    @property
    def shift(self) -> int:
        """A value's cell is the value without so many low bits."""
        size = self.shape.size
        return 0 if size <= MOST_COUNTED_SINGLY else (size - 1).bit_length() - _BIN_BITS

    @cached_property
    def edges(self) -> list[int]:
        """Where each cell starts, and the last one ends."""
        return [*range(0, self.shape.size, 1 << self.shift), self.shape.size]

    @cached_property
    def chances(self) -> Floats:
        """By cell, for any one value of a draw."""
        if self.weights:
            return np.divide(self.weights, math.fsum(self.weights))
        return np.array(np.diff(np.array(self.edges, object)) / self.shape.size, float)

    @property
    def flat(self) -> bool:
        """Whether all values, in the order given, are independent."""
        return self.replaced and not self.unordered

    @property
    def term_position(self) -> int:
        """Unless `flat`: the position whose values stand for the draws in tests of sequence."""
        return self.shape.per_draw // 2 if self.unordered else 0

    @property
    def terms_per_draw(self) -> int:
        return self.shape.per_draw if self.flat else 1

    @property
    def terms(self) -> int:
        """The length of the sequence of independent values."""
        return self.count * self.terms_per_draw

    @cached_property
    def term_chances(self) -> Floats:
        """By cell, for a term of that sequence."""
        if not self.unordered:
            return self.chances
        k, below = self.shape.per_draw, np.minimum(np.cumsum(self.chances), 1)
        if self.replaced:
            reached = special.betainc(self.term_position + 1, k - self.term_position, below)
        else:
            copies = self.shape.copies or 1
            marked = np.array([edge * copies for edge in self.edges[1:]], float)
            reached = hypergeometric(self.shape.pool, marked, k)[:, self.term_position + 1 :].sum(
                axis=1
            )
        return np.asarray(np.diff(reached, prepend=0).clip(min=0))

    def classes(self, most: float, of_terms: bool = False) -> Classes:
        """Each has a chance of at least one in `most`."""
        return _classes(self, max(2, int(most)), of_terms)

    @cached_property
    def log_likeliest(self) -> float:
        """No one draw has a greater chance than this."""
        size, k, copies = self.shape.size, self.shape.per_draw, self.shape.copies or 1
        if self.replaced:
            ordered = k * (math.log(self.chances.max()) if self.weights else -math.log(size))
        else:
            pool = self.shape.pool
            ordered = math.fsum(math.log(copies - i // size) - math.log(pool - i) for i in range(k))
        if not self.unordered:
            return ordered
        # The likeliest sorted draw spreads its values as evenly as it can.
        each, more = divmod(k, size)
        ties = more * math.lgamma(each + 2) + (size - more) * math.lgamma(each + 1)
        return min(0.0, ordered + math.lgamma(k + 1) - ties)

    @property
    def equally_likely(self) -> bool:
        """Whether every possible draw is as likely as any other."""
        if self.replaced:
            return not (self.weights or self.unordered)
        return self.shape.copies == 1 or self.whole_shoe


@lru_cache(maxsize=256)
def _classes(design: Design, most: int, of_terms: bool) -> Classes:
    chances = design.term_chances if of_terms else design.chances
    of_cell, current, filled, left = [], 0, 0.0, 1.0
    enough = (1 - 1e-9) / most
    for chance in chances.tolist():
        if filled >= enough and left >= enough:
            current, filled = current + 1, 0.0
        of_cell.append(current)
        filled, left = filled + chance, left - chance
    if not current and np.count_nonzero(chances) > 1:  # one cell holds nearly all: cut beside it
        cut = int(np.abs(np.cumsum(chances)[:-1] - 0.5).argmin()) + 1
        of_cell = [int(cell >= cut) for cell in range(len(chances))]
    return Classes(np.array(of_cell, np.uint16), np.bincount(of_cell, chances).astype(float))


def hypergeometric(pool: int, marked: Floats, drawn: int) -> Floats:
    """For each number of marked things: the chances that 0 to `drawn` of them are drawn."""
    steps = np.arange(drawn)

    def log_ways(stock: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            factors = np.log(np.maximum(stock[:, None] - steps, 0) / (steps + 1))
        return np.column_stack([np.zeros(len(stock)), np.cumsum(factors, axis=1)])

    logs = log_ways(marked) + log_ways(float(pool) - marked)[:, ::-1]
    law: Floats = special.softmax(logs, axis=1)
    return law
