"""A table of prizes, and its one bet. An outcome is a place among its different pays."""

import math
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, StrictStr, field_validator, model_validator

from games.bets import Bet, for_one_line
from games.numbers import Amount, for_one_of, spell_amount
from games.table import Section, Table
from rng.arrays import Array
from rng.shape import Shape

MOST_ROWS = 1_000_000
_MOST_FOR_ONE_WORD = 1 << 28
_ROUNDING_OF_CHANCES = Fraction(1, 2000)
_MOST_SCORES, _PARTS = 40, 8
_WEIGHT = re.compile(r"\d{1,40}((\.\d{1,40})?%?|/[1-9]\d{0,19})", re.ASCII)
_STEPS = [digit * 10.0**power for power in range(-1, 10) for digit in (1, 3)]


def _as_text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal | str):
        raise ValueError("must be a number")
    return value if isinstance(value, str) else f"{Decimal(str(value)):f}"


class PrizeEntry(Section):
    """One row, or all the rows of a `file`, with spaces between their numbers."""

    weight: Annotated[str, BeforeValidator(_as_text)]
    pays: Annotated[str, BeforeValidator(_as_text)]
    file: StrictStr | None = None


@dataclass(frozen=True, eq=False)
class PrizeRows:
    pays: list[Fraction]
    """Each different pay that can be won, from the lowest."""
    weights: Array
    """By row, as Python integers."""
    outcomes: Array
    """By row: the place of its pay in `pays`. A row that has no weight has 0."""
    total: int

    @property
    def shape(self) -> Shape:
        return Shape(1 << 32, 1 if self.total <= _MOST_FOR_ONE_WORD else 2)


class Prizes(Table):
    FILE_KEYS: ClassVar = {"prizes": ("weight", "pays")}
    PAY_KEYS = Table.PAY_KEYS | {"prizes"}

    pays: Annotated[dict[str, Amount], Field(max_length=0)] = {}
    prizes: Annotated[tuple[PrizeEntry, ...], Field(min_length=1)]

    @field_validator("prizes", mode="before")
    @classmethod
    def _is_a_list(cls, prizes: Any) -> Any:
        if not isinstance(prizes, list | tuple):
            raise ValueError("must be a list of { weight, pays }, or name a CSV file or workbook")
        return prizes

    @model_validator(mode="after")
    def _rows_can_be_read(self) -> Self:
        rows_of(self.prizes)
        return self

    @classmethod
    def advice_on(cls, key: str) -> str | None:
        return "Write prizes = [{ weight = 1, pays = 5 }, ...], or name a file there."


@lru_cache(maxsize=4)
def rows_of(entries: tuple[PrizeEntry, ...]) -> PrizeRows:
    """Raises ValueError, which names the key."""
    texts: list[str] = []
    spelt: list[str] = []
    for place, entry in enumerate(entries, 1):
        texts += entry.weight.split()
        spelt += entry.pays.split()
        if len(texts) != len(spelt) or not (entry.file or len(entry.weight.split()) == 1):
            raise ValueError(f"prizes, entry {place}: weight and pays must each be one number")
    if len(texts) > MOST_ROWS:
        raise ValueError(f"prizes has over {MOST_ROWS:,} rows. Join the rows that pay the same")
    if not texts:
        raise ValueError("prizes: the file has no rows under its header")
    weights = np.array(_whole_weights(texts), object)
    if (
        entries[-1].file
        and len(texts) > 2
        and abs(2 * weights[-1] / max(1, weights.sum()) - 1) < 1e-4
    ):
        raise ValueError(
            "prizes: the file's last row weighs as much as all the others, as a row of totals "
            "would. Remove it, or if it is a prize, move it up"
        )
    amounts = {text: _pay(text) for text in dict.fromkeys(spelt)}
    can_be_won = {amounts[text] for text in {*np.array(spelt, object)[weights > 0]}}
    pays = sorted(can_be_won, key=lambda pay: (float(pay), pay))
    if len(pays) < 2:
        raise ValueError("prizes needs at least two different pays whose weight is above 0")
    places = {pay: place for place, pay in enumerate(pays)}
    place_of = {text: places.get(amount, 0) for text, amount in amounts.items()}
    outcomes = np.fromiter(map(place_of.__getitem__, spelt), np.int64, len(spelt))
    return PrizeRows(pays, weights, outcomes, int(weights.sum()))


def _pay(text: str) -> Fraction:
    try:
        return for_one_of(text)
    except ValueError as error:
        raise ValueError(f"prizes: pays = {text[:40]}: {error}") from None


def _whole_weights(texts: list[str]) -> list[int]:
    """In the same proportions.

    >>> _whole_weights(["0.25", "1/3", "2"])
    [3, 4, 24]
    """
    if "".join(texts).isdecimal() and max(map(len, texts)) <= 40:
        return list(map(int, texts))
    if bad := next((text for text in texts if not _WEIGHT.fullmatch(text)), None):
        raise ValueError(f"prizes: weight = {bad[:40]}: must be a number of 0 or more")
    rows = Counter(texts)
    weights = {text: Fraction(text.rstrip("%")) / (100 if "%" in text else 1) for text in rows}
    if max(weights.values()) < 1 or any("%" in text for text in rows):
        total = sum((weights[text] * count for text, count in rows.items()), Fraction(0))
        if abs(total - 1) > _ROUNDING_OF_CHANCES:
            raise ValueError(
                f"prizes: the weights are chances, but they add up to {float(total):.4%}. List "
                "every row, the losing ones too, or give whole numbers"
            )
    unit = 1
    for denominator in {each.denominator for each in weights.values()}:
        if (unit := math.lcm(unit, denominator)) > 10**200:
            raise ValueError("prizes: the weights have too many denominators. Write decimals")
    whole = {text: int(weight * unit) for text, weight in weights.items()}
    return [whole[text] for text in texts]


def scores_of(rows: PrizeRows) -> tuple[list[int], list[int]]:
    """Each outcome's score, and each score's first outcome. Where there are many pays, a score
    ends with each eighth of the chance, and at 0.1, 0.3, 1, 3, 10 and so on."""
    if len(rows.pays) <= _MOST_SCORES:
        return (each := list(range(len(rows.pays)))), each
    chances = np.bincount(rows.outcomes, (rows.weights / rows.total).astype(float))
    parts = ((np.cumsum(chances) - chances / 2) * _PARTS).astype(int)
    sizes = [bisect_right(_STEPS, float(pay)) + (pay > 0) for pay in rows.pays]
    _, firsts, scores = np.unique(parts + sizes, return_index=True, return_inverse=True)
    return scores.tolist(), firsts.tolist()


def bets(rows: PrizeRows) -> list[Bet[int]]:
    lines = [for_one_line(f"pays {spell_amount(pay)}", pay) for pay in rows.pays]
    return [Bet("spin", lines.__getitem__, aliases=("main",))]
