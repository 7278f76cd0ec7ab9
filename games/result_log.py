"""The log spec of a game whose log tells each round in one `result` column. Plug-ins use it."""

from collections.abc import Callable, Sequence

import numpy as np

from games.bets import Outcome
from games.cards import NO_CARD
from games.log_columns import spell_result
from games.log_spec import DealColumn, LogSpec, outcome_law, wins_of_bets
from games.model import Model
from games.odds import codes
from games.referee import Breach, Hands, Ruling, lengths, settled


def result_log(
    model: Model[Outcome],
    *,
    parse: Callable[[str], Sequence[int]],
    outcome_of: Callable[[Sequence[int]], Outcome | None],
    longest: int,
    first_value: int = 0,
) -> LogSpec:
    """For a game with one result for all players, in which they make no choices.

    Args:
        model: The one that `make_log` is given. Its draws must all have one shape.
        parse: From a cell to every value that was drawn in the round, in order. For a cell that it
            cannot read, it raises ValueError with the rest of a sentence: "is not a throw."
        outcome_of: From those values to the outcome, or to None if the rules do not allow such a
            round. It gets only whole draws, at least one, of values that are in range.
        longest: The most values that a round can have.
        first_value: What the log calls the lowest value, such as 1 for dice.
    """
    table, shape, code_of = model.table, model.draws[0], codes(model.outcomes)
    if len(model.draws) > 1 or table.seat_count > 1 or table.shares_shoes:
        raise ValueError("result_log needs draws of one shape, and one result for all players")
    if not 0 <= first_value <= NO_CARD - shape.size or len(code_of) > 1 << 16:
        raise ValueError("result_log needs values from 0 to 254, and at most 65,536 outcomes")

    def can_be_drawn(values: Sequence[int]) -> bool:
        if not values or len(values) % shape.per_draw:
            return False
        draws = np.array(values).reshape(-1, shape.per_draw) - first_value
        if draws.min() < 0 or draws.max() >= shape.size:
            return False
        return not shape.copies or all(np.bincount(draw).max() <= shape.copies for draw in draws)

    def referee(hands: Hands) -> Ruling:
        rows = hands.player[:, : max(shape.per_draw, int(lengths(hands.player).max()))]
        whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel()
        distinct, of_hand = np.unique(whole, return_inverse=True)
        drawn, allowed = np.zeros((2, len(distinct)), bool)
        dealt = np.zeros(len(distinct), np.int32)
        for at, row in enumerate(distinct.tolist()):
            values = list(row.rstrip(bytes([NO_CARD])))
            drawn[at] = can_be_drawn(values)
            if drawn[at] and (outcome := outcome_of(values)) is not None:
                allowed[at], dealt[at] = True, code_of[outcome]
        drawn, allowed, dealt = drawn[of_hand], allowed[of_hand], dealt[of_hand]
        breaches = [
            Breach("impossible-draw", "The result holds values that cannot be drawn", ~drawn),
            Breach("wrong-draw", "The result is no round that the rules allow", drawn & ~allowed),
        ]
        first = np.where(drawn[:, None], rows[:, : shape.per_draw] - np.uint8(first_value), 0)
        return Ruling(settled(dealt[:, None], breaches), breaches, dealt, first.astype(np.uint8))

    return LogSpec(
        columns=(DealColumn("result", "player", parse),),
        width=(max(longest, shape.per_draw) // 8 + 1) * 8,
        referee=referee,
        breaches=("wrong-draw",),
        spell=spell_result,
        law=outcome_law(model, wins_of_bets(model)),
        draw=shape,
        draw_name="first draws",
        first_value=first_value,
    )
