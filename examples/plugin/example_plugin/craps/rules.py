"""The table, the ways in which a round can end, and the bets."""

from fractions import Fraction
from typing import NamedTuple

from certify.plugins import Bet, Line, Shape, Table

THROW = Shape(size=6, per_draw=2)
NATURALS, CRAPS, POINTS = (7, 11), (2, 3, 12), (4, 5, 6, 8, 9, 10)
MOST_THROWS = 127
"""A stored deal holds 255 bytes. Fair dice need more in under one round of 10^16."""


class Craps(Table):
    """A field here would be a further key of the table file."""


class Decision(NamedTuple):
    come_out: int
    passes: bool


OUTCOMES = (
    *(Decision(total, True) for total in NATURALS + POINTS),
    *(Decision(total, False) for total in CRAPS + POINTS),
)


def bets(table: Craps) -> list[Bet[Decision]]:
    lose = Line("lose", Fraction(-1))

    def pass_line(decision: Decision) -> Line:
        return Line("win", table.pays["pass"]) if decision.passes else lose

    def dont_pass(decision: Decision) -> Line:
        if decision.come_out == 12:
            return Line("tie", Fraction(0))
        return lose if decision.passes else Line("win", table.pays["dont-pass"])

    return [Bet("pass", pass_line), Bet("dont-pass", dont_pass)]


def describe(decision: Decision) -> str:
    return f"come-out {decision.come_out}, {'pass' if decision.passes else 'miss'}"


def spell(faces: bytes) -> str:
    return " ".join(f"{a}-{b}" for a, b in zip(faces[::2], faces[1::2], strict=True))
