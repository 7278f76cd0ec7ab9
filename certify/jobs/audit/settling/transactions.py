"""From a row for each movement of money to a row for each bet. What does not balance is a fault."""

from typing import NamedTuple

import numpy as np

from certify.columns import Columns, picked
from certify.errors import InputError
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.settling import imbalances
from certify.jobs.audit.settling.ledger import WagerLedger
from certify.jobs.audit.settling.ledger_bets import (
    Dues,
    bets_of,
    dues_for,
    paid_right,
    pay,
    steps_of,
)
from certify.jobs.audit.settling.rulebook import Cause
from certify.jobs.audit.settling.tally import FaultyRows
from certify.logs.export_layout import PAYOUT, ROLLBACK
from certify.logs.money_columns import KIND, REVERSAL
from certify.logs.rows import UNNAMED
from games.cards import NO_CARD
from reports.wording import plural
from rng.arrays import Array, Counts

_LEAST_SIGNS, _WIDESPREAD = 20, 0.3


class Balanced(NamedTuple):
    rows: Columns
    faults: list[FaultyRows]
    counted: dict[str, Counts]


def balance(setup: LogSetup, transactions: Columns, dues: Dues) -> Balanced:
    """`transactions` are sorted by key, and hold whole rounds."""
    ledger = WagerLedger(setup, transactions)
    rows, of_row, steps = ledger.rows, ledger.wagers.of_row, setup.model.log.steps
    (early, late), debits = ledger.near_ends(), ledger.debits[of_row]
    extra = ledger.credit & (ledger.nth(ledger.credit) >= debits) & (rows["payout"] > 0)
    # A credit that was taken back leaves a bet paid 0, which the deal can check.
    harmless = (ledger.kind == PAYOUT) & ((rows["payout"] == 0) | setup.has_deal)
    corrected = ledger.undone & (rows[REVERSAL] | harmless)
    unpaid = ledger.debit & ~ledger.players.any_by_row(ledger.credit | corrected)
    unpaid &= ledger.nth(ledger.debit) == 0
    repeats = extra & (debits > 0) & ledger.repeats(ledger.credit, rows["payout"])
    stake = ledger.wagers.reduce(np.add, rows["stake"] * ledger.debit)[of_row]
    stake_twice = repeats & (rows["payout"] == stake) & (not setup.has_deal)
    same_stake, two_debits, slips = _second_debits(ledger)
    players_credits = ledger.players.count(ledger.credit)[ledger.players.of_row]
    # With the deal, a win that goes unpaid shows by itself.
    passed_over = ledger.debit & (ledger.credits[of_row] == 0) & (players_credits > 0)
    passed_over &= not setup.has_deal
    causes = {
        imbalances.NO_DEBIT: extra & (debits == 0),
        imbalances.NO_MATCH: (ledger.kind == ROLLBACK) & ~ledger.undone,
        imbalances.TWO_DEBITS: two_debits,
        imbalances.TWO_CREDITS: repeats & ~stake_twice & (not steps),
        imbalances.SAME_WIN: repeats & _is_a_bare_win(ledger),
        imbalances.NO_CREDIT: unpaid,
        imbalances.NO_OWN_CREDIT: passed_over & ~late,
    }
    ledger.credit &= debits > 0
    empty = int(np.count_nonzero(ledger.credit & (rows["payout"] == 0)))
    stray = causes[imbalances.NO_DEBIT] | causes[imbalances.NO_MATCH]
    cut = early & stray | late & unpaid & (empty > 0)
    if steps:
        bets, origins = steps_of(ledger)
        cut |= late & unpaid
    else:
        bets, origins, causes[imbalances.WRONG_DEBITS] = bets_of(ledger)
        doubled = ledger.wagers.any(causes[imbalances.TWO_CREDITS])[of_row[origins]]
        ends = early[origins], late[origins]
        due = dues_for(ledger, bets, origins, doubled | ends[0] | ends[1], dues)
        causes[imbalances.TWO_CREDITS] &= ~paid_right(ledger, origins, due)[of_row]
        ledger.credit &= ~causes[imbalances.TWO_CREDITS]
        cut[origins] |= pay(ledger, bets, origins, due, *ends)
        cut |= early & causes[imbalances.WRONG_DEBITS]
    cut_rounds = ledger.rounds.any(cut)
    kept = ~cut_rounds[ledger.rounds.of_row]
    causes = {cause: chosen & kept for cause, chosen in causes.items()}
    _ask_if_misread(ledger, causes, bets, origins, empty)
    counted = {
        imbalances.CUT_OFF: cut_rounds.sum(),
        imbalances.EMPTY_CREDITS: empty,
        imbalances.UNCREDITED: causes[imbalances.NO_CREDIT].sum(),
        imbalances.EMPTY_BESIDE: (
            ledger.credit & (rows["payout"] == 0) & (players_credits > 1)
        ).sum(),
        imbalances.PASSED_OVER: causes[imbalances.NO_OWN_CREDIT].sum(),
        imbalances.IN_PARTS: (ledger.credit & ~repeats & (ledger.nth(ledger.credit) > 0)).sum(),
        imbalances.REPEATED: causes[imbalances.SAME_WIN].sum(),
        imbalances.NO_AMOUNT: _rollbacks_with_no_amount(ledger).sum(),
        imbalances.SAME_STAKE: same_stake.sum(),
        imbalances.SLIPS: slips,
        imbalances.STAKE_TWICE: stake_twice.sum(),
        imbalances.TAKEN_BACK: (
            ledger.undone & rows[REVERSAL] & (ledger.credits[of_row] == 0)
        ).sum(),
    }
    # A bet keeps its ticket, which tells a second chip from a row that is logged twice.
    unused = [KIND, UNNAMED, REVERSAL]
    if steps:
        unused.append("ticket")
    if "time" not in setup.columns:
        unused.append("time")
    for name in unused:
        bets.pop(name, None)
    bets = picked(bets, kept[origins])
    faults = [_fault(ledger, *each) for each in causes.items() if each[1].any()]
    return Balanced(bets, faults, {name: np.array([n]) for name, n in counted.items()})


def _second_debits(ledger: WagerLedger) -> tuple[Array, Array, int]:
    """Those that repeat a stake, those of them with a ticket, and how many tickets hold unlike
    debits. A double repeats its stake by the rules, and so may bets with terms of their own."""
    rows, log = ledger.rows, ledger.setup.model.log
    ticketed = rows["ticket"] != 0 if "ticket" in rows else np.zeros(len(ledger.debit), bool)
    among = ledger.debit & (ticketed | (not log.tickets)) & (not (log.steps or log.added_stakes))
    same = ledger.repeats(among, rows["stake"], rows["bet"])
    return same, same & ticketed, int((ledger.players.count(among & ticketed & ~same) > 1).sum())


def _rollbacks_with_no_amount(ledger: WagerLedger) -> Array:
    """But not one of 0 that took back a credit of 0."""
    amount, undone = ledger.rows["payout"], ledger.undone
    empty = ledger.wagers.any_by_row(undone & (ledger.kind == PAYOUT) & (amount == 0))
    found: Array = undone & (ledger.kind == ROLLBACK) & ((amount < 0) | (amount == 0) & ~empty)
    return found


def _is_a_bare_win(ledger: WagerLedger) -> bool:
    """Whether these are the wins of steps that the log does not show."""
    log = ledger.setup.model.log
    return bool(log.steps) and not log.shows_deal(ledger.setup.columns)


def _fault(ledger: WagerLedger, cause: Cause, chosen: Array) -> FaultyRows:
    rows = {"currency": np.zeros(len(chosen), np.int32)} | ledger.rows
    names = "row", "time", "currency", "stake", "payout"
    faulty = picked({name: rows[name] for name in names}, chosen)
    if cause in (imbalances.NO_DEBIT, imbalances.TWO_CREDITS, imbalances.SAME_WIN):
        faulty["due"] = np.zeros_like(faulty["payout"])
    faulty["payout"] = faulty["payout"].clip(0)
    return FaultyRows(cause, faulty)


def _ask_if_misread(
    ledger: WagerLedger, causes: dict[Cause, Array], bets: Columns, origins: Array, empty: int
) -> None:
    wagers = len(ledger.wagers.firsts)
    for cause in (imbalances.NO_DEBIT, imbalances.NO_MATCH):
        if (count := int(causes[cause].sum())) >= max(_LEAST_SIGNS, _WIDESPREAD * wagers / 2):
            raise InputError(
                f"{cause.words[0].lower()}{cause.words[1:]}, {count:,} times in {wagers:,}. "
                "Check that a credit has the round, account and ticket of its debit, that "
                "credits are above 0, and the lists under [transactions]."
            )
    log = ledger.setup.model.log
    if not empty and ledger.setup.has_deal and "player" in bets and not log.steps:
        rounds, side = ledger.rounds.of_row[origins], ledger.setup.dealt_side
        shown = rounds[bets[side][:, 0] != NO_CARD]
        blank = (causes[imbalances.NO_CREDIT][origins] & ~np.isin(rounds, shown)).sum()
        only_on_credits = (ledger.rows[side][ledger.kind != PAYOUT, 0] == NO_CARD).all()
        if blank >= (1 if only_on_credits else _LEAST_SIGNS):
            name = log.columns[0].name
            raise InputError(
                f"{plural(int(blank), 'stake')} had no credit and no deal, so the log seems to "
                f"show only the deals that won. Check its bets alone, with --map {name}="
            )
