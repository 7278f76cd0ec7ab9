"""A logged round of Three Card Poker."""

import numpy as np

from games.cards import DECK
from games.odds import Strategy
from games.referee import Referee
from games.showdown_log import COLUMNS, ROLES, judge_with
from games.threecard.engine import engine
from games.threecard.luck import luck_with
from games.threecard.rules import ThreeCardPoker
from rng.shape import Shape


def referee(table: ThreeCardPoker, strategy: Strategy) -> Referee:
    always = engine(table, {"lowest_play": np.zeros(1, int)})
    judge = judge_with(table.HAND, engine(table, strategy), always, shows=False)
    shape = Shape(DECK, 2 * table.HAND, 1)
    # A fold forfeits Pair Plus, so that too hangs on the player.
    chosen = ("ante", "pair-plus")
    return Referee(judge, shape, COLUMNS, roles=ROLES, chosen=chosen, luck=luck_with(table))
