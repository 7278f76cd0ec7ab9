"""What a log showed, beside theory, for the results document."""

from collections.abc import Iterator

import numpy as np

from certify.jobs.audit.assess import by_score
from certify.jobs.audit.exposure import risks
from certify.jobs.audit.money import RULES, Money, pay_table
from certify.jobs.audit.monitoring import Book, overall, window
from certify.jobs.audit.passes import Totals
from certify.jobs.audit.sequence import Sequence
from certify.jobs.audit.tolerance import DOWN, UP, tolerance
from certify.jobs.job import band_of
from certify.jobs.theory import exact_figures
from games.layout import Layout
from games.odds import Figures
from games.table import Rounding
from reports.audit import FaultGroup, MoneyTotal, RoundingFacts
from reports.audit_words import amount
from reports.results import Finding
from reports.tables import BetResult, Frequencies, Observed
from reports.wording import printable

_MISSED = 0.05


def bet_results(layout: Layout, totals: Totals, level: float, family: int) -> Iterator[BetResult]:
    """Counts are of every currency, and returns are of the first."""
    accounts, pays = totals.main_book.get("bet", {}), pay_table(layout)
    for place, (settlement, start) in enumerate(zip(layout.settlements, pays.starts, strict=True)):
        theory, account = exact_figures(layout, settlement), accounts.get(place)
        if not (account and account.staked):
            yield theory
            continue
        counts = totals.sums["lines"][start : start + len(settlement.lines)].tolist()
        seen, rtp = Figures(settlement.lines, counts), account.paid / account.staked
        ways = layout.exact(settlement).counts
        observed = Observed(
            rounds=account.rounds,
            counts=[count for count, each in zip(counts, ways, strict=True) if each],
            rtp=rtp,
            house_edge=(1 - rtp) * float(seen.staked),
            hit_rate=float(seen.hit_rate),
        )
        if account.sd:
            up, down = (tolerance(account, side, level) for side in (UP, DOWN))
            least = max(tolerance(account, side, level / max(1, family)) for side in (UP, DOWN))
            error = account.sd / account.staked
            more = {
                "sd": seen.sd,
                "rtp_interval": (max(0.0, rtp - up), rtp + down),
                "z": account.surprise / account.sd,
                "detectable_error": least + band_of(2 * _MISSED) * error,
            }
            observed = observed.model_copy(update=more)
        yield theory.model_copy(update={"observed": observed})


def frequencies(sequence: Sequence, level: float) -> Frequencies:
    law = sequence.law
    counts, chances = by_score(law, sequence.counts), by_score(law, law.chances)
    shown = chances > 0
    expected = counts.sum() * chances[shown]
    margin = band_of(level) * np.sqrt(expected * (1 - chances[shown]))
    return Frequencies(
        title=law.score_name,
        labels=[law.score_label(score) for score in np.unique(law.scores)[shown]],
        observed=counts[shown].tolist(),
        expected=expected.tolist(),
        low=(expected - margin).tolist(),
        high=(expected + margin).tolist(),
    )


def rounding_of(layout: Layout, totals: Totals) -> tuple[Rounding, RoundingFacts]:
    """The table's own rule, or else the one that explains the most payouts."""
    fits, money = totals.sums["fits"], Money.of(layout.table)
    explained = [int(fits[np.arange(len(fits)) >> bit & 1 > 0].sum()) for bit in range(len(RULES))]
    rule = layout.table.rounding or RULES[int(np.argmax(explained))]
    return rule, RoundingFacts(
        rule=rule,
        declared=layout.table.rounding is not None,
        unit=money.spell(money.unit, comma=""),
        payouts=explained[RULES.index(rule)],
        to_players=money.spell(totals.moved[totals.currencies[0]][RULES.index(rule)], comma=""),
    )


def money_totals(
    layout: Layout, totals: Totals, names: list[str | None], rule: Rounding, level: float
) -> Iterator[MoneyTotal]:
    money = Money.of(layout.table)
    for currency in totals.currencies:
        (bets, staked, paid), book = (
            totals.money[currency],
            totals.books["settled"].get(currency, {}),
        )
        settled, best_play = overall(book), None
        if settled.staked and layout.referee.chosen:
            best_play = _at_best_play(layout, book)
        yield MoneyTotal(
            currency=names[currency],
            bets=bets,
            staked=money.spell(staked, comma=""),
            paid=money.spell(paid, comma=""),
            settled=window("all bets", settled, money, level) if settled.staked else None,
            outside_rtp=bets - settled.bets,
            best_play=best_play,
            rounding=money.spell(totals.moved[currency][RULES.index(rule)], comma=""),
        )


def _at_best_play(layout: Layout, book: Book) -> float:
    bets = {
        n: each for n, each in book["bet"].items() if not layout.jackpot_on(layout.settlements[n])
    }
    return float(
        np.average(risks(layout).rtp[list(bets)], weights=[float(a.staked) for a in bets.values()])
    )


def finding_of(group: FaultGroup, part: str) -> Finding:
    first = group.examples[0]
    sums = {"overpaid": group.overpaid, "underpaid": group.underpaid}
    known = [
        f", {amount(text, group.currency)} {way}" for way, text in sums.items() if text.strip("0.")
    ]
    money = "".join(known) if group.harm_known else ", with an unknown loss"
    times = "once" if group.count == 1 else f"{group.count:,} times"
    where = f"round {printable(first.round)}" + f": {first.words}" * bool(first.words)
    lead = (
        "In"
        if group.count == 1
        else f"The last is in round {printable(group.last_round)}; the first in"
    )
    return Finding(
        kind=group.kind,
        part=part,
        message=f"{group.cause}: {times}{money}. {lead} {where}.",
        bet=first.bet,
        line=first.line,
        round=first.round,
    )
