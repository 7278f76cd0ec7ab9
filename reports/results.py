"""The results document: everything that a job found. Shares are fractions of one."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from reports.audit import AuditResult
from reports.data_sets import DataSetResult, FileFacts
from reports.details import Details
from reports.engine import EngineResult
from reports.monitor import RunningRecord
from reports.programs import Collection
from reports.record import Record
from reports.tables import BetResult, TableResult, TableRules

Verdict = Literal["pass", "fail", "inconclusive"]


class TestResult(Record):
    __test__ = False  # not one for pytest to collect

    id: str
    method: int = Field(description="The method version that last changed this test")
    subject: str
    part: str = Field(description="The table or data set that was tested")
    status: Literal["pass", "fail", "not-run"]
    p_value: float | None = Field(description="Zero below 1e-308; log10_p keeps the size")
    adjusted_p_value: float | None
    log10_p: float | None
    log10_adjusted_p: float | None
    sample_size: int
    statistic: float | None = None
    expected: float | None = Field(None, description="The statistic's mean for an honest source")
    degrees_of_freedom: float | None = None
    reason: str | None = Field(None, description="Why the test was not run")


class Method(Record):
    """What one statistical test does, as it stood when the job ran."""

    id: str
    description: str
    source: str
    topic: str = Field(description="What it examines. A profile's clauses select tests by this")
    flaw: str = Field(description="The kind of finding that a rejection points to")
    least_data: str = Field(description="The data that it needs")


class Measure(Record):
    """The figure behind a finding that no statistical test made."""

    what: str
    found: float
    due: float
    due_is: str = Field(description="What `due` is: a minimum, say")


class Finding(Record):
    kind: str
    message: str
    part: str
    bet: str | None = None
    line: int | None = None
    round: str | None = None
    position: int | None = None
    generator: str | None = Field(None, description="Its name, where the finding shows which it is")
    action: str | None = Field(None, description="What the client must do")
    measure: Measure | None = None


class PartVerdict(Record):
    """A table or data set, judged as if it were the only one in the report."""

    name: str
    verdict: Verdict
    fails_only_alone: bool = Field(description="None of its tests rejects in the whole family")


class ClauseResult(Record):
    id: str
    requirement: str
    basis: str
    status: Literal["met", "not-met", "not-assessed"]
    evidence: str


class Standard(Record):
    """The profile that the job was judged by."""

    name: str
    title: str
    source: str
    level: float
    rtp_floor: float | None
    minimum_sample: str
    retest_rule: str
    checked_by: str | None = Field(None, description="Who held its clauses against the original")


class Batch(Record):
    seed: str | None
    generator: str | None
    generator_title: str | None
    stream_version: int
    store: Literal["rounds", "summary"]
    source: FileFacts | None = Field(None, description="A vendor's bytes, in place of a generator")


class Attempt(Record):
    """An earlier job that this one is a retest of."""

    id: str
    verdict: Verdict
    finished: datetime
    digest: str
    seed: str | None
    marks: list[str] = Field(description="As in Results")
    findings: list[str]
    remembers_retest: bool = Field(
        True, description="False if its folder could not be written, to record the next attempt"
    )


class ItemStep(Record):
    """How one item fared in one attempt."""

    attempt: int = Field(description="Counted from 1")
    name: str
    verdict: Verdict
    carried_over: bool = Field(False, description="Whether its data is that of the attempt before")
    faults: list[str] = Field([], description="The kinds of its findings")


class Results(Record):
    schema_version: Literal[1] = Field(1, alias="schema")
    kind: Literal["run", "verify", "audit", "monitor", "engine"]
    id: str
    verdict: Verdict
    digest: str
    started: datetime
    finished: datetime
    method_version: int
    versions: dict[str, str]
    standard: Standard
    details: Details = Details()
    earlier_attempts: list[Attempt] = []
    history: list[list[ItemStep]] = Field(
        [], description="In a retest: for each item, the attempts that it was in, and this one"
    )
    marks: list[str] = Field([], description="Hashes of samples of the data, to catch its reuse")
    shortfalls: list[str] = Field(description="What a pass would still need")
    not_covered: list[str] = Field([], description="What the verdict says nothing of")
    findings: list[Finding]
    parts: list[PartVerdict]
    clauses: list[ClauseResult]
    batch: Batch | None = None
    tables: list[TableResult] = []
    bets: list[BetResult] = []
    data_sets: list[DataSetResult] = []
    audit: AuditResult | None = None
    audits: list[AuditResult] = Field([], description="In place of `audit`, for several tables")
    monitor: RunningRecord | None = None
    engine: EngineResult | None = None
    collected: list[Collection] = Field([], description="Of the files that the lab collected")
    tests: list[TestResult]
    methods: list[Method] = Field([], description="One for each id in tests")
    plan: dict[str, Any] = Field(description="The job as resolved: the same as plan.json")

    @property
    def files(self) -> list[FileFacts]:
        """The vendor's files that the job read."""
        source = self.batch.source if self.batch else None
        read = (source, *(each.file for each in self.data_sets))
        return [*filter(None, read), *(file for each in self.logs for file in each.files)]

    @property
    def logs(self) -> list[AuditResult]:
        """Of each table that was audited."""
        return [self.audit] if self.audit else self.audits

    @property
    def all_tables(self) -> list[TableRules]:
        """Those of a batch, an audit or a test of an engine."""
        return [*self.tables, *self.logs, *filter(None, [self.engine])]

    def tests_of(self, part: str) -> list[TestResult]:
        return [test for test in self.tests if test.part == part]

    def bets_of(self, table: str) -> list[BetResult]:
        return [bet for bet in self.bets if bet.game == table]
