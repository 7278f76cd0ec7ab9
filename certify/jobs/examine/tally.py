"""The tally of one piece of a data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from certify.pipeline.tallies import BlockTally
from rng.arrays import Array
from rng.battery import Tally

DIGEST = "digest"
_WITHOUT_FINGERPRINTS = "without keys"


@dataclass(frozen=True)
class PieceTally(BlockTally):
    """Only `counts` is stored. Fingerprints are too many to keep, so a piece that has them is
    always done again."""

    counts: Tally
    """As the battery named them."""
    keys: Array | None = None
    """A fingerprint of each draw, for the count of equal draws."""
    anchors: Sequence[tuple[Array, Array]] = ()
    """For each search for repeats: the fingerprints of some stretches, and where they start."""

    def arrays(self) -> Tally:
        if self.keys is None and not self.anchors:
            return self.counts
        return self.counts | {_WITHOUT_FINGERPRINTS: np.array(True)}

    @classmethod
    def read(cls, arrays: Tally | None) -> Self | None:
        return None if arrays is None or _WITHOUT_FINGERPRINTS in arrays else cls(arrays)
