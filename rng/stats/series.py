"""A long series of outcome codes, boiled down to counts that merge exactly."""

from dataclasses import dataclass

import numpy as np

from rng.arrays import Array, Counts
from rng.jit import index, inline, kernel

_FEW_CODES, _AT_ONCE = 64, 4096


@dataclass(frozen=True)
class Series:
    counts: Counts
    """By code."""
    changes: Counts
    """By bet: neighbours of which just one won."""
    turns: Counts
    """One number: codes that score above both neighbours, or below both."""
    head: Array
    tail: Array
    """The first and last codes, which have neighbours in other stretches of the series."""


class SeriesCounter:
    """Counts series in which a code's neighbours lie `lag` places away.

    Rounds of one shoe are correlated. With the rounds of a shoe as the lag, neighbours always come
    from different shoes: the series falls into `lag` separate sequences of independent rounds.
    """

    def __init__(self, wins: Array, scores: Array, lag: int) -> None:
        self.lag = lag
        self._wins = wins
        # Codes that win the same bets are alike to every runs test.
        patterns, kinds = np.unique(wins, axis=1, return_inverse=True)
        self._is_few = len(scores) <= _FEW_CODES
        if self._is_few:  # each code is a kind, so its count follows from those of the pairs
            patterns, kinds = wins, np.arange(len(scores))
        self._patterns = patterns.astype(np.int64)
        self._kinds = kinds.ravel().astype(np.uint16)
        self._scores = np.unique(scores, return_inverse=True)[1].astype(np.int16)  # as ranks

    def count(self, codes: Array) -> Series:
        codes = np.ascontiguousarray(codes)
        counts = np.zeros(len(self._kinds), np.int64)
        pairs = np.zeros((self._patterns.shape[1],) * 2, np.int64)
        if self._is_few:
            turns = _count_few(codes, self.lag, self._scores, pairs)
            counts += pairs.sum(axis=0) + np.bincount(codes[: self.lag], minlength=len(counts))
        else:
            turns = _count(codes, self.lag, self._kinds, self._scores, counts, pairs)
        changes = (self._patterns @ (pairs + pairs.T) * (1 - self._patterns)).sum(axis=1)
        edge = 2 * self.lag
        return Series(counts, changes, np.array(turns), codes[:edge].copy(), codes[-edge:].copy())

    def join(self, first: Series, second: Series) -> Series:
        """Equal to counting the two stretches end to end."""
        seam = self.count(np.concatenate([first.tail, second.head]))
        left, right = self.count(first.tail), self.count(second.head)
        edge = 2 * self.lag
        return Series(
            first.counts + second.counts,
            first.changes + second.changes + seam.changes - left.changes - right.changes,
            first.turns + second.turns + seam.turns - left.turns - right.turns,
            np.concatenate([first.head, second.head])[:edge],
            np.concatenate([first.tail, second.tail])[-edge:],
        )

    def runs(self, series: Series) -> Counts:
        """By bet: the runs of wins and of other results, with the sequences laid end to end."""
        length = int(series.counts.sum())
        sequences = min(self.lag, length)
        lasts = np.roll(series.tail[-sequences:], length % sequences)
        joints = self._wins[:, lasts[:-1]] != self._wins[:, series.head[1:sequences]]
        runs: Counts = 1 + series.changes + joints.sum(axis=1)
        return runs


@inline
def _score_neighbours(codes: Array, start: int, lag: int, scores: Array, scored: Array) -> int:
    """Opens `scored` with the codes before `start` that a turn may still need. Returns how many."""
    back = min(start, 2 * lag)
    for i in range(back):
        scored[i] = scores[codes[start - back + i]]
    return back


@inline
def _turns(scored: Array, lag: int, count: int) -> int:
    """How many of the first `count` scores lie above both neighbours, or below both."""
    turns = np.int32(0)
    for i in range(count - 2 * lag):
        before, middle, after = scored[index(i)], scored[index(i + lag)], scored[index(i + 2 * lag)]
        turns = np.int32(turns + ((middle > max(before, after)) | (middle < min(before, after))))
    return int(turns)


@kernel
def _count(codes: Array, lag: int, kinds: Array, scores: Array, counts: Array, pairs: Array) -> int:
    """Adds each code to `counts`, and the kinds of each two codes that are `lag` apart to `pairs`.
    Returns the turns: codes that score above both neighbours, or below both.

    Each code is looked up once, into short arrays where vector instructions find the turns.
    """
    for i in range(min(lag, len(codes))):
        counts[codes[i]] += 1
    turns, scored = 0, np.empty(_AT_ONCE + 2 * lag, np.int16)
    for start in range(lag, len(codes), _AT_ONCE):
        earlier, own = codes[start - lag :], codes[start : start + _AT_ONCE]
        back = _score_neighbours(codes, start, lag, scores, scored)
        for i in range(len(own)):
            code = own[index(i)]
            scored[index(back + i)] = scores[code]
            counts[code] += 1
            pairs[kinds[earlier[index(i)]], kinds[code]] += 1
        turns += _turns(scored, lag, back + len(own))
    return turns


@kernel
def _count_few(codes: Array, lag: int, scores: Array, pairs: Array) -> int:
    """As `_count`, but `pairs` is by code, and nothing else is counted."""
    turns, scored = 0, np.empty(_AT_ONCE + 2 * lag, np.int16)
    cells, places, width = pairs.ravel(), np.empty(_AT_ONCE, np.uint16), np.uint16(len(pairs))
    for start in range(lag, len(codes), _AT_ONCE):
        earlier, own = codes[start - lag :], codes[start : start + _AT_ONCE]
        back = _score_neighbours(codes, start, lag, scores, scored)
        for i in range(len(own)):
            places[index(i)] = earlier[index(i)] * width + own[index(i)]
        for i in range(len(own)):
            scored[index(back + i)] = scores[own[index(i)]]
            cells[places[index(i)]] += 1
        turns += _turns(scored, lag, back + len(own))
    return turns
