"""Players' rounds, pooled by what each player had been through before the round."""

import numpy as np

from certify.inputs.dates import SECOND
from certify.jobs.audit.rtp.luck.search import Group, Search
from certify.jobs.audit.rtp.luck.sums import (
    BEFORE,
    LOSS,
    LOSS_VARIANCE,
    ROUNDS,
    SLOTS,
    accumulated,
    merge,
)
from certify.logs.labels import MOST_LABELS
from rng.arrays import Array, Floats
from rng.jit import kernel

TICK = 8 * SECOND
"""Rounds within one tick count as played at once."""
_VISIT_GAP = 1800 * SECOND // TICK
_OCTAVES, _PLACES, _STREAKS = 16, 64, 12
_PLAYED, _IN_VISIT, _LUCKY, _UNLUCKY, _STANDING, _STAKE, _CHANGE = range(7)
"""The ways to class a round. Each has up to _PLACES classes."""
_ROUNDS, _ILL_LUCK, _VARIANCE, _LOG_STAKES = range(4)
"""The slots of a stretch of one player's past."""
_OWNER, _TIME, _VISIT_ROUNDS, _STREAK = range(4)


class Pasts:
    """Takes records in order of player and time, over as many blocks as there are."""

    def __init__(self) -> None:
        self._sums: dict[int, Floats] = {}
        """By currency."""
        self._player, self._past = np.full(4, -1), np.zeros((3, 4))

    def add(self, owners: Array, ticks: Array, stands: Array, stakes: Array, sums: Floats) -> None:
        """Only a record that `stands` for its rounds is pooled, but all make up a player's past."""
        present, places = np.unique(owners % MOST_LABELS["currency"], return_inverse=True)
        pooled = np.zeros((len(present), _CHANGE + 1, _PLACES, SLOTS))
        pooled[..., BEFORE] = -np.inf
        for place, currency in enumerate(present.tolist()):
            pooled[place] = self._sums.get(currency, pooled[place])
        _pool(owners, places, ticks, stands, stakes, sums, self._player, self._past, pooled)
        self._sums |= zip(present.tolist(), pooled, strict=True)

    def search(self, search: Search) -> None:
        for currency, sums in sorted(self._sums.items()):
            for family, (names, rows) in _families(sums).items():
                search.add(family, rows, [Group(name, currency) for name in names].__getitem__)


def _families(sums: Floats) -> dict[str, tuple[list[str], Floats]]:
    def first(count: int) -> str:
        return f"first {count:,} rounds" if count > 1 else "first round"

    def from_the_top(rows: Floats) -> Floats:
        """For each row: it and all after it."""
        return accumulated(rows[::-1])[::-1]

    played, visit, stake = sums[_PLAYED, :_OCTAVES], sums[_IN_VISIT], sums[_STAKE, :5]
    octaves, places = [first(2**n) for n in range(_OCTAVES - 1)], range(1, _PLACES)
    streaks = ["the last round", *(f"{n} or more rounds in a row" for n in range(2, _STREAKS + 1))]
    margins = ("two standard deviations or more ", "a standard deviation or more ", "")
    usual = ("under half", "below", "above", "over twice")
    return {
        "played": (
            [f"players' {span}" for span in octaves]
            + [f"rounds after a player's {span}" for span in octaves],
            np.vstack([accumulated(played[:-1]), from_the_top(played[1:])]),
        ),
        "visit": (
            [f"round {n} of a player's visit" for n in places]
            + [f"the {first(n)} of a player's visit" for n in places]
            + [f"rounds after the {first(n)} of a player's visit" for n in places],
            np.vstack([visit[:-1], accumulated(visit[:-1]), from_the_top(visit[1:])]),
        ),
        "streak": (
            [
                f"players who had {luck} luck in {streak}"
                for luck in ("good", "bad")
                for streak in streaks
            ],
            np.vstack([from_the_top(sums[way, :_STREAKS]) for way in (_LUCKY, _UNLUCKY)]),
        ),
        "standing": (
            [
                f"players whose luck so far was {margin}{side} zero"
                for side in ("above", "below")
                for margin in margins
            ],
            np.vstack([accumulated(sums[_STANDING, :3]), accumulated(sums[_STANDING, 5:2:-1])]),
        ),
        "stake": (
            [f"stakes {share} the player's usual one" for share in usual]
            + [f"stakes that the player had just {change}" for change in ("lowered", "raised")],
            np.vstack([accumulated(stake[:2]), from_the_top(stake[3:]), sums[_CHANGE, :2]]),
        ),
    }


@kernel
def _pool(
    owners: Array,
    currencies: Array,
    ticks: Array,
    stands: Array,
    stakes: Array,
    sums: Floats,
    player: Array,
    past: Floats,
    pooled: Floats,
) -> None:
    """Adds each record to one class of each way to class it.

    Rounds of one tick could be in any order, so each sees only the ticks before it. `past` holds
    the player's sums of all earlier ticks, of the last one, and of this one. A streak counts up
    while luck is good and down while it is bad. A usual stake is the geometric mean so far.
    """
    earlier, last, current = past[0], past[1], past[2]
    for row in range(len(owners)):
        if not ticks[row]:  # a round with no time has no place in a history
            continue
        if owners[row] != player[_OWNER]:
            past[:] = 0
            player[_VISIT_ROUNDS] = player[_STREAK] = 0
        elif ticks[row] != player[_TIME]:
            for slot in range(len(current)):
                earlier[slot] += current[slot]
                last[slot], current[slot] = current[slot], 0
            stayed = ticks[row] - player[_TIME] <= _VISIT_GAP
            player[_VISIT_ROUNDS] = player[_VISIT_ROUNDS] + int(last[_ROUNDS]) if stayed else 0
            lucky = last[_ILL_LUCK] < 0
            player[_STREAK] = max(player[_STREAK], 0) + 1 if lucky else min(player[_STREAK], 0) - 1
        player[_OWNER], player[_TIME] = owners[row], ticks[row]
        own, log_stake = sums[row], np.log2(max(float(stakes[row]), 1.0))
        if stands[row]:
            classes, octave, streak = pooled[currencies[row]], 0, player[_STREAK]
            while octave < _OCTAVES - 1 and earlier[_ROUNDS] >= 1 << octave:
                octave += 1
            merge(classes[_PLAYED, octave], own)
            merge(classes[_IN_VISIT, min(player[_VISIT_ROUNDS], _PLACES - 1)], own)
            if earlier[_VARIANCE] > 0:
                merge(
                    classes[_LUCKY if streak > 0 else _UNLUCKY, min(abs(streak), _STREAKS) - 1], own
                )
                behind = np.floor(earlier[_ILL_LUCK] / np.sqrt(earlier[_VARIANCE]))
                merge(classes[_STANDING, 3 + int(min(max(behind, -3.0), 2.0))], own)
                above = log_stake - earlier[_LOG_STAKES] / earlier[_ROUNDS]
                step = 2 + (above > 0.25) + (above > 1) - (above < -0.25) - (above < -1)
                merge(classes[_STAKE, step], own)
                raised = log_stake - last[_LOG_STAKES] / last[_ROUNDS]
                if raised > 1e-6 or raised < -1e-6:
                    merge(classes[_CHANGE, 1 if raised > 0 else 0], own)
        current[_ROUNDS] += own[ROUNDS]
        current[_ILL_LUCK] += own[LOSS]
        current[_VARIANCE] += own[LOSS_VARIANCE]
        current[_LOG_STAKES] += own[ROUNDS] * log_stake
