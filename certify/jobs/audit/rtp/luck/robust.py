"""Two measures of a wager's luck that rare large pays do not drown. Each gives, by wager:
WAGER_LUCK, WAGER_VARIANCE, WAGER_UP and WAGER_DOWN."""

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.rtp.nets import Nets
from certify.jobs.audit.rtp.risks import (
    EXPECTED,
    FALL,
    REACH_DOWN,
    REACH_UP,
    RISE,
    SD,
    WAGER_DOWN,
    WAGER_LUCK,
    WAGER_STEPS,
    WAGER_UP,
    WAGER_VARIANCE,
    GroupedBets,
    Risks,
    round_of,
)
from rng.arrays import Array, Floats
from rng.jit import index, inline, kernel

_LEVEL = 0.5
"""A result within half the smallest step of money is neither a win nor a loss."""
_HASH_BITS, _MIX = 14, 0x2545F4914F6CDD1D


def sign_luck(risks: Risks, bets: Columns, in_groups: GroupedBets, nested: bool) -> Floats:
    """The sign of the wager's result, less its mean: 1 for a win, -1 for a loss and 0 for neither.
    It needs each round's one `outcome`."""
    return _of_signs(in_groups, bets["bet"], bets["stake"], bets["outcome"], risks.nets, nested)


def main_bet_luck(risks: Risks, bets: Columns, in_groups: GroupedBets, nested: bool) -> Floats:
    """The luck of the wager's main bet, in that bet's standard deviations. The main bet is the one
    with the least variance, among those that were placed before the deal."""
    own_risk = bets.get("risk", np.zeros((0, EXPECTED + 1)))
    columns = bets["bet"], bets["stake"], bets["residual"], own_risk
    return _of_main_bets(in_groups, *columns, risks, nested)


@inline
def _chances_of_signs(results: Floats, weights: Array, whole: int) -> tuple[float, float]:
    """Of a win, and of a loss."""
    wins = losses = 0
    for each in range(len(results)):
        wins += weights[each] * (results[each] > _LEVEL)
        losses += weights[each] * (results[each] < -_LEVEL)
    return wins / whole, losses / whole


@kernel
def _of_signs(
    bets: GroupedBets, bet: Array, stake: Array, outcome: Array, nets: Nets, nested: bool
) -> Floats:
    """The result comes from the outcome and not from the payouts, so rounding cannot turn its sign.

    Most wagers are one bet or two, at stakes that come again. Their chances are kept in a hash
    table, by their bets and stakes.
    """
    order, rank, lasts, _ = bets
    by_class, weights, class_of = nets
    found, results = np.empty((len(lasts), WAGER_STEPS)), np.empty(len(weights))
    keys, kept = np.full((1 << _HASH_BITS, 3), -1), np.empty((1 << _HASH_BITS, 2))
    first, following, added, last_round, whole = 0, 0, 0, -1, weights.sum()
    result = 0.0
    for wager in range(len(lasts)):
        at = lasts[wager]
        if not nested or round_of(rank[at]) != last_round:
            first, added, result = following, following, 0.0
        opener, closer = order[index(first)], order[at]
        came = index(class_of[index(outcome[closer])])
        for place in range(following, at + 1):
            row = order[index(place)]
            result += stake[row] * by_class[bet[row], came]
        following, last_round = at + 1, round_of(rank[at])
        is_short = at - first < 2
        kinds, x = np.int64(bet[opener]) << 8 | bet[closer], stake[opener]
        y = stake[closer] if at > first else 0
        slot = index(((x * _MIX + y) * _MIX + kinds) * _MIX) >> index(64 - _HASH_BITS)
        if is_short and keys[slot, 0] == kinds and keys[slot, 1] == x and keys[slot, 2] == y:
            wins, losses = kept[slot, 0], kept[slot, 1]
        else:
            if added == first:
                results[:] = 0
            for place in range(added, following):
                row = order[index(place)]
                kind, held = bet[row], float(stake[row])
                for each in range(len(results)):
                    results[each] += held * by_class[kind, each]
            added = following
            wins, losses = _chances_of_signs(results, weights, whole)
            if is_short:
                keys[slot, 0], keys[slot, 1], keys[slot, 2] = kinds, x, y
                kept[slot, 0], kept[slot, 1] = wins, losses
        mean = wins - losses
        found[wager, WAGER_LUCK] = int(result > _LEVEL) - int(result < -_LEVEL) - mean
        found[wager, WAGER_VARIANCE] = wins + losses - mean * mean
        found[wager, WAGER_UP] = (wins > 0) - mean
        found[wager, WAGER_DOWN] = (losses > 0) + mean
    return found


@kernel
def _of_main_bets(
    bets: GroupedBets,
    bet: Array,
    stake: Array,
    residual: Floats,
    own_risk: Floats,
    risks: Risks,
    nested: bool,
) -> Floats:
    """Several rows on the main bet move as one. `own_risk` has no rows unless hands are played."""
    order, rank, lasts, _ = bets
    places, sizes, reach = risks.by_variance, risks.size, risks.reach
    found = np.zeros((len(lasts), WAGER_STEPS))
    first, last_round, least = 0, -1, len(places)
    luck = sd = up = down = size = 0.0
    for wager in range(len(lasts)):
        at = lasts[wager]
        if not nested or round_of(rank[at]) != last_round:
            least, size = len(places), 0.0
        for place in range(first, at + 1):
            row = order[index(place)]
            kind, held = bet[row], float(stake[row])
            if not held * sizes[kind] or places[kind] > least:
                continue
            if places[kind] < least:
                least, luck, sd, up, down, size = places[kind], 0.0, 0.0, 0.0, 0.0, 0.0
            luck, size = luck + residual[row], size + held * sizes[kind]
            if len(own_risk):
                sd += own_risk[row, SD]
                up, down = up + own_risk[row, RISE], down + own_risk[row, FALL]
            else:
                sd = size
                up, down = up + held * reach[kind, REACH_UP], down + held * reach[kind, REACH_DOWN]
        first, last_round = at + 1, round_of(rank[at])
        if size:
            found[wager, WAGER_LUCK], found[wager, WAGER_VARIANCE] = luck / size, (sd / size) ** 2
            found[wager, WAGER_UP], found[wager, WAGER_DOWN] = up / size, down / size
    return found
