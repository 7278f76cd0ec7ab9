"""A logged spin."""

import numpy as np

from games.odds import Strategy
from games.referee import Breach, Hands, Referee, Ruling, lengths, settled
from games.roulette.rules import OUTCOMES, Roulette


def referee(table: Roulette, strategy: Strategy) -> Referee:
    def judge(hands: Hands) -> Ruling:
        off = (lengths(hands.player) != 1) | (hands.player[:, 0] >= len(OUTCOMES))
        pockets = np.where(off[:, None], 0, hands.player[:, :1])
        breaches = [Breach("impossible-draw", "The result is not a pocket of the wheel", off)]
        return Ruling(settled(pockets, breaches), breaches, pockets[:, 0], pockets)

    return Referee(judge, table.shape, ("result",))
