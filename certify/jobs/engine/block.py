"""One block of rounds, played on a fresh copy of the engine. This is what a worker runs."""

from dataclasses import dataclass

import numpy as np

from certify.folder import Folder
from certify.jobs.choosers import chooser_for
from certify.jobs.engine.exchange import Checked, Exchange, Requests, as_taken
from certify.jobs.engine.parts import digest_of, part_fault, rows_of, write_part
from certify.jobs.engine.replies import Replies, ReplyError
from certify.jobs.engine.requests import RequestText, bytes_of
from certify.jobs.engine.stakes import with_random_bets
from certify.jobs.money import Money, pay_table
from certify.pipeline.blocks import BlockWork, EngineBlock
from certify.pipeline.tallies import BlockTally
from certify.programs.running import Launch, RunningProgram
from games.registry import compile_table
from games.table import Rounding, Table
from rng.arrays import Bytes, Counts

FORCED_ROUNDS, RANDOM_ROUNDS = 10_000, 100_000
"""In a block."""
_WRONG_KEPT, _RIGHT_KEPT = 2000, 3000
MILLIONTHS = 10**6


@dataclass(frozen=True)
class EngineSetup:
    table: Table
    launch: Launch
    folder: Folder | None
    """Where the rounds go, if they are stored."""


@dataclass(frozen=True)
class RandomRounds:
    seed: str
    count: int
    rounding: tuple[Rounding, ...]


@dataclass(frozen=True)
class BrokenExchange:
    round: int
    words: str
    request: str
    reply: str
    standard_error: str


@dataclass(frozen=True, kw_only=True)
class EngineTally(BlockTally):
    digest: Bytes
    rounds: int
    payouts: int
    kept: Exchange
    """Every chosen round. Of random ones, the first wrong ones and some to compare them with."""
    wrong: int = 0
    gaps: Counts | None = None
    """Both only for random rounds. By bet: the stakes, with each initial one as 1, and the payouts
    less what was due, in millionths of that."""
    breakdown: BrokenExchange | None


def play_block(
    setup: EngineSetup, block: EngineBlock, first: int, rounds: Requests | RandomRounds
) -> EngineTally:
    model, money, requests = compile_table(setup.table), Money.of(setup.table), rounds
    if isinstance(requests, RandomRounds):
        chooser = chooser_for(requests.seed, block.stage, block.number)
        requests = with_random_bets(
            model, model.forcing.at_random(chooser, requests.count), chooser
        )
    numbers, text = first + np.arange(len(requests)), RequestText.of(model, requests)
    lines, breakdown = text.lines(money, requests, numbers), None
    replies = Replies(money, numbers, np.diff(requests.bets.starts))
    with RunningProgram(setup.launch, bytes_of(lines)) as program:
        try:
            replies.read(program, setup.launch.timeout)
        except ReplyError as error:
            at = min(replies.count, len(numbers) - 1)
            sent = lines[at].as_py().strip()
            breakdown = BrokenExchange(
                int(numbers[at]), str(error), sent, error.reply, program.close()
            )
            requests, numbers = requests[np.arange(replies.count)], numbers[: replies.count]
    answers = map(np.concatenate, (replies.used, replies.payouts))
    kept = as_taken(Exchange(requests, numbers, *answers))
    rows, wrong, gaps = rows_of(model, kept, text), 0, None
    if setup.folder:
        write_part(setup.folder, block, rows)
    if isinstance(rounds, RandomRounds):
        checked = Checked.of(model, kept, rounds.rounding)
        gap = (kept.payouts - checked.due) * checked.mispaid / requests.stakes
        sums = (
            pay_table(model).staked[checked.dues.line],
            (gap.clip(-1e6, 1e6) * MILLIONTHS).round(),
        )
        gaps = np.zeros((2, len(model.settlements)), np.int64)
        for own, values in zip(gaps, sums, strict=True):
            np.add.at(own, requests.bets.values, values.astype(np.int64))
        at_fault = np.flatnonzero(checked.wrong)
        others = np.arange(min(len(numbers), _RIGHT_KEPT) if len(at_fault) else 0)
        kept, wrong = kept[np.union1d(at_fault[:_WRONG_KEPT], others)], len(at_fault)
    return EngineTally(
        digest=digest_of(rows),
        rounds=len(numbers),
        payouts=len(rows),
        kept=kept,
        wrong=wrong,
        gaps=gaps,
        breakdown=breakdown,
    )


def _is_stored(kept: EngineTally, setup: EngineSetup, block: EngineBlock, *rest: object) -> bool:
    return not (setup.folder and part_fault(setup.folder, block, kept.digest))


FORCING = BlockWork(EngineTally, play_block, _is_stored)
