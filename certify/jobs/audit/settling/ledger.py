"""A block's transactions, grouped by wager, with their rollbacks matched.

A **wager** here is one player's transactions on one bet of a round. If a credit does not name its
bet, it is all of that player's transactions in the round.
"""

import numpy as np

from certify.columns import Columns, picked, starts_of
from certify.inputs.dates import SECOND
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.row_groups import RowGroups
from certify.jobs.audit.settling.rollbacks import ANY_BET, Movements, rolled_back
from certify.jobs.audit.settling.seating import fingerprints
from certify.logs.export_layout import PAYOUT, ROLLBACK, STAKE
from certify.logs.money_columns import KIND, NO_BET, REVERSAL
from certify.logs.rows import UNNAMED
from games.cards import NO_CARD
from rng.arrays import Array

_LONGEST_ROUND, _LEAST_ROUNDS = 600 * SECOND, 10
"""An export's end can cut a round for so long, if the export lasts so many times that."""


class WagerLedger:
    def __init__(self, setup: LogSetup, rows: Columns) -> None:
        self.setup, count = setup, len(rows["key"])
        rows = {UNNAMED: np.zeros(count, bool), "time": np.zeros(count, np.int64)} | rows
        if setup.model.log.tickets:  # a credit need not repeat its ticket
            rows[UNNAMED] = rows[KIND] != STAKE
        names = ["key", "tag", "account", "seat", "currency", NO_BET]
        # A free spin or a double may have a ticket of its own.
        if not (setup.model.log.steps or setup.model.log.added_stakes):
            names.append("ticket")
        names = [name for name in names if name in rows]
        by_time = rows["row"], rows["time"]
        rows = picked(rows, np.lexsort((*by_time, *(rows[e] for e in reversed(names)))))
        players = RowGroups.at(starts_of(*(rows[name] for name in names)))
        bets = rows["bet"] * ~players.any_by_row(rows[UNNAMED])
        order = np.argsort(players.of_row << 8 | bets, kind="stable")
        self.rows = rows = picked(rows, order)
        self.players = players
        self.wagers = RowGroups.at(starts_of(players.of_row, bets[order]))
        self.rounds = RowGroups.at(starts_of(rows["key"], rows["tag"]))
        self.kind, amounts = rows[KIND], rows["stake"] + rows["payout"]
        edges = np.append(self.wagers.firsts, count)
        moved = Movements(self.kind, amounts, self._bet_numbers(), rows[REVERSAL])
        self.undone = rolled_back(edges, moved)
        rows["payout"] = np.where(self.kind == PAYOUT, amounts, rows["payout"])
        self.debit, self.credit = ((self.kind == e) & ~self.undone for e in (STAKE, PAYOUT))
        self.debits, self.credits = map(self.wagers.count, (self.debit, self.credit))

    def _bet_numbers(self) -> Array:
        rows = self.rows
        if not self.setup.model.log.tickets or not (self.kind == ROLLBACK).any():
            return np.where(rows[UNNAMED], ANY_BET, rows["bet"].astype(np.int64))
        prints = fingerprints(
            {"key": rows["key"], "player": np.sort(rows["player"], axis=1)}
        ) >> np.uint64(1)
        return np.where(rows["player"][:, 0] == NO_CARD, ANY_BET, prints.astype(np.int64))

    def nth(self, chosen: Array) -> Array:
        """By row: how many `chosen` rows of its wager come before it."""
        before = np.cumsum(chosen) - chosen
        nth: Array = before - before[self.wagers.firsts][self.wagers.of_row]
        return nth

    def repeats(self, chosen: Array, *values: Array) -> Array:
        """Whether an earlier `chosen` row of its wager has the same values."""
        at, columns = np.flatnonzero(chosen), (*values, self.wagers.of_row)
        at = at[np.lexsort([each[at] for each in columns])]
        repeats = np.zeros(len(chosen), bool)
        repeats[at] = ~starts_of(*(each[at] for each in columns))
        return repeats

    def paid(self) -> Array:
        return self.wagers.reduce(np.add, self.rows["payout"] * self.credit)

    def near_ends(self) -> tuple[Array, Array]:
        """By row: whether the start of the export could have cut its round, and whether the end."""
        rows, rounds = self.rows, self.rounds
        if not self.setup.period:
            return rows["key"] == self.setup.end_keys[0], rows["key"] == self.setup.end_keys[1]
        (first, last), times = self.setup.period, rows["time"]
        reach = min(_LONGEST_ROUND, (last - first) // _LEAST_ROUNDS)
        early, late = (times > 0) & (times <= first + reach), times >= last - reach
        return rounds.any_by_row(early), rounds.any_by_row(late)
