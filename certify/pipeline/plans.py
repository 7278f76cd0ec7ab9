"""A plan is all that decides a job's result. It is stored as plan.json, and a replay runs it again.

It holds whole tables and the whole profile, so that it needs no other file.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    StrictInt,
    model_serializer,
    model_validator,
)

from certify.catalogue import method_version
from certify.errors import InputError
from certify.inputs.sources import name_of
from certify.installed import changed_since
from certify.logs.export_layout import ANY_TABLE, SKIP, ExportLayout
from certify.options import documents_as_input
from certify.pipeline.declaration import Declaration, Overrides
from certify.profiles import Profile
from games import forcing
from games.documents import validate
from games.loading import build_table
from games.table import Section, Table
from reports.audit import MonthSums
from reports.data_sets import FileFacts
from reports.monitor import JoinedAudit
from reports.programs import Collection, Program
from rng import stream
from rng.plugins import Plugin
from rng.raw import NistParameters

LOG_TALLY_FORMAT = 2
"""Of the tallies that an audit stores. A replay compares only those of this format."""
_LEFT_OUT_IF_EMPTY = {"plugins", "retest_of", "seed", "generator", "source", "reading"}
_LEFT_OUT_IF_EMPTY |= {"table", "games", "layout", "later_columns", "collected"}
_LEFT_OUT_IF_EMPTY |= {"written", "seed_search", "carry_over", "carried", "merged_blocks"}
_ORIGIN = "the stored plan is damaged"


def table_document(table: Table) -> dict[str, Any]:
    return table.model_dump(mode="json", exclude_none=True)


def _table(given: Any) -> Table:
    if not isinstance(given, Table | Mapping):
        raise ValueError("must be a table")
    return given if isinstance(given, Table) else build_table(given, "its table")


def _given_keys(section: Section) -> dict[str, Any]:
    return section.model_dump(mode="json", exclude_defaults=True)


def _declaration_document(declared: Declaration) -> dict[str, Any]:
    """A URL may carry credentials, which its name leaves out."""
    return _given_keys(declared) | {"file": name_of(declared.file)}


_WholeTable: TypeAlias = Annotated[Table, PlainValidator(_table), PlainSerializer(table_document)]


class Item(Section):
    """A table, data set or log of a job, as a retest must hold it."""

    name: str
    shape: dict[str, Any]
    size: int
    """Rounds, words, draws, rows or bytes."""
    columns: list[str] = []
    bets: list[str] = []
    """Those that a table offers, or those that failed."""
    tests: list[str] = []
    """Those that failed."""
    slack: int = 0
    """Where a range was read off the data: how far beyond each end the true range may go."""
    size_now: int = 0
    """Of the item that stands for it in the retest."""
    earlier_name: str | None = None
    """What it was called in the attempt before."""


class Plan(Section):
    format: Literal[1] = 1
    method_version: StrictInt = Field(default_factory=method_version)
    kind: str
    plugins: tuple[Plugin, ...] = ()

    def document(self) -> dict[str, Any]:
        whole = self.model_dump(mode="json")
        return {k: v for k, v in whole.items() if v or k not in _LEFT_OUT_IF_EMPTY}


class JudgedPlan(Plan):
    """Of a job that ends in a verdict on a client's game or data."""

    profile: Profile
    retest_of: str | None = None
    """The id of the attempt before."""
    retest_items: tuple[Item, ...] = ()
    """What failed in earlier attempts, and has not passed since."""

    def document(self) -> dict[str, Any]:
        document = super().document()
        if self.retest_of is None:
            del document["retest_items"]
        return document


class PlannedTable(Section):
    """Stored as the table's own keys, with `rounds` among them."""

    table: _WholeTable
    rounds: Annotated[StrictInt, Field(ge=1, le=10**15)]

    @model_validator(mode="before")
    @classmethod
    def _from_document(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or isinstance(given.get("table"), Table):
            return given
        keys = dict(given)
        return {"rounds": keys.pop("rounds", None), "table": keys}

    @model_serializer
    def _document(self) -> dict[str, Any]:
        return {"rounds": self.rounds, **table_document(self.table)}


class BatchPlan(JudgedPlan):
    kind: Literal["run"] = "run"
    seed: str | None = None
    generator: str | None = None
    source: FileFacts | None = None
    """A vendor's bytes, in place of the seed and the generator."""
    stream_version: int = stream.VERSION
    store: Literal["rounds", "summary"]
    tables: Annotated[tuple[PlannedTable, ...], Field(min_length=1)]
    merged_blocks: dict[str, Annotated[StrictInt, Field(ge=1)]] = {}
    """By table: how many blocks each stored tally holds, where that is more than one."""

    @model_validator(mode="after")
    def _merges_only_summaries(self) -> Self:
        if self.merged_blocks and self.store == "rounds":
            raise ValueError("blocks whose rounds are stored are never merged")
        return self


class VerifyPlan(JudgedPlan):
    kind: Literal["verify"] = "verify"
    battery: Literal["standard", "deep", "nist"]
    nist: NistParameters
    data: tuple[Annotated[Declaration, PlainSerializer(_declaration_document)], ...]
    sha256: dict[str, str]
    """By data set: the checksum of its file."""
    written: dict[str, StrictInt] = {}
    """By data set of draws: when it was written, in milliseconds, for seeds from the clock."""
    seed_search: bool = False
    carry_over: str | None = None
    """The client's declaration that its fix did not touch the data sets in `carried`."""
    carried: dict[str, str] = {}
    """By data set whose data is that of the attempt before: what it was called then."""
    collected: tuple[Collection, ...] = ()


class PlannedLog(Section):
    name: str
    sha256: str


class AuditPlan(JudgedPlan):
    kind: Literal["audit"] = "audit"
    table: _WholeTable | None = None
    """Of every table that the layout does not name."""
    games: dict[str, _WholeTable] = {}
    """By the layout's word for each."""
    layout: Annotated[ExportLayout, PlainSerializer(_given_keys)] = ExportLayout()
    later_columns: tuple[str, ...] = ()
    """Those of `certify.logs.header.LATER` that were read."""
    mapping: dict[str, str]
    decimal: str | None
    dates: Annotated[str, Field(pattern="^(day|month)-first$")] | None
    logs: tuple[PlannedLog, ...]
    tally_format: int = 1
    reading: Annotated[Overrides, PlainSerializer(_given_keys)] = Overrides()
    collected: tuple[Collection, ...] = ()

    @property
    def all_games(self) -> dict[str, Table]:
        """As in `ExportForm`."""
        return self.games | ({ANY_TABLE: self.table} if self.table else {})

    def table_of(self, name: str) -> Table:
        return self.all_games[self.layout.game_of(name) or ANY_TABLE]

    @model_validator(mode="after")
    def _has_its_games(self) -> Self:
        if not self.all_games or {*self.layout.tables.values()} - {SKIP, *self.games}:
            raise ValueError("table is missing")
        return self


class AuditedTable(Section):
    name: str
    title: str
    rules: str
    """A key of the plan's `rules`."""
    period: tuple[datetime, datetime] | None
    months: tuple[MonthSums, ...]
    failed: bool
    unsettled: float = 0
    """The share of its stakes that the months leave out, in the currency where that is greatest."""


class PlannedAudit(JoinedAudit):
    sums: tuple[AuditedTable, ...]
    skipped: tuple[str, ...] = ()
    """The tables that its layout skips."""
    where: tuple[str, ...] = ()


class MonitorPlan(JudgedPlan):
    """It holds the audits' sums, so that a replay needs neither their logs nor their folders."""

    kind: Literal["monitor"] = "monitor"
    audits: Annotated[tuple[PlannedAudit, ...], Field(min_length=1)]
    rules: dict[str, dict[str, Any]]
    """Whole tables, by a hash of each."""

    @model_validator(mode="after")
    def _has_its_rules(self) -> Self:
        if {table.rules for audit in self.audits for table in audit.sums} - self.rules.keys():
            raise ValueError("a table's rules are missing")
        return self


class EnginePlan(JudgedPlan):
    kind: Literal["engine"] = "engine"
    table: _WholeTable
    rounds: Annotated[StrictInt, Field(ge=0, le=10**15)]
    """At random."""
    seed: str
    cases_version: StrictInt
    program: Program


StoredPlan: TypeAlias = BatchPlan | VerifyPlan | AuditPlan | MonitorPlan | EnginePlan
_BY_KIND: dict[str, type[StoredPlan]] = {
    "run": BatchPlan,
    "verify": VerifyPlan,
    "audit": AuditPlan,
    "monitor": MonitorPlan,
    "engine": EnginePlan,
}


class _PluginList(Section):
    plugins: tuple[Plugin, ...]


def recorded_plugins(document: Mapping[str, Any]) -> tuple[Plugin, ...]:
    with documents_as_input():
        return validate(_PluginList, {"plugins": document.get("plugins", ())}, _ORIGIN).plugins


def read_plan(kind: str, document: Mapping[str, Any]) -> StoredPlan:
    """From a plan that someone else stored, which may hold anything. Raises InputError."""
    with documents_as_input():
        # A table cannot be read without its game, so a missing plug-in is named first.
        changed_since(recorded_plugins(document))
        plan: StoredPlan = validate(_BY_KIND[kind], document, _ORIGIN)
    if {*plan.profile.plugin_tests} != {each.name for each in plan.plugins if each.kind == "test"}:
        raise InputError(f"{_ORIGIN}: its profile and its list of plug-ins name different tests")
    if isinstance(plan, BatchPlan) and plan.stream_version != stream.VERSION:
        raise InputError(f"stream {plan.stream_version} needs a newer version of certify")
    if isinstance(plan, EnginePlan) and plan.cases_version != forcing.VERSION:
        raise InputError(f"cases of version {plan.cases_version} need a newer version of certify")
    return plan
