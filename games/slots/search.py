"""A search for stops that give each win of a slot's pay table, however rare it is."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from games.forcing.chooser import Chooser
from games.slots.machine import (
    COUNTS,
    HOLD,
    MOST_WINDOWS,
    PICK,
    Machine,
    State,
    machine_of,
    new_state,
)
from games.slots.rules import Slot
from games.slots.runs import PAY_ROWS
from games.slots.spins import endless_cascade, settle_spin, stop_reels
from rng.arrays import Array
from rng.jit import inline, kernel

_PLAIN, _AIMED, _CHANGED, _GENERATIONS = 20_000, 1000, 20_000, 12
_OF_A_ROW, _OF_A_VARIETY, _VARIETIES = 6, 1, (1 << 20) - 3
_WON, _AWARDED, _HELD, _PICKED, _KEPT = range(5)


class FoundSpins(NamedTuple):
    """By spin."""

    stops: Array
    won: Array
    awarded: Array
    held: Array
    picked: Array


def telling_spins(table: Slot, chooser: Chooser, free: bool, expanding: int) -> FoundSpins:
    """A few for each row of the pay table, and one for each variety of win: by line, by amount, and
    by the length of a cascade. `expanding` is the code of that symbol."""
    machine, state = machine_of(table), new_state()
    state["strips"], state["listing"], state["expanding"] = free, 1, expanding
    rows, varieties = np.zeros((PAY_ROWS, COUNTS), np.int64), np.zeros(_VARIETIES, np.int64)

    def new_among(stops: Array) -> Array:
        results = np.zeros((len(stops), _KEPT + 1), np.int64)
        _scan(machine, state, stops, rows, varieties, results)
        if state["windows"] == MOST_WINDOWS:
            raise endless_cascade(table, state)
        return np.hstack([stops, results])[results[:, _KEPT] > 0, :-1]

    reels = len(table.reels)
    found = new_among(np.vstack([*_aimed(table, chooser, free)]))
    for _ in range(_GENERATIONS):
        # A rare win is most often one reel away from another that is rare.
        stops = found[chooser.many(len(found), _CHANGED), :reels]
        changed = chooser.many(reels, _CHANGED)[:, None] == np.arange(reels)
        fresh = any_stops(table, chooser, free, _CHANGED)
        found = np.vstack([found, new_among(np.where(changed, fresh, stops))])
    return FoundSpins(found[:, :reels], *found[:, reels:].T)


def _drawn(chooser: Chooser, weights: Array, count: int) -> Array:
    ends = np.cumsum(weights)
    return np.searchsorted(ends, chooser.many(int(ends[-1]), count), "right")


def _can_stop(table: Slot, free: bool) -> list[Array]:
    return [np.array(weights) > 0 for weights in table.stop_weights(free)]


def any_stops(table: Slot, chooser: Chooser, free: bool, count: int) -> Array:
    """Every stop that has a weight is as likely as any other."""
    return np.column_stack([_drawn(chooser, each, count) for each in _can_stop(table, free)])


def _towards(
    table: Slot, free: bool, wanted: Sequence[set[str]], rows: Sequence[int] | None
) -> list[Array]:
    """By reel: weights for its stops that favour the symbols wanted, in those rows or in any."""
    weights = []
    for reel, can_stop in enumerate(_can_stop(table, free)):
        shown = np.isin(table.windows(free, reel), [*wanted[reel]])
        hits = (shown[:, rows[reel]] if rows else shown.sum(axis=1)) * can_stop
        boost = 3**hits * (hits > 0)
        weights.append(can_stop * max(1, boost.sum()) + 5 * boost * can_stop.sum())
    return weights


def _aimed(table: Slot, chooser: Chooser, free: bool) -> Iterator[Array]:
    reels, wilds = len(table.reels), {table.wild.symbol} if table.wild else set()
    aims = [[{symbol} | more] * reels for symbol in table.symbols for more in (set(), wilds)]
    aims += [[{*each} for each in combination.symbols] for combination in table.combinations]
    lines = table.played_lines
    yield any_stops(table, chooser, free, _PLAIN)
    for wanted, rows in product(aims, [None, *lines]):
        count = max(8, _AIMED // len(lines)) if rows else _AIMED
        weights = _towards(table, free, wanted, rows)
        yield np.column_stack([_drawn(chooser, each, count) for each in weights])


def each_stop(table: Slot, chooser: Chooser, free: bool) -> Array:
    """Spins for every stop, in which the other reels favour the symbols that it shows. A strip
    that differs from the table's then changes a win."""
    reels, spins = len(table.reels), []
    for row in range(max(table.heights)):
        line = next((each for each in table.played_lines if {*each} == {row}), None)
        for symbol in table.symbols:
            weights = _towards(table, free, [{symbol}] * reels, line)
            for reel, can_stop in enumerate(_can_stop(table, free)):
                shown = np.array(table.windows(free, reel))[:, row % table.heights[reel]]
                stops = np.flatnonzero(can_stop & (shown == symbol))
                spins.append(np.column_stack([_drawn(chooser, e, len(stops)) for e in weights]))
                spins[-1][:, reel] = stops
    return np.vstack(spins)


@inline
def _is_new(varieties: Array, kind: int, one: int, two: int, three: int) -> bool:
    """Counts a variety, which is known by a hash of its four numbers."""
    at = (((kind * 1009 + one) * 10_007 + two) * 100_003 + three) % _VARIETIES
    varieties[at] += 1
    return bool(varieties[at] <= _OF_A_VARIETY)


@kernel
def _scan(
    machine: Machine, state: State, stops: Array, rows: Array, varieties: Array, results: Array
) -> None:
    """Settles each spin, and keeps those with a win that `rows` or `varieties` has seldom seen.
    It stops at a cascade that does not end."""
    for spin in range(len(stops)):
        for reel in range(machine.reels):
            state.stops[reel] = stops[spin, reel]
        state.stuck = state.listed = 0
        stop_reels(machine, state)
        won = settle_spin(machine, state)
        if state.windows == MOST_WINDOWS:
            return
        held, picked = state.bonus_counts[HOLD], state.bonus_counts[PICK]
        new = _is_new(varieties, 0, held, picked, state.awarded * 2 + (won > 0))
        new |= _is_new(varieties, 1, state.windows, min(state.listed, 20), 0)
        for win in range(state.listed):
            window, line, row, count, ways, credits = state.wins[win]
            rows[row, count] += 1
            new |= rows[row, count] <= _OF_A_ROW
            new |= _is_new(varieties, 2, row, count, line)
            new |= _is_new(varieties, 3, row, count, credits // ways if ways < 8 else -1)
            new |= _is_new(varieties, 4, row, min(window, 8), min(ways, 32))
        for place, value in enumerate((won, state.awarded, held, picked, np.int64(new))):
            results[spin, place] = value
