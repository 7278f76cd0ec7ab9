"""Counts the orders in which three dice can show each set of faces."""

from games.odds import Theory
from games.sicbo.rules import OUTCOMES, SicBo

_ORDERS_BY_DISTINCT_FACES = {1: 1, 2: 3, 3: 6}


def theory(table: SicBo) -> Theory:
    return Theory({dice: _ORDERS_BY_DISTINCT_FACES[len(set(dice))] for dice in OUTCOMES}, 6**3)
