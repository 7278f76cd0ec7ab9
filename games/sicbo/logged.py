"""A logged throw."""

import re

import numpy as np

from games.log_columns import numbers_in, spell_result
from games.log_spec import DealColumn, LogSpec, outcome_law, wins_of_bets
from games.model import Model
from games.referee import Breach, Hands, Ruling, lengths, settled
from games.sicbo.engine import dealer_for
from games.sicbo.rules import FACES, Dice, SicBo


def log_spec(table: SicBo, model: Model[Dice]) -> LogSpec:
    play = dealer_for(table, {})

    def referee(hands: Hands) -> Ruling:
        dice = hands.player[:, :3] - np.uint8(1)
        off = (lengths(hands.player) != 3) | (dice >= len(FACES)).any(axis=1)
        dice[off] = 0
        outcomes = play(dice).outcomes
        breaches = [Breach("impossible-draw", "The result is not three dice of 1 to 6", off)]
        return Ruling(settled(outcomes, breaches), breaches, outcomes[:, 0], dice)

    return LogSpec(
        columns=(DealColumn("result", "player", _dice, (None, *map(str, FACES))),),
        referee=referee,
        spell=spell_result,
        law=outcome_law(model, wins_of_bets(model)),
        draw=table.shape,
        draw_name="dice",
        first_value=1,
        write=lambda rounds, strategy: {"player": rounds.deals},
    )


def _dice(text: str) -> list[int]:
    """
    >>> _dice("256"), _dice("2-5-6")
    ([2, 5, 6], [2, 5, 6])
    """
    return numbers_in(" ".join(text) if re.fullmatch(r"\d{3}", text) else text, "2 5 6")
