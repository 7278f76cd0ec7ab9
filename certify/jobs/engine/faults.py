"""Splits an engine's wrong rounds into faults, and names each by what its rounds share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from certify.jobs.engine.exchange import NO_MAIN_BET, OVER_LIMIT, STANDS, UNDER_LIMIT, Checked
from certify.jobs.money import Money, pay_table
from certify.jobs.shared_traits import SharedTraits, TraitTable, shared_traits
from games.facts import any_of
from games.forcing.traits import Subject, Trait
from games.model import Model
from rng.arrays import Array

MISDEAL = "wrong-draw"
_REFUSALS = {
    UNDER_LIMIT: "A stake under the minimum is not handed back",
    OVER_LIMIT: "A stake over the maximum is not handed back",
    NO_MAIN_BET: "A side bet with no main bet is not handed back",
}
_BET, _LINE = Subject("the bet is {}"), Subject("it ends as '{}'")
_STAKE, _SMALL = Subject("the stake is {} or more"), Subject("the stake is under {}")
_NOTE = Subject("{}")
_ROUNDED, _HALF = _NOTE("the payout needs rounding"), _NOTE("the payout falls just half way")
_ODD, _WINS = _NOTE("the stake is not a whole amount"), Subject("it wins")()
_CAPPED, _LARGE = Subject("the cap applies")(), Subject("the payout is {} or more")
_ALONE, _BESIDE = Subject("it is the only bet")(), Subject("there is also a bet on {}")
_MOSTLY, _MOST_BESIDE = 0.5, 4


@dataclass(frozen=True)
class NamedFault:
    kind: str
    summary: str
    rounds: Array
    bets: Array
    """Places among the rounds and the bets that were checked. The bets are the mispaid ones."""


def named_faults(model: Model, checked: Checked, traits: TraitTable) -> Iterator[NamedFault]:
    requests, left = checked.exchange.requests, checked.mispaid.copy()
    of_round = requests.of_round
    for standing, summary in _REFUSALS.items():
        if len(bets := np.flatnonzero(left & (requests.standing == standing))):
            yield NamedFault("over-limit", summary, np.unique(of_round[bets]), bets)
    left &= requests.standing == STANDS
    for shared in shared_traits([traits], checked.misdealt, ~checked.wrong):
        # A wrong draw can leave the number of cards right, and then shows only in the payouts.
        explains = shared.conditions and shared.precision >= _MOSTLY
        rounds = shared.wrong | (shared.holds & checked.wrong & ~checked.misdealt & bool(explains))
        bets = np.flatnonzero(left & rounds[of_round])
        left[bets] = False
        yield NamedFault(MISDEAL, _misdeal(model, checked, shared), np.flatnonzero(rounds), bets)
    by_words: dict[str, list[Array]] = {}
    families = np.array([each.family for each in model.settlements])[requests.bets.values]
    for family in dict.fromkeys(families[left].tolist()):
        rows = np.flatnonzero((families == family) & (left | ~checked.mispaid))
        tables = traits[of_round[rows]], TraitTable.of(_bet_traits(model, checked, rows))
        right = ~left[rows] & (requests.standing[rows] == STANDS)
        for shared in shared_traits(tables, left[rows], right):
            words = f"when {shared.in_words()}" if shared.conditions else _unexplained(shared)
            by_words.setdefault(words, []).append(rows[shared.wrong])
    for words, parts in by_words.items():
        bets = np.concatenate(parts)
        gaps, names = (
            (checked.exchange.payouts - checked.due)[bets],
            [*dict.fromkeys(families[bets])],
        )
        names[3:] = [f"{len(names) - 3} more"] if len(names) > 4 else names[3:]
        way = "too much" if gaps.min() > 0 else "too little" if gaps.max() < 0 else "wrongly"
        summary = f"A bet on {any_of(names)} is paid {way} {words}"
        yield NamedFault("wrong-payout", summary, np.unique(of_round[bets]), bets)


def _unexplained(shared: SharedTraits) -> str:
    return "in nearly every round" if shared.precision > 0.9 else "in rounds that share no trait"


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
    when = f"when {shared.in_words()}" if shared.conditions else _unexplained(shared)
    return f"The engine takes {count} {model.forcing.values} {when}"


def _bet_traits(model: Model, checked: Checked, rows: Array) -> Iterator[Iterator[Trait]]:
    requests, money, pays = checked.exchange.requests, Money.of(model.table), pay_table(model)
    names, beside = [each.bet for each in model.settlements], requests.bets.tolist()
    steps = [digit * money.unit * 10**power for power in range(1, 12) for digit in (1, 2, 5)]
    spelt = {step: money.spell(step, 0) for step in steps}
    uncapped = pays.exact(requests.stakes, checked.dues.line)[0]

    def of(
        round: int, bet: int, stake: int, exact: int, shade: bool, line: int, full: int
    ) -> Iterator[Trait]:
        yield _BET(names[bet])
        yield from () if model.own_wins else [_LINE(pays.lines[line].name)]
        yield from (_STAKE(spelt[step]) for step in steps if stake >= step)
        yield from (_SMALL(spelt[step]) for step in steps[:9] if stake < step)
        yield from (_LARGE(spelt[step]) for step in steps if exact >= step)
        yield from [_WINS] if exact > stake * pays.staked[line] else ()
        yield from [_ROUNDED] if shade or exact % money.unit else ()
        yield from [_HALF] if 2 * (exact % money.unit) == money.unit else ()
        yield from [_ODD] if stake % money.one else ()
        yield from [_CAPPED] if model.table.cap and exact < full else ()
        if len(others := beside[round]) == 1:
            yield _ALONE
        elif len(names) <= _MOST_BESIDE**2 or len(others) <= _MOST_BESIDE:
            yield from (_BESIDE(names[other]) for other in others if other != bet)

    columns = requests.of_round, requests.bets.values, requests.stakes, *checked.dues, uncapped
    return map(of, *(each[rows].tolist() for each in columns))
