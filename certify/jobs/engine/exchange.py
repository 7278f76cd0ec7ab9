"""What was asked of an engine, what it answered, and what was due."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from certify.jobs.money import RULES, Money, bets_among, capped, in_proportion, pay_table
from games.forcing.rounds import ForcedRounds, Lists, end_to_end
from games.model import Model
from games.table import Rounding
from rng.arrays import Array

STANDS, UNDER_LIMIT, OVER_LIMIT, NO_MAIN_BET, OVER_SHARED_LIMIT = range(5)
"""What must become of a bet. All but the first are to be handed back."""


@dataclass(frozen=True)
class Requests:
    rounds: ForcedRounds
    bets: Lists
    """By round: places among the model's settlements."""
    stakes: Array
    standing: Array
    """These two are by bet. Amounts are those of `Money`."""
    tickets: ForcedRounds | None = None
    """By bet, if a round's bets differ in their terms: the round as it is for that bet."""

    def __len__(self) -> int:
        return len(self.rounds)

    @property
    def of_round(self) -> Array:
        """By bet."""
        return np.arange(len(self)).repeat(np.diff(self.bets.starts))

    @property
    def settled_on(self) -> tuple[ForcedRounds, Array]:
        """Rounds, and for each bet the place of the one that has its terms and its outcome."""
        if self.tickets is None:
            return self.rounds, self.of_round
        return self.tickets, np.arange(len(self.tickets))

    def any_bet(self, chosen: Array) -> Array:
        """By round: whether it has one of the `chosen` bets."""
        return np.bincount(self.of_round[chosen], minlength=len(self)) > 0

    def tickets_of(self, bets: Array | slice = slice(None)) -> ForcedRounds:
        rounds, places = self.settled_on
        return rounds[places[bets]]

    def bets_in(self, places: Array) -> Array:
        """The places of these rounds' bets."""
        return Lists(np.arange(len(self.stakes)), self.bets.starts)[places].values

    def __getitem__(self, places: Array) -> "Requests":
        own = self.bets_in(places)
        tickets = None if self.tickets is None else self.tickets[own]
        by_round = self.rounds[places], self.bets[places]
        return Requests(*by_round, self.stakes[own], self.standing[own], tickets)


@dataclass(frozen=True)
class Exchange:
    requests: Requests
    numbers: Array
    used: Array
    """These two are by round."""
    payouts: Array
    """By bet."""

    def __getitem__(self, places: Array) -> "Exchange":
        payouts = self.payouts[self.requests.bets_in(places)]
        return Exchange(self.requests[places], self.numbers[places], self.used[places], payouts)


def as_taken(exchange: Exchange) -> Exchange:
    """Allows for an engine's own choice of what to refuse. It may refuse all of a round's bets if
    one is wrong, and it may keep one of two that only together pass a limit."""
    requests, of_round = exchange.requests, exchange.requests.of_round
    standing, back = requests.standing.copy(), exchange.payouts == requests.stakes

    def any_of_its_round(marked: Array) -> Array:
        return requests.any_bet(marked).take(of_round)

    shared, stands = standing == OVER_SHARED_LIMIT, standing == STANDS
    standing[stands & any_of_its_round(~stands) & ~any_of_its_round(~back)] = OVER_LIMIT
    standing[shared & ~back & any_of_its_round(shared & back)] = STANDS
    return replace(exchange, requests=replace(requests, standing=standing))


def joined_requests(parts: Sequence[Requests]) -> Requests:
    stakes, standing = map(
        np.concatenate, zip(*((each.stakes, each.standing) for each in parts), strict=True)
    )
    rounds, bets = end_to_end([e.rounds for e in parts]), Lists.joined([e.bets for e in parts])
    if all(each.tickets is None for each in parts):
        return Requests(rounds, bets, stakes, standing)
    return Requests(rounds, bets, stakes, standing, end_to_end([e.tickets_of() for e in parts]))


def side_by_side(parts: Sequence[Requests]) -> Requests:
    """The parts have the same deals. Each round gets the bets of them all."""
    every, of_round = joined_requests(parts), np.concatenate([each.of_round for each in parts])
    order = np.argsort(of_round, kind="stable")
    bets = Lists.sized(every.bets.values[order], np.bincount(of_round))
    by_bet = every.stakes[order], every.standing[order], every.tickets_of(order)
    return Requests(parts[0].rounds, bets, *by_bet)


def joined(parts: Sequence[Exchange]) -> Exchange:
    columns = zip(*((each.numbers, each.used, each.payouts) for each in parts), strict=True)
    return Exchange(joined_requests([e.requests for e in parts]), *map(np.concatenate, columns))


class Dues(NamedTuple):
    """By bet."""

    exact: Array
    """Before rounding."""
    inexact: Array
    line: Array
    """A place in the model's `pay_table`."""


def dues_of(model: Model, requests: Requests) -> Dues:
    pays, spec, (rounds, of_round) = pay_table(model), model.forcing, requests.settled_on
    bets, stakes = requests.bets.values, requests.stakes
    line = pays.lines_of(bets, rounds.outcome[of_round])
    exact, inexact = pays.exact(stakes, line)
    if spec.returned_for:
        own = bets_among(model, spec.own_bets)[bets]
        returned = rounds.returned[of_round[own]]
        exact[own], inexact[own] = in_proportion(stakes[own], returned, spec.returned_for)
    if model.table.cap:
        exact, inexact = capped(model, bets, stakes * pays.staked[line], exact, inexact)
    stands = requests.standing == STANDS
    return Dues(np.where(stands, exact, stakes), inexact & stands, line)


def rounding_of(model: Model, exchange: Exchange) -> tuple[Rounding, ...]:
    """The table's own rule, or else those that explain the most payouts. There is only one, unless
    the payouts cannot tell them apart."""
    if model.table.rounding:
        return (model.table.rounding,)
    fits = Money.of(model.table).fitting(exchange.payouts, *dues_of(model, exchange.requests)[:2])
    explained = [np.count_nonzero(fits >> bit & 1) for bit in range(len(RULES))]
    best = [rule for rule, count in zip(RULES, explained, strict=True) if count == max(explained)]
    return tuple(sorted(best, key=lambda rule: rule == "none"))


@dataclass(frozen=True)
class Checked:
    """An exchange beside the referee's ruling."""

    exchange: Exchange
    dues: Dues
    due: Array
    mispaid: Array
    """These two are by bet."""
    misdealt: Array
    wrong: Array
    """These two are by round."""

    @classmethod
    def of(cls, model: Model, exchange: Exchange, rules: Sequence[Rounding]) -> "Checked":
        requests, money, used = exchange.requests, Money.of(model.table), exchange.used
        dues, rounds = dues_of(model, requests), requests.rounds
        fits = money.fitting(exchange.payouts, dues.exact, dues.inexact)
        mispaid = fits & sum(1 << RULES.index(rule) for rule in rules) == 0
        # An engine may deal nothing, or deal as usual, in a round whose bets it refuses.
        played = requests.any_bet(requests.standing == STANDS)
        misdealt = played & ((used < rounds.least_used) | (used > rounds.most_used))
        wrong = misdealt | requests.any_bet(mispaid)
        due = money.rounded(rules[0], dues.exact, dues.inexact)
        return cls(exchange, dues, due, mispaid, misdealt, wrong)
