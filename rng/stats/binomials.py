"""The least likely of many binomial counts, each with its own trials and chance."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from rng.arrays import Array
from rng.stats import tails

_WORKED_OUT = 4


class Extreme(NamedTuple):
    log_p: float
    """Allowing for the number of counts."""
    place: tuple[int, ...]
    hits: int
    expected: float


def least_likely(hits: Array, trials: Array, chances: Array, tries: Array | int = 1) -> Extreme:
    """Two-sided and exact, with Bonferroni's correction. The arrays are broadcast together.

    A count that is itself the furthest of several has their number in `tries`. Counts that cannot
    vary are left out. Chernoff's bound picks the few whose tails are worked out.
    """
    hits, trials, chances, tries = np.broadcast_arrays(hits, trials, chances, tries)
    live = (trials > 0) & (tries > 0) & (chances > 0) & (chances < 1)
    if not live.any():
        return Extreme(0.0, (0,) * hits.ndim, 0, 0.0)
    seen, n, chance, repeats = hits[live], trials[live], chances[live], tries[live]
    deviance = special.rel_entr(seen, n * chance) + special.rel_entr(n - seen, n * (1 - chance))
    suspects = np.argsort(np.log(repeats) - deviance, kind="stable")[:_WORKED_OUT].tolist()
    log_p, worst = min(
        (tails.binomial_log_two_sided(int(seen[i]), int(n[i]), chance[i]) + math.log(repeats[i]), i)
        for i in suspects
    )
    place = tuple(np.argwhere(live)[worst].tolist())
    expected = float(n[worst] * chance[worst])
    return Extreme(tails.bonferroni(log_p, len(seen)), place, int(seen[worst]), expected)
