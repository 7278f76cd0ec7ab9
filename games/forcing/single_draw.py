"""For a game whose round is one spin or throw, with few enough results to force them all."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from games.forcing.rounds import ForcedRounds, Lists
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Subject, Trait
from rng.arrays import Array

if TYPE_CHECKING:
    from games.model import Model

_RESULT = Subject("the result is {}")


def single_draw_forcing(
    model: "Model",
    outcomes_of: Callable[[Array], Array],
    first_value: int = 0,
    value_text: Callable[[int], str] | None = None,
) -> ForcingSpec:
    """`outcomes_of` takes draws that count from 0."""
    (shape,) = model.draws
    every = np.array(list(product(range(shape.size), repeat=shape.per_draw)), np.uint8)

    def forced(draws: Array) -> ForcedRounds:
        deals = Lists.of_rows(draws + first_value)
        return ForcedRounds.dealt(deals, outcomes_of(draws), shape.per_draw)

    def result(values: Sequence[int]) -> Trait:
        return _RESULT("-".join(map(value_text or str, values)))

    return ForcingSpec(
        cases=lambda chooser: forced(every),
        at_random=lambda chooser, count: forced(chooser.draws(shape, count)),
        rules=[Rule("Every result", [result(each) for each in (every + first_value).tolist()])]
        if shape.per_draw > 1
        else (),
        traits=lambda round: [result(round.deal)] if shape.per_draw > 1 else (),
        facts=model.facts,
        spell=lambda round: model.spell(bytes(round.deal)),
        value_text=value_text,
    )
