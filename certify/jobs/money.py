"""Exact money: whole numbers of a ten-thousandth of the table's unit, or finer."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import get_args

import numpy as np

from certify.errors import InputError
from certify.logs.money_columns import SPARE_DECIMALS
from games.bets import Line
from games.model import Model
from games.table import Rounding, Table
from rng.arrays import Array
from rng.jit import kernel

RULES: tuple[Rounding, ...] = get_args(Rounding)
EVERY_RULE = (1 << len(RULES)) - 1
UNKNOWN = -1
LOW_BITS = 31
_EXACT_IN_FLOATS = 2.0**52


@dataclass(frozen=True)
class Money:
    shown: int
    """The decimals of the table's unit."""
    unit: int
    by_currency: tuple[int, ...] = ()
    """`shown` for each of a log's currencies, if they differ. A unit is as many steps in each."""

    def in_currency(self, currency: int) -> "Money":
        return Money(self.by_currency[currency], self.unit) if self.by_currency else self

    @classmethod
    def of(cls, table: Table) -> "Money":
        shown = next(n for n in range(9) if (table.money_unit * 10**n).denominator == 1)
        return cls(shown, int(table.money_unit * 10 ** (shown + SPARE_DECIMALS)))

    def band_shift(self, currency: int) -> int:
        """By how many powers of ten this currency's amounts are larger than their steps suggest."""
        return self.shown - self.in_currency(currency).shown

    @property
    def decimals(self) -> int:
        return self.shown + SPARE_DECIMALS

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
        """`inexact` says where the true amount lies a little above `exact`."""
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
        fits: Array = (paid == exact) * np.uint8(EVERY_RULE)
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

    def by_bet(self, by_line: Array) -> list[Array]:
        """Splits a count for each line into the counts of each bet's lines."""
        return np.split(by_line[:-1], self.starts[1:])

    def lines_of(self, bets: Array, outcomes: Array) -> Array:
        return _lines_of(self.line_of, bets, outcomes)

    def exact(self, stakes: Array, lines: Array) -> tuple[Array, Array]:
        """What each stake returns, rounded down, and whether that lost anything."""
        return _exact(stakes, lines, self.numerators, self.denominators)


def in_proportion(stakes: Array, amounts: Array, per: int) -> tuple[Array, Array]:
    """As `PayTable.exact`, where each stake returns its own amount for each `per` staked."""
    rows = np.arange(len(stakes), dtype=np.int32)
    return _exact(stakes, rows, amounts, np.full(len(stakes), per))


def most_paid(table: Table, staked: Array) -> Array:
    """What the table's cap lets each bet hand back. It never takes the stakes themselves."""
    cap = int((table.cap or 0) * Money.of(table).one)
    most: Array = cap + staked if table.max_win else np.maximum(cap, staked)
    return most


def capped(
    model: Model, bets: Array, staked: Array, exact: Array, inexact: Array
) -> tuple[Array, Array]:
    """What `PayTable.exact` gave, under the table's cap. A jackpot's prizes have no cap."""
    most = most_paid(model.table, staked)
    over = (exact >= most) & ~jackpot_bets(model)[bets]
    return np.where(over, most, exact), inexact & ~over


def has_limits(table: Table) -> bool:
    return table.min_stake is not None or table.max_stake is not None


def bets_among(model: Model, names: Iterable[str]) -> Array:
    """By bet: whether it has one of these names."""
    wanted = set(names)
    return np.array([each.bet in wanted for each in model.settlements])


def jackpot_bets(model: Model) -> Array:
    """By bet: whether it is the one on the table's jackpot."""
    return bets_among(model, [model.jackpot.bet] if model.jackpot else [])


def _exact(stakes: Array, lines: Array, above: Array, below: Array) -> tuple[Array, Array]:
    exact, inexact, too_large = _returned(stakes, lines, above, below)
    if too_large:
        raise InputError("a stake is too large to settle. Set the table's money_unit.")
    return exact, inexact


@kernel
def _lines_of(line_of: Array, bets: Array, outcomes: Array) -> Array:
    """`line_of[bets, outcomes]`, which NumPy is slow to look up."""
    lines = np.empty(len(bets), line_of.dtype)
    for row in range(len(bets)):
        lines[row] = line_of[bets[row], outcomes[row]]
    return lines


@kernel
def _returned(
    stakes: Array, lines: Array, numerators: Array, denominators: Array
) -> tuple[Array, Array, bool]:
    """Each stake times its line's fraction, rounded down; whether that lost anything; and whether
    any amount is too large for 64 bits.

    Floats divide several times faster than integers. Whole numbers below 2^52 are exact in them,
    and a quotient of those never rounds up to the next whole number.
    """
    exact, inexact = np.empty(len(stakes), np.int64), np.empty(len(stakes), np.bool_)
    too_large = False
    for row in range(len(stakes)):
        stake, top, bottom = stakes[row], numerators[lines[row]], denominators[lines[row]]
        product = float(stake) * top
        if 0 <= product < _EXACT_IN_FLOATS:
            exact[row] = due = int(product / bottom)
            inexact[row] = due * bottom != stake * top
        else:
            whole, rest = divmod(stake, bottom)
            more, lost = divmod(rest * top, bottom)
            too_large |= whole * float(top) > 2.0**60
            exact[row], inexact[row] = whole * top + more, lost > 0
    return exact, inexact, too_large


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


@kernel
def split_sum(amounts: Array) -> tuple[int, int]:
    """The sums of the amounts' high bits and of their low bits. Neither can overflow."""
    high = low = 0
    for row in range(len(amounts)):
        high += amounts[row] >> LOW_BITS
        low += amounts[row] & (1 << LOW_BITS) - 1
    return high, low


def joined_sum(high: int, low: int) -> int:
    """
    >>> joined_sum(*split_sum(np.array([2**62, 2**62, -1]))) == 2**63 - 1
    True
    """
    return (int(high) << LOW_BITS) + int(low)
