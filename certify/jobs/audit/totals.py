"""The totals of an audit's two passes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from certify.interrupts import stop_if_interrupted
from certify.jobs.audit.deal.shoes import NEAR
from certify.jobs.audit.deal.tally import DealTotal
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.rtp.luck.findings import LuckTest, luck_tests
from certify.jobs.audit.rtp.luck.groups import LogLuck, SortedLuck
from certify.jobs.audit.rtp.turnover import Book, TurnoverTally
from certify.jobs.audit.settling.fault_list import FaultList
from certify.jobs.audit.settling.meter import Meter
from certify.jobs.audit.settling.seating import MARKS
from certify.jobs.audit.settling.tally import JoinSums, SettlingCounts, SettlingTally
from certify.jobs.job import hash_of
from certify.logs.reader import LogReader
from certify.scratch.files import Scratch, Stored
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
    joins: JoinSums

    @property
    def model(self) -> Model:
        return self.setup.model

    @property
    def currencies(self) -> list[int]:
        """The one with the most bets comes first."""
        return [*map(int, np.argsort(-self.counts.bets, kind="stable"))]


@dataclass(frozen=True)
class WaitingTally:
    """A block's tally as it waits in the scratch folder, with its bulk in sorted runs."""

    tally: Any
    luck: SortedLuck | None
    refunded_luck: SortedLuck | None = None


class LogSums:
    """Takes each pass's tallies in order. This is one task for a worker."""

    def __init__(
        self,
        setup: LogSetup,
        reader: LogReader,
        counts: SettlingCounts,
        blind: bool,
        scratch: Scratch,
    ) -> None:
        self._setup, self._reader, self._counts, self._scratch = setup, reader, counts, scratch
        self._blind, self._turnover = blind, TurnoverTally()
        self._luck = LogLuck(setup.money, reader.columns)
        self._faults = FaultList(setup, reader, scratch)

    def of(
        self, settled: list[Stored[WaitingTally]], dealt: list[Stored[WaitingTally]]
    ) -> LogTotals:
        model, reader, money = self._setup.model, self._reader, self._setup.money
        meter = Meter(model.jackpot, money, self._faults) if model.jackpot else None
        refunded, refunded_luck = TurnoverTally(), LogLuck(money, reader.columns)
        hashes, marks, keys, joins = [], list[int](), list[int](), JoinSums()
        for waiting in map(Stored.load, settled):
            self._add(waiting)
            tally: SettlingTally = waiting.tally
            hashes.append(tally.digest.tobytes())
            marks = sorted([*marks, *tally.marks.tolist()])[:MARKS]
            keys += tally.hands["key"].tolist() if tally.hands else []
            refunded = TurnoverTally.total([refunded, tally.refunded])
            refunded_luck.add(waiting.refunded_luck)
            joins += tally.joins or JoinSums()
            if meter:
                meter.note(tally.prizes)
        deal = DealTotal(model, self._blind, self._counts.cards)

        def draws() -> Iterator[bytes]:
            for waiting in map(Stored.load, dealt):
                self._add(waiting)
                deal.add(waiting.tally)
                if meter and waiting.tally.meters:
                    meter.follow(waiting.tally.meters)
                yield waiting.tally.draws.tobytes()

        deal.draws_file = self._scratch.write(draws())
        # The report does not hold the blocks' hashes, so its reader cannot try out accounts' names.
        secret = hash_of([b"accounts", *hashes])
        return LogTotals(
            self._setup,
            reader,
            self._counts,
            hashes,
            marks,
            numbered=not keys or max(keys) - min(keys) < NEAR,
            faults=self._faults,
            meter=meter,
            deal=deal,
            luck=list(luck_tests(self._luck, reader, money, secret)),
            refunded_luck=list(luck_tests(refunded_luck, reader, money, secret)),
            battery=None,
            joins=joins,
            settled=self._turnover.books(),
            refunded=refunded.books(),
        )

    def _add(self, waiting: WaitingTally) -> None:
        stop_if_interrupted()
        if len(waiting.tally.turnover.cells):
            self._turnover = TurnoverTally.total([self._turnover, waiting.tally.turnover])
        self._luck.add(waiting.luck)
        for fault in waiting.tally.faults:
            self._faults.add(fault.cause, fault.rows)
