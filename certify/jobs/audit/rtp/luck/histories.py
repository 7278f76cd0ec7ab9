"""The luck of each account, seat or channel: in all, and in each stretch of its play."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from certify.columns import Columns, for_kernels, order_by, starts_of
from certify.inputs.dates import SECOND
from certify.jobs.audit.rtp.luck.pasts import TICK, Pasts
from certify.jobs.audit.rtp.luck.search import Group, Search, place_among
from certify.jobs.audit.rtp.luck.sums import (
    BEFORE,
    SLOTS,
    by_group,
    merged,
)
from certify.jobs.audit.rtp.risks import Risks
from certify.scratch.sorting import Run, SortedBlock, block_edges, blocks_between
from rng.arrays import Array, Floats

_HOUR = 3600 * SECOND
_TICK_BITS, _CURRENCY_BITS = 30, 8
_RUN = 8
"""So many of a player's rounds make the shortest stretch."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


def records_of(risks: Risks, bets: Columns, column: str, are_players: bool) -> Columns:
    """A block's sums, by a key that holds from its top: the owner (the label and the currency), the
    time, and whether the owner stands for the round.

    Players share a round's result. So where several are pooled, only one counts in each round."""
    owner = bets[column].astype(np.int64) << _CURRENCY_BITS | bets["currency"]
    time = bets["time"] if are_players else bets["time"] // _HOUR * _HOUR
    key = (owner << _TICK_BITS | time // TICK) << 1
    if are_players:
        lot = (owner.view(np.uint64) + (bets["round"].view(np.uint64) << np.uint64(32))) * _MIX
        lot = (lot ^ lot >> np.uint64(32)) * _MIX
        highest = np.zeros(bets["round"][-1] + 1, np.uint64)
        np.maximum.at(highest, bets["round"], lot)
        key |= lot == highest[bets["round"]]
    # A player's rounds of one tick are kept apart if their stakes differ.
    stake = _staked_in_round(risks, bets, owner) if are_players else np.zeros_like(key)
    order = np.lexsort((stake, key))
    opens, groups = starts_of(key[order], stake[order]), np.empty_like(order)
    groups[order] = np.cumsum(opens) - 1
    firsts = order[opens]
    return {"key": key[firsts], "stake": stake[firsts], "sums": by_group(risks, bets, groups)[1]}


def _staked_in_round(risks: Risks, bets: Columns, owner: Array) -> Array:
    """By bet: all that its owner staked on the round before the deal."""
    order = order_by(bets["round"], owner)
    opens, early = starts_of(bets["round"][order], owner[order]), risks.size[bets["bet"]] > 0
    totals = np.add.reduceat((bets["stake"] * early)[order], np.flatnonzero(opens))
    staked = np.empty_like(owner)
    staked[order] = totals[np.cumsum(opens) - 1]
    return staked


class Histories:
    """Records go to disk, and come back sorted by owner and time. So memory stays flat, however
    many owners there are."""

    def __init__(self, are_players: bool) -> None:
        self._runs: list[Run] = []
        self._are_players = are_players

    def add(self, records: Run) -> None:
        self._runs.append(records)

    def search(self, own: Search, pooled: Search, named: Callable[[int], Group]) -> None:
        """`own` gets each owner's groups. `pooled` gets players' rounds by what they had been
        through. `named` takes a label's number."""

        def owner_named(owner: int) -> Group:
            label, currency = divmod(int(owner), 1 << _CURRENCY_BITS)
            return replace(named(label), currency=currency)

        def add_whole(owners: Array, sums: Floats) -> None:
            own.add("whole", sums, lambda row: owner_named(owners[row]))

        pasts = Pasts()
        open_owner, open_sums = np.zeros(0, np.int64), np.zeros((0, SLOTS))
        blocks = blocks_between(self._runs, block_edges(self._runs, "moment"))
        for block in map(SortedBlock.load, blocks):
            keys, sums = block["key"], for_kernels(block["sums"])
            owners = keys >> _TICK_BITS + 1
            if self._are_players:
                ticks = keys >> 1 & (1 << _TICK_BITS) - 1
                pasts.add(owners, ticks, keys & 1, np.array(block["stake"]), sums)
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
        pasts.search(pooled)
