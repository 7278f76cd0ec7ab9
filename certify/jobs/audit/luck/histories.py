"""The luck of each account, seat or channel: in all, in each stretch, and by its past."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from certify.jobs.audit.exposure import Risks
from certify.jobs.audit.luck.search import Group, Search, place_among
from certify.jobs.audit.luck.sums import (
    BEFORE,
    LOSS,
    LOSS_VARIANCE,
    ROUNDS,
    SLOTS,
    accumulated,
    by_group,
    merge,
    merged,
)
from certify.logs.moments import SECOND
from certify.logs.shelf import Columns
from certify.logs.sorting import Sorter, starts_of
from rng.arrays import Array, Floats
from rng.jit import kernel

_TICK, _HOUR = 8 * SECOND, 3600 * SECOND
_TICK_BITS, _CURRENCY_BITS = 30, 8
_RUN = 8
"""So many of a player's rounds make the shortest stretch."""
_MIX = np.uint64(0x9E3779B97F4A7C15)

_OCTAVES = 16
_AFTER, _STANDING, _PASTS = _OCTAVES, _OCTAVES + 2, _OCTAVES + 8
"""The groups by a player's past: octaves of rounds played; then a lucky and an unlucky last round;
then six steps of one standard deviation, from far ahead to far behind."""


def records_of(risks: Risks, bets: Columns, column: str, are_players: bool) -> Columns:
    """A block's sums, by a key that holds from its top: the owner (the label and the currency), the
    time, and whether the owner stands for the round.

    Players share a round's result. So where several are pooled, only one counts in each round."""
    owner = bets[column].astype(np.int64) << _CURRENCY_BITS | bets["currency"]
    time = bets["time"] if are_players else bets["time"] // _HOUR * _HOUR
    key = (owner << _TICK_BITS | time // _TICK) << 1
    if are_players:
        lot = (owner.view(np.uint64) + (bets["round"].view(np.uint64) << np.uint64(32))) * _MIX
        lot = (lot ^ lot >> np.uint64(32)) * _MIX
        highest = np.zeros(bets["round"][-1] + 1, np.uint64)
        np.maximum.at(highest, bets["round"], lot)
        key |= lot == highest[bets["round"]]
    keys, groups = np.unique(key, return_inverse=True)
    return {"key": keys, "sums": by_group(risks, bets, groups)[1]}


class Histories:
    """Records go to disk, and come back sorted by owner and time. So memory stays flat, however
    many owners there are."""

    def __init__(self, path: Path, are_players: bool) -> None:
        self._records, self._are_players = Sorter(path, "key", "moment"), are_players

    def add(self, records: Columns) -> None:
        self._records.add(records)

    def search(self, own: Search, pooled: Search, named: Callable[[int], Group]) -> None:
        """`own` gets each owner's groups. `pooled` gets players' rounds by what they had been
        through. `named` takes a label's number."""

        def owner_named(owner: int) -> Group:
            label, currency = divmod(int(owner), 1 << _CURRENCY_BITS)
            return replace(named(label), currency=currency)

        def add_whole(owners: Array, sums: Floats) -> None:
            own.add("whole", sums, lambda row: owner_named(owners[row]))

        pasts, past = np.zeros((1 << _CURRENCY_BITS, _PASTS, SLOTS)), np.zeros((3, SLOTS))
        pasts[..., BEFORE], moment = -np.inf, np.full(1, -1)
        open_owner, open_sums = np.zeros(0, np.int64), np.zeros((0, SLOTS))
        for block in self._records.blocks():
            keys, sums = block["key"], np.require(block["sums"], requirements=["C", "W", "A"])
            owners = keys >> _TICK_BITS + 1
            if self._are_players:
                _by_past(np.array(keys), sums, moment, past, pasts)
            runs = place_among(owners) % (_RUN if self._are_players else 1) == 0
            owners, sums = owners[runs], merged(sums, np.cumsum(runs) - 1, int(runs.sum()))
            # The last owner may go on in the next block.
            every = np.append(open_owner, owners)
            opens = starts_of(every)
            totals = merged(np.vstack([open_sums, sums]), np.cumsum(opens) - 1, int(opens.sum()))
            add_whole(every[opens][:-1], totals[:-1])
            open_owner, open_sums = every[-1:], totals[-1:]
            firsts = starts_of(owners)
            several = ~(firsts & np.append(firsts[1:], True)) & np.isfinite(sums[:, BEFORE])
            own.add_windows(sums[several], owners[several], owner_named)
        add_whole(open_owner, open_sums)
        for currency in np.flatnonzero(pasts[..., ROUNDS].any(axis=1)).tolist():
            _add_pasts(pooled, pasts[currency], currency)


def _add_pasts(search: Search, sums: Floats, currency: int) -> None:
    ahead, behind = np.split(sums[_STANDING:], 2)
    spans = [f"first {2**n:,} rounds" if n else "first round" for n in range(_OCTAVES - 1)]
    standings = ("two standard deviations or more ", "a standard deviation or more ", "")
    families = {
        "new": ([f"players' {span}" for span in spans], accumulated(sums[: _OCTAVES - 1])),
        "old": (
            [f"rounds after a player's {span}" for span in reversed(spans)],
            accumulated(sums[_OCTAVES - 1 : 0 : -1]),
        ),
        "after": (
            [f"rounds that follow a player's {result} one" for result in ("lucky", "unlucky")],
            sums[_AFTER:_STANDING],
        ),
        "standing": (
            [
                f"players whose luck so far was {standing}{side} zero"
                for side in ("above", "below")
                for standing in standings
            ],
            np.vstack([accumulated(ahead), accumulated(behind[::-1])]),
        ),
    }
    for family, (names, rows) in families.items():
        search.add(family, rows, [Group(name, currency) for name in names].__getitem__)


@kernel
def _by_past(keys: Array, sums: Floats, moment: Array, past: Floats, pasts: Floats) -> None:
    """Adds each record that stands for its rounds to three groups: by how many rounds the player
    had played, by the luck of the last ones, and by the luck of all of them.

    Rounds with one time could be in any order, so each sees only the times before it. `past` holds
    the player's sums: of all earlier times, of the last time, and of this one. `moment` is the
    owner and time of the last record. Both carry on from block to block.
    """
    earlier, last, current = past[0], past[1], past[2]
    for row in range(len(keys)):
        now = keys[row] >> 1
        if not now & (1 << _TICK_BITS) - 1:  # a round with no time has no place in a history
            continue
        if now != moment[0]:
            same_player = now >> _TICK_BITS == moment[0] >> _TICK_BITS
            for slot in (ROUNDS, LOSS, LOSS_VARIANCE):
                earlier[slot] = earlier[slot] + current[slot] if same_player else 0
                last[slot], current[slot] = current[slot] if same_player else 0, 0
            moment[0] = now
        if keys[row] & 1:
            groups = pasts[now >> _TICK_BITS & (1 << _CURRENCY_BITS) - 1]
            octave = 0
            while octave < _OCTAVES - 1 and earlier[ROUNDS] >= 1 << octave:
                octave += 1
            merge(groups[octave], sums[row])
            if last[LOSS]:
                merge(groups[_AFTER + (last[LOSS] > 0)], sums[row])
            if earlier[LOSS_VARIANCE] > 0:
                behind = np.floor(earlier[LOSS] / np.sqrt(earlier[LOSS_VARIANCE]))
                merge(groups[_STANDING + 3 + int(min(max(behind, -3.0), 2.0))], sums[row])
        merge(current, sums[row])
