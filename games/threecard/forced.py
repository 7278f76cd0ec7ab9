"""Rounds of Three Card Poker to force on a client's engine."""

import numpy as np

from games.forcing.spec import ForcingSpec
from games.model import Model
from games.showdown import Showdown
from games.showdown_forced import poker_forcing
from games.threecard.engine import dealer_for, value
from games.threecard.rules import HANDS, ThreeCardPoker


def forcing_spec(table: ThreeCardPoker, model: Model[Showdown]) -> ForcingSpec:
    always = dealer_for(table, {"lowest_play": np.zeros(1, int)})
    return poker_forcing(model, table.HAND, HANDS, value, always)
