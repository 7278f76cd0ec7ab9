"""One decision over a family of tests."""

import math
from collections.abc import Sequence


def holm(log_ps: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, as logarithms, in the order given.

    Rejecting those at or under a level keeps the chance of any false alarm under that level,
    however the tests depend on each other (Holm, Scand. J. Statist. 6, 1979).
    """
    adjusted = [0.0] * len(log_ps)
    highest = -math.inf
    for rank, i in enumerate(sorted(range(len(log_ps)), key=log_ps.__getitem__)):
        highest = max(highest, log_ps[i] + math.log(len(log_ps) - rank))
        adjusted[i] = min(0.0, highest)
    return adjusted
