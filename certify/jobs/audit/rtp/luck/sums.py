"""The luck of groups of bets, as a row of sums for each group.

A group's bets on one round rise and fall together, so they count as one risk. Luck is added up in
these ways:

- As money, which weights each round by its stakes.
- Unweighted. A round's luck is divided by a size that was known before the deal, so that no large
  stake or rare prize drowns the others. A gain and a loss can reach differently far, so each has
  its own size and sum.
- By `sign_luck` and by `main_bet_luck`.
"""

import math

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.rtp.luck.robust import main_bet_luck, sign_luck
from certify.jobs.audit.rtp.risks import (
    CLIPPED_DOWN,
    CLIPPED_LUCK,
    CLIPPED_SD,
    CLIPPED_UP,
    WAGER_DOWN,
    WAGER_LUCK,
    WAGER_SIZE,
    WAGER_STEPS,
    WAGER_UP,
    WAGER_VARIANCE,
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
SIGN, SIGN_VARIANCE, MAIN, MAIN_VARIANCE = range(10, 14)
"""These add up too."""
UP, DOWN, GAIN_REACH, LOSS_REACH = range(14, 18)
SIGN_UP, SIGN_DOWN, MAIN_UP, MAIN_DOWN, LAST, BEFORE = range(18, 24)
"""From UP on, slots take the greatest: a step's reach, the last time, and minus the first."""
SLOTS = 24


def by_group(
    risks: Risks, bets: Columns, groups: Array, nested: bool = False
) -> tuple[Array, Floats]:
    """The groups that occur, in order, and their sums. `bets` are in order of `round`.

    With `nested`, a group's row holds what its bets add to the groups before it, so that
    `accumulated` gives the sums of the first one, two, three groups together.
    """
    present, in_groups = grouped(risks, bets, groups, nested, tight=True)
    sums = np.zeros((len(present), SLOTS))
    sums[:, BEFORE] = -np.inf
    _add_up(in_groups, bets["staked"], bets["paid"], bets["time"], nested, sums)
    main = main_bet_luck(risks, bets, in_groups, nested)
    _add_measure(in_groups, main, nested, (MAIN, MAIN_VARIANCE, MAIN_UP, MAIN_DOWN), sums)
    if "outcome" in bets:
        signs = sign_luck(risks, bets, in_groups, nested)
        _add_measure(in_groups, signs, nested, (SIGN, SIGN_VARIANCE, SIGN_UP, SIGN_DOWN), sums)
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
def _add_up(
    bets: GroupedBets, staked: Array, paid: Array, time: Array, nested: bool, sums: Floats
) -> None:
    """Adds each bet's money, and each wager's luck, to the sums of its group."""
    order, rank, lasts, wagers = bets
    for at in range(len(order)):
        sums[group_of(rank[at]), STAKED] += staked[order[at]]
        sums[group_of(rank[at]), PAID] += paid[order[at]]
    played, last_round = wagers.shape[1] > WAGER_STEPS, -1
    # What this round has added so far to the groups before, where they are nested.
    had_rounds = had_steps = had_money = had_variance = 0.0
    had_gain = had_gain_variance = had_loss = had_loss_variance = 0.0
    for wager in range(len(wagers)):
        at = lasts[wager]
        group, row = group_of(rank[at]), order[at]
        if round_of(rank[at]) != last_round:
            had_rounds = had_steps = had_money = had_variance = 0.0
            had_gain = had_gain_variance = had_loss = had_loss_variance = 0.0
        money, variance = wagers[wager, WAGER_LUCK], wagers[wager, WAGER_VARIANCE]
        up, down = wagers[wager, WAGER_UP], wagers[wager, WAGER_DOWN]
        sd = math.sqrt(max(variance, 0.0))
        steps, gain_size, loss_size = 1.0, max(sd, up), max(sd, down)
        if played:
            steps = wagers[wager, WAGER_STEPS]
            gain_size = loss_size = wagers[wager, WAGER_SIZE]
        # A hedge that leaves no risk would otherwise magnify its rounding errors.
        per_gain, per_loss = (1 / gain_size, 1 / loss_size) if sd > 1 else (0.0, 0.0)
        gain, gain_variance = money * per_gain, variance * per_gain**2
        loss, loss_variance = -money * per_loss, variance * per_loss**2
        gain_reach, loss_reach = up * per_gain, down * per_loss
        if wagers.shape[1] > CLIPPED_LUCK:
            gain, gain_variance = wagers[wager, CLIPPED_LUCK], wagers[wager, CLIPPED_SD] ** 2
            loss, loss_variance = -gain, gain_variance
            gain_reach, loss_reach = wagers[wager, CLIPPED_UP], wagers[wager, CLIPPED_DOWN]
        sums[group, ROUNDS] += 1 - had_rounds
        sums[group, STEPS] += steps - had_steps
        sums[group, MONEY] += money - had_money
        sums[group, VARIANCE] += variance - had_variance
        sums[group, GAIN] += gain - had_gain
        sums[group, GAIN_VARIANCE] += gain_variance - had_gain_variance
        sums[group, LOSS] += loss - had_loss
        sums[group, LOSS_VARIANCE] += loss_variance - had_loss_variance
        sums[group, UP], sums[group, DOWN] = max(sums[group, UP], up), max(sums[group, DOWN], down)
        sums[group, GAIN_REACH] = max(sums[group, GAIN_REACH], gain_reach)
        sums[group, LOSS_REACH] = max(sums[group, LOSS_REACH], loss_reach)
        if time[row]:
            sums[group, LAST] = max(sums[group, LAST], time[row])
            sums[group, BEFORE] = max(sums[group, BEFORE], -time[row])
        if nested:
            had_rounds, had_steps, had_money, had_variance = 1.0, steps, money, variance
            had_gain, had_gain_variance = gain, gain_variance
            had_loss, had_loss_variance = loss, loss_variance
            last_round = round_of(rank[at])


@kernel
def _add_measure(
    bets: GroupedBets, wagers: Floats, nested: bool, slots: tuple[int, int, int, int], sums: Floats
) -> None:
    """Adds a further measure of each wager's luck to its group. `slots` are for the sum, its
    variance, and its reach up and down."""
    _, rank, lasts, _ = bets
    total, variance, up, down = index(slots[0]), index(slots[1]), index(slots[2]), index(slots[3])
    last_round, had_luck, had_variance = -1, 0.0, 0.0
    for wager in range(len(wagers)):
        at = lasts[wager]
        group, goes_on = group_of(rank[at]), nested & (round_of(rank[at]) == last_round)
        luck, spread = wagers[wager, WAGER_LUCK], wagers[wager, WAGER_VARIANCE]
        sums[group, total] += luck - had_luck * goes_on
        sums[group, variance] += spread - had_variance * goes_on
        sums[group, up] = max(sums[group, up], wagers[wager, WAGER_UP])
        sums[group, down] = max(sums[group, down], wagers[wager, WAGER_DOWN])
        last_round, had_luck, had_variance = round_of(rank[at]), luck, spread
