"""The bets and stakes that go with forced rounds. Stakes here are in the table's units of money."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from certify.errors import InputError
from certify.jobs.engine.exchange import (
    NO_MAIN_BET,
    OVER_LIMIT,
    OVER_SHARED_LIMIT,
    STANDS,
    UNDER_LIMIT,
    Requests,
    side_by_side,
)
from certify.jobs.money import Money, has_limits, pay_table
from games.forcing.chooser import Chooser
from games.forcing.rounds import ANY_BET, ForcedRounds, Lists, first_of_each
from games.log_spec import BetLimits
from games.model import Model
from rng.arrays import Array

_GREATEST = 10**7
"""Where the table has no maximum."""
_PLAIN, _MOST_LINES, _MOST_BETS_AT_RANDOM, _NEAR = 100, 256, 3, 4000
_LADDER = [digit * 10**power for power in range(16) for digit in (1, 2, 5)]
_Slip = list[tuple[int, int, int]]
"""A round's bets, each with its stake and what must become of it."""
_AWKWARD = (3, 29, 57, 115, 435, 820, 1999, 100_001, 1_234_567)
"""As floats, some of these cents fall just short of themselves."""


@dataclass(frozen=True)
class StakeLimits:
    """The arrays are by bet."""

    step: int
    sent: Array
    least: Array
    most: Array
    usual_most: Array
    """So that bets with a shared limit can be placed together."""
    main: Array
    """The bet that it needs beside it, or ANY_BET."""
    halves: Array
    fixed: Array
    beside: Array
    """Whether it stands only beside a main bet."""

    def within(self, bets: Array, stakes: Array) -> Array:
        nearest: Array = -(-stakes // self.step) * self.step
        return nearest.clip(self.least[bets], self.usual_most[bets])


@lru_cache(maxsize=8)
def limits_of(model: Model) -> StakeLimits:
    table, spec, names = model.table, model.forcing, [each.bet for each in model.settlements]
    limits, unit = model.log.limits if model.make_log else BetLimits(), table.money_unit
    step, shared, rows = spec.stake_step, limits.shared, []
    for name, bet in zip(names, model.settlements, strict=True):
        least = 1 if name in limits.beside else max(1, math.ceil((table.min_stake or 0) / unit))
        most, sharing = _GREATEST if table.max_stake is None else table.max_stake // unit, 1
        if table.max_stake is None:
            if table.cap:
                most = (table.cap / unit - 1) // max(line.staked for line in bet.lines)
            most = max(most, least, step)
        elif shared and name in shared.bets:
            most, sharing = math.floor(most * shared.share), len(shared.bets)
        if jackpot := model.jackpot_on(bet):
            least = most = math.ceil(Fraction(jackpot.stake, 100) / unit)
        mains = [*limits.beside.get(name, ()), spec.main_bet]
        main = next((names.index(e) for e in mains if e in names and e != name), ANY_BET)
        least, most = -(-least // step) * step, most // step * step
        if least > most // sharing:
            raise InputError(f"{table.name}: its limits leave no stake to try on {name}")
        row = name not in spec.not_sent, least, most, most // sharing, main, name in limits.halves
        rows.append((*row, bool(jackpot), name in limits.beside))
    return StakeLimits(step, *map(np.array, zip(*rows, strict=True)))


def placed(
    model: Model,
    rounds: ForcedRounds,
    of_round: Array,
    bets: Array,
    stakes: Array,
    standing: Array | int = STANDS,
) -> Requests:
    """Drops a bet that its round does not offer, and adds the main bet that a side bet needs."""
    limits, standing = limits_of(model), np.broadcast_to(standing, len(bets))
    needs = np.flatnonzero((limits.main[bets] != ANY_BET) & (standing != NO_MAIN_BET))
    mains = limits.main[bets[needs]]
    wished = np.where(limits.halves[bets[needs]], 2 * stakes[needs], _PLAIN)
    given = np.array([of_round, bets, stakes, standing])
    rows = np.hstack([given, [of_round[needs], mains, limits.within(mains, wished), 0 * needs]])
    rows = rows[:, pay_table(model).lines_of(rows[1], rounds.outcome[rows[0]]) >= 0]
    keys, firsts = np.unique(rows[0] * len(limits.sent) + rows[1], return_index=True)
    of_round, bets, stakes, standing = rows[:, firsts]
    if len(halves := np.flatnonzero(limits.halves[bets])):
        mains = np.searchsorted(keys, keys[halves] - bets[halves] + limits.main[bets[halves]])
        stakes[mains] += (
            stakes[mains] % 2 * np.where(stakes[mains] < limits.most[bets[mains]], 1, -1)
        )
        stakes[halves] = stakes[mains] // 2
    lists = Lists.sized(bets, np.bincount(of_round, minlength=len(rounds)))
    return Requests(rounds, lists, stakes * Money.of(model.table).unit, standing)


def plain_stakes(model: Model, bets: Array, times: Array | int = 1) -> Array:
    return limits_of(model).within(bets, np.full(len(bets), _PLAIN) * times)


def with_every_bet(model: Model, rounds: ForcedRounds) -> Requests:
    """Neighbouring bets have different stakes, so that payouts in the wrong order show."""
    own = rounds.bet[:, None]
    sent = limits_of(model).sent
    of_round, bets = np.nonzero(np.where(own == ANY_BET, sent, own == np.arange(len(sent))))
    return placed(
        model, rounds, of_round, bets, plain_stakes(model, bets, 1 + (of_round + bets) % 5)
    )


def with_random_bets(model: Model, rounds: ForcedRounds, chooser: Chooser) -> Requests:
    limits, sent = limits_of(model), np.flatnonzero(limits_of(model).sent)
    of_round = np.arange(len(rounds)).repeat(1 + chooser.many(_MOST_BETS_AT_RANDOM, len(rounds)))
    count, own = len(of_round), rounds.bet[of_round]
    bets = np.where(own == ANY_BET, sent[chooser.many(len(sent), count)], own)
    least, span = limits.least[bets], (limits.usual_most - limits.least + 1)[bets]
    # Every number of digits is as likely as any other, and half of the stakes are round ones.
    digits = 1 + chooser.many(np.searchsorted(10 ** np.arange(18), span - 1, "right"), count)
    stakes = least + chooser.many(np.minimum(span, 10**digits), count)
    stakes -= stakes % 10 ** (digits - 1) * chooser.many(2, count)
    return placed(model, rounds, of_round, bets, limits.within(bets, stakes))


def stake_tests(model: Model, cases: Requests) -> Requests:
    """Each line of each bet by itself, at stakes that test rounding, size and the limits."""
    pays, of_round, bets = pay_table(model), cases.of_round, cases.bets.values
    lines = pays.lines_of(bets, cases.rounds.outcome[of_round])
    simplest = np.argsort(cases.rounds.most_used[of_round], kind="stable")
    shown, tests = simplest[first_of_each(lines[simplest])], list[tuple[int, _Slip]]()
    for bet in np.unique(bets).tolist():
        own = shown[bets[shown] == bet]
        for at in own[:: -(-len(own) // _MOST_LINES)].tolist():
            place, line = int(of_round[at]), pays.lines[lines[at]]
            returned = line.returned
            if model.forcing.returned_for and model.settlements[bet].bet in model.forcing.own_bets:
                returned = Fraction(int(cases.rounds.returned[place]), model.forcing.returned_for)
            tests += [(place, [(bet, each, STANDS)]) for each in _stakes_for(model, bet, returned)]
            if returned != 1 and line.staked == min(pays.staked[lines[own]]):
                tests += [(place, slip) for slip in _refused_slips(model, bet)]
    rows = np.array([(n, *row) for n, (_, slip) in enumerate(tests) for row in slip])
    return placed(model, cases.rounds[np.array([place for place, _ in tests])], *rows.T)


def with_more_tickets(model: Model, tests: Requests, chooser: Chooser) -> Iterator[Requests]:
    """Where each bet has its own terms: the same tests after another ticket, and before two."""
    if not (another := model.forcing.another_ticket):
        return

    def others() -> Requests:
        rounds = ForcedRounds.of([another(chooser, each) for each in tests.rounds])
        return with_every_bet(model, rounds)

    yield from (side_by_side([others(), tests]), side_by_side([tests, others(), others()]))


def _stakes_for(model: Model, bet: int, returned: Fraction) -> list[int]:
    limits = limits_of(model)
    least, most, step = int(limits.least[bet]), int(limits.most[bet]), limits.step
    wished = limits.within(np.array(bet), np.array([*_LADDER, *_AWKWARD])).tolist()
    by_rounding: dict[tuple[int, int], int] = {}
    for stake in range(least, min(most, least + step * min(2 * returned.denominator, _NEAR)), step):
        whole, part = divmod(stake * returned, 1)
        by_rounding.setdefault((whole % 2, (part > 0) + (2 * part >= 1) + (2 * part > 1)), stake)
    return sorted({least, most, *wished, *by_rounding.values()})


def _refused_slips(model: Model, bet: int) -> Iterator[_Slip]:
    limits = limits_of(model)
    least, most, main = (int(each[bet]) for each in (limits.least, limits.most, limits.main))
    if limits.halves[bet] or not has_limits(model.table):
        return
    outside = [(least - limits.step, UNDER_LIMIT)] if least > limits.step else []
    if model.table.max_stake is not None:
        outside += [(times * most + limits.step, OVER_LIMIT) for times in (1, 9)]
    free = np.flatnonzero(limits.sent & (limits.main == ANY_BET) & ~limits.beside).tolist()
    others = [e for e in free if e != bet] if bet in free and not model.forcing.own_bets else []
    for stake, standing in () if limits.fixed[bet] else outside:
        yield [(bet, stake, standing)]
        for other in others[:1]:
            yield [(other, int(limits.least[other]), STANDS), (bet, stake, standing)]
    sharing = np.flatnonzero(limits.usual_most < limits.most).tolist()
    if bet in sharing and sharing[1:]:
        yield [(each, most, OVER_SHARED_LIMIT) for each in sharing]
    if limits.beside[bet] and main != ANY_BET:
        alone = bet, int(plain_stakes(model, np.array([bet]))[0]), NO_MAIN_BET
        yield from () if model.forcing.main_bet else [[alone]]
        if model.table.max_stake is not None:
            yield [(main, int(limits.most[main]) + limits.step, OVER_LIMIT), alone]
