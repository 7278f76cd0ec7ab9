"""The tests of what a whole log's bets returned."""

from collections.abc import Iterator
from dataclasses import replace

from certify.jobs.audit.rtp.tolerance import SOURCE, rtp_test
from certify.jobs.audit.rtp.turnover import Book, Breakdown, overall
from certify.jobs.money import pay_table
from games.model import Model
from rng.arrays import Array
from rng.record import StatisticalTest
from rng.stats.frequency import hit_count
from rng.stats.result import Result
from rng.stats.sums import RTP

JACKPOT_HITS = StatisticalTest(
    id="jackpot-hits",
    version=2,
    description="Counts each prize among the hands that staked on the jackpot, by the exact "
    "binomial.",
    source="The exact binomial test",
    topic="outcomes",
    flaw="selective-rigging",
    least_data="One hand with a jackpot bet",
)
REFUNDED_BETS = StatisticalTest(
    id="refunded-bets",
    description="Settles the bets that were voided or handed back, where the log shows their "
    "deal, and holds what they would have returned against theory.",
    source=SOURCE,
    topic="refunds",
    flaw="selective-refund",
    least_data="One such bet",
)


def rtp_tests(model: Model, book: Book) -> Iterator[Result]:
    bets = {
        model.settlements[bet].bet: turnover
        for bet, turnover in sorted(book[Breakdown.BET].items())
        if turnover.staked and not model.jackpot_on(model.settlements[bet])
    }
    if len(bets) > 1:
        bets = {"all bets": overall(book), **bets}
    for name, turnover in bets.items():
        yield replace(rtp_test(RTP.id, turnover), about=name)


def refunded_bets_test(refunded: Book) -> Result:
    """Null: bets were handed back by chance. Statistic: what they would have returned."""
    return rtp_test(REFUNDED_BETS.id, overall(refunded))


def jackpot_tests(model: Model, lines: Array) -> Iterator[Result]:
    """Null: hands that staked on the jackpot win its prizes as often as any. Statistic: the count
    of each prize, and of none, by the exact binomial. `lines` counts every bet's lines."""
    for settlement, counts in zip(model.settlements, pay_table(model).by_bet(lines), strict=True):
        if model.jackpot_on(settlement) and (bets := int(counts.sum())):
            exact = model.exact(settlement)
            for line, hits, ways in zip(exact.lines, counts.tolist(), exact.counts, strict=True):
                test = hit_count(hits, bets, ways / exact.total, JACKPOT_HITS.id)
                yield replace(test, about=f"{settlement.bet}, {line.name}")
