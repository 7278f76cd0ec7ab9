"""The statistical tests of a whole log, and what their failures mean."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from certify.jobs.audit.block import shares_shoes
from certify.jobs.audit.money import pay_table
from certify.jobs.audit.monitoring import Book, overall
from certify.jobs.audit.sequence import Sequence
from certify.jobs.audit.tolerance import rtp_test
from certify.jobs.explanations import of_results, worst
from games.layout import Layout
from games.referee import DealLaw
from games.showdown import End
from reports.results import Finding
from reports.wording import percent
from rng.arrays import Array
from rng.stats.frequency import chi_square, hit_count, too_even
from rng.stats.result import Result
from rng.stats.runs import up_and_down, wald_wolfowitz

_WINDOWS = {
    "rtp-since": "from {} to the end of the log",
    "rtp-rolling": "in the 30 days to {}",
    "rtp-daily": "on {}",
    "rtp-by-stake": "on stakes of {}",
    "rtp-by-channel": "in the channel {}",
    "rtp": "of {}",
}


def by_score(law: DealLaw, per_code: Array) -> Array:
    return np.array([per_code[law.scores == score].sum() for score in np.unique(law.scores)])


def deal_tests(sequence: Sequence, blind: bool) -> Iterator[Result]:
    """A round counts once, however many bets and seats it has."""
    law, layout, counts = sequence.law, sequence.layout, sequence.counts
    rounds, scores, chances = int(counts.sum()), by_score(law, counts), by_score(law, law.chances)
    if not blind:
        yield replace(chi_square(counts, law.chances), about="deals")
        if not shares_shoes(layout):  # rounds from one shoe really are more even
            yield replace(too_even(counts, law.chances), about="deals")
    if blind or len(chances) < len(law.chances):
        yield replace(chi_square(scores, chances), about=law.score_name)
    for name, hit in law.events.items():
        test = hit_count(int(counts[hit].sum()), rounds, float(law.chances @ hit))
        yield replace(test, about=name)
    if layout.referee.own_hands and not layout.referee.law:  # rare hands, as a jackpot's are
        for hand, (hits, chance) in enumerate(zip(scores.tolist(), chances.tolist(), strict=True)):
            code = int((law.scores == hand).argmax())
            name = layout.game.describe(layout.game.outcomes[code]).partition(",")[0]
            yield replace(hit_count(hits, rounds, chance), about=f"{name} dealt")
    if series := sequence.series:
        length = int(series.counts.sum())
        yield replace(up_and_down(int(series.turns), length, chances), about=law.score_name)
        for (name, hit), runs in zip(
            law.events.items(), sequence.counter.runs(series), strict=True
        ):
            hits = int(series.counts[hit].sum())
            yield replace(wald_wolfowitz(hits, length - hits, int(runs)), about=name)


def showdown_tests(sequence: Sequence, hidden: Array) -> Iterator[Result]:
    """For a log that hides a dealer's card which players saw. Null: good hands, which are seldom
    folded, win and lose as often as theory says. Statistic: each count, by the exact binomial,
    after every `hidden` hand is taken to have fallen in the log's favour. Any sample will do."""
    law, outcomes = sequence.law, sequence.layout.game.outcomes
    for least, name in ((1, "a pair or better"), (2, "over a pair")):
        among = law.scores >= least
        hands, doubt = int(sequence.counts[among].sum()), int(hidden[among].sum())
        for end in (End.UNQUALIFIED, End.WIN, End.LOSE):
            hit = among & np.array([outcome.end is end for outcome in outcomes])
            chance = float(law.chances @ hit / (law.chances @ among))
            hits = int(sequence.counts[hit].sum())
            kindest = min(max(round(hands * chance), hits - doubt), hits + doubt)
            test = hit_count(kindest, hands, chance)
            yield replace(test, statistic=hits, about=f"{name}, {end.words}")


def rtp_tests(layout: Layout, book: Book) -> Iterator[Result]:
    bets = {
        layout.settlements[bet].bet: account
        for bet, account in sorted(book.get("bet", {}).items())
        if account.staked and not layout.jackpot_on(layout.settlements[bet])
    }
    if len(bets) > 1:
        bets = {"all bets": overall(book), **bets}
    for name, account in bets.items():
        yield replace(rtp_test("rtp", account), about=name)


def jackpot_tests(layout: Layout, lines: Array) -> Iterator[Result]:
    """Null: hands that staked on the jackpot win its prizes as often as any. Statistic: the count
    of each prize, and of none, by the exact binomial. `lines` counts every bet's lines."""
    for settlement, start in zip(layout.settlements, pay_table(layout).starts, strict=True):
        counts, exact = lines[start : start + len(settlement.lines)], layout.exact(settlement)
        if layout.jackpot_on(settlement) and (bets := int(counts.sum())):
            for line, hits, ways in zip(exact.lines, counts.tolist(), exact.counts, strict=True):
                test = hit_count(hits, bets, ways / exact.total, "jackpot-hits")
                yield replace(test, about=f"{settlement.bet}, {line.name}")


def drift_began(tests: list[Result], rounds: int) -> str | None:
    """The day from which the log departs most clearly from theory, among these tests. None if
    that takes in nearly all of its rounds."""
    dated = [test for test in tests if test.id in ("rtp-since", "outcome-drift")]
    if not dated or min(dated, key=lambda test: test.log_p or 0).sample_size > 0.85 * rounds:
        return None
    day = re.search(r"\d{4}-\d\d-\d\d", min(dated, key=lambda test: test.log_p or 0).about or "")
    return day[0] if day else None


def explain(layout: Layout, rejected: list[Result], rounds: int) -> list[Finding]:
    messages: dict[str, str] = {}
    if found := worst(rejected, *_WINDOWS) or worst(rejected, "outcome-drift"):
        test, others = found
        began = f" The drift began about {day}." if (day := drift_began(rejected, rounds)) else ""
        messages["rtp-drift"] = f"{_drift(layout, test)}{began}{others}"
    if found := worst(rejected, "log-cards", "log-ranks"):
        test, others = found
        messages["biased-shuffle"] = (
            f"Cards do not come up as a fair shuffle would deal them. For '{test.about}', the "
            f"chi-square is {test.statistic:,.0f}, where about {test.expected:,.0f} is "
            f"expected.{others}"
        )
    messages |= of_results(rejected)
    if found := worst(rejected, "jackpot-hits"):
        test, others = found
        messages["selective-rigging"] = (
            f"Of {test.sample_size:,} hands with a jackpot bet, {test.statistic:,.0f} ended "
            f"as '{test.about}', where about {test.expected:,.0f} are expected.{others}"
        )
    if found := worst(rejected, "refunded-bets"):
        messages["selective-refund"] = (
            "Bets that were voided or handed back were not picked by chance. They would have "
            f"returned {percent(found[0].statistic or 0)} of their stakes, where theory gives "
            f"{percent(found[0].expected or 0)}."
        )
    return [Finding(kind=k, part=layout.table.name, message=text) for k, text in messages.items()]


def _drift(layout: Layout, test: Result) -> str:
    if test.id == "outcome-drift":
        return (
            f"The count of '{test.about}' is {test.statistic:,.0f}, where about "
            f"{test.expected:,.0f} is expected."
        )
    source = "the players' own play" if layout.referee.chosen else "theory"
    return (
        f"The RTP {_WINDOWS[test.id].format(test.about)} was "
        f"{percent(test.statistic or 0)}, where {source} gives {percent(test.expected or 0)}."
    )
