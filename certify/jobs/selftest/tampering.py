"""Defects that no flawed generator or rule gives: changes to honest draws, words and logs."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rng.arrays import Array


def sticky(rows: Array) -> Array:
    rows[1::100] = rows[:-1:100]
    return rows


def leaning_later(rows: Array) -> Array:
    """In the second half, one draw in 20 is the larger of two."""
    later = rows[len(rows) // 2 :]
    later[::20] = np.maximum(later[::20], rows[: len(later[::20])])
    return rows


def some_sorted(rows: Array) -> Array:
    rows[::20] = np.sort(rows[::20], axis=1)
    return rows


def evened(rows: Array) -> Array:
    """The same order, but every value as often as any other."""
    values = np.arange(rows.size) * (int(rows.max()) + 1) // rows.size
    evenly = np.empty(rows.size, rows.dtype)
    evenly[np.argsort(rows.ravel(), kind="stable")] = values
    return evenly.reshape(rows.shape)


def replayed(rows: Array) -> Array:
    rows[-len(rows) // 100 :] = rows[: -(-len(rows) // 100)]
    return rows


def leaning_bit(words: Array) -> Array:
    words[::50] |= 1
    return words


def wrecked(rows: Array) -> Array:
    """Gross on purpose: stretches of rows are sorted, doubled, or missing their low bits."""
    first, second, third, _ = np.array_split(rows, 4)
    second[1::2] = second[:-1:2]
    if rows[0].size > 1:
        first.sort(axis=1)
    else:
        first.sort(axis=0)
        third &= third >> 1
    return rows


def seesawing(words: Array) -> Array:
    """Every 16 words are one word and its complement in turn, so the bits never stray far."""
    words[:] = words[::16].repeat(16)[: len(words)]
    words[1::2] = ~words[1::2]
    return words


def _with(log: Any, name: str, cells: Any) -> Any:
    return log.set_column(log.column_names.index(name), name, cells)


def _rounds(log: Any) -> Array:
    rounds: Array = log["round"].to_numpy()
    return rounds


def late_bets(log: Any) -> Any:
    late = np.where(_rounds(log) % 500 == 0, -2, 5).astype("m8[s]")
    return log.append_column("closed_at", pa.array(log["time"].to_numpy() + late))


def reused_ids(log: Any) -> Any:
    return _with(log, "round", pa.array(_rounds(log) - (_rounds(log) % 500 == 0)))


def _won(log: Any) -> Array:
    won: Array = log["payout"].cast(pa.float64()).to_numpy() > log["stake"].to_numpy()
    return won


def voided_wins(log: Any) -> Any:
    """Of every tenth round, if a bet on it won."""
    void = np.isin(_rounds(log), _rounds(log)[_won(log)]) & (_rounds(log) % 10 == 0)
    refunds = log["stake"].cast(pa.int32()).cast(log["payout"].type)
    paid = _with(log, "payout", pc.if_else(void, refunds, log["payout"]))
    return paid.append_column("status", pa.array(np.where(void, "void", "")))


def lost_wins(log: Any) -> Any:
    """From the middle of February, a third of the rounds that pay a stake of 100 go missing."""
    large = _won(log) & (log["stake"].to_numpy() == 100) & (_rounds(log) % 3 == 0)
    large &= log["time"].to_numpy() > np.datetime64("2024-02-15")
    return log.filter(~np.isin(_rounds(log), _rounds(log)[large]))


def winless_day(log: Any) -> Any:
    day = log["time"].to_numpy().astype("M8[D]") == np.datetime64("2024-02-01")
    return log.filter(~(day & _won(log)))
