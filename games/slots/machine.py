"""A slot's table and a spin's state, each as one record for the kernels.

A record goes from kernel to kernel as a single pointer, where a dozen arrays would each be copied
and counted. Cell 8r + n is row n of reel r, and a set of cells is a word with a bit for each.
"""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from games.slots.by_count import by_count
from games.slots.rules import (
    MOST_CELLS,
    MOST_LINES,
    MOST_REELS,
    MOST_ROWS,
    MOST_SCATTERS,
    MOST_STEPS,
    MOST_STOPS,
    Slot,
)
from games.slots.runs import MOST_STATES, PAY_ROWS, RunWin, line_table

Machine: TypeAlias = Any
State: TypeAlias = Any

BASE, FREE = _SETS = range(2)
"""The two sets of strips."""
HOLD, PICK = _BONUSES = range(2)
LINES, WAYS, ANYWHERE, CLUSTERS = range(4)
NO_SYMBOL, SYMBOLS = 63, 64
"""No cell ever holds the first."""
CREDITS, ROW, LENGTH, WAYS_WON, REELS = range(len(RunWin._fields))
COUNTS = MOST_CELLS + 1
MOST_WINDOWS, MOST_LISTED = 200, 4096
"""A cascade of more windows than the first is taken never to end."""
NO_CAP = 1 << 62

MACHINE = np.dtype(
    [
        *((name, "i8") for name in ("reels", "pays_by", "paying", "lines", "scatters", "cells")),
        *((name, "i8") for name in ("wild", "wild_multiplier", "compounds", "expands", "cap")),
        *((name, "i8") for name in ("cascades", "steps", "grows_on_win", "retrigger", "sticky")),
        *(
            (name, "i8")
            for name in ("expanding", "symbols", "bought", "trigger", "respins", "full")
        ),
        ("heights", "i8", MOST_REELS),
        ("lengths", "i8", (len(_SETS), MOST_REELS)),
        ("totals", "i8", (len(_SETS), MOST_REELS)),  # of the weights
        ("weighted", "i8", len(_SETS)),
        ("chance", "i8", 2),  # as a fraction
        ("bonus_symbols", "i8", len(_BONUSES)),
        ("prize_counts", "i8", len(_BONUSES)),
        ("prize_ends", "i8", (len(_BONUSES), MOST_STEPS)),  # the weights up to each prize
        ("prizes", "i8", (len(_BONUSES), MOST_STEPS)),
        ("picks", "i8", COUNTS),
        ("cascade_multipliers", "i8", MOST_STEPS),
        ("free_multipliers", "i8", MOST_STEPS),
        ("expanding_symbols", "i8", MOST_STEPS),
        ("scatter_symbols", "i8", MOST_SCATTERS),
        ("scatter_pays", "i8", (MOST_SCATTERS, COUNTS)),
        ("scatter_spins", "i8", (len(_SETS), MOST_SCATTERS, COUNTS)),
        ("substituted", "i8", SYMBOLS),  # every bit, if the wild stands in for the symbol
        ("least", "i8", SYMBOLS),  # count that pays
        ("pays", "i8", (SYMBOLS, COUNTS)),
        ("line_cells", "u1", (MOST_LINES, MOST_REELS)),
        ("columns", "i8", (len(_SETS), MOST_REELS, MOST_STOPS)),  # by stop: a byte for each row
        ("ends", "i8", (len(_SETS), MOST_REELS, MOST_STOPS)),  # the weights up to each stop
        ("following", "u2", (MOST_STATES, SYMBOLS)),  # these two are those of `line_table`
        ("runs", "i8", (MOST_STATES, len(RunWin._fields))),
    ],
    align=True,
)

_WIN_FIELDS = ("window", "line", "row", "count", "ways", "credits")
STATE = np.dtype(
    [
        # Of a spin
        ("strips", "i8"),
        ("stops", "i8", MOST_REELS),
        ("tops", "i8", MOST_REELS),  # the stop that each reel's top cell came from
        ("columns", "i8", MOST_REELS),  # the window: a byte for each row
        ("boards", "i8", SYMBOLS),  # by symbol: its cells
        ("winning", "i8"),  # the cells of this window that take part in a win
        ("windows", "i8"),
        ("awarded", "i8"),  # free spins
        ("bonus_counts", "i8", len(_BONUSES)),
        # Of a round
        *((name, "i8") for name in ("won", "stage", "featured", "left", "first_left", "step")),
        ("multiplier", "i8"),
        ("expanding", "i8"),
        ("stuck", "i8"),
        ("stored", "i8"),  # how many values of its deal
        # Each win is added to these tallies, so many times
        ("weight", "f8"),
        ("hits", "f8", (len(_SETS), PAY_ROWS, COUNTS)),
        ("paid", "f8", (len(_SETS), PAY_ROWS, COUNTS)),
        ("bonus_paid", "f8", len(_BONUSES)),
        # With `listing`, a spin's windows and wins are kept
        ("listing", "i8"),
        ("listed", "i8"),
        ("wins", "i8", (MOST_LISTED, len(_WIN_FIELDS))),
        ("shown", "i8", (MOST_WINDOWS, MOST_REELS)),
    ],
    align=True,
)


def new_state() -> State:
    state = np.zeros(1, STATE)[0]
    state["expanding"], state["multiplier"] = NO_SYMBOL, 1
    return state


@lru_cache(maxsize=8)
def machine_of(table: Slot) -> Machine:
    machine, code = np.zeros(1, MACHINE)[0], table.symbols.index
    for name, value in _fields(table).items():
        if np.ndim(value):
            machine[name][tuple(map(slice, np.shape(value)))] = value
        else:
            machine[name] = value
    for strips in _SETS:
        for reel, weights in enumerate(table.stop_weights(bool(strips))):
            codes = np.array([[*map(code, each)] for each in table.windows(bool(strips), reel)])
            for row, symbols in enumerate(codes.T):
                machine["columns"][strips, reel, : len(codes)] |= symbols << 8 * row
            machine["ends"][strips, reel, : len(codes)] = np.cumsum(weights)
            machine["lengths"][strips, reel] = len(codes)
            machine["totals"][strips, reel] = sum(weights)
            machine["weighted"][strips] |= set(weights) != {1}
    for place, bonus in enumerate((table.hold_and_spin, table.pick)):
        machine["bonus_symbols"][place] = code(bonus.symbol) if bonus else NO_SYMBOL
        if bonus:
            machine["prize_counts"][place] = count = len(bonus.prizes)
            machine["prize_ends"][place, :count] = np.cumsum([e.weight for e in bonus.prizes])
            machine["prizes"][place, :count] = [table.credits(e.pays) for e in bonus.prizes]
    return machine


def _fields(table: Slot) -> dict[str, Any]:
    code, counts, free, pays = table.symbols.index, range(COUNTS), table.free_rules, table.pay_table
    fields: dict[str, Any] = {
        "reels": len(table.reels),
        "heights": table.heights,
        "cells": sum(table.heights),
        "pays_by": ("lines", "ways", "anywhere", "clusters").index(table.pays_by),
        "symbols": len(table.symbols),
        "paying": len(pays),
        "pays": [[by_count(own, count) for count in counts] for own in pays.values()],
        "least": [min(own) for own in pays.values()],
        "wild": NO_SYMBOL,
        "wild_multiplier": table.wild_multiplier(1),
        "substituted": [-(symbol in table.substituted) for symbol in table.symbols],
        "scatters": len(table.scatters),
        "scatter_symbols": [code(each.symbol) for each in table.scatters],
        "scatter_pays": [
            [int(by_count(each.pays, count) * table.played_cost) for count in counts]
            for each in table.scatters
        ],
        "scatter_spins": [
            [[by_count(e.free_spins, n) if awards else 0 for n in counts] for e in table.scatters]
            for awards in (True, free.retrigger)
        ],
        "cascades": len(table.cascade.multipliers) if table.cascade else 0,
        "cascade_multipliers": table.cascade.multipliers if table.cascade else [1],
        "steps": len(free.steps),
        "free_multipliers": free.steps,
        "grows_on_win": free.grows_on == "win",
        "retrigger": free.retrigger,
        "sticky": free.sticky_wilds,
        "expanding": len(free.expanding_symbol),
        "expanding_symbols": list(map(code, free.expanding_symbol)),
        "bought": table.buy.free_spins if table.buy and table.bought else 0,
        "cap": table.most_won or NO_CAP,
        "trigger": COUNTS,
        "picks": [by_count(table.pick.picks, count) for count in counts] if table.pick else [],
    }
    if wild := table.wild:
        fields |= {"wild": code(wild.symbol), "compounds": wild.compounds, "expands": wild.expands}
    if hold := table.hold_and_spin:
        fields |= {"trigger": hold.trigger, "respins": hold.respins}
        fields |= {"chance": hold.chance.as_integer_ratio(), "full": table.credits(hold.full)}
    if lines := table.played_lines:
        cells, runs = np.array(lines) + MOST_ROWS * np.arange(len(table.reels)), line_table(table)
        fields |= {"lines": len(lines), "line_cells": cells}
        fields |= {"following": runs.following, "runs": runs.wins}
    return {name: value for name, value in fields.items() if np.size(value)}
