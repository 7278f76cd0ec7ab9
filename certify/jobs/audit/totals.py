"""An audit's two passes over a log, and their totals.

The first pass settles blocks of rounds in the order of their ids. It hands each round's deal on to
the second, which takes them in the order played.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from certify.jobs.audit.deal.battery import battery_part
from certify.jobs.audit.deal.block import FOLLOWING, by_time
from certify.jobs.audit.deal.shoes import NEAR
from certify.jobs.audit.deal.tally import DealTally, DealTotal
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.misreading import check_currencies, check_files, check_rounds
from certify.jobs.audit.money import Money
from certify.jobs.audit.rtp.luck.findings import LuckTest, luck_tests
from certify.jobs.audit.rtp.luck.groups import LogLuck
from certify.jobs.audit.rtp.turnover import Book, TurnoverTally
from certify.jobs.audit.settling.block import SETTLING
from certify.jobs.audit.settling.fault_list import FaultList
from certify.jobs.audit.settling.meter import Meter
from certify.jobs.audit.settling.seating import MARKS
from certify.jobs.audit.settling.tally import SettlingCounts, SettlingTally
from certify.jobs.job import hash_of
from certify.logs.reader import LogReader
from certify.logs.sorting import Sorter
from certify.pipeline.blocks import LogBlock
from certify.pipeline.context import JobContext
from certify.profiles import Profile
from certify.verdict import Part
from games.model import Model


@dataclass(frozen=True)
class LogTotals:
    setup: LogSetup
    reader: LogReader
    counts: SettlingCounts
    hashes: list[bytes]
    """Of each block."""
    marks: list[int]
    numbered: bool
    """Whether the rounds' ids give their order."""
    faults: FaultList
    meter: Meter | None
    deal: DealTotal
    battery: Part | None
    settled: defaultdict[int, Book]
    refunded: defaultdict[int, Book]
    """Both are by currency. The second holds what refunded bets would have won."""
    luck: list[LuckTest]
    refunded_luck: list[LuckTest]

    @property
    def model(self) -> Model:
        return self.setup.model

    @property
    def currencies(self) -> list[int]:
        """The one with the most bets comes first."""
        return [*map(int, np.argsort(-self.counts.bets, kind="stable"))]


def add_up(reader: LogReader, rows: Sorter, profile: Profile, context: JobContext) -> LogTotals:
    """`rows` holds all that `reader` has read."""
    model = reader.model
    channels, currencies = len(reader.channels), len(reader.currencies)
    first_rows = tuple(row for row, _ in reader.parts)
    setup = LogSetup(model.table, "shoe" in reader.columns, channels, currencies, first_rows)
    sums = _Sums(setup, reader, context)
    sums.settle(rows)
    deal = sums.follow_deal()
    context.progress("Testing each group's luck", 0, 0)
    # The report does not hold the blocks' hashes, so its reader cannot try out accounts' names.
    secret, money = hash_of([b"accounts", *sums.hashes]), Money.of(model.table)
    return LogTotals(
        setup,
        reader,
        sums.counts,
        sums.hashes,
        sums.marks,
        numbered=not sums.keys or max(sums.keys) - min(sums.keys) < NEAR,
        faults=sums.faults,
        meter=sums.meter,
        deal=deal,
        luck=list(luck_tests(sums.luck, reader, money, secret)),
        refunded_luck=list(luck_tests(sums.refunded_luck, reader, money, secret)),
        battery=battery_part(model, deal, profile, context),
        settled=sums.turnover.books(),
        refunded=sums.refunded.books(),
    )


class _Sums:
    """Takes each pass's tallies in order."""

    def __init__(self, setup: LogSetup, reader: LogReader, context: JobContext) -> None:
        self._setup, self._reader, self._context = setup, reader, context
        model, money, scratch = setup.model, Money.of(setup.table), context.scratch
        self.counts = SettlingCounts.zero(setup)
        self.turnover = self.refunded = TurnoverTally()
        self.luck = LogLuck(money, reader.columns, scratch / "luck")
        self.refunded_luck = LogLuck(money, reader.columns, scratch / "luck of refunds")
        self.faults = FaultList(model, reader, scratch / "rows at fault")
        self.meter = Meter(model.jackpot, money, self.faults) if model.jackpot else None
        self.hashes: list[bytes] = []
        self.marks: list[int] = []
        self.keys: list[int] = []
        """Of each block's first and last round."""
        self._played = Sorter(scratch / "played", "shoe" if setup.by_shoe else "moment", "shoe")

    def settle(self, rows: Sorter) -> None:
        context, reader, model = self._context, self._reader, self._setup.model
        blocks = enumerate(reader.numbered(rows.blocks()))
        tasks = ((LogBlock("settling", n), (self._setup, block)) for n, block in blocks)
        for done, tally in enumerate(context.tallies(SETTLING, tasks)):
            context.progress("Settling the rounds", done, rows.most_blocks)
            self._add_settled(tally)
        check_rounds(self.counts, model.log, "seat" in reader.columns)
        check_files(self.counts, model.log, [name for _, name in reader.parts])
        fed = np.flatnonzero(self.counts.jackpot_bets)
        check_currencies("the jackpot's stake and prizes", [reader.currencies[n] for n in fed])

    def _add_settled(self, tally: SettlingTally) -> None:
        self.counts += tally.counts
        self.hashes.append(tally.digest.tobytes())
        self.marks = sorted([*self.marks, *tally.marks.tolist()])[:MARKS]
        self._add_returns_and_faults(tally)
        self.refunded = TurnoverTally.total([self.refunded, tally.refunded])
        if tally.refunded_luck:
            self.refunded_luck.add(tally.refunded_luck)
        if self.meter:
            self.meter.note(tally.prizes)
        if hands := tally.hands:
            self.keys += hands["key"][[0, -1]].tolist()
            self._played.add(hands if self._setup.by_shoe else by_time(hands, self._played.rows))

    def follow_deal(self) -> DealTotal:
        context, model, counts = self._context, self._setup.model, self.counts
        hidden = model.log.hidden_card
        blind = bool(hidden and hidden.too_often(int(counts.hidden.sum()), counts.rounds))
        deal = DealTotal(model, blind, counts.cards, context.scratch / "draws")
        blocks = enumerate(self._played.blocks())
        tasks = ((LogBlock("deal", n), (self._setup, hands, blind)) for n, hands in blocks)
        for done, tally in enumerate(context.tallies(FOLLOWING, tasks)):
            context.progress("Following the deal", done, self._played.most_blocks)
            deal.add(tally)
            self._add_returns_and_faults(tally)
            if self.meter and tally.meters:
                self.meter.follow(tally.meters)
        return deal

    def _add_returns_and_faults(self, tally: SettlingTally | DealTally) -> None:
        if len(tally.turnover.cells):
            self.turnover = TurnoverTally.total([self.turnover, tally.turnover])
        if tally.luck:
            self.luck.add(tally.luck)
        for fault in tally.faults:
            self.faults.add(fault.cause, fault.rows)
