"""Hands whose log can be read in several ways, each of which would be right."""

import numpy as np

from certify.columns import Columns
from certify.jobs.money import most_paid, pay_table
from games.model import Model
from games.referee import UNSETTLED
from rng.arrays import Array


def nearest_reading(model: Model, rows: Columns, outcome: Array, others: Array) -> Array:
    """By row: `outcome`, or one of the `others` if that comes nearer to what the bet was paid."""
    doubtful = (outcome != UNSETTLED) & (others != outcome[:, None]).any(axis=1)
    readings = np.column_stack([outcome[doubtful], others[doubtful]])
    bet, stake, paid = (rows[name][doubtful] for name in ("bet", "stake", "payout"))
    pays, gaps = pay_table(model), []
    for line in pays.line_of[bet, readings.T]:
        due = pays.exact(stake, np.ascontiguousarray(line))[0]
        if model.table.cap:
            due = np.minimum(due, most_paid(model.table, stake * pays.staked[line]))
        gaps.append(np.abs(paid - due))
    nearest = outcome.copy()
    nearest[doubtful] = readings[np.arange(len(readings)), np.argmin(gaps, axis=0)]
    return nearest
