"""What an engine hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from rng.arrays import Array, Bytes


class ShoeRanOutError(RuntimeError):
    """A round needed more cards than were left. There is no silent reshuffle."""


@dataclass(frozen=True)
class Rounds:
    """Rounds in the order played, with a row for each seat of each."""

    outcomes: Array
    """Outcome codes, as uint16, by round and seat."""
    deals: Bytes
    """By row and place; or, where there are `lengths`, the rows laid end to end."""
    lengths: Bytes | None = None
    places: Bytes | None = None
    """With a cut card: how many rounds of its shoe came before each round."""

    def __len__(self) -> int:
        return len(self.outcomes)

    def first(self, count: int) -> "Rounds":
        if count >= len(self):
            return self
        rows = count * self.outcomes.shape[1]
        lengths = None if self.lengths is None else self.lengths[:rows]
        return Rounds(
            self.outcomes[:count],
            self.deals[: rows if lengths is None else int(lengths.sum(dtype=np.int64))],
            lengths,
            None if self.places is None else self.places[:count],
        )


Engine: TypeAlias = Callable[[Array], Rounds]
"""Plays every round that an array of spins, throws or shuffled shoes yields."""
