"""The keys of a slot's table. docs/slots.md gives the rules that they set."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

from pydantic import (
    BeforeValidator,
    Field,
    StrictBool,
    StrictInt,
    StrictStr,
    field_validator,
    model_validator,
)

from games.numbers import Amount, ForOne
from games.slots import sheets
from games.slots.checks import check_slot
from games.table import Positive, Section, Table

MOST_REELS = MOST_ROWS = 8
MOST_CELLS = MOST_REELS * MOST_ROWS
MOST_STOPS, MOST_LINES, MOST_SCATTERS, MOST_COMBINATIONS = 4096, 256, 5, 180
MOST_STEPS = 64
"""In a list of multipliers or of prizes."""


def _name(value: object) -> str:
    """A symbol such as 10 may be written as a number."""
    if isinstance(value, bool) or not isinstance(value, int | str) or not str(value).strip():
        raise ValueError("must be a symbol's name")
    return str(value).strip()


def _names(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _rounds(value: object) -> object:
    """Takes 1e8 as well as 100000000."""
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return value
    return int(number) if number.is_finite() and number.adjusted() < 20 else value


Symbol = Annotated[str, BeforeValidator(_name), Field(max_length=40)]
Count = Annotated[int, Field(ge=1, le=MOST_CELLS)]
Weight = Annotated[StrictInt, Field(ge=0)]
Multiplier = Annotated[StrictInt, Field(ge=1, le=100_000)]
Multipliers = Annotated[tuple[Multiplier, ...], Field(min_length=1, max_length=MOST_STEPS)]
Spins = Annotated[StrictInt, Field(ge=0, le=500)]
Height = Annotated[StrictInt, Field(ge=1, le=MOST_ROWS)]
Strip = Annotated[tuple[Symbol, ...], Field(min_length=1, max_length=MOST_STOPS)]
Strips = Annotated[tuple[Strip, ...], Field(min_length=1, max_length=MOST_REELS)]
Weights: TypeAlias = tuple[tuple[Weight, ...], ...]


class Wild(Section):
    symbol: Symbol
    substitutes: tuple[Symbol, ...] | None = None
    multiplier: Multiplier = 1
    compounds: StrictBool = False
    expands: StrictBool = False


class Scatter(Section):
    symbol: Symbol
    pays: dict[Count, ForOne] = {}
    free_spins: dict[Count, Spins] = {}


class Combination(Section):
    symbols: tuple[Literal["any"] | Annotated[tuple[Symbol, ...], BeforeValidator(_names)], ...]
    pays: Positive


class FreeSpins(Section):
    multiplier: Multiplier | None = None
    multipliers: Multipliers | None = None
    grows_on: Literal["spin", "win"] = "spin"
    retrigger: StrictBool = True
    reels: Strips | None = None
    weights: Weights | None = None
    expanding_symbol: Annotated[tuple[Symbol, ...], BeforeValidator(_names)] = ()
    sticky_wilds: StrictBool = False

    @property
    def steps(self) -> tuple[int, ...]:
        """Of the multiplier. The last one repeats."""
        return self.multipliers or (self.multiplier or 1,)


class Cascade(Section):
    multipliers: Multipliers = (1,)


class BonusPrize(Section):
    weight: Weight
    pays: ForOne


BonusPrizes = Annotated[tuple[BonusPrize, ...], Field(min_length=1, max_length=MOST_STEPS)]


class HoldAndSpin(Section):
    symbol: Symbol
    trigger: Count
    respins: Annotated[StrictInt, Field(ge=1, le=20)] = 3
    chance: Amount
    prizes: BonusPrizes
    full: ForOne = Fraction(0)


class Pick(Section):
    symbol: Symbol
    picks: Annotated[dict[Count, Annotated[StrictInt, Field(ge=1, le=100)]], Field(min_length=1)]
    prizes: BonusPrizes


class Buy(Section):
    cost: ForOne
    free_spins: Annotated[Spins, Field(ge=1)]


class Slot(Table):
    NOT_IN_THEORY = Table.NOT_IN_THEORY - {"max_win"} | {"files", "first_stop", "stop_row"}
    PAY_KEYS = Table.PAY_KEYS | {"combinations", "files", "first_stop", "stop_row"}
    STANDS_ALONE = True
    OPTIONAL_KEYS = ("*",)
    GRID_KEYS: ClassVar = {
        "reels": partial(sheets.strips_in, ""),
        "weights": partial(sheets.weights_in, ""),
        "free_spins.reels": partial(sheets.strips_in, "free_spins."),
        "free_spins.weights": partial(sheets.weights_in, "free_spins."),
        "pays": sheets.pays_in,
    }

    title: Annotated[StrictStr, Field(max_length=200)] = "Slot"
    rows: Height | tuple[Height, ...]
    reels: Strips
    weights: Weights | None = None
    cost: Annotated[StrictInt, Field(ge=1, le=10**6)]
    pays_by: Literal["lines", "ways", "anywhere", "clusters"]
    lines: Annotated[tuple[tuple[StrictInt, ...], ...], Field(max_length=MOST_LINES)] = ()
    line_choices: tuple[Positive, ...] = ()
    lines_played: Positive | None = None
    pays: dict[str, ForOne] = {}
    """By "SYMBOL.COUNT"."""
    combinations: Annotated[tuple[Combination, ...], Field(max_length=MOST_COMBINATIONS)] = ()
    wild: Wild | None = None
    scatters: Annotated[tuple[Scatter, ...], Field(max_length=MOST_SCATTERS)] = ()
    free_spins: FreeSpins | None = None
    cascade: Cascade | None = None
    hold_and_spin: HoldAndSpin | None = None
    pick: Pick | None = None
    buy: Buy | None = None
    bought: StrictBool = False
    method: Literal["count", "estimate"] | None = None
    estimate_rounds: Annotated[StrictInt, BeforeValidator(_rounds), Field(ge=10**5, le=10**13)] = (
        10**8
    )
    first_stop: Literal[0, 1] = 0
    stop_row: Annotated[StrictInt, Field(ge=0, lt=MOST_ROWS)] = 0
    files: tuple[StrictStr, ...] = ()
    """Those that keys were read from, with their checksums."""

    @field_validator("pick", mode="before")
    @classmethod
    def _picks_are_a_table(cls, pick: Any) -> Any:
        """The loader hands over a section's inner table as dotted keys."""
        if not isinstance(pick, Mapping):
            return pick
        picks = {key[6:]: count for key, count in pick.items() if key.startswith("picks.")}
        rest = {key: value for key, value in pick.items() if not key.startswith("picks.")}
        return rest | {"picks": picks} if picks else rest

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        check_slot(self)
        return self

    @property
    def cap(self) -> None:
        """A slot's `max_win` is part of the game, and no amount of money."""

    @property
    def heights(self) -> tuple[int, ...]:
        return (self.rows,) * len(self.reels) if isinstance(self.rows, int) else self.rows

    @property
    def played_lines(self) -> tuple[tuple[int, ...], ...]:
        return self.lines[: self.lines_played]

    @property
    def other_line_choices(self) -> set[int]:
        """The numbers of lines that a player can choose, but for the one that is played."""
        choices = {*self.line_choices, len(self.lines)} if self.line_choices else set()
        return choices - {len(self.played_lines)}

    @property
    def played_cost(self) -> int:
        """`cost`, or its share for the lines played."""
        return self.cost * len(self.played_lines) // len(self.lines) if self.lines else self.cost

    def credits(self, multiple: Fraction) -> int:
        return int(multiple * self.played_cost)

    @property
    def stake(self) -> int:
        """In credits."""
        return self.credits(self.buy.cost) if self.buy and self.bought else self.played_cost

    @property
    def most_won(self) -> int | None:
        """In credits."""
        return self.credits(self.max_win) if self.max_win else None

    @property
    def free_rules(self) -> FreeSpins:
        return self.free_spins or FreeSpins()

    @property
    def has_free_spins(self) -> bool:
        return self.bought or any(any(each.free_spins.values()) for each in self.scatters)

    @property
    def has_features(self) -> bool:
        return self.has_free_spins or bool(self.hold_and_spin or self.pick)

    def strips(self, free: bool) -> tuple[tuple[str, ...], ...]:
        return (free and self.free_rules.reels) or self.reels

    def stop_weights(self, free: bool) -> tuple[tuple[int, ...], ...]:
        own = free and (self.free_rules.reels or self.free_rules.weights)
        given = self.free_rules.weights if own else self.weights
        return given or tuple((1,) * len(strip) for strip in self.strips(free))

    def stop_number(self, free: bool, reel: int, stop: int) -> int:
        """What logs and a client's engine call the stop, by `first_stop` and `stop_row`."""
        return (stop + self.stop_row) % len(self.strips(free)[reel]) + self.first_stop

    def stop_numbered(self, free: bool, reel: int, number: int) -> int:
        """The reverse of `stop_number`."""
        return (number - self.first_stop - self.stop_row) % len(self.strips(free)[reel])

    def windows(self, free: bool, reel: int) -> list[tuple[str, ...]]:
        """By stop: what the reel shows, from the top."""
        strip, rows = self.strips(free)[reel], range(self.heights[reel])
        return [tuple(strip[(stop + n) % len(strip)] for n in rows) for stop in range(len(strip))]

    @property
    def symbols(self) -> list[str]:
        """All that are on a strip: those with pays first."""
        shown = {each for free in (False, True) for strip in self.strips(free) for each in strip}
        return [*(paying := self.pay_table), *sorted(shown - paying.keys())]

    @property
    def pay_table(self) -> dict[str, dict[int, int]]:
        """Credits, by symbol and count. A scatter's pays are left out, if they are repeated."""
        table: dict[str, dict[int, int]] = {}
        for key, pay in self.pays.items():
            symbol, _, count = key.rpartition(".")
            table.setdefault(symbol, {})[int(count)] = int(pay)
        for scatter in self.scatters:
            if table.get(scatter.symbol, {}).items() == scatter.pays.items() and scatter.pays:
                del table[scatter.symbol]
        return table

    @property
    def feature_symbols(self) -> list[str]:
        """Those of the scatters and the bonuses."""
        return [each.symbol for each in (*self.scatters, self.hold_and_spin, self.pick) if each]

    @property
    def substituted(self) -> set[str]:
        """The symbols that the wild stands in for."""
        if not self.wild:
            return set()
        usual = set(self.symbols) - set(self.feature_symbols)
        given = self.wild.substitutes
        return (usual if given is None else set(given)) - {self.wild.symbol}

    def wild_multiplier(self, wilds: int) -> int:
        """Of a win that holds so many wilds."""
        if not (self.wild and wilds):
            return 1
        return int(self.wild.multiplier ** (wilds if self.wild.compounds else 1))
