"""Defects that no flawed generator or rule gives: changes to honest logs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rng.arrays import Array


def with_column(log: Any, name: str, cells: Any) -> Any:
    return log.set_column(log.column_names.index(name), name, cells)


def rounds_of(log: Any) -> Array:
    rounds: Array = log["round"].to_numpy()
    return rounds


def at_stakes(log: Any, stakes: Array) -> Any:
    """The same bets at other whole stakes."""
    paid = np.rint(log["payout"].cast(pa.float64()).to_numpy() * 100).astype(np.int64)
    cents = pa.array(stakes * (paid // log["stake"].to_numpy())).cast(pa.decimal128(20, 0))
    log = with_column(log, "payout", cents.view(log["payout"].type))
    return with_column(log, "stake", pa.array(stakes))


def late_bets(log: Any) -> Any:
    late = np.where(rounds_of(log) % 500 == 0, -2, 5).astype("m8[s]")
    return log.append_column("closed_at", pa.array(log["time"].to_numpy() + late))


def reused_ids(log: Any) -> Any:
    return with_column(log, "round", pa.array(rounds_of(log) - (rounds_of(log) % 500 == 0)))


def bet_won(log: Any) -> Array:
    ahead: Array = log["payout"].cast(pa.float64()).to_numpy() > log["stake"].to_numpy()
    return ahead


def voided_wins(log: Any) -> Any:
    """Of every tenth round, if a bet on it won."""
    void = np.isin(rounds_of(log), rounds_of(log)[bet_won(log)]) & (rounds_of(log) % 10 == 0)
    return voided(log, void)


def voided(log: Any, void: Array) -> Any:
    refunds = log["stake"].cast(pa.int32()).cast(log["payout"].type)
    paid = with_column(log, "payout", pc.if_else(void, refunds, log["payout"]))
    return paid.append_column("status", pa.array(np.where(void, "void", "")))


def lost_wins(log: Any) -> Any:
    """From the middle of February, a third of the rounds that pay a stake of 100 go missing."""
    large = bet_won(log) & (log["stake"].to_numpy() == 100) & (rounds_of(log) % 3 == 0)
    large &= log["time"].to_numpy() > np.datetime64("2024-02-15")
    return log.filter(~np.isin(rounds_of(log), rounds_of(log)[large]))


def winless_day(log: Any) -> Any:
    day = log["time"].to_numpy().astype("M8[D]") == np.datetime64("2024-02-01")
    return log.filter(~(day & bet_won(log)))


def without(column: str, log: Any) -> Any:
    return log.drop_columns(column)


TAMPERINGS: tuple[Callable[..., Any], ...] = (
    without,
    late_bets,
    reused_ids,
    voided_wins,
    lost_wins,
    winless_day,
)
