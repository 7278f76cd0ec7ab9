"""The tests and checks of one table, and what their failures mean."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from certify.jobs.explanations import of_results, worst
from certify.jobs.further_counts import further_tests
from certify.jobs.run.tally import TableTotal, counter_for
from certify.jobs.run.wins import WinSums
from certify.jobs.table_facts import doubts_of_estimate, table_facts
from certify.profiles import Profile
from certify.verdict import Part
from games.bets import Settlement
from games.model import Model
from games.odds import Figures
from games.wins import LEAST_CHANCE, OwnWins
from reports.binding import NO_SOFTWARE
from reports.results import Finding
from reports.wording import percent, plural
from rng.stats.frequency import chi_square, hit_count, hit_count_beside, too_even
from rng.stats.result import Result
from rng.stats.runs import up_and_down, wald_wolfowitz
from rng.stats.series import Series
from rng.stats.sums import RTP, credits_won, total_won


def assess(total: TableTotal, profile: Profile) -> Part:
    model, name = total.model, total.model.table.name
    tests = []
    # Seats that share a dealer depend on each other, so each is tested by itself.
    for seat, series in enumerate(total.tested, 1):
        prefix = f"seat {seat}, " if len(total.tested) > 1 else ""
        tests += [replace(test, about=f"{prefix}{test.about}") for test in _tests(model, series)]
    if wins := model.own_wins:
        tests += _tests_of_wins(wins, total.wins)
    shortfalls = doubts_of_estimate(model, profile)
    if (missing := profile.minimum.rounds - total.rounds) > 0:
        shortfalls.append(
            f"{name}: {plural(total.rounds, 'round')} played. A pass needs "
            f"{profile.minimum.rounds:,}, which is {missing:,} more."
        )
    of_table, shown = table_facts(model, profile)
    dealer = "a plug-in" if model.plugin else "our own"
    not_covered = [f"{NO_SOFTWARE}: these rounds were dealt and paid by {dealer}."]
    if model.table.has_cut_card:
        not_covered.append("The rounds near a cut card: theory does not hold for them exactly.")
    return Part(
        name,
        tests,
        partial(_explain, name),
        of_table if model.estimate else [*_impossible(total), *of_table],
        frozenset(shown if model.estimate else {"impossible-draw", *shown}),
        shortfalls,
        not_covered=not_covered,
        shown=shown,
    )


def tests_expected(model: Model) -> int:
    """About how many tests the table gets."""
    lines = [sum(map(bool, model.exact(bet).in_bands().counts)) for bet in model.settlements]
    further = 3 * len(model.own_wins.law.counted) if model.own_wins else 0
    return model.table.seat_count * (4 + sum(2 + n if n > 2 else 2 for n in lines)) + further


def _tests(model: Model, series: Series) -> Iterator[Result]:
    counts, chances = map(model.by_exact_class, (series.counts, model.probabilities))
    sequences, length = model.table.opening_rounds, int(counts.sum())
    score, score_chances = model.score_name, model.by_score(chances)
    if model.estimate:  # its own error would pass for a fault
        score_chances = model.by_score(counts) / length
    else:
        yield replace(chi_square(counts, chances), about="outcomes")
        if sequences == 1:  # rounds from one shoe really are more even than independent ones
            yield replace(too_even(counts, chances), about="outcomes")
        if len(score_chances) < len(chances):
            yield replace(chi_square(model.by_score(counts), score_chances), about=score)
    yield replace(up_and_down(int(series.turns), length, score_chances, sequences), about=score)

    for settlement, runs in zip(model.settlements, counter_for(model).runs(series), strict=True):
        yield from _bet_tests(model, settlement, series, int(runs))


def _bet_tests(model: Model, bet: Settlement, series: Series, runs: int) -> Iterator[Result]:
    exact, counts = model.exact(bet), bet.per_line(series.counts)
    # A jackpot's return hangs on a few hands and on the meter, so only its hits are tested.
    if exact.sd and not model.jackpot_on(bet) and not model.own_wins:
        nets = [line.net for line in bet.lines]
        chances = [Fraction(ways, exact.total) for ways in exact.counts]
        yield replace(total_won(nets, chances, counts), about=bet.bet)
    if exact.hit_rate or model.own_wins:
        wins = int(series.counts[bet.wins].sum())
        yield replace(wald_wolfowitz(wins, int(series.counts.sum()) - wins, runs), about=bet.bet)
    # With two lines the RTP test is this very test. With more, a rare one could hide in it.
    if len(bet.lines) > 2:
        known, least = ~model.estimated_outcomes(bet), LEAST_CHANCE if model.own_wins else 0
        due, seen = (
            Figures(bet.lines, bet.per_line(each * known)).in_bands()
            for each in (model.ways, series.counts)
        )
        for line, ways, hits in zip(due.lines, due.counts, seen.counts, strict=True):
            if least * exact.total < ways < exact.total:
                sample = hits, sum(counts), ways / exact.total
                estimate = model.estimate
                test = (
                    hit_count_beside(*sample, estimate.rounds) if estimate else hit_count(*sample)
                )
                yield replace(test, about=f"{bet.bet}, {line.name}")


def _tests_of_wins(wins: OwnWins, sums: WinSums) -> Iterator[Result]:
    law, rounds = wins.law, sums.rounds
    if law.estimate:  # the gap between two means varies as the mean of this many rounds does
        rounds = max(1, round(1 / (1 / sums.rounds + 1 / law.estimate.rounds)))
    won = round(Fraction(sums.credits * rounds, sums.rounds))
    test = credits_won(law.credits, law.chances, wins.stake, rounds, won)
    yield replace(test, sample_size=sums.rounds, about=wins.bet)
    yield from further_tests(sums.counted, law.counted, law.estimate)


def _impossible(total: TableTotal) -> Iterator[Finding]:
    model = total.model
    possible = model.by_exact_class(model.probabilities)[model.exact_classes] > 0
    counts = np.where(possible, 0, total.all_rounds.sum(axis=0))
    if counts.any():
        example = model.describe(model.outcomes[int(counts.argmax())])
        yield Finding(
            kind="impossible-draw",
            part=model.table.name,
            message=f"{plural(int(counts.sum()), 'round')} ended in a way that the rules do not "
            f"allow, most often: {example}.",
        )


def _explain(table: str, rejected: list[Result]) -> list[Finding]:
    messages = {}
    if found := worst(rejected, RTP.id):
        test, others = found
        messages[RTP.flaw] = (
            f"The house edge of {test.about} was {percent(-(test.statistic or 0), 3)}, where "
            f"theory gives {percent(-(test.expected or 0), 3)}.{others}"
        )
    messages |= of_results(rejected)
    return [Finding(kind=kind, part=table, message=text) for kind, text in messages.items()]
