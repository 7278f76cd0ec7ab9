"""The part of the results document that describes an audit. Money is exact, as decimal text."""

from datetime import datetime
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from reports.data_sets import FileFacts
from reports.record import Record
from reports.tables import Frequencies, TableRules

_AMOUNT = r"^-?\d{1,40}(\.\d{1,20})?$"


class Example(Record):
    round: str
    bet: str | None
    file: str
    line: int
    words: str


class FaultGroup(Record):
    """The rows at fault for one cause."""

    kind: str
    cause: str
    count: int
    overpaid: str
    underpaid: str
    harm_known: bool = Field(
        True, description="False if the log cannot show what was due. The sums then mean nothing"
    )
    currency: str | None = None
    last_round: str = Field(description="That of the latest row: by time, and then as listed")
    examples: list[Example]
    shared: str | None = Field(None, description="What their rounds have in common")
    variant: str | None = Field(None, description="Keys of a table under which they would be right")


class RoundingFacts(Record):
    rule: str
    declared: bool = Field(description="Otherwise it is the rule that explains the most payouts")
    unit: str
    payouts: int = Field(description="Those that are not whole units, and follow the rule")
    to_players: str = Field(description="What they exceed the exact amounts by")


class Window(Record):
    """Some of the log's bets. Honest windows of one kind all lie between `low` and `high`, at the
    profile's confidence. `expected` is for the hands as they were played."""

    name: str
    rounds: int
    staked: str
    paid: str
    rtp: float
    expected: float
    low: float
    high: float


class MoneyTotal(Record):
    """Every row of the log that is in one currency, whether or not it could be settled."""

    currency: str | None
    bets: int
    staked: str
    paid: str
    settled: Window | None = Field(description="Less void, refunded, misdealt and jackpot bets")
    outside_rtp: int = Field(description="The bets that `settled` leaves out")
    best_play: float | None = Field(description="Their RTP at best play, where there are choices")
    rounding: str = Field(description="What rounding gave to players")


class GroupMoney(Record):
    currency: str | None
    staked: str
    paid: str
    luck: str = Field(description="What was paid, less what was expected")


class LuckGroup(Record):
    """The least likely group of bets that one test of luck found."""

    test: str
    name: str
    rounds: int
    first: datetime | None
    last: datetime | None
    money: list[GroupMoney]


class MonthSums(Record):
    """The settled bets of one month and currency: all that a running record needs of them."""

    month: str | None = Field(
        pattern=r"^\d{4}-(0[1-9]|1[012])$", description="In UTC. None for bets with no time"
    )
    currency: str | None
    rounds: int
    staked: str = Field(pattern=_AMOUNT)
    paid: str = Field(pattern=_AMOUNT)
    expected: float
    luck: float = Field(description="What was paid before any rounding, less what was expected")
    spread: list[tuple[Literal[0, 1], PositiveFloat, PositiveFloat, NonNegativeFloat]] = Field(
        description="For each class of steps of luck: its side (0 up, 1 down), the most that one "
        "could stray that way, their number, and the sum of their variances"
    )


class AuditResult(TableRules):
    table_name: str | None = Field(None, description="As the log's table column has it")
    files: list[FileFacts]
    columns: list[str] = Field(description="Those that were used")
    rows: int
    rounds: int
    void_rounds: int
    tested_rounds: int = Field(description="Those whose deal is held against theory")
    settled_again: bool = Field(True, description="False if the log does not show the deal")
    faults: list[FaultGroup]
    fault_files: list[str] = Field(description="In the output folder: every row at fault")
    rounding: RoundingFacts
    with_choices: list[str] = Field(description="Bets whose RTP hangs on the players' choices")
    money: list[MoneyTotal] = Field(
        [], description="By currency. Windows, rounding and the bets' figures are of the first"
    )
    luck: list[LuckGroup] = []
    period: tuple[datetime, datetime] | None = Field(None, description="Its first and last time")
    months: list[MonthSums] = []
    not_covered: list[str] = Field([], description="Only for one table of several")
    overall: Window | None = Field(description="Like all windows, it leaves out a jackpot")
    daily: list[Window]
    rolling: list[Window] = Field(description="The 30 days up to each day")
    by_stake: list[Window]
    by_channel: list[Window]
    band: float
    frequencies: Frequencies
    notes: list[str]
