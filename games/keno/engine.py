"""Marks each draw on the tickets."""

import numpy as np

from games.keno.rules import Keno
from games.odds import Strategy
from games.rounds import Dealer, Engine, Rounds, fixed_draws
from rng.arrays import Array, Bytes
from rng.jit import index, kernel


def engine(table: Keno, strategy: Strategy) -> Engine:
    return fixed_draws(table.shape, table.opening_rounds, dealer_for(table))


def dealer_for(table: Keno) -> Dealer:
    """An outcome's code is a number with a digit for each group of balls, which counts its hits.
    So each ball that is drawn adds the place value of its group."""
    values, place = np.zeros(256, np.uint16), 1
    for group in reversed(table.groups):
        values[group.start : group.stop], place = place, place * (len(group) + 1)

    def play(draws: Array) -> Rounds:
        codes = _add_up(draws.ravel(), values, tuple(range(table.drawn)))
        return Rounds(codes.reshape(-1, 1), draws + np.uint8(1))

    return play


@kernel
def _add_up(balls: Bytes, values: Array, places: tuple[int, ...]) -> Array:
    """For each draw, the sum of its balls' values. Only the length of `places` is used, which
    tells the compiler the size of a draw."""
    codes = np.empty(len(balls) // len(places), np.uint16)
    for draw in range(len(codes)):
        code = 0
        for place in range(len(places)):
            code += values[balls[index(draw * len(places) + place)]]
        codes[index(draw)] = code
    return codes
