"""Makes bets of a ledger's debits, and pays them from its credits."""

from collections.abc import Callable

import numpy as np

from certify.columns import Columns, in_order, joined, picked, starts_of
from certify.errors import InputError
from certify.jobs.audit.row_groups import RowGroups
from certify.jobs.audit.settling.ledger import WagerLedger
from certify.jobs.audit.settling.sharing import ByWager, shares
from certify.jobs.money import UNKNOWN
from certify.logs.export_layout import STAKE
from certify.logs.money_columns import NO_BET
from certify.logs.rows import UNCONFIRMED, UNNAMED, VOID, times_staked
from certify.logs.steps import PLACE
from games.cards import NO_CARD
from rng.arrays import Array

_SIDES = ("player", "dealer", "actions")
Dues = Callable[[Columns], Array]
"""By row: what its bet should have been paid before rounding, or UNKNOWN."""


def _statuses(ledger: WagerLedger, refunded: Array) -> Array:
    """By row. A round is void if every stake in it was rolled back."""
    played = ledger.rounds.any_by_row(ledger.debit)
    own = ledger.rows.get("status", np.zeros(len(played), np.uint8))
    own = ledger.wagers.reduce(np.maximum, own)[ledger.wagers.of_row]
    return np.where(refunded, np.where(played, UNCONFIRMED, VOID), own).astype(np.uint8)


def steps_of(ledger: WagerLedger) -> tuple[Columns, Array]:
    """With steps, the rows stay as they are, to be joined as any log's."""
    rows, of_row = dict(ledger.rows), ledger.wagers.of_row
    refunded = (
        (ledger.kind == STAKE)
        & (ledger.nth(ledger.kind == STAKE) == 0)
        & (ledger.debits[of_row] == 0)
    )
    rows["payout"] = np.where(refunded, rows["stake"], rows["payout"])
    rows["status"] = _statuses(ledger, refunded)
    # A debit and its credit may both show the first step.
    rows[PLACE] = rows[PLACE] * ~(
        ledger.debit & ledger.wagers.any_by_row(ledger.credit & (rows[PLACE] > 0))
    )
    origins = np.flatnonzero(ledger.debit | ledger.credit | refunded)
    return picked(rows, origins), origins


def bets_of(ledger: WagerLedger) -> tuple[Columns, Array, Array]:
    """A row for each bet, with no payout yet; where each came from; and by transaction whether
    its hand's debits are wrong."""
    rows, of_row, log = _with_deals(ledger), ledger.wagers.of_row, ledger.setup.model.log
    staked = np.flatnonzero(ledger.kind == STAKE)
    apart = _stakes_apart(ledger)[of_row] | bool(log.tickets)
    staked = staked[np.lexsort((rows["bet"][staked], ledger.undone[staked], of_row[staked]))]
    opens = starts_of(of_row[staked], ledger.undone[staked], rows["bet"][staked]) | apart[staked]
    groups, origins = RowGroups.at(opens), staked[opens]
    refunded, wrong = ledger.undone[origins], np.zeros(len(of_row), bool)
    bets = picked(rows | {"status": _statuses(ledger, ledger.undone)}, origins)
    whole = groups.reduce(np.add, rows["stake"][staked])
    times = times_staked(ledger.setup.model, bets)
    if log.added_stakes:
        several = np.diff(groups.firsts, append=len(staked)) > 1
        shown = bets["actions"][:, 0] != NO_CARD
        wrong[origins] = (
            several & ~refunded & (whole != times * bets["stake"]) & (shown | (times == 1))
        )
        unit = ledger.setup.money.unit
        uneven = ~several & ~refunded & (whole % unit == 0) & (whole // unit % times > 0)
        wrong[origins] = (wrong[origins] | uneven) & ledger.setup.has_deal
        whole = np.where(several | refunded | uneven, bets["stake"], whole // times)
    bets["stake"], bets["payout"] = whole, whole * refunded
    results = np.flatnonzero(rows[NO_BET])
    void = ledger.rounds.any_by_row(ledger.undone) & ~ledger.rounds.any_by_row(ledger.debit)
    alone = picked(rows | {"status": _statuses(ledger, void)}, results)
    every = np.append(origins, results)
    both = in_order(joined([bets, alone]) | {"origin": every}, of_row[every])
    return both, both.pop("origin"), wrong


def _stakes_apart(ledger: WagerLedger) -> Array:
    """By wager: whether several debits on one bet are as many stakes. They are if the log
    mostly pays them a credit each. Losers must be read as winners are, or else the losers'
    stakes would seem larger."""
    won = ledger.wagers.any(ledger.credit & (ledger.rows["payout"] > 0))
    each = ledger.credits == ledger.debits
    seen = each[won & (ledger.debits > 1)]
    habit = 2 * seen.sum() > len(seen) and not ledger.setup.model.log.added_stakes
    apart: Array = (each | ~won | ledger.setup.has_deal) & habit
    return apart


def _with_deals(ledger: WagerLedger) -> Columns:
    """Each transaction gets the last deal that its wager shows."""
    rows, wagers, places = dict(ledger.rows), ledger.wagers, np.arange(len(ledger.kind))
    if ledger.setup.model.log.tickets:
        _ask_if_tickets_are_unclear(ledger)
    for side in rows.keys() & {*_SIDES}:
        shown = rows[side][:, 0] != NO_CARD
        last = wagers.reduce(np.maximum, np.where(shown, places, -1))[wagers.of_row]
        own_ticket = shown & bool(ledger.setup.model.log.tickets and side == "player")
        rows[side] = rows[side][np.where((last < 0) | own_ticket, places, last)]
    return rows


def _ask_if_tickets_are_unclear(ledger: WagerLedger) -> None:
    shown = ledger.rows["player"][:, 0] != NO_CARD
    blank = ledger.wagers.count(ledger.debit & ~shown)
    if ((blank > 1) & ledger.wagers.any(ledger.credit & shown)).any():
        raise InputError(
            "a player has several bets in one round, and only their credits show what was "
            "chosen. Name the column that ties a credit to its debit, as ticket under "
            "[transactions]."
        )


def dues_for(
    ledger: WagerLedger, bets: Columns, origins: Array, wanted: Array, dues: Dues
) -> Array:
    """Of the `wanted` bets, and those that share their credits. Others may be UNKNOWN."""
    live, wager, rounds = (
        e[origins] for e in (ledger.debit, ledger.wagers.of_row, ledger.rounds.of_row)
    )
    paid = ledger.paid()
    bets["payout"] = np.where(live, paid[wager], bets["payout"])
    shared = (np.bincount(wager[live], minlength=len(paid)) > 1) & (paid > 0)
    asked = np.isin(rounds, rounds[live & (wanted | shared[wager])])
    due = np.full(len(live), UNKNOWN)
    if asked.any():
        due[asked] = dues(picked(bets, asked))
    return due


def paid_right(ledger: WagerLedger, origins: Array, due: Array) -> Array:
    """By wager. A win may be paid in equal parts, such as the stake and then the winnings."""
    live, paid = ledger.debit[origins], ledger.paid()
    wager, due = ledger.wagers.of_row[origins][live], due[live]
    gap = paid - np.bincount(wager, due, len(paid))
    known = np.bincount(wager, due == UNKNOWN, len(paid)) == 0
    right: Array = known & (abs(gap) < ledger.setup.money.unit) & ledger.setup.has_deal
    return right


def pay(
    ledger: WagerLedger, bets: Columns, origins: Array, due: Array, early: Array, late: Array
) -> Array:
    """Shares each wager's credits among its bets. Gives the bets that an end has cut off."""
    live, wager, paid = ledger.debit[origins], ledger.wagers.of_row[origins], ledger.paid()
    sharing = np.bincount(wager[live], minlength=len(paid))[wager]
    credits, unit = ledger.wagers.count(ledger.credit), ledger.setup.money.unit
    bets["payout"] = np.where(live, paid[wager], bets["payout"])
    shared = live & (sharing > 1) & (paid[wager] > 0)
    if (shared & (due == UNKNOWN)).any() and not ledger.setup.has_deal:
        raise InputError(
            "one credit pays several bets, and with no deal it cannot be shared among them. "
            "Ask for a log whose credits name their bets, or that shows the deal."
        )
    if shared.any():
        own = ledger.credit & np.isin(ledger.wagers.of_row, wager[shared])
        given = ByWager(ledger.wagers.of_row[own], ledger.rows["payout"][own])
        bets["payout"][shared] = shares(ByWager(wager[shared], due[shared]), given, unit)
    gap = np.bincount(wager, (bets["payout"] - due) * live, len(paid))[wager]
    # Only a log that has stakes, or wins, in parts can have lost one of the parts.
    wins_in_parts = (credits > ledger.debits)[wager].any() | (credits < ledger.debits)[wager]
    stakes_in_parts = bool(ledger.setup.model.log.added_stakes or (ledger.debits > 1).any())
    unpaid = wins_in_parts & (gap <= -unit * sharing) & (due != UNKNOWN)
    unpaid |= (credits < ledger.debits)[wager] & (due == UNKNOWN) & ledger.setup.has_deal
    unstaked = stakes_in_parts | ledger.wagers.any(ledger.rows[UNNAMED])[wager]
    unstaked &= (due != UNKNOWN) & (gap >= unit * sharing)
    cut: Array = live & (late & unpaid | early & unstaked)
    return cut
