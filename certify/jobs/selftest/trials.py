"""One whole verdict on made-up data, reached inside one worker by the jobs' own code."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

from certify.execution import Executor
from certify.folder import Folder
from certify.jobs.audit import AuditRequest, audit_logs
from certify.jobs.examine import examine
from certify.jobs.examine.assembly import BatteryName, blank_reading, draws_sample, raw_sample
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.sample import Sample, View
from certify.jobs.examine.seeds import with_seed_search
from certify.jobs.monitor import monitor_audits
from certify.jobs.monitor.joining import plan_from
from certify.jobs.run import play
from certify.jobs.run.blocks import Assignment
from certify.jobs.run.conclusion import parts_of
from certify.jobs.run.origins import Seeded
from certify.jobs.run.own_output import own_output
from certify.jobs.run.request import BatchRequest, Settings
from certify.jobs.selftest.logs import write_log
from certify.logs.export_layout import ANY_TABLE
from certify.logs.header import Spelling
from certify.pipeline.context import JobContext
from certify.pipeline.plans import PlannedTable
from certify.pipeline.stores import NullStore
from certify.profiles import DEFAULT_PROFILE, Profile, load_profile
from certify.scratch.files import Scratch
from certify.scratch.workspace import Workspace
from certify.verdict import Judgement, judge
from games.loading import shipped_table
from games.registry import compile_table
from reports.results import Results
from rng.arrays import Array
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.predict.seeds import SeedsToTry
from rng.raw import Words
from rng.sampling import dtype_for
from rng.shape import Shape
from rng.stream import DEFAULT_GENERATOR, GENERATORS, Stream, open_stream

Tamper: TypeAlias = Callable[[Any], Any]
TrialVerdict: TypeAlias = Judgement | Results


class Trial(Protocol):
    @property
    def job(self) -> str: ...
    @property
    def unit(self) -> str: ...
    def judged(self, seed: str, size: int, context: JobContext) -> TrialVerdict: ...


def _untouched(data: Any) -> Any:
    return data


@cache
def profile() -> Profile:
    return load_profile(DEFAULT_PROFILE)


def judged_trial(trial: Trial, seed: str, size: int) -> TrialVerdict:
    with tempfile.TemporaryDirectory(prefix="certify-") as scratch:
        store = NullStore(Folder(f"{scratch}/out"))
        return trial.judged(seed, size, JobContext(Executor(), store, Workspace(Scratch(scratch))))


@dataclass(frozen=True)
class _Held:
    rows: Array

    def read(self, start: int, count: int) -> Array:
        return self.rows[start : start + count].copy()


def _verified(sample: Sample, context: JobContext, seeds: SeedsToTry | None = None) -> Judgement:
    part = part_of(examine([sample], context)[0])
    return judge(
        [with_seed_search(part, sample, [sample], 1, seeds, context) if seeds else part], profile()
    )


@dataclass(frozen=True)
class RawFile:
    generator: str = DEFAULT_GENERATOR
    bits: int | None = None
    """Of each word. By default, the generator's own."""
    tamper: Tamper = _untouched
    battery: BatteryName = "standard"
    job = "verify"
    unit = "byte"

    def judged(self, seed: str, size: int, context: JobContext) -> Judgement:
        bits = self.bits or GENERATORS[self.generator].bits
        word = dtype_for(1 << bits)
        words = Words(size // word.itemsize, bits)
        data = open_stream(self.generator, seed, "file", 0).read(words.count * word.itemsize)
        rows = View(_Held(self.tamper(data.view(word) & word.type((1 << bits) - 1))))
        sample = raw_sample("file", rows, words, profile().minimum, self.battery, **blank_reading())
        return _verified(sample, context)


@dataclass(frozen=True)
class DrawsFile:
    shape: Shape
    generator: str = DEFAULT_GENERATOR
    unordered: bool = False
    weights: tuple[int, ...] | None = None
    tamper: Tamper = _untouched
    seeds: SeedsToTry | None = None
    job = "verify"
    unit = "draw"

    def design(self, size: int) -> Design:
        return Design(self.shape, size, self.unordered, self.weights)

    def drawn(self, stream: Stream, shape: Shape, size: int) -> Array:
        if not self.weights:
            return stream.draws(shape, size)
        strip = np.arange(shape.size, dtype=dtype_for(shape.size)).repeat(self.weights)
        draws: Array = strip[stream.draws(Shape(len(strip), shape.per_draw), size)]
        return draws

    def judged(self, seed: str, size: int, context: JobContext) -> Judgement:
        draws = self.drawn(open_stream(self.generator, seed, "file", 0), self.shape, size)
        rows = View(_Held(np.sort(draws, axis=1) if self.unordered else self.tamper(draws)))
        sample = draws_sample(
            "file", rows, self.design(size), Labels(), profile().minimum, **blank_reading()
        )
        return _verified(sample, context, self.seeds)


@dataclass(frozen=True)
class BatchTrial:
    tables: tuple[str, ...]
    settings: Settings = field(default_factory=dict)
    rigged: Settings = field(default_factory=dict)
    """What the engine plays by, while theory keeps to `settings`."""
    generator: str = DEFAULT_GENERATOR
    sampled: bool = False
    """Whether the generator's own output is tested beside the tables."""
    job = "run"
    unit = "round"

    def judged(self, seed: str, size: int, context: JobContext) -> Judgement:
        tables = [
            PlannedTable(table=shipped_table(n, self.settings), rounds=size) for n in self.tables
        ]
        request = BatchRequest(tables, Seeded(self.generator, seed), "summary", profile())
        assignments = [
            Assignment(
                shipped_table(each.table.name, {**self.settings, **self.rigged}),
                compile_table(each.table).theory.strategy,
                request.origin,
                None,
            )
            for each in tables
        ]
        totals = play(tables, assignments, context)
        examined = (
            examine(own_output(request, context.workspace.scratch), context) if self.sampled else []
        )
        return judge(parts_of(totals, examined, profile()), profile())


@dataclass(frozen=True)
class LogTrial:
    game: str
    rigged: Settings = field(default_factory=dict)
    """What the casino deals and pays by, while the audit keeps to `settings`."""
    generator: str = DEFAULT_GENERATOR
    tamper: Tamper = _untouched
    plays_badly: bool = False
    settings: Settings = field(default_factory=dict)
    job = "audit"
    unit = "round"

    def judged(self, seed: str, size: int, context: JobContext) -> Results:
        table, path = (
            shipped_table(self.game, self.settings),
            Path(context.workspace.scratch.url, "log.csv"),
        )
        model, casino = (
            compile_table(table),
            shipped_table(self.game, {**self.settings, **self.rigged}),
        )
        poor_play = model.log.poor_play if self.plays_badly else None
        origin = Seeded(self.generator, seed)
        write_log(path, casino, poor_play or model.theory.strategy, origin, size, self.tamper)
        return audit_logs(
            AuditRequest([str(path)], {ANY_TABLE: table}, Spelling(), profile()), context
        )


class RecordTrial(LogTrial):
    """A running record of RTP, from the months of one audited log."""

    job = "monitor"

    def judged(self, seed: str, size: int, context: JobContext) -> Results:
        audit = super().judged(seed, size, context)
        return monitor_audits(
            plan_from([("log", audit, audit.to_json().encode())], profile()), context
        )
