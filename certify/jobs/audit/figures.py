"""What a log showed, beside theory, for the results document."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from certify.jobs.audit.days import day_name
from certify.jobs.audit.deal.tally import DealTotal
from certify.jobs.audit.rtp.risks import risks
from certify.jobs.audit.rtp.tolerance import DETECTION_MARGIN, tolerance
from certify.jobs.audit.rtp.turnover import (
    DOWN,
    REACH,
    STEPS,
    UP,
    VARIANCE,
    Book,
    Breakdown,
    Turnover,
    overall,
)
from certify.jobs.audit.rtp.windows import window
from certify.jobs.audit.totals import LogTotals
from certify.jobs.money import RULES, joined_sum, pay_table
from certify.jobs.theory import exact_figures, listed_counts, score_frequencies
from games.model import Model
from games.odds import Figures
from games.table import Rounding
from reports.audit import FaultGroup, MoneyTotal, MonthSums, RoundingFacts
from reports.audit_words import amount, variant_in_words
from reports.results import Finding
from reports.tables import BetResult, Frequencies, Observed
from reports.wording import printable


def bet_results(totals: LogTotals, level: float, family: int) -> Iterator[BetResult]:
    """Counts are of every currency, and returns are of the first."""
    model = totals.model
    by_bet = totals.settled[totals.currencies[0]][Breakdown.BET]
    lines = pay_table(model).by_bet(totals.counts.lines)
    for place, settlement in enumerate(model.settlements):
        theory, turnover = exact_figures(model, settlement), by_bet.get(place)
        if not (turnover and turnover.staked):
            yield theory
            continue
        counts = lines[place].tolist()
        seen, rtp = Figures(settlement.lines, counts), turnover.paid / turnover.staked
        observed = Observed(
            rounds=turnover.rounds,
            counts=listed_counts(model.exact(settlement), seen),
            rtp=rtp,
            house_edge=(1 - rtp) * float(seen.staked),
            hit_rate=float(seen.hit_rate),
        )
        if model.own_wins:  # any win is a hit
            observed = observed.model_copy(update={"hit_rate": 1 - counts[-1] / seen.total})
        if turnover.sd:
            up, down = (tolerance(turnover, side, level) for side in (UP, DOWN))
            least = max(tolerance(turnover, side, level / max(1, family)) for side in (UP, DOWN))
            error = turnover.sd / turnover.staked
            more = {
                "sd": seen.sd,
                "rtp_interval": (max(0.0, rtp - up), rtp + down),
                "z": turnover.residual / turnover.sd,
                "detectable_error": least + DETECTION_MARGIN * error,
            }
            observed = observed.model_copy(update=more)
        yield theory.model_copy(update={"observed": observed})


def frequencies(deal: DealTotal, level: float) -> Frequencies:
    return score_frequencies(deal.law, deal.counts, deal.law.chances, level, show_impossible=False)


def _explained(totals: LogTotals) -> list[int]:
    """By rule of rounding: how many payouts it explains."""
    fits = totals.counts.fits
    return [int(fits[np.arange(len(fits)) >> bit & 1 > 0].sum()) for bit in range(len(RULES))]


def rounding_rule(totals: LogTotals) -> Rounding:
    """The table's own rule, or else the one that explains the most payouts."""
    return totals.model.table.rounding or RULES[int(np.argmax(_explained(totals)))]


def _given_by_rounding(totals: LogTotals, currency: int) -> str:
    amount = joined_sum(*totals.counts.rounding[currency, RULES.index(rounding_rule(totals))])
    return totals.setup.money.in_currency(currency).spell(amount, comma="")


def rounding_facts(totals: LogTotals) -> RoundingFacts:
    rule, money = rounding_rule(totals), totals.setup.money.in_currency(totals.currencies[0])
    return RoundingFacts(
        rule=rule,
        declared=totals.model.table.rounding is not None,
        unit=money.spell(money.unit, comma=""),
        payouts=_explained(totals)[RULES.index(rule)],
        to_players=_given_by_rounding(totals, totals.currencies[0]),
    )


def money_totals(totals: LogTotals, level: float) -> Iterator[MoneyTotal]:
    model, counts = totals.model, totals.counts
    for currency in totals.currencies:
        money = totals.setup.money.in_currency(currency)
        book, bets = totals.settled[currency], int(counts.bets[currency])
        settled = overall(book)
        yield MoneyTotal(
            currency=totals.reader.currencies[currency],
            bets=bets,
            staked=money.spell(joined_sum(*counts.staked[currency]), comma=""),
            paid=money.spell(joined_sum(*counts.paid[currency]), comma=""),
            settled=window("all bets", settled, money, level) if settled.staked else None,
            outside_rtp=bets - settled.bets,
            best_play=_at_best_play(model, book) if settled.staked and model.log.chosen else None,
            rounding=_given_by_rounding(totals, currency),
        )


def months(totals: LogTotals) -> Iterator[MonthSums]:
    for currency in totals.currencies:
        money = totals.setup.money.in_currency(currency)
        by_month = defaultdict[str, Turnover](Turnover)
        for day, turnover in sorted(totals.settled[currency][Breakdown.DAY].items()):
            by_month[day_name(day)[:7] if day else ""] += turnover
        for month, own in by_month.items():
            used = zip(*np.nonzero(own.spread[:, STEPS]), strict=True)
            yield MonthSums(
                month=month or None,
                currency=totals.reader.currencies[currency],
                rounds=own.rounds,
                staked=money.spell(own.staked, comma=""),
                paid=money.spell(own.paid, comma=""),
                expected=own.expected / money.one,
                luck=own.residual / money.one,
                spread=[
                    (
                        int(side),
                        REACH[size] / money.one,
                        own.spread[side, STEPS, size],
                        own.spread[side, VARIANCE, size] / money.one**2,
                    )
                    for side, size in used
                ],
            )


def _at_best_play(model: Model, book: Book) -> float:
    bets = {
        n: each
        for n, each in book[Breakdown.BET].items()
        if not model.jackpot_on(model.settlements[n])
    }
    return float(
        np.average(risks(model).rtp[list(bets)], weights=[float(a.staked) for a in bets.values()])
    )


def finding_of(group: FaultGroup, part: str) -> Finding:
    first = group.examples[0]
    sums = {"overpaid": group.overpaid, "underpaid": group.underpaid}
    known = [
        f", {amount(text, group.currency)} {way}" for way, text in sums.items() if text.strip("0.")
    ]
    money = "".join(known) if group.harm_known else ", with an unknown loss"
    times = "once" if group.count == 1 else f"{group.count:,} times"
    where = f"round {printable(first.round)}" + (f": {first.words}" if first.words else "")
    lead = (
        "In"
        if group.count == 1
        else f"The last is in round {printable(group.last_round)}; the first in"
    )
    shared = f" {group.shared}" if group.shared else ""
    return Finding(
        kind=group.kind,
        part=part,
        message=f"{group.cause}: {times}{money}.{shared} {lead} {where}.{variant_in_words(group)}",
        bet=first.bet,
        line=first.line,
        round=first.round,
    )
