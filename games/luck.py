"""Luck: what a bet paid, less what it was expected to pay given all that the player knew and chose.

A hand is dealt in steps. The luck of a step is what the bet is worth after it, less the mean of
that over everything that could have come. So it has a mean of zero however the player plays, and
even if the worths are only roughly right. A hand's luck is the sum over its steps.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from games.bets import Bet
from games.referee import Luck
from rng.arrays import Array, Bytes, Floats

LUCK, VARIANCE, STEPS, UP, DOWN = range(5)
"""The slots of a hand's figures, per unit of initial stake. VARIANCE is the sum of each step's,
given the steps before. UP and DOWN are the most that any one step could have added or taken."""
FIGURES = 5
CLIP = 10
"""A rare large prize adds so much variance that it would hide the rigging of many small ones. So a
game may give a second row of figures after the first, in which no bet pays more than this for 1.
The tests that give every round the same weight then use those."""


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


def by_stored_code(bets: Sequence[Bet[Any]], outcomes: Sequence[Any], chances: Floats) -> Luck:
    """For a game with no choices, whose records are outcome codes of four bytes. It gives clipped
    figures too."""

    @cache
    def by_code() -> dict[str, Floats]:
        return {
            bet.name: np.hstack([step(nets, chances), step(np.minimum(nets, CLIP - 1), chances)])
            for bet in bets
            for nets in [nets_of(bet, outcomes)]
        }

    def luck(records: Bytes, opens: Array, shuffled: Array, _: Floats) -> Mapping[str, Floats]:
        return {bet: figures[records.view(np.int32)[:, 0]] for bet, figures in by_code().items()}

    return luck
