"""The self-test's cases of batches and logs. Each game lists its own, in its selftest.toml."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

from certify.jobs.selftest import log_tampering, players, victims
from certify.jobs.selftest.cases.case import Defect, Honest, both, long
from certify.jobs.selftest.trials import BatchTrial, LogTrial, RecordTrial, Trial
from games.documents import parse_toml, validate
from games.loading import shipped_table
from games.registry import DEFAULT_TABLES, GAMES, compile_table
from games.table import Section
from rng.stream import DEFAULT_GENERATOR

_SHORT_BATCH, _SHORT_LOG = 5000, 1000
_TAMPERINGS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (*log_tampering.TAMPERINGS, *victims.TAMPERINGS, *players.TAMPERINGS)
}


class _TableCase(Section):
    job: Literal["run", "audit", "monitor"]
    table: str
    settings: dict[str, Any] = {}
    """Keys of the table, for both the game and the tests of it."""
    rigged: dict[str, Any] = {}
    """Keys that only the dealing and paying follow."""
    generator: str = DEFAULT_GENERATOR
    tamper: tuple[Any, ...] = ()
    """Of a log: the name of a function that changes it, and then that function's arguments."""
    plays_badly: bool = False

    @property
    def trial(self) -> Trial:
        if self.job == "run":
            return BatchTrial((self.table,), self.settings, self.rigged, self.generator)
        trial = (LogTrial if self.job == "audit" else RecordTrial)(
            self.table,
            self.rigged,
            self.generator,
            plays_badly=self.plays_badly,
            settings=self.settings,
        )
        if not self.tamper:
            return trial
        return replace(trial, tamper=partial(_TAMPERINGS[self.tamper[0]], *self.tamper[1:]))


class _Honest(_TableCase):
    name: str
    short: int | None = None
    """Too few rounds to pass."""
    long: int | None = None
    """Enough to pass."""


class _Defect(_TableCase):
    name: str
    findings: tuple[str, ...]
    least: int
    most: int
    slow: bool = False


class _Wreck(_TableCase):
    rounds: int


class KnownEdges(Section):
    """House edges in percent, by bet. They were not worked out by this project."""

    table: str
    settings: dict[str, Any] = {}
    percent: dict[str, str]


class _GameCases(Section):
    edges: tuple[KnownEdges, ...]
    honest: tuple[_Honest, ...] = ()
    defects: tuple[_Defect, ...] = ()
    wrecks: tuple[_Wreck, ...] = ()


@cache
def _by_game() -> list[_GameCases]:
    return [
        validate(_GameCases, parse_toml(game.file_text("selftest"), origin), origin)
        for game in dict.fromkeys(GAMES.shipped.values())
        for origin in [f"the selftest.toml of {game.tables[0]}"]
    ]


def known_edges() -> list[KnownEdges]:
    return [each for cases in _by_game() for each in cases.edges]


def honest() -> list[Honest]:
    """A variant's logs are tried only where its game's selftest.toml lists them."""
    others = tuple(name for name in GAMES.shipped if name not in DEFAULT_TABLES)
    sampled = BatchTrial(DEFAULT_TABLES, sampled=True)
    sources = [
        Honest("seven tables and the generator", sampled, _SHORT_BATCH, False),
        long("seven tables", BatchTrial(DEFAULT_TABLES)),
        *both("the other shipped tables", BatchTrial(others), _SHORT_BATCH),
    ]
    for name in (name for name, game in GAMES.shipped.items() if name in game.tables):
        if compile_table(shipped_table(name)).make_log:
            sources += both(name, LogTrial(name), _SHORT_LOG)
    for case in (each for cases in _by_game() for each in cases.honest):
        if case.short:
            sources.append(Honest(case.name, case.trial, case.short, False))
        if case.long:
            sources.append(Honest(case.name, case.trial, case.long, True))
    return sorted(sources, key=lambda source: source.trial.job != "run")


def defects() -> list[Defect]:
    listed = sorted(
        (e for cases in _by_game() for e in cases.defects), key=lambda e: e.job != "run"
    )
    return [Defect(e.name, e.trial, e.findings, e.least, e.most, e.slow) for e in listed]


def wrecks() -> list[tuple[Trial, int]]:
    return [(each.trial, each.rounds) for cases in _by_game() for each in cases.wrecks]
