"""Rounds to force on a client's engine, each with what the rules make of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain, pairwise, starmap
from typing import Any, NamedTuple, Self

import numpy as np

from rng.arrays import Array

ANY_BET = -1


@dataclass(frozen=True)
class Lists:
    """A list of integers for each round. They lie end to end."""

    values: Array
    starts: Array
    """One more entry holds where the last list ends."""

    @classmethod
    def sized(cls, values: Array, sizes: Array) -> Self:
        return cls(values.astype(np.int64), np.append(0, np.cumsum(sizes, dtype=np.int64)))

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Self:
        values = np.fromiter(chain.from_iterable(lists), np.int64)
        return cls.sized(values, np.fromiter(map(len, lists), np.int64))

    @classmethod
    def of_rows(cls, rows: Array) -> Self:
        return cls.sized(rows.ravel(), np.full(len(rows), rows.shape[1]))

    @classmethod
    def joined(cls, parts: Sequence["Lists"]) -> Self:
        sizes = np.concatenate([np.diff(each.starts) for each in parts])
        return cls.sized(np.concatenate([each.values for each in parts]), sizes)

    def __getitem__(self, places: Array) -> Self:
        sizes = np.diff(self.starts)[places]
        shifts = self.starts[places] - (np.cumsum(sizes) - sizes)
        return self.sized(self.values[np.arange(sizes.sum()) + shifts.repeat(sizes)], sizes)

    def tolist(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:stop] for start, stop in pairwise(self.starts.tolist())]


class ForcedRound(NamedTuple):
    deal: Sequence[int]
    outcome: int
    least_used: int
    most_used: int
    """A dealer may stop as soon as no bet hangs on the rest, so `used` can have a range."""
    actions: Sequence[int] = ()
    terms: Sequence[int] = ()
    """Of a bet that carries some, such as the numbers picked."""
    bet: int = ANY_BET
    """The one bet that those terms are for, as a place among the model's settlements."""
    returned: int = 0
    """Where the round sets what a bet hands back, and not its outcome."""


@dataclass(frozen=True)
class ForcedRounds:
    """The fields of `ForcedRound`, by round."""

    deal: Lists
    outcome: Array
    least_used: Array
    most_used: Array
    actions: Lists
    terms: Lists
    bet: Array
    returned: Array

    @classmethod
    def of(cls, rounds: Sequence[ForcedRound]) -> Self:
        columns: Any = (
            Lists.of(column) if field.type is Lists else np.array(column, np.int64)
            for field, column in zip(fields(cls), zip(*rounds, strict=True), strict=True)
        )
        return cls(*columns)

    @classmethod
    def dealt(cls, deal: Lists, outcome: Array, used: Array | int) -> Self:
        """For rounds with no choices and no terms."""
        zeros = np.zeros(len(outcome), np.int64)
        none, used = Lists.sized(zeros[:0], zeros), zeros + used
        return cls(deal, zeros + outcome, used, used, none, none, zeros + ANY_BET, zeros)

    def __len__(self) -> int:
        return len(self.outcome)

    def __getitem__(self, places: Array) -> Self:
        return type(self)(*(column[places] for column in vars(self).values()))

    def __iter__(self) -> Iterator[ForcedRound]:
        return starmap(ForcedRound, zip(*(c.tolist() for c in vars(self).values()), strict=True))


def end_to_end(parts: Sequence[ForcedRounds]) -> ForcedRounds:
    def joined(columns: Sequence[Any]) -> Any:
        return Lists.joined(columns) if isinstance(columns[0], Lists) else np.concatenate(columns)

    return ForcedRounds(*map(joined, zip(*(vars(part).values() for part in parts), strict=True)))


def first_of_each(keys: Array) -> Array:
    """The place at which each key first stands. Keys are small and not negative.

    >>> first_of_each(np.array([2, 0, 2, 5])).tolist()
    [1, 0, 3]
    """
    firsts = np.full(int(keys.max()) + 1, len(keys))
    np.minimum.at(firsts, keys, np.arange(len(keys)))
    return firsts[firsts < len(keys)]
