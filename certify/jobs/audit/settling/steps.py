"""Joins the rows of each round into one, for a game whose rounds take any number of steps."""

import numpy as np

from certify.columns import Columns, order_by, picked, starts_of
from certify.errors import InputError
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.row_groups import RowGroups
from certify.jobs.audit.settling.seating import fingerprints
from certify.jobs.audit.settling.tally import JoinSums
from certify.logs.rows import DISCONNECTED, VOID
from certify.logs.steps import PLACE
from certify.options import documents_as_input
from games.log_steps import STEP_NUMBER, LoggedRounds
from rng.arrays import Array

_LEAST_SIGNS, _STAKELESS_SHARE = 20, 0.002
_NO_EMPTY_BYTE = np.uint64(0x7F7F7F7F7F7F7F7F)


def join_steps(setup: LogSetup, rows: Columns) -> tuple[Columns, JoinSums]:
    """`rows` are sorted by key, and hold whole rounds. A round's row is that of its stake."""
    log, wins, unit = setup.model.log, setup.model.own_wins, setup.money.unit
    assert log.steps
    assert wins
    rows, in_order, stakeless = _in_rounds(rows)
    if not len(rows["key"]):
        return rows, JoinSums(stakeless=stakeless)
    rounds = RowGroups.at(rows["stake"] > 0)
    own = {each.name: rows.pop(each.name) for each in log.columns if each.name in rows}
    own.pop(STEP_NUMBER, None)
    shown = rows.pop(PLACE) > 0
    joined = picked(rows, rounds.firsts) | {"payout": rounds.reduce(np.add, rows["payout"])}
    status = np.zeros(len(rounds.firsts), np.uint8)
    if "status" in rows:
        latest = rounds.reduce(np.maximum, rows["status"])
        joined["status"] = status = np.where(joined["status"], joined["status"], latest)
    worth, parts = joined["stake"] / wins.stake, np.diff(rounds.firsts, append=len(shown))
    in_units = joined["stake"] % (wins.stake * unit) == 0
    logged = LoggedRounds(
        steps=picked(own, shown),
        step_credits=(rows["payout"] / worth[rounds.of_row])[shown],
        firsts=np.append(0, np.cumsum(rounds.count(shown))),
        credits=joined["payout"] / worth,
        doubt=np.where(in_units, 0, parts * unit / worth),
        in_order=in_order[rounds.firsts],
        void=status == VOID,
        disconnected=status == DISCONNECTED,
    )
    with documents_as_input():
        records, counted, cut_short = log.steps.join(logged)
    # The sum does not hang on the order of the rows.
    prints = fingerprints(own | {name: rows[name] for name in ("key", "stake", "payout")})
    records.view(np.uint64)[:, 0] = np.add.reduceat(prints, rounds.firsts) & _NO_EMPTY_BYTE
    records[logged.void] = 255
    ends = np.column_stack([joined.get("time", np.zeros_like(parts)), joined["key"]])
    sums = JoinSums(dict(counted), stakeless, ends.max(axis=0), ends[cut_short])
    return joined | {"player": records}, JoinSums() + sums


def _in_rounds(rows: Columns) -> tuple[Columns, Array, int]:
    """Each round's rows in order, with the staked one first. Then by row whether the log shows
    that order, and how many rounds were left out for having no stake."""
    whose = [rows[name] for name in ("tag", "account", "currency") if name in rows]
    order = order_by(rows["key"], rows["row"].astype(np.int64) << 24 | rows[PLACE])
    if (starts_of(rows["key"], *(each[order] for each in whose)) != starts_of(rows["key"])).any():
        order = np.lexsort((rows[PLACE], rows["row"], *whose[::-1], rows["key"]))
    rows = picked(rows, order)
    ids = RowGroups.at(starts_of(rows["key"], rows["tag"]))
    rounds = RowGroups.at(
        starts_of(ids.of_row, *(rows[e] for e in ("account", "currency") if e in rows))
    )
    # Players who share an id play rounds of their own.
    rows["tag"] += (rounds.of_row - rounds.of_row[ids.firsts][ids.of_row]).astype(np.uint64)
    staked, lines = rows["stake"] > 0, rows["row"].astype(np.int64)
    stakes = rounds.count(staked)
    _check_stakes(rows, rounds, stakes)
    opens, closes = (
        rounds.any_by_row(staked & (lines == rounds.reduce(how, lines)[rounds.of_row]))
        for how in (np.minimum, np.maximum)
    )
    place = np.where(opens, lines, -lines)  # a log may have its newest rows first
    if "time" in rows and (timed := _ordered_by_time(rows, rounds)).any():
        place, opens = np.where(timed, rows["time"], place), opens | timed
    if numbered := STEP_NUMBER in rows:
        place = rows[STEP_NUMBER]
    # A second stake is a round logged twice. It goes last, and so stands by itself.
    again = staked & (np.cumsum(staked) - (np.cumsum(stakes) - stakes)[rounds.of_row] > 1)
    order = order_by(4 * rounds.of_row + ~staked + 2 * again, place)
    order = order[stakes[rounds.of_row[order]] > 0]
    return picked(rows, order), (opens | closes | numbered)[order], int((stakes == 0).sum())


def _ordered_by_time(rows: Columns, rounds: RowGroups) -> Array:
    """By row: whether each row of its round that shows a step has a time of its own."""
    at = np.flatnonzero((rows[PLACE] > 0) & (rows["stake"] == 0))
    at = at[order_by(rounds.of_row[at], rows["time"][at])]
    unclear = rows["time"] == 0
    unclear[at] |= ~starts_of(rounds.of_row[at], rows["time"][at]) & starts_of(rows["row"][at])
    return ~rounds.any_by_row(unclear)


def _check_stakes(rows: Columns, rounds: RowGroups, stakes: Array) -> None:
    none = int((stakes == 0).sum())
    if none >= max(_LEAST_SIGNS, _STAKELESS_SHARE * len(stakes)):
        raise InputError(
            f"{none:,} of {len(stakes):,} rounds have no stake. If they are free spins, they need "
            "the id of the round that won them: name that column with --map round=NAME. If they "
            "are bonus rounds given by the casino, leave them out with --where."
        )
    if stakes.max() < 2:
        return
    staked = np.flatnonzero(rows["stake"] > 0)
    prints = fingerprints({n: e[staked] for n, e in rows.items() if n not in ("row", PLACE)})
    different = np.unique(np.column_stack([rounds.of_row[staked], prints.view(np.int64)]), axis=0)
    counts = np.bincount(different[:, 0])
    if counts.max() > 2 or (counts > 1).sum() >= _LEAST_SIGNS:
        raise InputError(
            f"{(counts > 1).sum():,} of {len(stakes):,} rounds have several rows with a stake. If "
            "the later rows are free spins, their stake must be 0: name the column of what was "
            "really charged with --map stake=NAME. If players share ids, pass --map account=NAME."
        )
