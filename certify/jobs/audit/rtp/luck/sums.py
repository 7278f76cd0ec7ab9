"""The luck of groups of bets, as a row of sums for each group.

A group's bets on one round rise and fall together, so they count as one risk. Luck is added up in
two ways: as money, which weights each round by its stakes, and unweighted. For that, a round's luck
is divided by a size that was known before the deal, so that no large stake or rare prize drowns the
others. A gain and a loss can reach differently far, so each has its own size and sum.
"""

import math

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.rtp.risks import (
    FALL,
    REACH_DOWN,
    REACH_UP,
    RISE,
    SD,
    TURNS,
    GroupedBets,
    Risks,
    group_of,
    grouped,
    round_of,
)
from rng.arrays import Array, Floats
from rng.jit import index, inline, kernel

ROUNDS, STEPS, STAKED, PAID, MONEY, VARIANCE, GAIN, GAIN_VARIANCE, LOSS, LOSS_VARIANCE = range(10)
"""The slots that add up. GAIN is unweighted luck, and LOSS is that with its sign turned."""
UP, DOWN, GAIN_REACH, LOSS_REACH, LAST, BEFORE = range(10, 16)
"""The slots that take the greatest: how far a step could go, the last time, and minus the first."""
SLOTS = 16
_FEW_OUTCOMES = 256


def by_group(
    risks: Risks, bets: Columns, groups: Array, nested: bool = False
) -> tuple[Array, Floats]:
    """The groups that occur, in order, and their sums. `bets` are in order of `round`.

    With `nested`, a group's row holds what its bets add to the groups before it, so that
    `accumulated` gives the sums of the first one, two, three groups together.
    """
    present, in_groups = grouped(bets, groups)
    sums = np.zeros((len(present), SLOTS))
    sums[:, BEFORE] = -np.inf
    _add_up(in_groups, bets["time"], risks, nested, sums)
    return present, sums


def accumulated(sums: Floats) -> Floats:
    """Along the first axis: of the first group, of the first two, and so on."""
    added, greatest = sums[..., :UP].cumsum(axis=0), np.maximum.accumulate(sums[..., UP:])
    return np.concatenate([added, greatest], axis=-1)


def whole(sums: Floats) -> Floats:
    return merged(sums, np.zeros(len(sums), np.int64), 1)[0]  # type: ignore[no-any-return]


@inline
def merge(into: Floats, sums: Floats) -> None:
    """Joins one group to another: some slots add up, and the others take the greater."""
    for slot in range(UP):
        into[slot] += sums[slot]
    for slot in range(UP, SLOTS):
        into[slot] = max(into[slot], sums[slot])


@kernel
def merged(sums: Floats, groups: Array, count: int) -> Floats:
    """The sums of `count` larger groups, where each row joins the one that `groups` gives."""
    out = np.zeros((count, SLOTS))
    out[:, BEFORE] = -np.inf
    for row in range(len(sums)):
        merge(out[index(groups[row])], sums[row])
    return out


@kernel
def _add_up(bets: GroupedBets, time: Array, risks: Risks, nested: bool, sums: Floats) -> None:
    """Takes each group's bets on each round as one risk. Where hands are played, each brings its
    `own_risk`, and they are taken to move as one. Otherwise the risk follows from the stakes."""
    order, rank, bet, stake, staked, paid, residual, own_risk = bets
    _, by_outcome, covariance, reach, sizes = risks
    held, kinds, count = np.zeros(len(reach)), np.empty(len(reach), np.int64), 0
    results = np.empty(by_outcome.shape[1] if by_outcome.shape[1] <= _FEW_OUTCOMES else 0)
    money = sd = up = down = steps = size = late_size = 0.0
    # What this round has added so far to the groups before, where they are nested.
    had_rounds = had_steps = had_money = had_variance = 0.0
    had_gain = had_gain_variance = had_loss = had_loss_variance = 0.0
    for at in range(len(order)):
        row = index(order[at])
        group, kind = group_of(rank[row]), index(bet[row])
        sums[group, STAKED] += staked[row]
        sums[group, PAID] += paid[row]
        money += residual[row]
        if len(own_risk):
            sd, steps = sd + own_risk[row, SD], steps + own_risk[row, TURNS]
            up, down = up + own_risk[row, RISE], down + own_risk[row, FALL]
            size, late_size = size + stake[row] * sizes[kind], late_size + stake[row]
        elif stake[row]:
            if not held[kind]:
                kinds[count] = kind
                count += 1
            held[kind] += stake[row]
        following = rank[index(order[at + 1])] if at + 1 < len(order) else -1
        if following == rank[row]:
            continue

        if len(own_risk):
            variance, gain_size = sd * sd, size or late_size
            loss_size = gain_size
        else:
            variance, up, down, steps = 0.0, 0.0, 0.0, 1.0
            for i in range(count):
                one = index(kinds[i])
                up += held[one] * reach[one, REACH_UP]
                down += held[one] * reach[one, REACH_DOWN]
                for j in range(count):
                    variance += held[one] * held[index(kinds[j])] * covariance[one, index(kinds[j])]
            if count > 1 and len(results):  # bets that cannot win together reach less far
                results[:] = 0
                for i in range(count):
                    for outcome in range(len(results)):
                        results[outcome] += held[kinds[i]] * by_outcome[index(kinds[i]), outcome]
                up = down = 0.0
                for outcome in range(len(results)):
                    up, down = max(up, results[outcome]), max(down, -results[outcome])
            sd = math.sqrt(max(variance, 0.0))
            gain_size, loss_size = max(sd, up), max(sd, down)
        # A hedge that leaves no risk would otherwise magnify its rounding errors.
        per_gain, per_loss = (1 / gain_size, 1 / loss_size) if sd > 1 else (0.0, 0.0)
        gain, gain_variance = money * per_gain, variance * per_gain**2
        loss, loss_variance = -money * per_loss, variance * per_loss**2
        sums[group, ROUNDS] += 1 - had_rounds
        sums[group, STEPS] += steps - had_steps
        sums[group, MONEY] += money - had_money
        sums[group, VARIANCE] += variance - had_variance
        sums[group, GAIN] += gain - had_gain
        sums[group, GAIN_VARIANCE] += gain_variance - had_gain_variance
        sums[group, LOSS] += loss - had_loss
        sums[group, LOSS_VARIANCE] += loss_variance - had_loss_variance
        sums[group, UP], sums[group, DOWN] = max(sums[group, UP], up), max(sums[group, DOWN], down)
        sums[group, GAIN_REACH] = max(sums[group, GAIN_REACH], up * per_gain)
        sums[group, LOSS_REACH] = max(sums[group, LOSS_REACH], down * per_loss)
        if time[row]:
            sums[group, LAST] = max(sums[group, LAST], time[row])
            sums[group, BEFORE] = max(sums[group, BEFORE], -time[row])

        if nested and round_of(following) == round_of(rank[row]):
            had_rounds, had_steps, had_money, had_variance = 1.0, steps, money, variance
            had_gain, had_gain_variance = gain, gain_variance
            had_loss, had_loss_variance = loss, loss_variance
            continue
        money = sd = up = down = steps = size = late_size = 0.0
        had_rounds = had_steps = had_money = had_variance = 0.0
        had_gain = had_gain_variance = had_loss = had_loss_variance = 0.0
        for i in range(count):
            held[index(kinds[i])] = 0
        count = 0
