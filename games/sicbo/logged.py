"""A logged throw."""

import numpy as np

from games.odds import Strategy
from games.referee import Breach, Hands, Referee, Ruling, lengths, settled
from games.sicbo.engine import engine
from games.sicbo.rules import FACES, SicBo


def referee(table: SicBo, strategy: Strategy) -> Referee:
    play = engine(table, strategy)

    def judge(hands: Hands) -> Ruling:
        dice = hands.player[:, :3] - np.uint8(1)
        off = (lengths(hands.player) != 3) | (dice >= len(FACES)).any(axis=1)
        dice[off] = 0
        outcomes = play(dice).outcomes
        breaches = [Breach("impossible-draw", "The result is not three dice of 1 to 6", off)]
        return Ruling(settled(outcomes, breaches), breaches, outcomes[:, 0], dice)

    return Referee(judge, table.shape, ("result",))
