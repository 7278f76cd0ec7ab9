"""Reads the dice."""

from itertools import product

import numpy as np

from games.odds import Strategy, codes
from games.rounds import Dealer, Engine, Rounds, fixed_draws
from games.sicbo.rules import FACES, OUTCOMES, SicBo
from rng.arrays import Array, Bytes
from rng.jit import index, kernel


def engine(table: SicBo, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table, strategy))


def dealer_for(table: SicBo, strategy: Strategy) -> Dealer:
    code = codes(OUTCOMES)
    by_throw = np.array([code[tuple(sorted(d))] for d in product(FACES, repeat=3)], np.uint16)

    def play(throws: Array) -> Rounds:
        return Rounds(_read(throws.ravel(), by_throw).reshape(-1, 1), throws + np.uint8(1))

    return play


@kernel
def _read(dice: Bytes, by_throw: Array) -> Array:
    """Each throw's outcome code. Its three dice, from 0, are a number to base six."""
    out = np.empty(len(dice) // 3, np.uint16)
    # Two passes, because the first becomes vector instructions and a look-up cannot.
    for i in range(len(out)):
        out[index(i)] = (
            36 * dice[index(3 * i)] + 6 * dice[index(3 * i + 1)] + dice[index(3 * i + 2)]
        )
    for i in range(len(out)):
        out[index(i)] = by_throw[out[index(i)]]
    return out
