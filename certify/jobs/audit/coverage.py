"""What an audit could not check, given the columns and the bets that the log has."""

from collections.abc import Collection, Iterator

import numpy as np

from certify.jobs.audit import partial
from certify.jobs.audit.deal.shoes import RETURNED_EARLY
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.rtp.block import CHARTED_CHANNELS
from certify.jobs.audit.rtp.luck.groups import (
    BY_ACCOUNT,
    BY_CLOCK,
    BY_HISTORY,
    BY_LABEL,
    BY_TIME,
    LABELS,
    players_column,
)
from certify.jobs.audit.rtp.turnover import Breakdown, overall
from certify.jobs.audit.settling.imbalances import UNBALANCED
from certify.jobs.audit.settling.meter import ADRIFT
from certify.jobs.audit.settling.rulebook import DOUBLED, Cause
from certify.jobs.audit.settling.unseen import unseen_bets
from certify.jobs.audit.totals import LogTotals
from certify.jobs.money import has_limits, pay_table
from certify.jobs.table_facts import table_caveats
from games.model import Model
from reports.wording import plural
from rng.arrays import Counts

_MOST_NAMED = 4
_LEAST_DUE, _RARE, _LEAST_SHARE = 15, 1e-3, 0.005
"""Top prizes are named as too rare to test if together they were due fewer than _LEAST_DUE times,
have a chance under _RARE, and return at least _LEAST_SHARE of the stakes."""
_LEAST_TO_SEE_ORDER = 1000


def kinds_checked(setup: LogSetup) -> set[str]:
    model, columns = setup.model, setup.columns
    table, breaches = model.table, model.log.breaches
    could_show = {
        "over-limit": table.max_stake or table.min_stake,
        "late-bet": {"time", "closed_at"} <= {*columns},
        "jackpot-mismatch": model.jackpot and "meter" in columns and setup.has_deal,
        UNBALANCED: "amount" in columns,
    }
    checked = {"wrong-payout", "impossible-draw", "duplicate-round", *breaches}
    if not model.log.shows_deal(columns):
        checked -= {"wrong-payout", *breaches}
    if not setup.has_deal:
        checked -= {"wrong-payout", "impossible-draw", *breaches}
    if not setup.has_bets:
        return checked - {"wrong-payout", "wrong-strategy"}
    if "status" not in columns:  # the house plays by a strategy only for a disconnected player
        checked.discard("wrong-strategy")
    return checked | {kind for kind, could in could_show.items() if could}


def follows_contributions(totals: LogTotals, waived: Collection[Cause]) -> bool:
    """Whether a lost contribution could have shown, to the meter and to the reserve alike."""
    terms, meter = totals.model.jackpot, totals.meter
    if not (terms and meter and meter.followed) or ADRIFT in waived:
        return False
    return meter.reserve_seen or not terms.to_reserve


def gaps_in(setup: LogSetup) -> Iterator[str]:
    """What its columns leave unchecked."""
    model, columns = setup.model, setup.columns
    yield from model.log.not_covered
    if setup.has_bets:
        yield from _gaps_in_bets(model, sorted(columns))
    if model.table.shares_shoes and "shoe" not in columns and setup.has_deal:
        closes = model.log.limits.closes_after and setup.has_bets
        closing = " Nor were bets that close late in a shoe." if closes else ""
        yield (
            "The order of the cards, and a card too many in a shoe: the log has no shoe column, so "
            f"shoes were not followed.{closing}"
        )
    if model.jackpot and "meter" not in columns:
        yield "The jackpot's meter and its share prizes: the log has no meter column."


def _gaps_in_bets(model: Model, columns: list[str]) -> Iterator[str]:
    timed = {"time", "closed_at"} & {*columns}
    lacks = [name for name in ("account", "channel") if name not in columns]
    if lacks := lacks + ([] if timed else ["time"]):
        names = " or ".join(filter(None, (", ".join(lacks[:-1]), lacks[-1])))
        seats = " Seats were compared." if "account" in lacks and "seat" in columns else ""
        yield f"Rigging by {names}: the log has no such column.{seats}"
    yield from (e.if_absent for e in model.log.columns if e.if_absent and e.name not in columns)
    if players_column(columns) and not timed:
        yield "Rigging by a player's earlier wins and losses: that needs times."
    if not has_limits(model.table):
        yield "Limits on stakes: the table sets no least or greatest stake."
    if len(timed) < 2:
        yield "Bets placed late: that needs the time of each bet, and when betting closed."


def order_is_unknown(totals: LogTotals) -> bool:
    return not totals.numbered and totals.deal.tied > totals.counts.rounds / 100


def _blanks(totals: LogTotals) -> dict[str, int]:
    """By column: the bets that leave it empty. An empty label is always numbered first."""
    reader = totals.reader
    firsts = {name: labels.names()[0] for name, labels in reader.labels.items()}
    empty = {name for name, first in firsts.items() if not first}
    empty |= {"account"} if 0 in reader.accounts.keys[:1] else set()
    empty |= {"time"} if totals.setup.has_times else set()
    counts = zip((*LABELS, "time"), totals.counts.unlabelled.tolist(), strict=True)
    return {name: count for name, count in counts if count and name in empty}


def blank_columns(totals: LogTotals) -> dict[str, str]:
    """The tests of luck whose column tells no two bets apart, each with the reason."""
    reader = totals.reader
    blank = {name for name, count in _blanks(totals).items() if count == totals.counts.bets.sum()}
    tests = {**BY_LABEL, "time": BY_TIME}
    reasons = {tests[name].id: f"the {name} column is empty" for name in sorted(blank)}
    if "time" in blank:
        reasons |= dict.fromkeys((BY_CLOCK.id, BY_HISTORY.id), reasons[BY_TIME.id])
    if len(reader.accounts.keys) == 1:
        reasons.setdefault(BY_ACCOUNT.id, "every bet has the same account")
    return reasons


def not_covered(totals: LogTotals, waived: Collection[Cause]) -> Iterator[str]:
    model, reader, columns = totals.model, totals.reader, totals.reader.columns
    if steps := model.log.steps:
        yield from steps.gaps(columns)
        yield from steps.unchecked(totals.joins.counted)
        if count := totals.joins.cut_off:
            yield f"The rest of {plural(count, 'round')} that the end of the log cuts off."
        if count := totals.joins.stakeless:
            yield f"{plural(count, 'round')} with no stake, which the audit leaves out."
    yield from partial.parts_missing(totals.setup)
    yield from partial.rounds_missing(totals)
    yield "Rounds that the log leaves out or makes up."
    if totals.setup.has_bets:
        yield (
            "Rigging too slight to stand out from chance, such as of a player or a stretch of time "
            "that was due under about fifty wins, of only a few of one player's bets, or of "
            "one bet among several on the same rounds."
        )
    for column, count in _blanks(totals).items():
        yield f"Rigging by {column} among the {plural(count, 'bet')} with no {column}."
    if len(reader.accounts.keys) == 1 and reader.accounts.keys[0]:
        yield "Rigging by account: every bet has the same one."
    if totals.deal.unordered:
        yield (
            f"Rigging by depth in the shoe, in {plural(totals.deal.unordered, 'round')}: neither "
            "times nor ids show their order."
        )
    if order_is_unknown(totals):
        yield "Patterns in the order of results: many rounds share a time, and ids do not count up."
    if (model.log.chosen or model.log.tickets) and totals.setup.has_bets:
        yield "Whether the logged choices were really the players' own."
    yield from gaps_in(totals.setup)
    yield from table_caveats([model])
    yield from _rare_prizes(model, totals.counts.lines)
    placed = {bet for book in totals.settled.values() for bet in book[Breakdown.BET]}
    unseen = unseen_bets(totals.setup)
    unused = [
        each.bet
        for n, each in enumerate(model.settlements)
        if not (n in placed or unseen[n] or each.bet in model.log.not_logged)
    ]
    if unused and totals.setup.has_bets:
        more = f" and {len(unused) - _MOST_NAMED} more" if len(unused) > _MOST_NAMED else ""
        yield f"Bets that nobody placed: {', '.join(unused[:_MOST_NAMED])}{more}."
    judged = sum(overall(book).bets for book in totals.refunded.values())
    judged += totals.joins.count(steps.of_refunds) if steps else 0
    if unjudged := totals.counts.barred - judged:
        yield (
            f"Whether {plural(unjudged, 'void or barred bet')} would have won: the log does not "
            "show enough to settle them."
        )
    if RETURNED_EARLY in waived and RETURNED_EARLY in totals.faults:
        yield (
            "Whether bets that close late in a shoe were handed back too early: some seem so, but "
            "void rounds may count in a shoe. That needs a shoe_round column."
        )
    if DOUBLED in waived:
        yield "Rounds that are logged twice: that needs a seat column here."
    yield from _hidden_cards(totals)
    if (meter := totals.meter) and "meter" in columns:
        if not meter.followed or ADRIFT in waived:
            yield "The jackpot's contributions: the meter was not followed from round to round."
        elif not follows_contributions(totals, waived):
            yield "The jackpot's reserve: it shows only when the top prize is won."
        if unchecked := meter.shares_won - meter.shares_checked:
            yield f"{unchecked:,} of the jackpot's share prizes: their rows show no meter."


def _rare_prizes(model: Model, lines: Counts) -> Iterator[str]:
    """A game could withhold its top prizes unseen, where the log was due too few of them. `lines`
    counts how every bet ended."""
    shares = {}
    for settlement, counts in zip(model.settlements, pay_table(model).by_bet(lines), strict=True):
        exact, bets = model.exact(settlement), int(counts.sum())
        if not bets or model.jackpot_on(settlement):
            continue
        chances = np.array([ways / exact.total for ways in exact.counts])
        rare = int((np.cumsum(chances) < min(_LEAST_DUE / bets, _RARE)).sum())
        returns = [float(line.returned / exact.staked) for line in exact.lines[:rare]]
        if (share := float(chances[:rare] @ returns)) >= _LEAST_SHARE:
            shares[settlement.bet] = share
    if shares:
        worst = sorted(shares, key=lambda bet: -shares[bet])[:_MOST_NAMED]
        named = ", ".join(f"{100 * shares[bet]:.1f} points of {bet}" for bet in worst)
        more = f", and some of {plural(n, 'other bet')}" if (n := len(shares) - len(worst)) else ""
        yield (
            "Whether the top prizes are ever won. They are too rare to test in a log of this size, "
            f"and they hold this much of the RTP: {named}{more}."
        )


def _hidden_cards(totals: LogTotals) -> Iterator[str]:
    sorts = totals.counts.unordered >= max(_LEAST_TO_SEE_ORDER, totals.counts.rounds / 2)
    if totals.deal.blind:
        rest = " Nor was its luck against the players tested." if sorts else ""
        yield (
            f"The dealer's first card: {totals.counts.hidden.sum():,} hands do not show it, so the "
            f"dealer's hand was compared with theory only against good hands.{rest}"
        )
    elif sorts:
        yield (
            "Rigging of hands that best play would fold: the dealer's cards look sorted, so the "
            "log does not show which one the player saw."
        )


def notes_on(totals: LogTotals) -> Iterator[str]:
    """How the log was taken, where that leaves nothing unchecked."""
    reader = totals.reader
    if not totals.setup.has_times:
        yield "With no time column, rounds go in the order of their ids."
    if totals.model.table.cap:
        yield "Payouts were held against the cap. The tests of RTP take each win before the cap."
    if totals.setup.by_shoe:
        yield "The outcome battery takes each shoe's first cards, as far as there are enough shoes."
    if (channels := len(reader.channels)) > CHARTED_CHANNELS:
        yield f"The luck of all {channels:,} channels was tested, but they are too many to chart."
    if len(totals.currencies) > 1:
        yield (
            "Each currency is tested by itself. The charts and the table of bets are of "
            f"{reader.currencies[totals.currencies[0]]}, which has the most bets."
        )
