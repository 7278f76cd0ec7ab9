"""A logged round of Caribbean Stud or 5 Card Stud."""

import numpy as np

from games.cards import DECK
from games.odds import Strategy
from games.referee import Referee
from games.showdown_log import COLUMNS, ROLES, judge_with
from games.stud.engine import engine
from games.stud.luck import luck_with
from games.stud.rules import Stud
from games.stud.strategy import RAISE
from rng.shape import Shape


def referee(table: Stud, strategy: Strategy) -> Referee:
    always = engine(table, {**strategy, "decisions": np.full_like(strategy["decisions"], RAISE)})
    judge = judge_with(table.HAND, engine(table, strategy), always, shows=True)
    shape = Shape(DECK, 2 * table.HAND, 1)
    return Referee(
        judge,
        shape,
        COLUMNS,
        roles=ROLES,
        beside={"jackpot": ("ante",)},
        chosen=("ante",),
        luck=luck_with(table),
    )
