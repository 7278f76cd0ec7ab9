"""Keno's table and its bets.

Every ticket of one size has the same odds, so theory and a batch take the numbers 1 to N as the
ticket of N picks. An outcome is the catch of each of those tickets, from the smallest.
"""

import math
from itertools import accumulate, pairwise, product
from typing import Annotated, Self

from pydantic import Field, StrictInt, model_validator

from games.bets import Bet, for_one_line
from games.numbers import ForOne
from games.table import Table
from rng.shape import Shape

Catches = tuple[int, ...]

_MOST_OUTCOMES = 1 << 16


class Keno(Table):
    OPTIONAL_KEYS = ("pays.[1-9]", "pays.[1-3][0-9]", "pays.40")
    WHOLE_SECTIONS = frozenset({"pays"})
    EQUIPMENT_KEYS = frozenset({"balls", "drawn"})

    balls: Annotated[StrictInt, Field(ge=2, le=199)]
    drawn: Annotated[StrictInt, Field(ge=1, le=100)]
    pays: dict[str, tuple[ForOne, ...]]  # type: ignore[assignment]

    @model_validator(mode="after")
    def _pays_fit_the_draw(self) -> Self:
        if self.drawn >= self.balls:
            raise ValueError(f"drawn = {self.drawn} must be under balls = {self.balls}")
        for picks in self.picks:
            pays = self.pays[str(picks)]
            if picks >= self.balls:
                raise ValueError(f"pays.{picks}: a ticket must pick fewer than {self.balls} balls")
            if len(pays) != picks + 1:
                raise ValueError(
                    f"pays.{picks} has {len(pays)} entries. It needs {picks + 1}: what a catch of "
                    f"0 pays, then 1, and so on to {picks}"
                )
            least, most = max(0, picks + self.drawn - self.balls), min(picks, self.drawn)
            if never := [n for n, pay in enumerate(pays) if pay and not least <= n <= most]:
                raise ValueError(
                    f"pays.{picks} pays for a catch of {never[0]}, which can never happen with "
                    f"drawn = {self.drawn} and balls = {self.balls}"
                )
        if math.prod(len(group) + 1 for group in self.groups) > _MOST_OUTCOMES:
            raise ValueError(
                f"pays offers too many sizes of ticket for one table. Put those of up to "
                f"{self.picks[len(self.picks) // 2]} picks in one file, and the rest in another"
            )
        return self

    @classmethod
    def advice_on(cls, key: str) -> str | None:
        advice = "Write pays.N = [...] for tickets of N picks, where N is from 1 to 40."
        return advice if key.startswith("pays") else None

    @property
    def picks(self) -> list[int]:
        """The sizes of ticket on offer."""
        return sorted(map(int, self.pays))

    @property
    def groups(self) -> list[range]:
        """By ticket: the balls, from 0, that it has beyond the ticket before."""
        return [range(*ends) for ends in pairwise([0, *self.picks])]

    @property
    def shape(self) -> Shape:
        return Shape(self.balls, self.drawn, 1)


def outcomes(table: Keno) -> list[Catches]:
    return [tuple(accumulate(hits)) for hits in product(*(range(len(g) + 1) for g in table.groups))]


def describe(picks: list[int], catches: Catches) -> str:
    return ", ".join(f"{catch} of {size}" for catch, size in zip(catches, picks, strict=True))


def bets(table: Keno) -> list[Bet[Catches]]:
    def ticket(place: int, picks: int) -> Bet[Catches]:
        lines = [for_one_line(f"catch {n}", pay) for n, pay in enumerate(table.pays[str(picks)])]
        return Bet(f"pick:{picks}", lambda catches: lines[catches[place]])

    return [ticket(place, picks) for place, picks in enumerate(table.picks)]
