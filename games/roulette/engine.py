"""Spins the wheel. The scaling kernel has already done the work: a draw is a pocket."""

import numpy as np

from games.odds import Strategy
from games.roulette.rules import Roulette
from games.rounds import Engine, Rounds


def engine(table: Roulette, strategy: Strategy) -> Engine:
    return lambda spins: Rounds(spins.astype(np.uint16), spins)
