"""A table's exact figures, and counts to set beside them, as the results document holds them."""

from fractions import Fraction

import numpy as np

from certify.jobs.job import band_of
from certify.jobs.table_facts import capped_figures, over_100_percent, table_facts
from certify.jobs.table_rules import rules_of
from certify.profiles import Profile
from games.bets import Settlement
from games.log_spec import DealLaw
from games.model import Model
from games.numbers import spell_amount
from games.odds import Figures
from games.progressive import Progressive
from reports.tables import BetResult, Flag, Frequencies, JackpotTheory, PayLine, TheoryDocument
from reports.wording import percent
from rng.arrays import Array

# Weights that were rounded to double precision leave a denominator far above this.
_LARGEST_TRUE_DENOMINATOR = 10**12


def theory_of(model: Model, profile: Profile) -> TheoryDocument:
    found = [*table_facts(model, profile)[0], *over_100_percent(model)]
    return TheoryDocument(
        table=rules_of(model),
        bets=[exact_figures(model, settlement) for settlement in model.settlements],
        flags=[Flag(kind=each.kind, bet=str(each.bet), message=each.message) for each in found],
    )


def exact_figures(model: Model, settlement: Settlement) -> BetResult:
    exact, counted = model.exact(settlement), model.theory.counted
    rational = counted or exact.house_edge.denominator < _LARGEST_TRUE_DENOMINATOR
    if wins := model.own_wins:
        rational = wins.law.is_fraction
    declared, listed = model.table.declared.get(settlement.bet), exact.in_bands()
    terms, capped = model.jackpot_on(settlement), capped_figures(model, settlement)
    jackpot = _jackpot(terms) if terms else None
    notes = [_jackpot_note(jackpot) if jackpot else settlement.note]
    if wins:
        notes.append("Its wins are shown in bands, each at its mean.")
    if listed is not exact:
        notes.append(f"Its {len(exact.lines):,} pays are shown in bands, each at its mean.")
    if capped and capped.rtp < exact.rtp:
        stake = spell_amount(model.table.max_stake or Fraction(0))
        notes.append(
            f"At the greatest stake of {stake}, the cap lowers its RTP to "
            f"{percent(float(capped.rtp), 4)}."
        )
    return BetResult(
        game=model.table.name,
        bet=settlement.bet,
        house_edge=float(exact.house_edge),
        rtp=float(exact.rtp),
        sd=terms.sd if terms else exact.sd,
        sd_exact=not (model.estimate or model.estimated_outcomes(settlement).any()),
        estimated=bool(model.estimate),
        hit_rate=float(exact.hit_rate),
        rtp_at_max_stake=float(capped.rtp) if capped else None,
        expected_net=str(-exact.house_edge) if rational else None,
        ways=exact.total if counted else None,
        outcomes=[
            PayLine(
                name=line.name,
                net=str(line.net),
                staked=str(line.staked),
                probability=float(Fraction(ways, exact.total)),
                ways=ways if counted else None,
            )
            for line, ways in zip(listed.lines, listed.counts, strict=True)
            if ways
        ],
        declared=declared.model_dump(exclude_none=True) if declared else {},
        note=" ".join(filter(None, notes)) or None,
        jackpot=jackpot,
    )


def score_frequencies(
    law: Model | DealLaw, counts: Array, chances: Array, level: float, *, show_impossible: bool
) -> Frequencies:
    """`counts` and `chances` are by code. With `show_impossible`, a score that has no chance is
    shown if it came up."""
    counts, chances = law.by_score(counts), law.by_score(chances)
    shown = (chances > 0) | (counts > 0) if show_impossible else chances > 0
    expected = counts.sum() * chances[shown]
    margin = band_of(level) * np.sqrt(expected * (1 - chances[shown]))
    return Frequencies(
        title=law.score_name,
        labels=[law.score_label(score) for score in np.unique(law.scores)[shown].tolist()],
        observed=counts[shown].tolist(),
        expected=expected.tolist(),
        low=(expected - margin).tolist(),
        high=(expected + margin).tolist(),
    )


def listed_counts(exact: Figures, seen: Figures) -> list[int]:
    """How often each of the `outcomes` of `exact_figures` was seen."""
    pairs = zip(seen.in_bands().counts, exact.in_bands().counts, strict=True)
    return [count for count, ways in pairs if ways]


def _jackpot(terms: Progressive) -> JackpotTheory:
    return JackpotTheory(
        fixed_prize_return=str(terms.fixed_return),
        return_per_meter_stake=str(terms.return_per_meter_stake),
        return_at_seed=float(terms.return_at(terms.seed)),
        break_even_meter=round(terms.meter_for(Fraction(1))) / 100,
        average_meter=round(terms.average_meter) / 100,
    )


def _jackpot_note(jackpot: JackpotTheory) -> str:
    return (
        "Its RTP is the long-run return, not counting money that the house adds, with shares of "
        f"the meter valued at its average of {jackpot.average_meter:,.2f}. It returns "
        f"{percent(jackpot.return_at_seed)} at the seed and breaks even at a meter of "
        f"{jackpot.break_even_meter:,.2f}. It is judged on hit counts, as its return takes "
        "billions of rounds to settle."
    )
