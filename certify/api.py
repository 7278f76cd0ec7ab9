"""The public API. The command line is a thin layer over it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from certify.errors import InputError
from certify.jobs.job import Job, Progress
from certify.options import documents_as_input
from reports.tables import TheoryDocument

if TYPE_CHECKING:
    from certify.execution import Scheduler

__all__ = ["Job", "run", "theory"]

Location: TypeAlias = str | os.PathLike[str]


def run(
    plan: Location | None = None,
    *,
    games: Sequence[str] = (),
    tables: Sequence[Location] = (),
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    seed: str | None = None,
    generator: str | None = None,
    store: str | None = None,
    profile: str | Path | None = None,
    out: Location | None = None,
    report: bool = True,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    progress: Progress | None = None,
) -> Job:
    """Play a batch and judge it. The arguments are the flags of `certify run`.

    `scheduler` is an address or a `distributed.Client`. Raises InputError before any work starts,
    and JobError if the job cannot finish. A FAIL is a result, not an error.
    """
    from certify.evidence import Folder
    from certify.execution import connect
    from certify.jobs.run import run_batch
    from certify.jobs.run.plan import resolve

    with documents_as_input():
        resolved = resolve(
            None if plan is None else Path(plan),
            games=_several(games),
            tables=[Path(table) for table in _several(tables)],
            settings=settings or {},
            rounds=rounds,
            seed=seed,
            generator=generator,
            store=store,
            profile=profile,
        )
    folder = Folder.unused(out)
    with connect(workers, scheduler) as cluster:
        return run_batch(resolved, folder, cluster, report, progress or _quiet)


def theory(
    game: str | None = None,
    *,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
) -> TheoryDocument:
    """Every bet's exact figures, for a shipped table by name or for a table file."""
    from certify.jobs.theory import theory_of
    from games.layout import lay_out
    from games.loading import read_table, shipped_table

    with documents_as_input():
        if game is not None and table is None:
            return theory_of(lay_out(shipped_table(game, settings)))
        if table is not None and game is None:
            return theory_of(lay_out(read_table(Path(table), settings)))
    raise InputError("name either a game or a --table file. `certify tables` lists the games.")


def _several(values: Any) -> list[Any]:
    """A lone name is one name, not a sequence of letters."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def _quiet(stage: str, done: int, total: int) -> None:
    """Progress that nobody asked to see."""
