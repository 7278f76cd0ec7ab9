"""The tests of a log's results: how often they come up, and in what order."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from certify.jobs.audit.days import SinceDay, day_name
from certify.jobs.audit.deal.cards import DEPTHS, card_tests
from certify.jobs.audit.deal.tally import DealTotal
from games.log_spec import Contest, DealLaw
from games.model import Model
from rng.arrays import Counts
from rng.record import StatisticalTest
from rng.stats.frequency import chi_square, hit_count, too_even, worst_of
from rng.stats.result import Result
from rng.stats.runs import up_and_down, wald_wolfowitz

OUTCOME_DRIFT = StatisticalTest(
    id="outcome-drift",
    description="Counts one result from each day to the end of the log, by the exact binomial, "
    "and allows for the number of days.",
    source="Page, Biometrika 41, 1954",
    topic="rtp",
    flaw="rtp-drift",
    least_data="Two days",
    shifted_by_cut_card=True,
)


def deal_tests(model: Model, deal: DealTotal, hidden: Counts, by_shoe: bool) -> Iterator[Result]:
    """`hidden` counts, by `dealt` code, the hands that do not show a card which the player saw."""
    yield from _frequency_tests(model, deal)
    yield from _order_tests(deal)
    yield from _drift_tests(deal.days, deal.law)
    roles = model.log.roles
    if deal.blind and (hidden_card := model.log.hidden_card):
        yield from (_contest_test(each, deal, hidden) for each in hidden_card.contests)
        roles = roles[: hidden_card.roles]
    if roles:
        yield from card_tests(deal.cards, [*roles, *(DEPTHS if by_shoe else ())])


def _frequency_tests(model: Model, deal: DealTotal) -> Iterator[Result]:
    """A round counts once, however many bets and seats it has."""
    law, counts = deal.law, deal.counts
    chances = law.by_score(law.chances)
    if not deal.blind:
        yield replace(chi_square(counts, law.chances), about="deals")
        if not model.table.shares_shoes:  # rounds from one shoe really are more even
            yield replace(too_even(counts, law.chances), about="deals")
    if deal.blind or len(chances) < len(law.chances):
        yield replace(chi_square(law.by_score(counts), chances), about=law.score_name)
    for name, hit in {**law.events, **law.rare_events}.items():
        test = hit_count(int(counts[hit].sum()), int(counts.sum()), float(law.chances @ hit))
        yield replace(test, about=name)


def _order_tests(deal: DealTotal) -> Iterator[Result]:
    if not (series := deal.series):
        return
    law, length = deal.law, int(series.counts.sum())
    test = up_and_down(int(series.turns), length, law.by_score(law.chances))
    yield replace(test, about=law.score_name)
    for (name, hit), runs in zip(law.events.items(), deal.counter.runs(series), strict=True):
        hits = int(series.counts[hit].sum())
        yield replace(wald_wolfowitz(hits, length - hits, int(runs)), about=name)


def _contest_test(contest: Contest, deal: DealTotal, hidden: Counts) -> Result:
    """For a log that hides a dealer's card which players saw. Null: good hands, which are seldom
    folded, win and lose as often as theory says. Statistic: the count, by the exact binomial,
    after every `hidden` hand is taken to have fallen in the log's favour. Any sample will do."""
    hands, doubt = int(deal.counts[contest.among].sum()), int(hidden[contest.among].sum())
    chance = float(deal.law.chances @ contest.hit / (deal.law.chances @ contest.among))
    hits = int(deal.counts[contest.hit].sum())
    kindest = min(max(round(hands * chance), hits - doubt), hits + doubt)
    return replace(hit_count(kindest, hands, chance), statistic=hits, about=contest.name)


def _drift_tests(days: Mapping[int, Counts], law: DealLaw) -> Iterator[Result]:
    """Null: an event keeps its exact chance from every day to the log's end. Statistic: its count
    since the least likely day, by the exact binomial and Bonferroni's bound. That day estimates
    when a change began (Page, Biometrika 41, 1954). Needs two days."""
    dated = sorted(day for day in days if day)
    if len(dated) < 2:
        return
    since = np.cumsum([days[day] for day in reversed(dated)], axis=0)[::-1]
    for (name, hit), hits in zip(law.events.items(), since.T[1:].tolist(), strict=False):
        chance = float(law.chances @ hit)
        worst = worst_of(
            [
                replace(
                    hit_count(count, int(rounds), chance, OUTCOME_DRIFT.id), about=day_name(day)
                )
                for count, rounds, day in zip(hits, since[:, 0], dated, strict=True)
            ]
        )
        yield replace(
            SinceDay(**vars(worst), day=worst.about), about=f"{name}, since {worst.about}"
        )
