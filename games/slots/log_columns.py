"""The columns of a slot's log. Stops and windows are both read as stops, on each set of strips."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from games.documents import choices
from games.log_spec import DealColumn
from games.log_steps import STEP_NUMBER, StepList
from games.slots.machine import machine_of
from games.slots.rules import MOST_REELS, Slot
from rng.arrays import Array

STOPS, WINDOW, EXPANDING = "stops", "window", "expanding"
OFF_STRIP, COVERED = 65535, 65534
"""In place of a stop. The second is for a column that a wild or an expanding symbol may cover."""
GIVEN = (1, 1, 1, 1)
"""Closes the row of each window that the log shows, and fills it to a whole number of words."""


def columns_of(table: Slot) -> tuple[DealColumn, ...]:
    reels = len(table.reels)
    stops = StepList(reels, " ".join(map(str, range(3, 3 + 4 * reels, 4))), _as_stops)
    columns = [DealColumn(STOPS, "player", stops, aliases=("reel_stops", "stop_positions"))]
    if not table.cascade:  # a window does not show what would drop into it
        example = " | ".join(" ".join(table.windows(False, reel)[0]) for reel in range(reels))
        window = StepList(sum(table.heights), example, partial(_stops_of, table), table.symbols)
        columns.append(DealColumn(WINDOW, "player", window, aliases=("windows", "grid", "screen")))
    if symbols := table.free_rules.expanding_symbol:
        parse = partial(_choice, symbols)
        columns.append(DealColumn(EXPANDING, "player", parse, aliases=("expanding_symbol",)))
    return *columns, DealColumn(STEP_NUMBER, "player", str.encode, aliases=("spin_number",))


def compares_windows(table: Slot, columns: Collection[str]) -> bool:
    """A window may be logged after its symbols have expanded or stuck."""
    free = table.free_rules
    changes = free.sticky_wilds or free.expanding_symbol or (table.wild and table.wild.expands)
    return STOPS in columns and WINDOW in columns and not changes


def _choice(symbols: Sequence[str], text: str) -> list[int]:
    """1 more than the symbol's place, or 0 for none."""
    names = ["", *map(str.casefold, symbols)]
    if text.casefold() not in names:
        raise ValueError(f"is no expanding symbol. {choices(text, list(symbols))}")
    return [names.index(text.casefold())]


def _as_stops(values: Array) -> Array:
    stops = np.zeros((len(values), MOST_REELS), np.uint16)
    stops[:, : values.shape[1]] = values
    return stops


def first_stops(table: Slot, strips: int, reel: int) -> Array:
    """By stop: the first that shows the same window."""
    machine = machine_of(table)
    columns = machine["columns"][strips, reel, : machine["lengths"][strips, reel]]
    _, firsts, places = np.unique(columns, return_index=True, return_inverse=True)
    found: Array = firsts[places]
    return found


def _stops_of(table: Slot, values: Array) -> Array:
    """By spin: the first stops that show its window, on the base strips and then on the free ones.
    Windows go reel by reel, or row by row if more of them are on the strips that way."""
    cells = [(reel, row) for reel, height in enumerate(table.heights) for row in range(height)]
    by_row = sorted(cells, key=lambda cell: cell[::-1])
    readings = [_looked_up(table, values, order) for order in (cells, by_row)]
    return min(readings, key=lambda stops: int((stops >= COVERED).sum()))


def _looked_up(table: Slot, values: Array, cells: Sequence[tuple[int, int]]) -> Array:
    machine, free = machine_of(table), table.free_rules
    stops = np.zeros((len(values), 2, MOST_REELS), np.uint16)
    covering = list(map(table.symbols.index, free.expanding_symbol))
    if table.wild and (table.wild.expands or free.sticky_wilds):
        covering.append(machine["wild"])
    for reel, height in enumerate(table.heights):
        shown = values[:, [cells.index((reel, row)) for row in range(height)]].astype(np.int64)
        column, covers = shown @ (1 << 8 * np.arange(height)), np.isin(shown, covering)
        covered = covers.any(axis=1) if free.sticky_wilds else covers.all(axis=1)
        for strips in range(2):
            own = machine["columns"][strips, reel, : machine["lengths"][strips, reel]]
            known, firsts = np.unique(own, return_index=True)
            at = np.searchsorted(known, column).clip(max=len(known) - 1)
            stops[:, strips, reel] = np.where(known[at] == column, firsts[at], OFF_STRIP - covered)
    given = np.tile(np.array(GIVEN, np.uint16), (len(values), 1))
    return np.column_stack([stops.reshape(len(values), 2 * MOST_REELS), given])
