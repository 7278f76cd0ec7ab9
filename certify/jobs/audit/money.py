"""Exact money: whole numbers of a ten-thousandth of the table's unit, or finer."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import get_args

import numpy as np

from certify.errors import InputError
from games.bets import Line
from games.model import Model
from games.table import Rounding, Table
from rng.arrays import Array

RULES: tuple[Rounding, ...] = get_args(Rounding)
EVERY_RULE = (1 << len(RULES)) - 1
UNKNOWN = -1
_SPARE_DECIMALS = 4
LOW_BITS = 31


@dataclass(frozen=True)
class Money:
    shown: int
    """The decimals of the table's unit."""
    unit: int

    @classmethod
    def of(cls, table: Table) -> "Money":
        shown = next(n for n in range(9) if (table.money_unit * 10**n).denominator == 1)
        return cls(shown, int(table.money_unit * 10 ** (shown + _SPARE_DECIMALS)))

    @property
    def decimals(self) -> int:
        return self.shown + _SPARE_DECIMALS

    @property
    def one(self) -> int:
        return int(10**self.decimals)

    def spell(self, amount: int, least: int | None = None, comma: str = ",") -> str:
        """
        >>> cents = Money(2, 10_000)
        >>> cents.spell(1_039_000_000), cents.spell(9_500), cents.spell(20_000_000, 0)
        ('1,039.00', '0.0095', '20')
        """
        whole, _, part = f"{Decimal(f'{amount}e-{self.decimals}'):{comma}f}".partition(".")
        part = part.rstrip("0")
        part = part.ljust(self.shown if least is None or part else least, "0")
        return f"{whole}.{part}" if part else whole

    def rounded(self, rule: Rounding, exact: Array, inexact: Array) -> Array:
        """`inexact` says where the true amount lies a shade above `exact`."""
        if rule == "none":
            return exact
        units, rest = np.divmod(exact, self.unit)
        over_half = 4 * rest + inexact - 2 * self.unit
        up = {
            "down": False,
            "up": (rest > 0) | inexact,
            "half-up": over_half >= 0,
            "half-down": over_half > 0,
            "half-even": over_half + units % 2 > 0,
        }[rule]
        due: Array = (units + up) * self.unit
        return due

    def fitting(self, paid: Array, exact: Array, inexact: Array) -> Array:
        """For each payout, a bit for each of RULES that gives it."""
        fits = np.where(paid == exact, EVERY_RULE, 0).astype(np.uint8)
        if len(odd := np.flatnonzero((exact // self.unit * self.unit != exact) | inexact)):
            paid, exact, inexact = paid[odd], exact[odd], inexact[odd]
            fits[odd] = (paid == exact + inexact) | sum(
                (paid == self.rounded(rule, exact, inexact)) << bit
                for bit, rule in enumerate(RULES)
            )
        return fits


@dataclass(frozen=True, eq=False)
class PayTable:
    """Every bet's lines in one list. The last stands for a bet that cannot be settled."""

    lines: list[Line]
    starts: list[int]
    line_of: Array
    """By bet and outcome code. An outcome of -1 has the last line, -1."""
    staked: Array
    numerators: Array
    denominators: Array

    def lines_of(self, bets: Array, outcomes: Array) -> Array:
        """As `line_of[bets, outcomes]`, but quicker. Each bet's row ends in -1, so the place before
        any row holds that."""
        lines: Array = self.line_of.take(bets.astype(np.int64) * self.line_of.shape[1] + outcomes)
        return lines

    def exact(self, stakes: Array, lines: Array) -> tuple[Array, Array]:
        """What each stake returns, rounded down, and whether that lost anything."""
        top, bottom = self.numerators.take(lines), self.denominators.take(lines)
        whole, rest = np.divmod(stakes, bottom)
        if len(stakes) and (whole * top.astype(float)).max() > 2.0**60:
            raise InputError("a stake is too large to settle. Set the table's money_unit.")
        more, lost = np.divmod(rest * top, bottom)
        return whole * top + more, lost > 0


@lru_cache(maxsize=8)
def pay_table(model: Model) -> PayTable:
    lines: list[Line] = []
    starts, line_of = [], []
    for settlement in model.settlements:
        starts.append(len(lines))
        line_of.append([*np.where(settlement.line_of < 0, -1, settlement.line_of + len(lines)), -1])
        own = settlement.lines
        if terms := model.jackpot_on(settlement):
            fixed = {each.name: Fraction(each.cents, terms.stake) for each in terms.prizes.values()}
            own = tuple(Line(line.name, fixed.get(line.name, Fraction(0)) - 1) for line in own)
        lines += own
    lines.append(Line("unsettled", Fraction(-1)))
    returns = [line.returned for line in lines]
    if max(each.numerator * each.denominator for each in returns) >> 62:
        raise InputError(f"{model.table.name}: an audit takes pays of up to eight decimals.")
    return PayTable(
        lines,
        starts,
        np.array(line_of, np.int32),
        np.array([int(line.staked) for line in lines]),
        np.array([each.numerator for each in returns]),
        np.array([each.denominator for each in returns]),
    )


def split_sum(amounts: Array) -> tuple[int, int]:
    """The sums of the amounts' high bits and of their low bits. Neither can overflow."""
    return int((amounts >> LOW_BITS).sum()), int((amounts & (1 << LOW_BITS) - 1).sum())


def joined_sum(high: int, low: int) -> int:
    """
    >>> joined_sum(*split_sum(np.array([2**62, 2**62, -1]))) == 2**63 - 1
    True
    """
    return (int(high) << LOW_BITS) + int(low)
