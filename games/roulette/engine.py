"""Spins the wheel. The scaling kernel has already done the work: a draw is a pocket."""

import numpy as np

from games.odds import Strategy
from games.roulette.rules import Roulette
from games.rounds import Dealer, Engine, Rounds, fixed_draws


def engine(table: Roulette, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: Roulette, strategy: Strategy) -> Dealer:
    return lambda spins: Rounds(spins.astype(np.uint16), spins)
