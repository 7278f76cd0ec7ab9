"""What a block of rounds comes down to, and the sum of a table's blocks."""

import hashlib
from dataclasses import fields
from functools import lru_cache

import numpy as np

from games.layout import Layout
from games.progressive import Ledger
from rng.arrays import Array, Counts
from rng.battery import Tally
from rng.stats.series import Series, SeriesCounter

OPENING = "opening meter and reserve"
_FIRST_MILESTONE = 1000
_MILESTONE_STEP = 10 ** (1 / 12)


_SERIES = [field.name for field in fields(Series)]


@lru_cache(maxsize=64)
def counter_for(layout: Layout) -> SeriesCounter:
    return SeriesCounter(layout.wins, layout.scores, layout.table.opening_rounds)


def tally_block(
    layout: Layout, block: int, digest: bytes, outcomes: Array, opening: Array | None
) -> Tally:
    """By seat: the counts of `all_rounds`, and the Series of those for which theory is exact. Then
    the first seat's counts at `milestones` within the first block, for the RTP chart; and the row
    and outcome of each of the jackpot's `hits`."""
    counter = counter_for(layout)
    seats = [seat if opening is None else seat[opening] for seat in outcomes.T]
    tested = [counter.count(seat) for seat in seats]
    whole = tested if opening is None else [counter.count(seat) for seat in outcomes.T]
    milestones = []
    counts, start, stop = np.zeros_like(tested[0].counts), 0, _FIRST_MILESTONE
    while block == 0 and stop < len(seats[0]):
        counts = counts + counter.count(seats[0][start:stop]).counts
        milestones.append(counts)
        start, stop = stop, round(stop * _MILESTONE_STEP)
    return {
        "digest": np.frombuffer(digest, np.uint8),
        "all_rounds": np.array([series.counts for series in whole]),
        **{name: np.array([vars(series)[name] for series in tested]) for name in _SERIES},
        "milestones": np.array(milestones, np.int64).reshape(-1, len(counts)),
        "hits": jackpot_hits(layout, outcomes.ravel()),
    }


def jackpot_hits(layout: Layout, outcomes: Array) -> Array:
    if not layout.progressive:
        return np.empty((0, 2), np.int32)
    winning = list(layout.progressive.prizes)
    rows = np.flatnonzero(outcomes >= min(winning))  # a quick sieve
    rows = rows[np.isin(outcomes[rows], winning)]
    return np.column_stack([rows, outcomes[rows]]).astype(np.int32)


class TableTally:
    """Takes a table's blocks in order."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.all_rounds = np.zeros((layout.table.seat_count, len(layout.game.outcomes)), np.int64)
        self.tested: list[Series] = []
        self.milestones: list[Counts] = []
        terms = layout.progressive
        self.ledger = Ledger(terms, layout.table.seat_count) if terms else None
        self._hash = hashlib.sha256()

    def opening_state(self) -> dict[str, Array]:
        """What the next block starts from, so that its prizes can be worked out alone."""
        if not self.ledger:
            return {}
        return {OPENING: np.array([self.ledger.meter, self.ledger.reserve], str)}

    def add(self, block: Tally) -> None:
        before = self.rounds
        self._hash.update(block["digest"].tobytes())
        self.all_rounds += block["all_rounds"]
        self.milestones.extend(block["milestones"])
        if self.ledger:
            self.ledger.play(self.rounds - before, zip(*block["hits"].T.tolist(), strict=True))
        tested = list(map(Series, *(block[name] for name in _SERIES)))
        if not self.tested:
            self.tested = tested
            return
        so_far = self.tested[0].counts
        if not self.milestones or so_far.sum() >= self.milestones[-1].sum() * _MILESTONE_STEP:
            self.milestones.append(so_far)
        self.tested = list(map(counter_for(self.layout).join, self.tested, tested))

    @property
    def rounds(self) -> int:
        return int(self.all_rounds[0].sum())

    @property
    def digest(self) -> bytes:
        return self._hash.digest()
