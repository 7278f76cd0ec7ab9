"""A multiplier reaches x, from 1.01 up to the cap, just when u is at most rtp / x."""

import math
from fractions import Fraction

from games.crash.rules import ONE, Crash, bands
from games.odds import Theory


def theory(table: Crash) -> Theory:
    def reaches(point: int) -> Fraction:
        if point > table.highest:
            return Fraction(0)
        return table.rtp * ONE / point if point > ONE else Fraction(1)

    chances = {band: reaches(band.low) - reaches(band.high + 1) for band in bands(table)}
    total = math.lcm(*(chance.denominator for chance in chances.values()))
    return Theory({band: int(chance * total) for band, chance in chances.items()}, total, False)
