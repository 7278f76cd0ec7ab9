"""The keys of a layout file, which says how one operator writes its exports."""

import re
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeAlias
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, StrictInt, StrictStr, field_validator, model_validator

from certify.inputs.arrow import pa, pc
from games.numbers import Amount
from games.table import Section

SKIP, TO_DO = "skip", "?"
"""In place of a table's game. A draft has the second wherever it could not work something out."""
ANY_TABLE = ""
"""Among a job's games: the one that --game or --table gives."""
STAKE, PAYOUT, ROLLBACK, RESULT, IGNORED = range(5)
"""The kinds of transaction."""


def _text(value: object) -> object:
    """A value such as 1 may be written without quotation marks."""
    return str(value).lower() if isinstance(value, int) else value


def _texts(value: object) -> object:
    return list(map(_text, value if isinstance(value, list | tuple) else [value]))


Texts = Annotated[tuple[StrictStr, ...], BeforeValidator(_texts)]


class Origin(Section):
    """Where one of our columns, or a part of it, comes from."""

    column: Texts = ()
    """With several, each row takes the first that is not empty."""
    pattern: StrictStr | None = None
    always: Annotated[StrictStr, Field(min_length=1)] | None = None
    """In place of a column: what every row holds."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.column) == bool(self.always):
            raise ValueError("give either a column, or what it always holds")
        return self

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_name(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, pattern: str | None) -> str | None:
        if pattern is not None:
            try:
                found = pc.extract_regex(pa.array([""]), named_group(pattern))
            except pa.ArrowInvalid:
                found = None
            if found is None or found.type.num_fields != 1:
                raise ValueError("must be a regular expression with one group, such as '^T(.*)'")
        return pattern


def named_group(pattern: str) -> str:
    return re.sub(r"(?<!\\)\((?!\?)", "(?P<part>", pattern, count=1)


def _origins(value: object) -> object:
    return [] if value == "" else value if isinstance(value, list | tuple) else [value]


Origins: TypeAlias = Annotated[tuple[Origin, ...], BeforeValidator(_origins)]


class Transactions(Section):
    type: Origins
    amount: Origins
    ticket: Origins = ()
    stake: Annotated[Texts, Field(min_length=1)]
    payout: Annotated[Texts, Field(min_length=1)]
    void: Texts = ()
    result: Texts = ()
    ignore: Texts = ()

    @property
    def _lists(self) -> tuple[tuple[str, ...], ...]:
        """By kind of transaction."""
        return self.stake, self.payout, self.void, self.result, self.ignore

    @cached_property
    def kinds(self) -> dict[str, int]:
        """By the type's name, in lower case."""
        lists = enumerate(self._lists)
        return {name.strip().casefold(): kind for kind, own in lists for name in own}

    @model_validator(mode="after")
    def _one_kind_each(self) -> Self:
        if len(self.kinds) < sum(map(len, self._lists)):
            raise ValueError("a type stands in its lists twice")
        return self


class ExportLayout(Section):
    format: Literal[1] = 1
    rows: StrictStr | None = None
    time_zone: StrictStr | None = None
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    cards: Literal["ranks", "points"] | None = None
    amount_scale: StrictInt | Literal["minor"] = 1
    columns: dict[str, Origins] = {}
    values: dict[str, dict[str, Annotated[StrictStr, BeforeValidator(_text)]]] = {}
    tables: dict[str, StrictStr] = {}
    currencies: dict[str, Amount] = {}
    transactions: Transactions | None = None

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        try:
            ZoneInfo(name or "UTC")
        except (KeyError, ValueError, OSError):
            raise ValueError("must be the name of a time zone, such as Europe/Malta") from None
        return name

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if cause := next(self._faults(), None):
            raise ValueError(cause)
        return self

    def _faults(self) -> Iterator[str]:
        columns = {
            name: own[0].always or own[0].column[0] for name, own in self.origins.items() if own
        }
        values = {f"values.{column}": own for column, own in self.values.items()}
        sections = {"columns": columns, "tables": self.tables, **values}
        for section, own in sections.items():
            if open_keys := [key for key, value in own.items() if value == TO_DO]:
                yield f'[{section}] still has "{TO_DO}" for {", ".join(open_keys[:20])}. Fill it in'
        if not re.fullmatch("minor|10{0,12}", str(self.amount_scale)):
            yield 'amount_scale must be a power of ten, such as 100, or "minor"'
        for name, unit in self.currencies.items():
            if decimals_of(unit) is None:
                yield f"currencies.{name}: a unit must be 1, 0.1, 0.01 and so on, to eight places"
        money = {"payout", "net", "house_net"} | ({"stake"} if self.transactions else set())
        given = sorted(name for name in money if self.columns.get(name))
        if len(given) > 1 or (given and self.transactions):
            yield f"columns.{given[0]} cannot go with {given[1] if given[1:] else '[transactions]'}"

    @property
    def origins(self) -> dict[str, tuple[Origin, ...]]:
        """By our name for a column, with those of the transactions."""
        own = self.transactions
        more = {"type": own.type, "amount": own.amount, "ticket": own.ticket} if own else {}
        return self.columns | more

    def game_of(self, table: str) -> str | None:
        """As [tables] has it: for that very name, or else for the first pattern that fits."""
        games = {table_name(key): game for key, game in self.tables.items()}
        fitting = (g for key, g in games.items() if fnmatchcase(table.casefold(), key.casefold()))
        return games.get(table) or next(fitting, None)


def table_name(cell: str) -> str:
    """Spellings that look the same are one table.

    >>> table_name("Table\\xa0 7\\0")
    'Table 7'
    """
    return " ".join(unicodedata.normalize("NFC", cell).replace("\0", "").split())


def decimals_of(unit: Fraction) -> int | None:
    """
    >>> decimals_of(Fraction(1, 100)), decimals_of(Fraction(1, 20))
    (2, None)
    """
    return next((n for n in range(9) if unit * 10**n == 1), None)
