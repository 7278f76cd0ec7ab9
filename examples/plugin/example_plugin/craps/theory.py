"""The exact chance of each outcome. It shares no logic with the engine."""

from certify.plugins import Theory
from example_plugin.craps.rules import OUTCOMES, POINTS, Decision

_SCALE = 990
"""A point is made or missed in 9, 10 or 11 ways. This makes all of its chances whole numbers."""


def _ways_to_throw(total: int) -> int:
    return 6 - abs(total - 7)


def _weight(decision: Decision) -> int:
    come_out, seven = _ways_to_throw(decision.come_out), _ways_to_throw(7)
    if decision.come_out not in POINTS:
        return come_out * _SCALE
    return come_out * _SCALE * (come_out if decision.passes else seven) // (come_out + seven)


def theory() -> Theory:
    return Theory({each: _weight(each) for each in OUTCOMES}, total=36 * _SCALE, counted=False)
