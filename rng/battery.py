"""What every battery looks like to the job that runs it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from rng.arrays import Array
from rng.stats.result import Result

Tally: TypeAlias = dict[str, Array]
"""Small arrays of numbers, which are stored as they are."""

Merge: TypeAlias = Callable[[Array, Array], Array]
"""Joins what earlier pieces gave under one key of a tally with what the next piece gives."""


def merged(total: Tally, tally: Tally, merges: Mapping[str, Merge]) -> Tally:
    """Takes `tally` into `total`. A key's arrays are added, unless `merges` has another way."""
    for key, array in tally.items():
        total[key] = merges.get(key, np.add)(total[key], array) if key in total else array
    return total


class Piece(NamedTuple):
    """One task: `count` rows of the data, from row `start`. A row is a draw or a word."""

    start: int
    count: int  # type: ignore[assignment]  # hides tuple.count
    work: int = 0
    """A number that tells the battery what to do with these rows, where its pieces differ."""


@dataclass(frozen=True)
class Flaw:
    kind: str
    message: str
    position: int | None = None
    """The row at which it shows, counted from 1."""
    generator: str | None = None
    """Its name, where the flaw shows which one it is."""


class Battery(Protocol):
    """A frozen dataclass, built from the data's declared shape and size and never from its values.

    `tally` runs on workers. The rest runs on the client.
    """

    def planned(self) -> dict[str, str | None]:
        """Each test's id, with the reason if it cannot run on this much data."""

    def pieces(self) -> Iterator[Piece]: ...

    def tally(self, piece: Piece, rows: Array) -> Tally: ...

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        """Called in the order of `pieces`, starting from an empty total, which it may change."""

    def results(self, total: Tally) -> list[Result]:
        """Every applicable test, those not run included."""

    def facts(self, total: Tally) -> list[Flaw]:
        """What fails the data by itself, with no p-value."""

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        """The likeliest causes of its own tests that rejected. At least one."""
