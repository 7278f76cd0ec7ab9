"""Roulette's table and its 157 bets. An outcome is the pocket."""

from collections.abc import Iterable

from games.bets import Bet, plain_bet
from games.table import Table
from rng.shape import Shape

OUTCOMES = range(37)
_NUMBERS = range(1, 37)
_RED = frozenset({1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36})


class Roulette(Table):
    @property
    def shape(self) -> Shape:
        return Shape(len(OUTCOMES))


def describe(pocket: int) -> str:
    return f"{pocket} {'green' if pocket == 0 else 'red' if pocket in _RED else 'black'}"


def bets(table: Roulette) -> list[Bet[int]]:
    def on(name: str, pockets: Iterable[int]) -> Bet[int]:
        return plain_bet(name, table.pays[name.partition(":")[0]], frozenset(pockets).__contains__)

    def inside(kind: str, *pockets: int) -> Bet[int]:
        return on(f"{kind}:{'-'.join(map(str, pockets))}", pockets)

    # The cloth has twelve rows of three, so n + 1 lies beside n and n + 3 below it.
    row_starts = _NUMBERS[::3]
    with_neighbour = [n for n in _NUMBERS if n % 3]
    splits = [(0, 1), (0, 2), (0, 3)]
    splits += [(n, n + 1) for n in with_neighbour] + [(n, n + 3) for n in _NUMBERS[:-3]]
    return [
        on("red", _RED),
        on("black", set(_NUMBERS) - _RED),
        on("odd", _NUMBERS[::2]),
        on("even", _NUMBERS[1::2]),
        on("low", _NUMBERS[:18]),
        on("high", _NUMBERS[18:]),
        *(on(f"dozen:{n + 1}", _NUMBERS[12 * n : 12 * n + 12]) for n in range(3)),
        *(on(f"column:{n + 1}", _NUMBERS[n::3]) for n in range(3)),
        *(inside("straight", n) for n in OUTCOMES),
        *(inside("split", *pair) for pair in sorted(splits)),
        *(inside("street", n, n + 1, n + 2) for n in row_starts),
        inside("trio", 0, 1, 2),
        inside("trio", 0, 2, 3),
        *(inside("corner", n, n + 1, n + 3, n + 4) for n in with_neighbour if n < 33),
        on("first-four", range(4)),
        *(inside("six-line", *range(n, n + 6)) for n in row_starts[:-1]),
    ]
