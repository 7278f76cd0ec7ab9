"""Marks each draw on the tickets."""

from collections.abc import Callable

import numpy as np

from games.keno.rules import Keno
from games.odds import Strategy
from games.rounds import Engine, Rounds, fixed_draws
from rng.arrays import Array, Bytes
from rng.jit import index, kernel


def engine(table: Keno, strategy: Strategy) -> Engine:
    outcomes_of = marker_for(table)

    def play(draws: Array) -> Rounds:
        draws += np.uint8(1)
        return Rounds(outcomes_of(draws).reshape(-1, 1), draws)

    return fixed_draws(table.shape, table.opening_rounds, play)


def marker_for(table: Keno) -> Callable[[Bytes], Array]:
    """From rows of balls to outcome codes. A code is a number with a digit for each group of balls,
    which counts its hits. So each ball that is drawn adds the place value of its group."""
    values, place = np.zeros(256, np.uint16), 1
    for group in reversed(table.groups):
        values[group.start + 1 : group.stop + 1], place = place, place * (len(group) + 1)
    return lambda balls: _add_up(balls.ravel(), values, tuple(range(table.drawn)))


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
