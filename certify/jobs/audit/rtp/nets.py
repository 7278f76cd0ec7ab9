"""What each bet wins, in classes of outcomes that the bets do not tell apart."""

from typing import NamedTuple

import numpy as np

from rng.arrays import Array, Floats

_WHOLE_WEIGHT = 2.0**60


class Nets(NamedTuple):
    by_class: Floats
    """By bet and class: the win or loss, per unit staked."""
    weights: Array
    """By class: its chance, scaled to a whole number. Sums of these are exact, and quick."""
    class_of: Array
    """By outcome."""

    @classmethod
    def of(cls, by_outcome: Floats, chances: Floats) -> "Nets":
        weights = np.rint(chances * _WHOLE_WEIGHT).astype(np.int64)
        nets = cls(by_outcome.round(12), weights, np.arange(len(chances)))
        return nets.among(np.arange(len(by_outcome)))

    def among(self, bets: Array) -> "Nets":
        """In the fewer classes that these bets tell apart. It then holds for no other bet."""
        own = self.by_class[bets]
        order = np.lexsort(own)
        opens = np.append(True, np.diff(own[:, order]).any(axis=0))
        classes = np.empty_like(order)
        classes[order] = np.cumsum(opens) - 1
        weights = np.add.reduceat(self.weights[order], np.flatnonzero(opens))
        return Nets(self.by_class.take(order[opens], axis=1), weights, classes[self.class_of])
