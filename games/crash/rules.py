"""The table of a crash game, and its bets. Multipliers are counted in hundredths."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from games.bets import Bet, plain_bet
from games.numbers import Amount, ForOne, amount_of, spell_amount
from games.table import Table
from rng.shape import Shape

ONE = 100
MAIN = "cash-out"
_HIGHEST = 10**7
_EDGES = (101, 110, 125, 150, *(digit * 10**power for power in range(2, 9) for digit in (1, 2, 5)))


def _in_hundredths(point: Fraction) -> Fraction:
    if not 1 < point <= _HIGHEST or (ONE * point).denominator != 1:
        raise ValueError(f"must be from 1.01 to {_HIGHEST:,}, with at most two decimals")
    return point


def _without_percent(value: object) -> object:
    text = str(value).strip()
    return amount_of(text[:-1]) / 100 if text.endswith("%") else value


def _a_share(rtp: Fraction) -> Fraction:
    if not Fraction(1, 100) <= rtp <= 1:
        raise ValueError('must be a fraction of one, from 0.01 to 1. A percentage is written "97%"')
    return rtp


Point = Annotated[ForOne, AfterValidator(_in_hundredths)]


class Band(NamedTuple):
    """An outcome: the multipliers from `low` to `high`, on which every bet ends alike."""

    low: int
    high: int


class Crash(Table):
    PAY_KEYS = Table.PAY_KEYS | {"rtp", "max_multiplier", "cash_outs"}

    pays: Annotated[dict[str, Amount], Field(max_length=0)] = {}
    rtp: Annotated[Amount, BeforeValidator(_without_percent), AfterValidator(_a_share)]
    max_multiplier: Point
    cash_outs: Annotated[tuple[Point, ...], Field(max_length=100)]

    @model_validator(mode="after")
    def _points_can_be_reached(self) -> Self:
        if over := [point for point in self.cash_outs if point > self.max_multiplier]:
            raise ValueError(
                f"cash_outs has {spell_amount(over[0])}, which can never be reached with "
                f"max_multiplier = {spell_amount(self.max_multiplier)}"
            )
        return self

    @classmethod
    def usual_keys(cls, shipped: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        try:
            cap = amount_of(given.get("max_multiplier", shipped["max_multiplier"]))
        except ValueError:  # it is named when the table is checked
            return dict(shipped)
        return {**shipped, "cash_outs": [each for each in shipped["cash_outs"] if each <= cap]}

    @classmethod
    def advice_on(cls, key: str) -> str | None:
        return "A bet pays the point at which it cashes out. Set rtp, max_multiplier or cash_outs."

    @property
    def highest(self) -> int:
        return int(ONE * self.max_multiplier)

    @property
    def points(self) -> dict[str, int]:
        """Where each bet cashes out. In a log, the main bet takes every point."""
        listed = sorted({int(ONE * point) for point in self.cash_outs})
        return {MAIN: min(2 * ONE, self.highest)} | {f"{MAIN}:{spell_point(n)}": n for n in listed}

    @property
    def shape(self) -> Shape:
        """The two halves of a number of 56 bits."""
        return Shape(1 << 28, 2)


def spell_point(hundredths: int) -> str:
    return spell_amount(Fraction(hundredths, ONE))


def bands(table: Crash) -> list[Band]:
    edges = {*(edge for edge in _EDGES if edge < table.highest), *table.points.values()}
    edges |= {table.highest, table.highest + 1}
    return [Band(low, stop - 1) for low, stop in pairwise(sorted(edges))]


def describe(band: Band) -> str:
    return " to ".join(dict.fromkeys(map(spell_point, band)))


def bets(table: Crash) -> list[Bet[Band]]:
    def at(name: str, point: int) -> Bet[Band]:
        return plain_bet(name, Fraction(point, ONE) - 1, lambda band: band.low >= point)

    main, *others = (at(name, point) for name, point in table.points.items())
    note = (
        f"Its figures are for cashing out at {spell_point(table.points[MAIN])}. Every point from "
        "1.01 up has the same RTP."
    )
    return [Bet(MAIN, main.settle, note=note), *others]
