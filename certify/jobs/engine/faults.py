"""Splits an engine's wrong rounds into faults, and names each by what its rounds share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from certify.jobs.engine.exchange import (
    NO_MAIN_BET,
    OVER_LIMIT,
    OVER_SHARED_LIMIT,
    STANDS,
    UNDER_LIMIT,
    Checked,
)
from certify.jobs.money import Money, pay_table
from certify.jobs.naming import SharedTraits, shared_traits
from certify.jobs.naming.trait_table import TraitTable, round_traits
from games.facts import any_of
from games.forcing.rounds import ForcedRounds
from games.forcing.traits import Subject, Trait
from games.model import Model
from rng.arrays import Array

MISDEAL = "wrong-draw"
_REFUSALS = {
    UNDER_LIMIT: "A stake under the minimum is not handed back",
    OVER_LIMIT: "A stake over the maximum is not handed back",
    NO_MAIN_BET: "A side bet with no main bet is not handed back",
    OVER_SHARED_LIMIT: "Bets that together pass their limit are all settled",
}
_BET, _LINE = Subject("the bet is {}"), Subject("it ends as {}")
_STAKE, _SMALL, _LARGE = (
    Subject(words, is_bound=True)
    for words in ("the stake is {} or more", "the stake is under {}", "the payout is {} or more")
)
_ROUNDED, _HALF = Subject("the payout needs rounding")(), Subject("the payout falls half way")()
_ODD, _WINS = Subject("the stake is not a whole amount")(), Subject("it wins")()
_CAPPED, _ALONE = Subject("the cap applies")(), Subject("it is the only bet")()
_BESIDE, _TWICE = Subject("there is also a bet on {}"), Subject("another bet has the same name")()
_SEVERAL, _LATER = Subject("the round has several bets")(), Subject("it is not the first bet")()
_MOSTLY, _NEARLY_ALWAYS, _MOST_BESIDE = 0.5, 0.8, 4


@dataclass(frozen=True)
class NamedFault:
    kind: str
    summary: str
    rounds: Array
    bets: Array
    """Places among the rounds and the bets that were checked. The bets are the mispaid ones."""


def named_faults(model: Model, checked: Checked, traits: TraitTable) -> Iterator[NamedFault]:
    requests, left = checked.exchange.requests, checked.mispaid.copy()
    of_round, deals = requests.of_round, _deal_numbers(requests.rounds)
    for standing, summary in _REFUSALS.items():
        if len(bets := np.flatnonzero(left & (requests.standing == standing))):
            yield NamedFault("over-limit", summary, np.unique(of_round[bets]), bets)
    left &= requests.standing == STANDS
    tables = [(traits, _weights(deals, checked.wrong))]
    for shared in shared_traits(tables, checked.misdealt, ~checked.wrong, misdealt=True):
        # A wrong draw can leave the number of cards right, and then shows only in the payouts.
        explains = shared.conditions and shared.precision >= _MOSTLY
        rounds = shared.wrong | (shared.holds & checked.wrong & ~checked.misdealt & bool(explains))
        bets = np.flatnonzero(left & rounds[of_round])
        left[bets] = False
        yield NamedFault(MISDEAL, _misdeal(model, checked, shared), np.flatnonzero(rounds), bets)
    if (tickets := requests.tickets) is not None:
        traits, deals = TraitTable.of(round_traits(model, tickets)), _deal_numbers(tickets)
    yield from _mispayments(model, checked, traits, deals, left)


def _mispayments(
    model: Model, checked: Checked, traits: TraitTable, deals: Array, wrong: Array
) -> Iterator[NamedFault]:
    """Each family of bets is taken by itself, and those with the same name are then joined. But
    where no payout is out by more than a unit, the cause lies in the money and not in the deal."""
    requests, money = checked.exchange.requests, Money.of(model.table)
    settled_on, gaps = requests.settled_on[1], checked.exchange.payouts - checked.due
    families = np.array([each.family for each in model.settlements])[requests.bets.values]
    gross = [*dict.fromkeys(families[wrong & (np.abs(gaps) > money.unit)].tolist())]
    slight = [*dict.fromkeys(families[wrong & ~np.isin(families, gross)].tolist())]
    right, by_words = ~checked.mispaid & (requests.standing == STANDS), dict[str, list[Array]]()
    for own in filter(None, [*([each] for each in gross), slight]):
        rows = np.flatnonzero(np.isin(families, own) & (wrong | right))
        keys = deals[settled_on[rows]] * len(model.settlements) + requests.bets.values[rows]
        once = _weights(keys, wrong[rows])
        # Where one deal is both right and wrong, the stakes tell, and each of them counts.
        mixed = np.isin(keys, keys[wrong[rows]]) & np.isin(keys, keys[right[rows]])
        of_bets = TraitTable.of(_bet_traits(model, checked, rows)), np.where(mixed, 1, once)
        tables = [(traits[settled_on[rows]], once), of_bets]
        by = f"by up to {money.spell(money.unit)}, " if own is slight else ""
        for shared in shared_traits(tables, wrong[rows], right[rows]):
            by_words.setdefault(by + _when(shared), []).append(rows[shared.wrong])
    for words, parts in by_words.items():
        names = [*dict.fromkeys(families[bets := np.concatenate(parts)])]
        names[3:] = [f"{len(names) - 3} more"] if len(names) > 4 else names[3:]
        low, high = gaps[bets].min(), gaps[bets].max()
        way = "too much" if low > 0 else "too little" if high < 0 else "wrongly"
        summary = f"A bet on {any_of(names)} is paid {way} {words}"
        yield NamedFault("wrong-payout", summary, np.unique(requests.of_round[bets]), bets)


def _deal_numbers(rounds: ForcedRounds) -> Array:
    """By round. Rounds that differ only in their bets have the same."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(str(each), len(numbers)) for each in rounds], np.int64)


def _weights(keys: Array, wrong: Array) -> Array:
    """Items that have one key, and are all right or all wrong, weigh 1 together."""
    _, places, counts = np.unique(2 * keys + wrong, return_inverse=True, return_counts=True)
    return 1 / counts[places]


def _when(shared: SharedTraits) -> str:
    nearly_always = shared.precision >= _NEARLY_ALWAYS
    if shared.conditions:
        return f"{'when' if nearly_always else 'in some rounds where'} {shared.in_words()}"
    return "in most rounds" if nearly_always else "in rounds that share no trait"


def _misdeal(model: Model, checked: Checked, shared: SharedTraits) -> str:
    rounds, used = checked.exchange.requests.rounds, checked.exchange.used
    lacking = np.sign(rounds.least_used - used)[shared.wrong]
    way = int(lacking[0]) if lacking.min() == lacking.max() else 0
    for rule in shared.conditions if shared.precision >= _MOSTLY else ():
        if way and rule.subject.takes == way:
            others = [each.in_words() for each in shared.conditions if each is not rule]
            words = rule.in_words(rule.subject.opposite)
            words += f", when {', and '.join(others)}" if others else ""
            return words[0].upper() + words[1:]
    count = {1: "too few", -1: "too many", 0: "the wrong number of"}[way]
    return f"The engine takes {count} {model.forcing.values} {_when(shared)}"


def _bet_traits(model: Model, checked: Checked, rows: Array) -> Iterator[Iterator[Trait]]:
    requests, money, pays = checked.exchange.requests, Money.of(model.table), pay_table(model)
    names, beside = [each.bet for each in model.settlements], requests.bets.tolist()
    steps = [digit * money.unit * 10**power for power in range(1, 12) for digit in (1, 2, 5)]
    spelt = {step: money.spell(step, 0) for step in steps}
    of_round = requests.of_round.tolist()
    uncapped = pays.exact(requests.stakes, checked.dues.line)[0]

    def of(
        row: int, bet: int, stake: int, exact: int, inexact: bool, line: int, before_cap: int
    ) -> Iterator[Trait]:
        yield _BET(names[bet])
        yield from () if model.own_wins else [_LINE(f"'{pays.lines[line].name}'")]
        yield from (_STAKE(spelt[step]) for step in steps if stake >= step)
        yield from (_SMALL(spelt[step]) for step in steps[:9] if stake < step)
        yield from (_LARGE(spelt[step]) for step in steps if exact >= step)
        yield from [_WINS] if exact > stake * pays.staked[line] else ()
        yield from [_ROUNDED] if inexact or exact % money.unit else ()
        yield from [_HALF] if 2 * (exact % money.unit) == money.unit else ()
        yield from [_ODD] if stake % money.one else ()
        yield from [_CAPPED] if model.table.cap and exact < before_cap else ()
        if len(others := beside[of_round[row]]) == 1:
            yield _ALONE
        elif model.forcing.another_ticket:
            yield _SEVERAL
            yield from [_TWICE] if others.count(bet) > 1 else ()
            yield from [_LATER] if row and of_round[row - 1] == of_round[row] else ()
        elif len(names) <= _MOST_BESIDE**2 or len(others) <= _MOST_BESIDE:
            yield from (_BESIDE(names[other]) for other in others if other != bet)

    columns = requests.bets.values, requests.stakes, *checked.dues, uncapped
    return map(of, rows.tolist(), *(each[rows].tolist() for each in columns))
