"""Which rules the chosen rounds reached. It is counted from the rounds that the engine answered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from certify.jobs.engine.exchange import (
    NO_MAIN_BET,
    OVER_LIMIT,
    OVER_SHARED_LIMIT,
    STANDS,
    UNDER_LIMIT,
    Checked,
    Requests,
    dues_of,
)
from certify.jobs.engine.stakes import limits_of
from certify.jobs.money import Money, pay_table
from certify.jobs.naming.trait_table import TraitTable
from games.model import Model
from reports.engine import CaseCount, RuleCoverage
from rng.arrays import Array

_MOST_LISTED, _MOST_NAMED, _MOST_FAMILIES = 90, 10, 16
_STAKES = (
    *("the least stake", "the greatest stake", "a payout under half a unit from whole"),
    *("a payout of just half a unit", "a payout over half a unit from whole", "a capped payout"),
    *("a stake under the minimum", "a stake over the maximum", "no main bet beside it"),
    "stakes that only together pass a limit",
)


@dataclass(frozen=True)
class RuleCounts:
    """The arrays are by case."""

    title: str
    names: Sequence[str]
    rounds: Array
    wrong: Array
    certain: bool = True

    def summary(self) -> RuleCoverage:
        counts = zip(self.names, self.rounds.tolist(), self.wrong.tolist(), strict=True)
        return RuleCoverage(
            title=self.title,
            cases=len(self.names),
            reached=np.count_nonzero(self.rounds),
            wrong=np.count_nonzero(self.wrong),
            certain=self.certain,
            not_reached=[self.names[n] for n in np.flatnonzero(self.rounds == 0)[:_MOST_NAMED]],
            listed=[CaseCount(title=a, rounds=b, wrong=c) for a, b, c in counts]
            if len(self.names) <= _MOST_LISTED
            else [],
        )


def rule_counts(
    model: Model, planned: Requests, checked: Checked, traits: TraitTable
) -> Iterator[RuleCounts]:
    """`checked` and `traits` start with those of the `planned` rounds that were answered."""
    requests, spec = checked.exchange.requests, model.forcing
    chosen = checked.exchange.numbers <= len(planned)
    of_bets = chosen[requests.of_round]
    stood = requests.any_bet(requests.standing == STANDS)
    counts = [np.append(traits.counts(chosen & e), 0) for e in (stood, checked.wrong)]
    places = {trait: place for place, trait in enumerate(traits.traits)}
    for rule in spec.rules:
        own = [places.get(each, -1) for each in rule.cases]
        names = [*map(str, rule.cases)]
        yield RuleCounts(rule.title, names, counts[0][own], counts[1][own], rule.certain)
    if spec.every_outcome:
        codes = np.flatnonzero(model.ways)
        yield RuleCounts(
            "Every outcome, with every bet",
            [model.describe(model.outcomes[code]) for code in codes.tolist()],
            *_counted(requests.rounds.outcome, codes, chosen & stood, checked.wrong),
        )
    if not model.own_wins:
        yield from _lines(model, checked, of_bets & (requests.standing == STANDS))
    rows, keys = _stake_cases(model, planned)
    bets, kinds = np.divmod(wanted := np.unique(keys), len(_STAKES))
    yield RuleCounts(
        "Stakes that test rounding and limits",
        [f"{model.settlements[b].bet}: {_STAKES[k]}" for b, k in zip(bets, kinds, strict=True)],
        *_counted(
            keys, wanted, rows < of_bets.sum(), np.isin(rows, np.flatnonzero(checked.mispaid))
        ),
    )


def _counted(keys: Array, wanted: Array, played: Array, wrong: Array) -> tuple[Array, Array]:
    def count(among: Array) -> Array:
        return np.bincount(keys[among], minlength=wanted.max() + 1)[wanted]

    return count(played), count(played & wrong)


def _lines(model: Model, checked: Checked, played: Array) -> Iterator[RuleCounts]:
    pays, by_family = pay_table(model), dict[str, dict[int, str]]()
    met = checked.dues.line[played]
    apart = len({each.family for each in model.settlements}) <= _MOST_FAMILIES
    for place in np.flatnonzero(limits_of(model).sent).tolist():
        bet, of_outcome = model.settlements[place], pays.line_of[place, :-1]
        lines = np.union1d(of_outcome[model.ways > 0], np.intersect1d(met, of_outcome))
        title = f"Every result of a bet on {bet.family}" if apart else "Every result of every bet"
        own = {n: f"{bet.bet}: {pays.lines[n].name}" for n in lines[lines >= 0].tolist()}
        by_family.setdefault(title, {}).update(own)
    for title, names in by_family.items():
        counts = _counted(checked.dues.line, np.array([*names]), played, checked.mispaid)
        yield RuleCounts(title, [*names.values()], *counts)


def _stake_cases(model: Model, requests: Requests) -> tuple[Array, Array]:
    """Each bet's place, once for every one of _STAKES that it is a case of, and a key for that."""
    limits, unit, dues = limits_of(model), Money.of(model.table).unit, dues_of(model, requests)
    bets, units, stands = requests.bets.values, requests.stakes // unit, requests.standing == STANDS
    half = np.sign(2 * (dues.exact % unit) + dues.inexact - unit)
    odd = (dues.exact % unit > 0) | dues.inexact
    uncapped = pay_table(model).exact(requests.stakes, dues.line)[0]
    kinds = [units == limits.least[bets], units == limits.most[bets]]
    kinds += [odd & (half == side) for side in (-1, 0, 1)]
    kinds += [stands & (dues.exact < uncapped) & bool(model.table.cap)]
    refusals = UNDER_LIMIT, OVER_LIMIT, NO_MAIN_BET, OVER_SHARED_LIMIT
    kind, rows = np.nonzero(kinds + [requests.standing == each for each in refusals])
    return rows, bets[rows] * len(_STAKES) + kind
