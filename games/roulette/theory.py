"""There is one way to each pocket."""

from games.odds import Theory
from games.roulette.rules import Roulette


def theory(table: Roulette) -> Theory:
    return Theory(dict.fromkeys(range(37), 1), 37)
