"""Shares the credits of a wager among its bets."""

from typing import NamedTuple

import numpy as np

from certify.columns import starts_of
from certify.jobs.audit.row_groups import RowGroups
from certify.jobs.money import UNKNOWN
from rng.arrays import Array


class ByWager(NamedTuple):
    wager: Array
    amount: Array


def shares(dues: ByWager, credits: ByWager, unit: int) -> Array:
    """What each of the bets that have these `dues` was paid. Their wagers have these `credits`."""
    size = int(dues.wager.max(initial=0)) + 1
    counts = [np.bincount(each.wager, minlength=size) for each in (dues, credits)]
    paid, even = _pooled(dues, credits, unit), counts[0] == counts[1]
    # Bets with a credit each take them in order of size, unless only the sum fits.
    at, own = (np.lexsort(each[::-1]) for each in (dues, credits))
    at, own = at[even[dues.wager[at]]], own[even[credits.wager[own]]]
    misfits = [
        np.bincount(dues.wager[at], abs(each - dues.amount[at]) >= unit, size)
        for each in (credits.amount[own], paid[at])
    ]
    unknown = np.bincount(dues.wager, dues.amount == UNKNOWN, size) > 0
    paired = (unknown | (misfits[0] <= misfits[1]))[dues.wager[at]]
    paid[at[paired]] = credits.amount[own[paired]]
    return paid


def _pooled(dues: ByWager, credits: ByWager, unit: int) -> Array:
    """Each bet gets its due, and one the rest. That is one whose due is unknown or needs rounding,
    if there is any."""
    wager, due = dues
    at = np.lexsort((due, due % unit > 0, due == UNKNOWN, wager))
    groups, own = RowGroups.at(starts_of(wager[at])), due[at].clip(0) // unit * unit
    totals = np.zeros(int(wager.max()) + 1, np.int64)
    np.add.at(totals, *credits)
    lasts = np.append(groups.firsts[1:], len(at)) - 1
    own[lasts] += totals[wager[at[lasts]]] - groups.reduce(np.add, own)
    paid: Array = np.empty_like(own)
    paid[at] = own
    return paid
