"""A logged round of Caribbean Stud or 5 Card Stud."""

import numpy as np

from games.log_spec import LogSpec
from games.model import Model
from games.showdown import Showdown
from games.showdown_log import poker_log, poker_referee
from games.stud.engine import dealer_for
from games.stud.luck import luck_with
from games.stud.rules import Stud
from games.stud.strategy import FOLD, RAISE

_ACE_AND_FACES = [0, 10, 11, 12]


def log_spec(table: Stud, model: Model[Showdown]) -> LogSpec:
    strategy = model.theory.strategy
    raises = np.full_like(strategy["decisions"], RAISE)
    always = dealer_for(table, {**strategy, "decisions": raises})
    unless_high_card_shows = raises.copy()
    unless_high_card_shows[:, _ACE_AND_FACES] = FOLD
    return poker_log(
        model,
        table.HAND,
        poker_referee(model, table.HAND, dealer_for(table, strategy), always, shows=True),
        chosen=("ante",),
        luck=luck_with(table),
        poor_play={**strategy, "decisions": unless_high_card_shows},
        beside={"jackpot": ("ante",)},
    )
