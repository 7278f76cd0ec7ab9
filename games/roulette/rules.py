"""Roulette's table and its bets. An outcome is the pocket."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt

from games.bets import LOSE, Bet, Line, plain_bet
from games.facts import Fact
from games.table import Table
from rng.shape import Shape

DOUBLE_ZERO, TRIPLE_ZERO = 37, 38
POCKET_NAMES = (*map(str, range(DOUBLE_ZERO)), "00", "000")
_NUMBERS = range(1, 37)
_RED = frozenset({1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36})
_ZERO_SPLITS = {
    1: [(0, 1), (0, 2), (0, 3)],
    2: [(0, DOUBLE_ZERO), (0, 1), (0, 2), (DOUBLE_ZERO, 2), (DOUBLE_ZERO, 3)],
}
_TRIOS = {1: [(0, 1, 2), (0, 2, 3)], 2: [(0, 1, 2), (0, DOUBLE_ZERO, 2), (DOUBLE_ZERO, 2, 3)]}
"""Both are by the number of zeros. With two, 0 lies above 1 and 2, and 00 above 2 and 3. With
three, 000 lies above 0 and 00."""
_ZERO_SPLITS[3] = [*_ZERO_SPLITS[2], (0, TRIPLE_ZERO), (DOUBLE_ZERO, TRIPLE_ZERO)]
_TRIOS[3] = [*_TRIOS[2], (0, DOUBLE_ZERO, TRIPLE_ZERO)]
_OTHER_WHEELS: dict[str, dict[str, Any]] = {
    "2": {"title": "American Roulette", "pays.first-four": None, "pays.top-line": 6},
    "3": {"title": "Triple-Zero Roulette", "pays.first-four": None, "pays.top-line": 5},
}
_HALF_BACK = Line("zero", Fraction(-1, 2))


class Roulette(Table):
    EQUIPMENT_KEYS = frozenset({"zeros"})
    PAY_KEYS = Table.PAY_KEYS | {"zero_rule"}

    zeros: Annotated[StrictInt, Field(ge=1, le=3)] = 1
    zero_rule: Literal["lose", "la-partage"] = "lose"

    @classmethod
    def usual_keys(cls, shipped: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        return {**shipped, **_OTHER_WHEELS.get(str(given.get("zeros")), {})}

    @property
    def pockets(self) -> range:
        return range(len(_NUMBERS) + self.zeros)

    @property
    def shape(self) -> Shape:
        return Shape(len(self.pockets))


def _colour(pocket: int) -> str:
    return "red" if pocket in _RED else "black" if pocket in _NUMBERS else "green"


def describe(pocket: int) -> str:
    return f"{POCKET_NAMES[pocket]} {_colour(pocket)}"


def facts(table: Roulette) -> list[Fact[int]]:
    def of_numbers(
        name: str, values: Sequence[int | str], place: Callable[[int], int]
    ) -> Fact[int]:
        return Fact(
            name,
            f"the {name}",
            (*values, "zero"),
            lambda pocket: values[place(pocket - 1)] if pocket in _NUMBERS else "zero",
        )

    return [
        Fact("pocket", "the pocket", POCKET_NAMES[: len(table.pockets)], POCKET_NAMES.__getitem__),
        Fact("colour", "the colour", ("red", "black", "green"), _colour),
        of_numbers("parity", ("odd", "even"), lambda n: n % 2),
        of_numbers("half", ("low", "high"), lambda n: n // 18),
        of_numbers("dozen", (1, 2, 3), lambda n: n // 12),
        of_numbers("column", (1, 2, 3), lambda n: n % 3),
    ]


def bets(table: Roulette) -> list[Bet[int]]:
    def on(name: str, pockets: Iterable[int]) -> Bet[int]:
        return plain_bet(name, table.pays[name.partition(":")[0]], frozenset(pockets).__contains__)

    def even_money(name: str, pockets: Iterable[int]) -> Bet[int]:
        usual, zero = on(name, pockets), _HALF_BACK if table.zero_rule == "la-partage" else LOSE
        return Bet(name, lambda pocket: usual.settle(pocket) if pocket in _NUMBERS else zero)

    def inside(kind: str, *pockets: int) -> Bet[int]:
        return on(f"{kind}:{'-'.join(POCKET_NAMES[each] for each in pockets)}", pockets)

    # The cloth has twelve rows of three, so n + 1 lies beside n and n + 3 below it.
    row_starts = _NUMBERS[::3]
    with_neighbour = [n for n in _NUMBERS if n % 3]
    splits = [(n, n + 1) for n in with_neighbour] + [(n, n + 3) for n in _NUMBERS[:-3]]
    return [
        even_money("red", _RED),
        even_money("black", set(_NUMBERS) - _RED),
        even_money("odd", _NUMBERS[::2]),
        even_money("even", _NUMBERS[1::2]),
        even_money("low", _NUMBERS[:18]),
        even_money("high", _NUMBERS[18:]),
        *(on(f"dozen:{n + 1}", _NUMBERS[12 * n : 12 * n + 12]) for n in range(3)),
        *(on(f"column:{n + 1}", _NUMBERS[n::3]) for n in range(3)),
        *(inside("straight", n) for n in table.pockets),
        *(inside("split", *pair) for pair in [*_ZERO_SPLITS[table.zeros], *sorted(splits)]),
        *(inside("street", n, n + 1, n + 2) for n in row_starts),
        *(inside("trio", *pockets) for pockets in _TRIOS[table.zeros]),
        *(inside("corner", n, n + 1, n + 3, n + 4) for n in with_neighbour if n < 33),
        on("first-four" if table.zeros == 1 else "top-line", [*range(4), *table.pockets[37:]]),
        *(inside("six-line", *range(n, n + 6)) for n in row_starts[:-1]),
    ]
