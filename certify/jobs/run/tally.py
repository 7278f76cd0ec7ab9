"""What a block of rounds comes down to, and the sum of a table's blocks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from certify.jobs.run.wins import WinSums
from certify.pipeline.tallies import BlockTally, stored_as
from games.model import Model
from games.progressive import Ledger
from rng.arrays import Array, Bytes, Counts
from rng.stats.series import Series, SeriesCounter

FRAME = "part frame"
_FIRST_MILESTONE = 1000
_MANY_OUTCOMES = 1 << 14


def _milestone_step(model: Model) -> float:
    """Each milestone holds a count of every outcome, so a game with many gets few."""
    return 10 ** (1 / 12) if len(model.outcomes) <= _MANY_OUTCOMES else 10


def milestones_of(model: Model, block: int, rounds: int) -> list[int]:
    """After how many rounds the chart of RTP has a point, within the block."""
    milestones = [_FIRST_MILESTONE]
    while block == 0 and milestones[-1] < rounds:
        milestones.append(round(milestones[-1] * _milestone_step(model)))
    return milestones[:-1]


@dataclass(frozen=True)
class RoundsTally(BlockTally):
    digest: Bytes
    """Of the block. A tally of several blocks has each one's, end to end."""
    all_rounds: Counts
    """By seat and outcome code."""
    counts: Counts
    changes: Counts
    turns: Counts
    head: Array
    tail: Array
    """These five are, by seat, the Series of the rounds for which theory is exact."""
    milestones: Counts
    """In the first block: the first seat's counts at some points, for the chart of RTP."""
    hits: Array
    """The row and the outcome of each hand that won a jackpot's prize."""
    frame: Bytes | None = field(default=None, metadata=stored_as(FRAME))
    """A hash of the ends of the block's Parquet part, if it has one."""
    opening: Array | None = field(default=None, metadata=stored_as("opening meter and reserve"))
    """Of a jackpot, so that the block's prizes can be worked out without the blocks before it."""
    wins: WinSums | None = None

    @property
    def tested(self) -> list[Series]:
        return list(map(Series, self.counts, self.changes, self.turns, self.head, self.tail))


@lru_cache(maxsize=64)
def counter_for(model: Model) -> SeriesCounter:
    return SeriesCounter(model.wins, model.scores, model.table.opening_rounds)


def _by_seat(seats: Sequence[Series]) -> dict[str, Any]:
    return {name: np.array([vars(each)[name] for each in seats]) for name in vars(seats[0])}


def tally_block(
    model: Model, block: int, digest: bytes, outcomes: Array, opening: Array | None
) -> RoundsTally:
    """`opening` says of each round whether theory is exact for it. None means all of them."""
    counter = counter_for(model)
    seats = [seat if opening is None else seat[opening] for seat in outcomes.T]
    tested = [counter.count(seat) for seat in seats]
    whole = tested if opening is None else [counter.count(seat) for seat in outcomes.T]
    milestones = []
    counts = np.zeros_like(tested[0].counts)
    for start, stop in pairwise([0, *milestones_of(model, block, len(seats[0]))]):
        counts = counts + counter.count(seats[0][start:stop]).counts
        milestones.append(counts)
    return RoundsTally(
        digest=np.frombuffer(digest, np.uint8),
        all_rounds=np.array([series.counts for series in whole]),
        **_by_seat(tested),
        milestones=np.array(milestones, np.int64).reshape(-1, len(counts)),
        hits=jackpot_hits(model, outcomes.ravel()),
    )


def jackpot_hits(model: Model, outcomes: Array) -> Array:
    if not model.jackpot:
        return np.empty((0, 2), np.int32)
    winning = list(model.jackpot.prizes)
    rows = np.flatnonzero(outcomes >= min(winning))  # a quick sieve
    rows = rows[np.isin(outcomes[rows], winning)]
    return np.column_stack([rows, outcomes[rows]]).astype(np.int32)


class TableTotal:
    """Takes a table's blocks in order. It is `charted` if they start with the table's first."""

    def __init__(self, model: Model, charted: bool = True) -> None:
        self.model, self._charted = model, charted
        self.all_rounds = np.zeros((model.table.seat_count, len(model.outcomes)), np.int64)
        self.tested: list[Series] = []
        self.milestones: list[Counts] = []
        self.wins = WinSums()
        terms = model.jackpot
        self.ledger = Ledger(terms, model.table.seat_count) if terms else None
        self._hash = hashlib.sha256()

    def with_opening(self, block: RoundsTally) -> RoundsTally:
        """Of the block that comes next."""
        if not self.ledger:
            return block
        return replace(block, opening=np.array([self.ledger.meter, self.ledger.reserve], str))

    def add(self, block: RoundsTally) -> None:
        before = self.rounds
        self._hash.update(block.digest.tobytes())
        self.all_rounds += block.all_rounds
        self.milestones.extend(block.milestones)
        if self.ledger:
            self.ledger.play(self.rounds - before, zip(*block.hits.T.tolist(), strict=True))
        tested, won_before = block.tested, self.wins.credits
        if block.wins:
            self.wins.add(block.wins)
        if not self.tested:
            self.tested = tested
            return
        so_far = self.tested[0].counts
        step = _milestone_step(self.model)
        is_due = not self.milestones or so_far.sum() >= self.milestones[-1].sum() * step
        if self._charted and is_due:
            self.milestones.append(so_far)
            self.wins.milestones.append(won_before)
        self.tested = list(map(counter_for(self.model).join, self.tested, tested))

    def as_tally(self, digests: Bytes) -> RoundsTally:
        """Adding this equals adding each of its blocks, for a table with no jackpot."""
        return RoundsTally(
            digest=digests,
            all_rounds=self.all_rounds,
            **_by_seat(self.tested),
            milestones=np.array(self.milestones, np.int64).reshape(-1, len(self.tested[0].counts)),
            hits=np.empty((0, 2), np.int32),
            wins=self.wins if self.model.own_wins else None,
        )

    @property
    def rounds(self) -> int:
        return int(self.all_rounds[0].sum())

    @property
    def digest(self) -> bytes:
        return self._hash.digest()
