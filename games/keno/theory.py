"""Counts the sets of balls that give each outcome: the multivariate hypergeometric law."""

import math
from itertools import pairwise

from games.keno.rules import Keno, outcomes
from games.odds import Theory


def theory(table: Keno) -> Theory:
    sizes = [high - low for low, high in pairwise([0, *table.picks, table.balls])]
    ways = {}
    for catches in outcomes(table):
        hits = [high - low for low, high in pairwise([0, *catches, table.drawn])]
        if hits[-1] >= 0 and (count := math.prod(map(math.comb, sizes, hits))):
            ways[catches] = count
    return Theory(ways, math.comb(table.balls, table.drawn))
