"""What is known of a log once it has been read. Every block of an audit gets it."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from certify.errors import InputError
from certify.jobs.money import Money
from certify.logs.export_layout import ExportLayout, decimals_of
from certify.logs.money_columns import SPARE_DECIMALS, decimals_for
from certify.logs.reader import LogReader
from certify.logs.suitless import Suitless
from games.model import Model
from games.referee import Side
from games.registry import compile_table
from games.table import Table


@dataclass(frozen=True)
class LogSetup:
    table: Table
    columns: frozenset[str]
    money: Money
    channels: int = 0
    currencies: int = 1
    first_rows: tuple[int, ...] = (0,)
    """Of each file or sheet."""
    suitless: Suitless | None = None
    period: tuple[int, ...] = ()
    """The first and last time of the whole export."""
    end_keys: tuple[int, ...] = ()
    """The least and the greatest of the rounds' keys."""

    @classmethod
    def of(cls, reader: LogReader, layout: ExportLayout, period: tuple[int, ...]) -> Self:
        table, money = reader.table, Money.of(reader.table)
        kept = [decimals_for(layout, name, money.decimals) for name in reader.currencies]
        if {*kept} != {money.decimals}:
            if decimals_of(table.money_unit) is None or (
                len({*kept}) > 1 and compile_table(table).jackpot
            ):
                raise InputError(
                    f"{reader.name}: the layout's [currencies] cannot go with a jackpot in several "
                    "currencies, or with such a money_unit. Audit each currency by itself."
                )
            shown = tuple(each - SPARE_DECIMALS for each in kept)
            table = table.model_copy(update={"money_unit": Fraction(1, 10 ** max(shown))})
            money = replace(Money.of(table), by_currency=shown)
        fences = [int(key) for run in reader.runs for key in run.fences[[0, -1]]]
        return cls(
            table,
            frozenset(reader.columns),
            money,
            len(reader.channels),
            len(reader.currencies),
            tuple(row for row, _ in reader.parts),
            reader.suitless,
            period,
            (min(fences), max(fences)),
        )

    @property
    def model(self) -> Model:
        return compile_table(self.table)

    @property
    def has_bets(self) -> bool:
        return not self.columns.isdisjoint(("stake", "amount"))

    @property
    def has_deal(self) -> bool:
        """With steps, a round's win stands for its deal."""
        log = self.model.log
        return bool(log.steps) or any(each.name in self.columns for each in log.columns)

    @property
    def has_times(self) -> bool:
        return not self.columns.isdisjoint(("time", "closed_at"))

    @property
    def dealt_side(self) -> Side:
        """The side that every dealt round fills. A ticket is the player's, and is not dealt."""
        return "dealer" if self.model.log.tickets else "player"

    @property
    def by_shoe(self) -> bool:
        """Whether the cards are followed through each shoe."""
        return "shoe" in self.columns and self.table.shares_shoes and self.has_deal
