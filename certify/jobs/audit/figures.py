"""What a log showed, beside theory, for the results document."""

from collections.abc import Iterator

import numpy as np

from certify.jobs.audit.assess import by_score
from certify.jobs.audit.money import RULES, Money, pay_table
from certify.jobs.audit.passes import Totals
from certify.jobs.audit.sequence import Sequence
from certify.jobs.audit.tolerance import DOWN, UP, tolerance
from certify.jobs.job import band_of
from certify.jobs.theory import exact_figures
from games.layout import Layout
from games.odds import Figures
from games.table import Rounding
from reports.audit import FaultGroup, RoundingFacts
from reports.audit_words import amount
from reports.results import Finding
from reports.tables import BetResult, Frequencies, Observed
from reports.wording import printable

_MISSED = 0.05


def bet_results(layout: Layout, totals: Totals, level: float, family: int) -> Iterator[BetResult]:
    accounts, pays = totals.books["shown"].get("bet", {}), pay_table(layout)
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
            error, judged = account.sd / account.staked, settlement.bet not in layout.referee.chosen
            more = {
                "sd": seen.sd,
                "rtp_interval": (max(0.0, rtp - up), rtp + down),
                "z": account.surprise / account.sd if judged else None,
                "detectable_error": least + band_of(2 * _MISSED) * error if judged else None,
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
        to_players=money.spell(totals.moved[RULES.index(rule)], comma=""),
    )


def finding_of(group: FaultGroup, part: str) -> Finding:
    first = group.examples[0]
    sums = {"overpaid": group.overpaid, "underpaid": group.underpaid}
    money = "".join(f", {amount(text)} {way}" for way, text in sums.items() if text.strip("0."))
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
