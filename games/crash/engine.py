"""Works out each round's multiplier, in whole numbers."""

import numpy as np

from games.crash.rules import ONE, Crash, bands
from games.odds import Strategy
from games.rounds import Engine, Rounds, fixed_draws
from rng.arrays import Array
from rng.jit import index, kernel

_HALF = 28
_LISTED = 1 << 14


def engine(table: Crash, strategy: Strategy) -> Engine:
    top = int(ONE * table.rtp * (1 << 2 * _HALF))
    lows = np.array([*(band.low for band in bands(table)), table.highest + 1])
    guide = (np.searchsorted(lows[:-1], np.arange(_LISTED), "right") - 1).astype(np.uint16)

    def play(halves: Array) -> Rounds:
        multipliers, outcomes = _multipliers(halves.ravel(), top, lows, guide)
        return Rounds(outcomes.reshape(-1, 1), multipliers.view(np.uint8).reshape(-1, 4))

    return fixed_draws(table.shape, table.opening_rounds, play)


@kernel
def _multipliers(halves: Array, top: int, lows: Array, guide: Array) -> tuple[Array, Array]:
    """Each round's multiplier and band. With v the number drawn, u is (v + 1) / 2^56.

    `lows` has the start of each band, and then the cap plus one. `guide` has the band of each low
    multiplier, so that only the few high ones need a search.
    """
    count, cap = len(halves) // 2, lows[-1] - 1
    multipliers, outcomes = np.empty(count, np.uint32), np.empty(count, np.uint16)
    for at in range(count):
        drawn = np.int64(halves[index(2 * at)]) << _HALF | np.int64(halves[index(2 * at + 1)])
        multiplier = min(max(int(np.int64(np.uint64(top) // np.uint64(drawn + 1))), ONE), cap)
        band = np.int64(guide[index(min(multiplier, _LISTED - 1))])
        while multiplier >= lows[index(band + 1)]:
            band += 1
        multipliers[index(at)], outcomes[index(at)] = multiplier, band
    return multipliers, outcomes
