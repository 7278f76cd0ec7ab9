"""What follows from each bet's payout, once it has been checked."""

import numpy as np

from rng.arrays import Array
from rng.jit import kernel


@kernel
def count_lines(line: Array, live: Array, lines: int) -> Array:
    """How many `live` rows have each line."""
    counts = np.zeros(lines, np.int64)
    for row in range(len(line)):
        counts[line[row]] += live[row]
    return counts


@kernel
def staked_and_fair(
    stake: Array, line: Array, times_staked: Array, due: Array, paid: Array, fits: Array
) -> tuple[Array, Array]:
    """What each bet staked in all, and its payout before any rounding that `fits` it. Rounding is
    reported by itself, and must not pass for a drift."""
    staked, fair = np.empty_like(stake), np.empty_like(paid)
    for row in range(len(stake)):
        staked[row] = stake[row] * times_staked[line[row]]
        fair[row] = due[row] if fits[row] else paid[row]
    return staked, fair


@kernel
def count_wins(chosen: Array, staked: Array, due: Array, paid: Array, unit: int) -> tuple[int, int]:
    """How many `chosen` bets won, and how many of those were paid the win without the stake."""
    wins = without_stake = 0
    for row in range(len(chosen)):
        won = chosen[row] & (due[row] > staked[row])
        wins += won
        without_stake += won & (abs(paid[row] - due[row] + staked[row]) < unit)
    return wins, without_stake


@kernel
def residuals(bet: Array, staked: Array, fair: Array, rtp: Array) -> Array:
    """What each bet returned, less the RTP's share of what it staked."""
    residuals = np.empty(len(bet))
    for row in range(len(bet)):
        residuals[row] = fair[row] - rtp[bet[row]] * staked[row]
    return residuals
