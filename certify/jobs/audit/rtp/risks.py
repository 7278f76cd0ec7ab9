"""How far chance can move each bet, and the bets of one group on one round together."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from certify.columns import Columns, order_by
from certify.jobs.audit.rtp.nets import Nets
from certify.jobs.money import bets_among
from games.model import Model
from rng.arrays import Array, Floats
from rng.jit import index, inline, kernel

SD, TURNS, RISE, FALL, EXPECTED = range(5)
"""The slots of a bet's own `risk`, where hands are played: its luck's standard deviation, steps,
and largest step up and down; and what it was expected to pay, as it was played. Where a game
gives clipped figures, four more follow: their luck, standard deviation and largest steps."""
REACH_UP, REACH_DOWN = range(2)
WAGER_LUCK, WAGER_VARIANCE, WAGER_UP, WAGER_DOWN, WAGER_STEPS, WAGER_SIZE = range(6)
"""The slots of a wager: its residual, that residual's variance, and its reach up and down. Only
where hands are played are there the last two: its steps, and a size known before the deal."""
CLIPPED_LUCK, CLIPPED_SD, CLIPPED_UP, CLIPPED_DOWN = range(6, 10)
"""Further slots of a wager, per unit staked, where its bets have clipped figures."""
_GROUP_BITS = 24
_FEW_OUTCOMES = 256
_MOST_MOVES = 16


class Risks(NamedTuple):
    """Per unit of initial stake."""

    rtp: Floats
    residual: Floats
    """By bet and outcome: what is returned, less the RTP's share of what is staked."""
    covariance: Floats
    reach: Floats
    """By bet: the largest residual up, and down."""
    size: Floats
    """By bet: its standard deviation, or zero if it is placed after the first cards."""
    by_variance: Array
    """By bet: its place among the bets, from the least `size` up."""
    nets: Nets
    """They are zero for a bet whose outcome could decide whether it is settled at all."""


@lru_cache(maxsize=8)
def risks(model: Model) -> Risks:
    chances, count = model.probabilities, len(model.settlements)
    rtp = np.array([float(model.exact(each).rtp) for each in model.settlements])
    residual, offered = np.zeros((count, len(chances))), np.ones(count)
    for i, each in enumerate(model.settlements):
        if not model.jackpot_on(each):
            by_line = [float(line.returned) - rtp[i] * float(line.staked) for line in each.lines]
            residual[i] = np.array([*by_line, 0])[each.line_of] * (chances > 0)
            offered[i] = chances[each.line_of >= 0].sum()
    # Not by BLAS, whose rounding depends on how many threads a worker gives it.
    covariance = np.einsum("ik,jk->ij", residual * chances, residual)
    sds = np.sqrt(np.diag(covariance) / offered)
    if model.log.own_hands or model.log.tickets:
        # Hands that share a dealer or a draw depend on each other, at the worst perfectly.
        covariance = np.outer(sds, sds)
    reach = np.column_stack([residual.max(1), -residual.min(1)])
    early = [each.bet not in model.log.limits.halves for each in model.settlements]
    size = sds * early
    # Rounded, so that bets which are alike keep the table's order on every machine.
    by_variance = np.argsort(np.argsort(size.round(9), kind="stable"))
    closable = bets_among(model, model.log.limits.closes_after)
    always_settled = (size > 0) & ~closable & [e.line_of.min() >= 0 for e in model.settlements]
    nets = Nets.of((residual + rtp[:, None] - 1) * always_settled[:, None], chances)
    return Risks(rtp, residual, covariance, reach, size, by_variance, nets)


class GroupedBets(NamedTuple):
    """The bets by round, and within a round by group. A group's bets on one round rise and fall
    together, and are called a wager."""

    order: Array
    """The bets' rows, in that order."""
    rank: Array
    """For each of `order`: the round and the group, for `round_of` and `group_of`."""
    lasts: Array
    """By wager: the place in `order` of its last bet."""
    wagers: Floats
    """By wager and slot."""


def grouped(
    risks: Risks, bets: Columns, groups: Array, nested: bool = False, tight: bool = False
) -> tuple[Array, GroupedBets]:
    """With the groups that occur, in order. `bets` are in order of `round`.

    A `nested` wager also holds its round's bets of the groups before. A `tight` reach allows for
    bets that cannot win together, if the game has few enough outcomes to try them all.
    """
    present, rank, is_sorted = _ranked(groups, bets["round"])
    order = np.arange(len(rank), dtype=np.uint32)
    if not is_sorted and not _sort_nearby(rank, order):
        again = order_by(rank, rank)
        order, rank = order[again], rank[again]
    columns = order, rank, bets["bet"], bets["stake"], bets["residual"]
    if "risk" in bets:
        lasts, wagers = _played_wagers(*columns, bets["risk"], risks.size, nested)
    else:
        tight = tight and risks.residual.shape[1] <= _FEW_OUTCOMES
        lasts, wagers = _wagers(*columns, risks, nested, tight)
    return present, GroupedBets(order, rank, lasts, wagers)


@inline
def round_of(rank: int) -> int:
    """The high bits of a rank."""
    return rank >> _GROUP_BITS


@inline
def group_of(rank: int) -> int:
    """The low bits of a rank: the place of the bet's group among those that occur."""
    return index(rank & (1 << _GROUP_BITS) - 1)


@kernel
def _ranked(groups: Array, rounds: Array) -> tuple[Array, Array, bool]:
    """The groups that occur, each bet's rank, and whether the ranks are in order. Groups lie
    close, so they are not sorted."""
    low = high = groups[0] if len(groups) else 0
    for row in range(len(groups)):
        low, high = min(low, groups[row]), max(high, groups[row])
    present, rank = np.zeros(high - low + 1, np.int64), np.empty(len(groups), np.int64)
    for row in range(len(groups)):
        present[index(groups[row] - low)] = 1
    places, last, falls = np.cumsum(present) - 1, -1, 0
    for row in range(len(groups)):
        rank[row] = new = rounds[row] << _GROUP_BITS | places[index(groups[row] - low)]
        last, falls = new, falls + (new < last)
    return np.flatnonzero(present) + low, rank, falls == 0


@kernel
def _sort_nearby(rank: Array, order: Array) -> bool:
    """Sorts both by `rank`, stably, by insertion. It stops and returns False if a row has far to
    go. A row's first move is made by arithmetic, since the processor could not foresee a branch."""
    for row in range(1, len(rank)):
        at, here = index(row - 1), index(row)
        before, new, swap = rank[at], rank[here], np.int64(order[at]) - np.int64(order[here])
        swap *= new < before
        lower, lower_row = min(before, new), order[at] - swap
        rank[here], order[here] = max(before, new), order[here] + swap
        place = row - 1
        while place and rank[index(place - 1)] > lower:
            rank[index(place)], order[index(place)] = (
                rank[index(place - 1)],
                order[index(place - 1)],
            )
            place -= 1
        rank[index(place)], order[index(place)] = lower, lower_row
        if row - place > _MOST_MOVES:
            return False
    return True


@kernel
def _wagers(
    order: Array,
    rank: Array,
    bet: Array,
    stake: Array,
    residual: Floats,
    risks: Risks,
    nested: bool,
    tight: bool,
) -> tuple[Array, Floats]:
    """The `lasts` and `wagers`, where the risk follows from the stakes. A wager's variance is
    stakes x covariance x stakes, and its reach is the sum of each bet's.

    Most wagers are one bet or two, and for those the sums are written out.
    """
    by_outcome, covariance, reach = risks.residual, risks.covariance, risks.reach
    lasts, wagers = np.empty(len(order), np.uint32), np.empty((len(order), WAGER_STEPS))
    held, kinds = np.zeros(len(reach)), np.empty(len(reach), np.uint8)
    results = np.empty(by_outcome.shape[1])
    found = first = unheld = count = 0
    held_luck = 0.0
    for at in range(len(order)):
        following = rank[at + 1] if at + 1 < len(order) else -1
        if following == rank[at]:
            continue
        opener, closer = order[index(first)], order[at]
        a, b, x, y = bet[opener], bet[closer], float(stake[opener]), float(stake[closer])
        luck, variance = residual[opener], x * x * covariance[a, a]
        up, down = x * reach[a, REACH_UP], x * reach[a, REACH_DOWN]
        if at == first + 1 and a != b and not tight:
            luck += residual[closer]
            variance += x * y * covariance[a, b]
            variance += y * x * covariance[b, a]
            variance += y * y * covariance[b, b]
            up, down = up + y * reach[b, REACH_UP], down + y * reach[b, REACH_DOWN]
        elif at > first:
            for place in range(unheld, at + 1):
                row = order[index(place)]
                if stake[row] and not held[bet[row]]:
                    kinds[index(count)] = bet[row]
                    count += 1
                held[bet[row]] += stake[row]
                held_luck += residual[row]
            luck, variance, up, down, unheld = held_luck, 0.0, 0.0, 0.0, at + 1
            for i in range(count):
                a = kinds[i]
                up += held[a] * reach[a, REACH_UP]
                down += held[a] * reach[a, REACH_DOWN]
                for j in range(count):
                    variance += held[a] * held[kinds[j]] * covariance[a, kinds[j]]
            if tight and count > 1:
                results[:] = 0
                for i in range(count):
                    a, x = kinds[i], held[kinds[i]]
                    for outcome in range(len(results)):
                        results[outcome] += x * by_outcome[a, outcome]
                up = down = 0.0
                for outcome in range(len(results)):
                    up, down = max(up, results[outcome]), max(down, -results[outcome])
        wager = index(found)
        wagers[wager, WAGER_LUCK], wagers[wager, WAGER_VARIANCE] = luck, variance
        wagers[wager, WAGER_UP], wagers[wager, WAGER_DOWN], lasts[wager] = up, down, at
        found += 1
        if not nested or round_of(following) != round_of(rank[at]):
            for i in range(count):
                held[kinds[i]] = 0
            first, unheld, count, held_luck = at + 1, at + 1, 0, 0.0
    return lasts[:found], wagers[:found]


@kernel
def _played_wagers(
    order: Array,
    rank: Array,
    bet: Array,
    stake: Array,
    residual: Floats,
    own_risk: Floats,
    sizes: Floats,
    nested: bool,
) -> tuple[Array, Floats]:
    """The `lasts` and `wagers`, where hands are played. Each bet brings its `own_risk`, and a
    wager's bets are taken to move as one."""
    clipped, found = np.zeros(own_risk.shape[1] - EXPECTED - 1), 0
    lasts = np.empty(len(order), np.uint32)
    wagers = np.empty((len(order), CLIPPED_LUCK + len(clipped)))
    luck = sd = up = down = steps = size = late_size = 0.0
    for at in range(len(order)):
        row = order[at]
        luck, sd, steps = luck + residual[row], sd + own_risk[row, SD], steps + own_risk[row, TURNS]
        up, down = up + own_risk[row, RISE], down + own_risk[row, FALL]
        size, late_size = size + stake[row] * sizes[bet[row]], late_size + stake[row]
        for slot in range(len(clipped)):
            clipped[slot] += own_risk[row, EXPECTED + 1 + slot]
        following = rank[at + 1] if at + 1 < len(order) else -1
        if following == rank[at]:
            continue
        wager = index(found)
        wagers[wager, WAGER_LUCK], wagers[wager, WAGER_VARIANCE] = luck, sd * sd
        wagers[wager, WAGER_UP], wagers[wager, WAGER_DOWN], lasts[wager] = up, down, at
        wagers[wager, WAGER_STEPS], wagers[wager, WAGER_SIZE] = steps, size or late_size
        for slot in range(len(clipped)):
            wagers[wager, CLIPPED_LUCK + slot] = clipped[slot] / max(late_size, 1.0)
        found += 1
        if not nested or round_of(following) != round_of(rank[at]):
            clipped[:] = 0
            luck = sd = up = down = steps = size = late_size = 0.0
    return lasts[:found], wagers[:found]
