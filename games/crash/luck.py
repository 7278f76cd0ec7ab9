"""The luck of a logged bet on crash.

A log may not show where a player who lost meant to cash out. So a round is taken a hundredth at a
time, up to where the bet ended. A bet is worth the RTP before the first step, and after each step
the multiplier that it has reached. Every step is then fair, whenever and why the player stops.
"""

import numpy as np

from games.crash.rules import ONE
from games.luck import DOWN, FIGURES, LUCK, STEPS, UP, VARIANCE
from rng.arrays import Array, Floats

_STEP = 1 / ONE


def figures_of(points: Array, multipliers: Array, rtp: float) -> Floats:
    """By bet. Both arrays are in hundredths."""
    # The first step goes to 1.01. The others start from 1.01, 1.02, and so on to `last`.
    last = np.minimum(multipliers, points - 1)
    later, first = last - ONE, 1 + _STEP
    figures = np.empty((len(points), FIGURES))
    figures[:, LUCK] = np.where(multipliers >= points, points * _STEP, 0) - rtp
    figures[:, VARIANCE] = rtp * (first - rtp) + _STEP * later * (first + last * _STEP) / 2
    figures[:, STEPS] = 1 + later
    figures[:, UP] = first - rtp
    figures[:, DOWN] = np.where(later > 0, last * _STEP, rtp)
    figures[points <= ONE] = 0  # the stake comes back in every round
    return figures
