"""The part of the results document that describes a test of a client's engine."""

from pydantic import Field

from reports.programs import Program
from reports.record import Record
from reports.tables import TableRules


class CaseCount(Record):
    title: str
    rounds: int
    wrong: int


class RuleCoverage(Record):
    title: str
    cases: int
    reached: int
    wrong: int = Field(description="Cases in which the engine got some round wrong")
    certain: bool = Field(description="False if some of its cases may be impossible")
    not_reached: list[str] = Field(description="The first few. coverage.csv has them all")
    listed: list[CaseCount] = Field(description="Every case, if there are few")


class RtpEffect(Record):
    bet: str
    change: float = Field(description="What the engine pays, less what is due, over the stakes")


class EngineFault(Record):
    kind: str
    summary: str = Field(description="What its rounds share")
    bets: list[str]
    rounds: int = Field(description="Of those that were examined")
    round: int = Field(description="The number of the round that `request` was reduced from")
    note: str = Field(description="The simplest round, in words")
    request: str
    reply: str
    due: str = Field(description="The reply that the rules give")
    recurs: bool | None = Field(description="When it was sent again by itself. None if it was not")
    effects: list[RtpEffect] = Field(description="Exact. Only for the bets that can be counted")


class EngineError(Record):
    """Why the job ended early."""

    round: int
    summary: str
    request: str
    reply: str
    standard_error: str = Field(description="Its end")


class EngineResult(TableRules):
    program: Program
    seed: str
    forced_rounds: int = Field(description="That were chosen to cover the rules, and answered")
    random_rounds: int
    payouts: int
    wrong_rounds: int
    examined_rounds: int = Field(description="Of the wrong ones. findings.csv lists these")
    stakes: tuple[str, str] | None = Field(description="The least and the greatest that stood")
    rounding: str | None = Field(description="None if no payout needed any")
    rounding_declared: bool
    rules: list[RuleCoverage]
    faults: list[EngineFault]
    measured: list[RtpEffect] = Field(description="In the random rounds, with each stake as one")
    error: EngineError | None
