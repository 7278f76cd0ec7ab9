"""A logged round of Three Card Poker."""

import numpy as np

from games.log_spec import LogSpec
from games.model import Model
from games.showdown import Showdown
from games.showdown_log import poker_log, poker_referee
from games.threecard.engine import dealer_for
from games.threecard.luck import luck_with
from games.threecard.rules import ThreeCardPoker


def log_spec(table: ThreeCardPoker, model: Model[Showdown]) -> LogSpec:
    best = dealer_for(table, model.theory.strategy)
    always = dealer_for(table, {"lowest_play": np.zeros(1, int)})
    return poker_log(
        model,
        table.HAND,
        poker_referee(table.HAND, best, always, shows=False),
        chosen=("ante", "pair-plus"),  # a fold forfeits Pair Plus, so that too hangs on the player
        luck=luck_with(table),
        poor_play={"lowest_play": np.array([14, 4, 2])},  # only from an ace up
        beside={},
    )
