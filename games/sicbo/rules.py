"""Sic Bo's table and its 50 bets. An outcome is the three faces, lowest first."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, combinations_with_replacement

from games.bets import LOSE, Bet, Line, plain_bet
from games.facts import Fact, true_or_false
from games.table import Table
from rng.shape import Shape

Dice = tuple[int, ...]

FACES = range(1, 7)
OUTCOMES: tuple[Dice, ...] = tuple(combinations_with_replacement(FACES, 3))


class SicBo(Table):
    @property
    def shape(self) -> Shape:
        return Shape(len(FACES), 3)


def describe(dice: Dice) -> str:
    return " ".join(map(str, dice))


def _triple(dice: Dice) -> bool:
    return len(set(dice)) == 1


def _count_of(face: int, name: str) -> Fact[Dice]:
    return Fact(name, f"the number of {name}", range(4), lambda dice: dice.count(face))


FACTS: tuple[Fact[Dice], ...] = (
    Fact("total", "the total", range(3, 19), sum),
    Fact("parity", "the total", ("odd", "even"), lambda dice: ("even", "odd")[sum(dice) % 2]),
    true_or_false("triple", "the dice are a triple", "the dice are no triple", _triple),
    Fact("faces", "the number of different faces", (1, 2, 3), lambda dice: len(set(dice))),
    Fact("lowest", "the lowest die", FACES, lambda dice: dice[0]),
    Fact("middle", "the middle die", FACES, lambda dice: dice[1]),
    Fact("highest", "the highest die", FACES, lambda dice: dice[2]),
    *map(_count_of, FACES, ("ones", "twos", "threes", "fours", "fives", "sixes")),
)


def bets(table: SicBo) -> list[Bet[Dice]]:
    pays = table.pays
    singles = [Line(f"{n} of the dice", pays[f"single.{n}"]) for n in ("one", "two", "three")]

    def on(name: str, wins: Callable[[Dice], bool]) -> Bet[Dice]:
        return plain_bet(name, pays[name if name in pays else name.partition(":")[0]], wins)

    def total(points: int) -> Bet[Dice]:
        return on(f"total:{points}", lambda dice: sum(dice) == points)

    def at_least(kind: str, count: int, face: int) -> Bet[Dice]:
        return on(f"{kind}:{face}", lambda dice: dice.count(face) >= count)

    def both(low: int, high: int) -> Bet[Dice]:
        return on(f"two-dice:{low}-{high}", lambda dice: low in dice and high in dice)

    def single(face: int) -> Bet[Dice]:
        return Bet(f"single:{face}", lambda dice: [LOSE, *singles][dice.count(face)])

    return [
        on("small", lambda dice: sum(dice) <= 10 and not _triple(dice)),
        on("big", lambda dice: sum(dice) >= 11 and not _triple(dice)),
        *map(total, range(4, 18)),
        *(at_least("double", 2, face) for face in FACES),
        *(at_least("triple", 3, face) for face in FACES),
        replace(on("any-triple", _triple), aliases=("house",)),
        *(both(*faces) for faces in combinations(FACES, 2)),
        *map(single, FACES),
    ]
