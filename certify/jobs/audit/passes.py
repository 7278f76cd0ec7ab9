"""An audit's two passes over a log.

The first pass settles blocks of rounds in the order of their ids. It hands each round's deal on to
the second, which takes them in the order played.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.deal.battery import battery_part
from certify.jobs.audit.deal.block import FOLLOWING, by_time
from certify.jobs.audit.deal.tally import DealTally
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.misreading import check_currencies, check_files, check_rounds
from certify.jobs.audit.rtp.luck.groups import sorted_luck
from certify.jobs.audit.settling.block import SETTLING
from certify.jobs.audit.settling.tally import SettlingCounts, SettlingTally
from certify.jobs.audit.totals import LogSums, LogTotals, WaitingTally
from certify.logs.labels import Accounts
from certify.logs.reader import LogReader
from certify.pipeline.blocks import LogBlock, Unread
from certify.pipeline.context import JobContext
from certify.profiles import Profile
from certify.scratch.files import Scratch, Stored
from certify.scratch.sorting import Run, SortedBlock, block_edges, blocks_between, one_block


def add_up(setup: LogSetup, reader: LogReader, profile: Profile, context: JobContext) -> LogTotals:
    reader.number_accounts(context.workspace)
    counts, played, settled = _settle(setup, reader, context)
    hidden = setup.model.log.hidden_card
    blind = bool(hidden and hidden.too_often(int(counts.hidden.sum()), counts.rounds))
    dealt = _follow_deal(setup, played, blind, context)
    context.progress("Testing each group's luck", 0, 0)
    sums = LogSums(setup, reader, counts, blind, context.workspace.scratch)
    totals = context.workspace.start(sums.of, settled, dealt)()
    battery = battery_part(
        setup.model, totals.deal, profile, context, min(reader.period, default=None)
    )
    return replace(totals, battery=battery)


def _blocks(runs: list[Run], what: str, context: JobContext) -> tuple[int, Iterator[SortedBlock]]:
    edges = one_block(runs) or context.workspace.start(block_edges, runs, what)()
    return max(0, len(edges) - 1), blocks_between(runs, edges)


def _settle(
    setup: LogSetup, reader: LogReader, context: JobContext
) -> tuple[SettlingCounts, list[Run], list[Stored[WaitingTally]]]:
    """Gives the counts, the rounds' deals, and the rest of each tally."""
    workspace, (count, blocks) = context.workspace, _blocks(reader.runs, "round", context)
    tasks = (
        (LogBlock("settling", n), (setup, Unread(partial(_rows, block, reader.accounts))))
        for n, block in enumerate(blocks)
    )
    hand_on = partial(_hand_on_settled, setup, workspace.scratch)
    counts, played, rounds = SettlingCounts.zero(setup), [], 0
    settled: list[Stored[WaitingTally]] = []
    for own, hands, rest in context.handed_on(SETTLING, tasks, count, hand_on, workspace.shared):
        context.progress("Settling the rounds", len(settled), count)
        counts += own
        settled.append(rest)
        if hands:
            played.append(hands if setup.by_shoe else replace(hands, added={"moment": rounds}))
            rounds += hands.count
    log = setup.model.log
    check_rounds(counts, setup)
    check_files(counts, log, [name for _, name in reader.parts])
    fed = np.flatnonzero(counts.jackpot_bets)
    check_currencies("the jackpot's stake and prizes", [reader.currencies[n] for n in fed])
    return counts, played, settled


def _rows(block: SortedBlock, accounts: Accounts) -> Columns:
    if "account" in (rows := block.load()):
        rows["account"] = np.searchsorted(accounts.keys, rows["account"]).astype(np.int32)
    return rows


def _hand_on_settled(
    setup: LogSetup, scratch: Scratch, tally: SettlingTally
) -> tuple[SettlingCounts, Run | None, Stored[WaitingTally]]:
    run, ends = None, {}
    if hands := tally.hands:
        ends = {"key": hands["key"][[0, -1]]}
        run = Run.of(*((hands, "shoe") if setup.by_shoe else (by_time(hands), "moment")), scratch)
    lucks = [sorted_luck(each, scratch) for each in (tally.luck, tally.refunded_luck)]
    rest = replace(tally, hands=ends, luck=None, refunded_luck=None)
    return tally.counts, run, scratch.put(WaitingTally(rest, *lucks))


def _follow_deal(
    setup: LogSetup, played: list[Run], blind: bool, context: JobContext
) -> list[Stored[WaitingTally]]:
    workspace, (count, blocks) = context.workspace, _blocks(played, "shoe", context)
    tasks = ((LogBlock("deal", n), (setup, Unread(b.load), blind)) for n, b in enumerate(blocks))
    hand_on = partial(_hand_on_dealt, workspace.scratch)
    dealt: list[Stored[WaitingTally]] = []
    for each in context.handed_on(FOLLOWING, tasks, count, hand_on, workspace.shared):
        context.progress("Following the deal", len(dealt), count)
        dealt.append(each)
    return dealt


def _hand_on_dealt(scratch: Scratch, tally: DealTally) -> Stored[WaitingTally]:
    return scratch.put(WaitingTally(replace(tally, luck=None), sorted_luck(tally.luck, scratch)))
