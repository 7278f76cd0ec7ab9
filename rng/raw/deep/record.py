"""The record of a deep test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Merge, Piece
from rng.raw.record import RawTest
from rng.raw.values import ValueStretch
from rng.raw.words import Words
from rng.stats.result import Result

LEAST_VALUES = 1 << 18
STRETCH = 1 << 24
"""The most words that one task reads."""


@dataclass(frozen=True, kw_only=True, eq=False)
class DeepTest(RawTest):
    """The deep battery runs each of these that a module of `rng.raw.deep` defines."""

    pieces: Callable[[Words], Iterator[Piece]]
    tally: Callable[[ValueStretch, int], Array]
    """It is given the piece's `work`."""
    merge: Merge = np.add
    judge: Callable[[Words, Array], Result]
