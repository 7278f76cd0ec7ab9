"""Luck: what a bet paid, less what it was expected to pay given all that the player knew and chose.

A hand is dealt in steps. The luck of a step is what the bet is worth after it, less the mean of
that over everything that could have come. So it has a mean of zero however the player plays, and
even if the worths are only roughly right. A hand's luck is the sum over its steps.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from games.bets import Bet
from rng.arrays import Floats

LUCK, VARIANCE, STEPS, UP, DOWN = range(5)
"""The slots of a hand's figures, per unit of initial stake. VARIANCE is the sum of each step's,
given the steps before. UP and DOWN are the most that any one step could have added or taken."""
FIGURES = 5


def step(worths: Floats, chances: Floats) -> Floats:
    """The figures of one step, for each thing that it can bring. Those lie along the last axis.

    >>> step(np.array([2.0, -1.0]), np.array([0.25, 0.75]))[0].tolist()
    [2.25, 1.6875, 1.0, 2.25, 0.75]
    """
    luck = (worths - (worths * chances).sum(axis=-1, keepdims=True)) * (chances > 0)
    figures = np.empty((*luck.shape, FIGURES))
    figures[..., LUCK] = luck
    figures[..., VARIANCE] = (chances * luck**2).sum(axis=-1, keepdims=True)
    figures[..., STEPS] = 1
    figures[..., UP] = luck.max(axis=-1, keepdims=True)
    figures[..., DOWN] = -luck.min(axis=-1, keepdims=True)
    return figures


def in_turn(first: Floats, second: Floats) -> Floats:
    """The figures of two steps together, by hand."""
    return np.hstack([first[:, :UP] + second[:, :UP], np.maximum(first[:, UP:], second[:, UP:])])


def nets_of(bet: Bet[Any], outcomes: Sequence[Any]) -> Floats:
    """By outcome code: the net win of a bet that is always on offer."""
    return np.array([float(line.net) for line in map(bet.settle, outcomes) if line])


def in_one_step(bet: Bet[Any], outcomes: Sequence[Any], chances: Floats) -> Floats:
    """By outcome code: the figures of a bet that no choice of the player's can move."""
    return step(nets_of(bet, outcomes), chances)
