"""One whole verdict on made-up data, reached inside one worker by the jobs' own code."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

from certify.evidence import Folder
from certify.execution import InProcess
from certify.jobs.audit import Request, audit_logs
from certify.jobs.examine import examine
from certify.jobs.examine.assembly import draws_sample, raw_sample
from certify.jobs.examine.findings import part_of
from certify.jobs.examine.sample import Sample, View
from certify.jobs.job import Venue
from certify.jobs.run import play_and_test
from certify.jobs.run.blocks import Assignment
from certify.jobs.run.origins import Seeded
from certify.jobs.run.plan import Entry, Plan, Settings
from certify.jobs.selftest.logs import write_log
from certify.jobs.selftest.players import poor_play
from certify.logs.reader import Spelling
from certify.profiles import DEFAULT_PROFILE, Profile, load_profile
from certify.verdict import Judgement, judge
from games.layout import lay_out
from games.loading import shipped_table
from reports.results import Results
from rng.arrays import Array
from rng.battery import Tally
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.raw import Words
from rng.sampling import dtype_for
from rng.shape import Shape
from rng.stream import DEFAULT_GENERATOR, GENERATORS, open_stream

Tamper: TypeAlias = Callable[[Any], Any]
Outcome: TypeAlias = Judgement | Results


class Trial(Protocol):
    @property
    def job(self) -> str: ...
    @property
    def unit(self) -> str: ...
    def judged(self, seed: str, size: int, venue: Venue) -> Outcome: ...


def _untouched(data: Any) -> Any:
    return data


@cache
def profile() -> Profile:
    return load_profile(DEFAULT_PROFILE)


def outcome_of(trial: Trial, seed: str, size: int) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="certify-") as scratch:
        venue = _Rehearsal(Folder(f"{scratch}/out"), InProcess(), Path(scratch), report=False)
        with venue.held:
            return trial.judged(seed, size, venue)


class _Rehearsal(Venue):
    def keep(self, name: str, tally: Tally) -> None:
        """A trial is never resumed or replayed."""


@dataclass(frozen=True)
class _Held:
    rows: Array

    def read(self, start: int, count: int) -> Array:
        return self.rows[start : start + count].copy()


def _verified(sample: Sample, venue: Venue) -> Judgement:
    return judge([part_of(examine([sample], venue)[0])], profile())


@dataclass(frozen=True)
class RawFile:
    generator: str = DEFAULT_GENERATOR
    bits: int | None = None
    """Of each word. By default, the generator's own."""
    tamper: Tamper = _untouched
    job = "verify"
    unit = "byte"

    def judged(self, seed: str, size: int, venue: Venue) -> Judgement:
        bits = self.bits or GENERATORS[self.generator].bits
        word = dtype_for(1 << bits)
        words = Words(size // word.itemsize, bits)
        data = open_stream(self.generator, seed, "file", 0).read(words.count * word.itemsize)
        rows = View(_Held(self.tamper(data.view(word) & word.type((1 << bits) - 1))))
        sample = raw_sample("file", rows, words, profile().minimum, file=None, details=[], notes=[])
        return _verified(sample, venue)


@dataclass(frozen=True)
class DrawsFile:
    shape: Shape
    generator: str = DEFAULT_GENERATOR
    unordered: bool = False
    weights: tuple[int, ...] | None = None
    tamper: Tamper = _untouched
    job = "verify"
    unit = "draw"

    def design(self, size: int) -> Design:
        return Design(self.shape, size, self.unordered, self.weights)

    def judged(self, seed: str, size: int, venue: Venue) -> Judgement:
        stream = open_stream(self.generator, seed, "file", 0)
        if self.weights:
            strip = np.arange(self.shape.size, dtype=np.uint8).repeat(self.weights)
            draws = strip[stream.draws(Shape(len(strip), self.shape.per_draw), size)]
        else:
            draws = stream.draws(self.shape, size)
        rows = View(_Held(np.sort(draws, axis=1) if self.unordered else self.tamper(draws)))
        blank: dict[str, Any] = {"file": None, "details": [], "notes": []}
        sample = draws_sample("file", rows, self.design(size), Labels(), profile().minimum, **blank)
        return _verified(sample, venue)


@dataclass(frozen=True)
class Batch:
    tables: tuple[str, ...]
    settings: Settings = field(default_factory=dict)
    rigged: Settings = field(default_factory=dict)
    """What the engine plays by, while theory keeps to `settings`."""
    generator: str = DEFAULT_GENERATOR
    sampled: bool = False
    """Whether the generator's own output is tested beside the tables."""
    job = "run"
    unit = "round"

    def judged(self, seed: str, size: int, venue: Venue) -> Judgement:
        entries = [Entry(shipped_table(name, self.settings), size) for name in self.tables]
        plan = Plan(entries, Seeded(self.generator, seed), "summary", profile())
        assignments = [
            Assignment(
                shipped_table(entry.table.name, {**self.settings, **self.rigged}),
                lay_out(entry.table).theory.strategy,
                plan.origin,
                None,
            )
            for entry in entries
        ]
        *_, parts = play_and_test(plan, assignments, venue, self.sampled)
        return judge(parts, plan.profile)


@dataclass(frozen=True)
class Log:
    game: str
    rigged: Settings = field(default_factory=dict)
    """What the casino deals and pays by, while the audit keeps to the shipped table."""
    generator: str = DEFAULT_GENERATOR
    tamper: Tamper = _untouched
    plays_badly: bool = False
    job = "audit"
    unit = "round"

    def judged(self, seed: str, size: int, venue: Venue) -> Results:
        table, path = shipped_table(self.game), venue.scratch / "log.csv"
        casino, strategy = shipped_table(self.game, self.rigged), lay_out(table).theory.strategy
        strategy = poor_play(strategy) if self.plays_badly else strategy
        write_log(path, casino, strategy, Seeded(self.generator, seed), size, self.tamper)
        request = Request([str(path)], table, Spelling({}, None, None), profile())
        return audit_logs(request, venue).results
