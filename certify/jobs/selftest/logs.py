"""A casino's log of one seat, made by our own engines: a main bet, and mostly one more."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from certify.jobs.run.blocks import deal_rounds
from certify.jobs.run.origins import Seeded
from games.log_spec import DealColumn
from games.model import Model
from games.odds import Strategy
from games.registry import compile_table
from games.table import Table
from rng.arrays import Array, Bytes
from rng.shape import Shape
from rng.stream import DEFAULT_GENERATOR, open_stream

BETS_A_ROUND = 2
_STAKES = np.array([1, 1, 2, 5, 5, 10, 25, 100])
_START, _SPAN = np.datetime64("2024-01-01", "s"), 90 * 86_400
PRIZE = "prize"
"""A column that only the tampering sees: the cents that a jackpot bet would win, if the
meter stood at its seed."""


def write_log(
    path: Path,
    table: Table,
    strategy: Strategy,
    origin: Seeded,
    rounds: int,
    tamper: Callable[[Any], Any] = lambda rows: rows,
) -> None:
    model, players = compile_table(table), open_stream(DEFAULT_GENERATOR, origin.seed, "players", 0)
    names, cents = _pays(model)
    engine, first = model.make_engine(strategy), 0
    write, prizes = model.log.write, _prizes(model)
    tickets, wins, steps = model.log.tickets, model.own_wins, model.log.steps
    with path.open("wb") as file:
        for chunk in deal_rounds(engine, origin.stream(table, 0), rounds):
            at = np.arange(len(chunk)).repeat(BETS_A_ROUND)
            bet = players.draws(Shape(1 << 16), len(at)).ravel() % len(names)
            bet[::BETS_A_ROUND] = 0
            played = np.flatnonzero((bet > 0) | (np.arange(len(at)) % BETS_A_ROUND == 0))
            at, bet = at[played], bet[played]
            stake = _STAKES[players.draws(Shape(len(_STAKES)), len(at)).ravel()]
            returned, number = cents[bet, chunk.outcomes[at, 0]], first + at
            if wins and steps and chunk.wins is not None:
                returned = 100 * chunk.wins[at] // wins.stake
                shown = {name: pa.array(cells) for name, cells in steps.write(chunk).items()}
            else:
                assert write
                deals = write(chunk, strategy)
                shown = {
                    each.name: _cells(each, tickets.usual).take(bet)
                    if tickets and each.side == "player"
                    else _cells(each, deals[each.side]).take(at)
                    for each in model.log.columns
                }
            paid = pa.array(stake * returned).cast(pa.decimal128(20, 0))
            columns = {
                "round": number + 1,
                **(
                    {"shoe": number // table.opening_rounds + 1} if table.opening_rounds > 1 else {}
                ),
                "time": _START + number * _SPAN // rounds,
                **shown,
                "bet": names.take(bet),
                "stake": stake,
                "payout": paid.view(pa.decimal128(20, 2)),
                PRIZE: prizes[chunk.outcomes[at, 0]],
            }
            options = pyarrow.csv.WriteOptions(include_header=not first, quoting_style="none")
            pyarrow.csv.write_csv(tamper(pa.table(columns)).drop_columns(PRIZE), file, options)
            first += len(chunk)


def _prizes(model: Model) -> Array:
    cents = np.zeros(len(model.outcomes), np.int64)
    if jackpot := model.jackpot:
        for code, prize in jackpot.prizes.items():
            cents[code] = prize.cents + int(prize.share * jackpot.seed)
    return cents


@lru_cache
def _pays(model: Model) -> tuple[Any, Array]:
    """The bets that need no meter and no offer, and the cents that each outcome hands back."""
    bets = [
        each
        for each in model.settlements
        if not model.jackpot_on(each) and (each.line_of >= 0).all()
    ]
    cents = [np.array([int(100 * line.returned) for line in b.lines])[b.line_of] for b in bets]
    return pa.array([each.bet for each in bets]), np.array(cents)


def _cells(column: DealColumn, values: Bytes) -> Any:
    """A row of values for each cell."""
    words = pa.array([*column.words, *[None] * (256 - len(column.words))], pa.string())
    pieces = map(words.take, values.T)
    return pc.binary_join_element_wise(*pieces, column.between, null_handling="skip")
