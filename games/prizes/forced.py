"""Rows of a prize table to force on a client's engine."""

import numpy as np

from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRounds, Lists
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Subject
from games.model import Model
from games.prizes.rules import PrizeRows
from rng.arrays import Array

_ROW = Subject("row {} is drawn")
_NO_WEIGHTS = "Whether the engine draws each row by its weight. Each request named the row."


def forcing_spec(rows: PrizeRows, model: Model[int]) -> ForcingSpec:
    possible = np.flatnonzero(rows.weights > 0)

    def forced(chosen: Array) -> ForcedRounds:
        return ForcedRounds.dealt(Lists.of_rows(chosen[:, None] + 1), rows.outcomes[chosen], 1)

    def at_random(chooser: Chooser, count: int) -> ForcedRounds:
        return forced(possible[chooser.many(len(possible), count)])

    return ForcingSpec(
        cases=lambda chooser: forced(possible),
        at_random=at_random,
        rules=[Rule("Every row of the table", [_ROW(row + 1) for row in possible.tolist()])],
        every_outcome=False,
        traits=lambda round: [_ROW(round.deal[0])],
        spell=lambda round: f"row {round.deal[0]:,}",
        not_covered=(_NO_WEIGHTS,),
    )
