"""There is one way to each pocket."""

from games.odds import Theory
from games.roulette.rules import Roulette


def theory(table: Roulette) -> Theory:
    return Theory(dict.fromkeys(table.pockets, 1), 36 + table.zeros)
