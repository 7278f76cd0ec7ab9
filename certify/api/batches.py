"""certify.run"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, cast, overload

from certify import options
from certify.api.setting import Common, Location, plan_to_resume, several, venue_for
from certify.errors import InputError
from certify.evidence import Folder
from certify.execution import connect
from certify.jobs.job import Job, quiet
from certify.jobs.run import forecast, run_batch
from certify.jobs.run.origins import Supplied
from certify.jobs.run.plan import resolve
from reports.data_sets import Preview


class Arguments(Common, total=False):
    games: Sequence[str]
    tables: Sequence[Location]
    settings: Mapping[str, Any] | None
    rounds: int | str | None
    precision: float | str | None
    seed: str | None
    generator: str | None
    source: Location | None
    store: str | None
    profile: str | Path | None


_OWN = Arguments.__annotations__.keys() - Common.__annotations__.keys()


@overload
def run(
    plan: Location | None = None, *, dry_run: Literal[False] = False, **arguments: Unpack[Arguments]
) -> Job: ...
@overload
def run(
    plan: Location | None = None, *, dry_run: Literal[True], **arguments: Unpack[Arguments]
) -> Preview: ...
def run(plan: Location | None = None, *, dry_run: bool = False, **arguments: Any) -> Job | Preview:
    """Play a batch and judge it. The arguments are the flags of `certify run`.

    Raises InputError before any work starts, and JobError if the job cannot finish. A FAIL is a
    result, not an error.
    """
    common = cast(Common, {k: v for k, v in arguments.items() if k not in _OWN})
    get, progress = arguments.get, common.get("progress") or quiet
    precision, source = get("precision"), get("source")
    if precision is not None and (get("rounds"), source) != (None, None):
        raise InputError("--precision sets the rounds, so it cannot go with --rounds or --source")
    with options.documents_as_input():
        resolved = resolve(
            None if plan is None else Path(plan),
            games=several(get("games", ())),
            tables=[Path(table) for table in several(get("tables", ()))],
            settings=get("settings") or {},
            rounds=get("rounds"),
            seed=get("seed"),
            resumed_seed=(plan_to_resume(common) or {}).get("seed"),
            generator=get("generator"),
            source=None if source is None else Path(source),
            store=get("store"),
            profile=get("profile"),
        )
    if precision is not None:
        resolved = forecast.for_precision(resolved, options.share(precision, "--precision"))
    if dry_run:
        progress("Timing a few rounds", 0, 0)
        with connect(common.get("workers"), common.get("scheduler")) as cluster:
            cores = cluster.threads
        return forecast.preview(resolved, cores, Folder.at(common.get("out")).free_bytes())
    with venue_for(common, resolved.details) as venue:
        if not venue.resuming:
            forecast.check_room(resolved, venue.folder)
        if isinstance(origin := resolved.origin, Supplied):
            progress(f"Note: {source} can feed {origin.most_rounds:,} rounds of each table", 0, 0)
        return run_batch(resolved, venue)
