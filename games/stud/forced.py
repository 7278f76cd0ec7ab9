"""Rounds of stud to force on a client's engine. Each has a meter of its own."""

from dataclasses import replace

import numpy as np

from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRounds, Lists, end_to_end, first_of_each
from games.forcing.spec import ForcingSpec
from games.model import Model
from games.showdown import Showdown
from games.showdown_forced import poker_forcing
from games.stud.engine import dealer_for, value
from games.stud.rules import HANDS, Stud
from games.stud.strategy import RAISE

_MOST_ON_TOP = 50_000_000
"""Cents, above the least meter that can pay every prize."""
_HIGH_METERS = (10**8, 3 * 10**8, 10**9)
"""Each prize is also won with so many cents more."""
_NO_METER = (
    "How the engine keeps the jackpot's meter from round to round. Each request gave it one, of up "
    "to about ten million. An audit of a log checks that."
)


def forcing_spec(table: Stud, model: Model[Showdown]) -> ForcingSpec:
    strategy = model.theory.strategy
    raises = np.full_like(strategy["decisions"], RAISE)
    always = dealer_for(table, {**strategy, "decisions": raises})
    spec = poker_forcing(model, table.HAND, HANDS, value, always)
    if not (terms := model.jackpot):
        return spec
    least = max(terms.seed, *(prize.cents for prize in terms.prizes.values())) + terms.to_meter

    def with_meters(chooser: Chooser, rounds: ForcedRounds, more: int = 0) -> ForcedRounds:
        meters = least + more + chooser.many(_MOST_ON_TOP, len(rounds))
        won = np.zeros(len(rounds), int)
        for code, prize in terms.prizes.items():
            hits = rounds.outcome == code
            won[hits] = [prize.cents or int(meter * prize.share) for meter in meters[hits].tolist()]
        return replace(rounds, terms=Lists.of_rows(meters[:, None]), returned=won)

    def cases(chooser: Chooser) -> ForcedRounds:
        rounds = spec.cases(chooser)
        firsts = first_of_each(rounds.outcome)
        winning = rounds[firsts[np.isin(rounds.outcome[firsts], [*terms.prizes])]]
        high = (with_meters(chooser, winning, more) for more in _HIGH_METERS)
        return end_to_end([with_meters(chooser, rounds), *high])

    return replace(
        spec,
        cases=cases,
        at_random=lambda chooser, count: with_meters(chooser, spec.at_random(chooser, count)),
        terms=lambda meter: {"meter": f"{meter[0] // 100}.{meter[0] % 100:02}"},
        own_bets=(terms.bet,),
        returned_for=terms.stake,
        not_covered=(_NO_METER,),
    )
