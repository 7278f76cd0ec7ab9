"""Multipliers and cash-out points to force on a client's engine."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal

import numpy as np

from games.crash.rules import ONE, Band, Crash, spell_point
from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRound, ForcedRounds, Lists
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Subject, Trait
from games.model import Model
from games.referee import Side
from rng.arrays import Array

_EVERY_POINT_TO = 1000
"""Most hundredths have no exact float, and an engine that uses floats errs on only some."""
_SIDES = ("is under", "equals", "is over")
_SIDE, _NEAR = Subject("the multiplier {} the cash-out point"), Subject("they are 0.01 apart")
_AT = Subject("the multiplier {} a cash-out point of {}", False)
_POINT, _RESULT = Subject("the cash-out point is {}"), Subject("the multiplier is {}")
_HIGH = Subject("the cash-out point is {} or more", is_bound=True)
_NO_FORMULA = "How the engine turns a random number into a multiplier. Each request gave it one."


def _text(hundredths: int) -> str:
    return f"{hundredths // ONE}.{hundredths % ONE:02}"


def forcing_spec(table: Crash, model: Model[Band]) -> ForcingSpec:
    cap, bets = table.highest, [each.bet for each in model.settlements]
    edges = {band.low for band in model.outcomes} | {cap - 1, *range(_EVERY_POINT_TO + 1)}
    points = sorted(each for each in edges if ONE < each <= cap)
    beside = [(n, n + step) for n in points for step in (-1, 0, 1) if n + step <= cap]

    def forced(points: Array, results: Array) -> ForcedRounds:
        # Every bet wins on the highest outcome and loses on the lowest, whatever its point.
        won = results >= points
        rounds = ForcedRounds.dealt(
            Lists.of_rows(results[:, None]), np.where(won, len(model.outcomes) - 1, 0), 1
        )
        terms = Lists.of_rows(points[:, None])
        return replace(rounds, terms=terms, bet=np.zeros(len(won), int), returned=points * won)

    def cases(chooser: Chooser) -> ForcedRounds:
        ends = [(point, result) for point in points for result in (ONE, cap)]
        return forced(*np.array(beside + ends).T)

    def at_random(chooser: Chooser, count: int) -> ForcedRounds:
        points, results = ((ONE << 30) // (1 + chooser.many(1 << 30, count)) for _ in range(2))
        return forced(points.clip(ONE + 1, cap), results.clip(ONE, cap))

    def another_ticket(chooser: Chooser, round: ForcedRound) -> ForcedRound:
        (other,) = forced(np.array([chooser.one_of(points)]), np.array(round.deal))
        return other

    def spell(round: ForcedRound) -> str:
        return f"cash-out at {_text(round.terms[0])}x, multiplier {_text(round.deal[0])}x"

    def logged_traits(logged: Mapping[Side, bytes]) -> Iterator[Trait]:
        if all(logged.values()):
            sides = logged["player"], logged["dealer"]
            yield from _traits(*(int(ONE * Decimal(each.decode())) for each in sides))

    return ForcingSpec(
        cases=cases,
        at_random=at_random,
        rules=[
            Rule(
                "Multipliers just under, at and just over a cash-out point",
                [_AT(_SIDES[1 + result - point], _text(point)) for point, result in beside],
            )
        ],
        every_outcome=False,
        traits=lambda round: _traits(round.terms[0], round.deal[0]),
        logged_traits=logged_traits,
        spell=spell,
        value_text=_text,
        terms=lambda point: {"cash_out": _text(point[0])},
        another_ticket=another_ticket,
        own_bets=(bets[0],),
        returned_for=ONE,
        not_sent=tuple(bets[1:]),
        not_covered=(_NO_FORMULA,),
    )


def _traits(point: int, result: int) -> Iterator[Trait]:
    side = _SIDES[1 + (result > point) - (result < point)]
    yield from (_SIDE(side), _POINT(_text(point)), _RESULT(_text(result)))
    yield from (_HIGH(spell_point(10**power)) for power in range(3, len(str(point))))
    if abs(result - point) <= 1:
        yield from (_AT(side, _text(point)), *([_NEAR()] if result != point else []))
