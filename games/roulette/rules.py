"""Roulette's table and its bets. An outcome is the pocket."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field, StrictInt

from games.bets import Bet, plain_bet
from games.table import Table
from rng.shape import Shape

DOUBLE_ZERO = 37
POCKET_NAMES = (*map(str, range(DOUBLE_ZERO)), "00")
_NUMBERS = range(1, 37)
_RED = frozenset({1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36})
_ZERO_SPLITS = {
    1: [(0, 1), (0, 2), (0, 3)],
    2: [(0, DOUBLE_ZERO), (0, 1), (0, 2), (DOUBLE_ZERO, 2), (DOUBLE_ZERO, 3)],
}
_TRIOS = {1: [(0, 1, 2), (0, 2, 3)], 2: [(0, 1, 2), (0, DOUBLE_ZERO, 2), (DOUBLE_ZERO, 2, 3)]}
"""Both are by the number of zeros. With two, 0 lies above 1 and 2, and 00 above 2 and 3."""
_AMERICAN = {"title": "American Roulette", "pays.first-four": None, "pays.top-line": 6}


class Roulette(Table):
    EQUIPMENT_KEYS = frozenset({"zeros"})

    zeros: Annotated[StrictInt, Field(ge=1, le=2)] = 1

    @classmethod
    def usual_keys(cls, shipped: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        return {**shipped, **_AMERICAN} if given.get("zeros") == 2 else dict(shipped)

    @property
    def pockets(self) -> range:
        return range(len(_NUMBERS) + self.zeros)

    @property
    def shape(self) -> Shape:
        return Shape(len(self.pockets))


def describe(pocket: int) -> str:
    colour = "red" if pocket in _RED else "black" if pocket in _NUMBERS else "green"
    return f"{POCKET_NAMES[pocket]} {colour}"


def bets(table: Roulette) -> list[Bet[int]]:
    def on(name: str, pockets: Iterable[int]) -> Bet[int]:
        return plain_bet(name, table.pays[name.partition(":")[0]], frozenset(pockets).__contains__)

    def inside(kind: str, *pockets: int) -> Bet[int]:
        return on(f"{kind}:{'-'.join(POCKET_NAMES[each] for each in pockets)}", pockets)

    # The cloth has twelve rows of three, so n + 1 lies beside n and n + 3 below it.
    row_starts = _NUMBERS[::3]
    with_neighbour = [n for n in _NUMBERS if n % 3]
    splits = [(n, n + 1) for n in with_neighbour] + [(n, n + 3) for n in _NUMBERS[:-3]]
    return [
        on("red", _RED),
        on("black", set(_NUMBERS) - _RED),
        on("odd", _NUMBERS[::2]),
        on("even", _NUMBERS[1::2]),
        on("low", _NUMBERS[:18]),
        on("high", _NUMBERS[18:]),
        *(on(f"dozen:{n + 1}", _NUMBERS[12 * n : 12 * n + 12]) for n in range(3)),
        *(on(f"column:{n + 1}", _NUMBERS[n::3]) for n in range(3)),
        *(inside("straight", n) for n in table.pockets),
        *(inside("split", *pair) for pair in [*_ZERO_SPLITS[table.zeros], *sorted(splits)]),
        *(inside("street", n, n + 1, n + 2) for n in row_starts),
        *(inside("trio", *pockets) for pockets in _TRIOS[table.zeros]),
        *(inside("corner", n, n + 1, n + 3, n + 4) for n in with_neighbour if n < 33),
        on("first-four", range(4))
        if table.zeros == 1
        else on("top-line", [*range(4), DOUBLE_ZERO]),
        *(inside("six-line", *range(n, n + 6)) for n in row_starts[:-1]),
    ]
