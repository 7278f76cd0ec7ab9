"""certify.run"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from certify.api.setting import Common, Location, several, venue_for
from certify.jobs.job import Job
from certify.jobs.run import run_batch
from certify.jobs.run.origins import Supplied
from certify.jobs.run.plan import resolve
from certify.options import documents_as_input


def run(
    plan: Location | None = None,
    *,
    games: Sequence[str] = (),
    tables: Sequence[Location] = (),
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    seed: str | None = None,
    generator: str | None = None,
    source: Location | None = None,
    store: str | None = None,
    profile: str | Path | None = None,
    **common: Unpack[Common],
) -> Job:
    """Play a batch and judge it. The arguments are the flags of `certify run`.

    Raises InputError before any work starts, and JobError if the job cannot finish. A FAIL is a
    result, not an error.
    """
    with documents_as_input():
        resolved = resolve(
            None if plan is None else Path(plan),
            games=several(games),
            tables=[Path(table) for table in several(tables)],
            settings=settings or {},
            rounds=rounds,
            seed=seed,
            generator=generator,
            source=None if source is None else Path(source),
            store=store,
            profile=profile,
        )
    with venue_for(common) as venue:
        if isinstance(origin := resolved.origin, Supplied):
            venue.progress(
                f"Note: {source} can feed {origin.most_rounds:,} rounds of each table", 0, 0
            )
        return run_batch(resolved, venue)
