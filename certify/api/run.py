"""certify.run"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, overload

from certify import options
from certify.api.locations import Location, several
from certify.api.options import JobOptions
from certify.errors import InputError
from certify.execution import Scheduler, connect
from certify.jobs.counting import count_ahead
from certify.jobs.job import Job
from certify.jobs.run import forecast, items_of, run_batch
from certify.jobs.run.origins import Supplied
from certify.jobs.run.request import resolve
from certify.pipeline.progress import Progress, quiet
from reports.data_sets import Preview

_FEW_ROUNDS = 2_000_000


@overload
def run(
    plan: Location | None = None,
    *,
    games: Sequence[str] = (),
    tables: Sequence[Location] | Location = (),
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    precision: float | str | None = None,
    seed: str | None = None,
    generator: str | None = None,
    source: Location | None = None,
    store: str | None = None,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    progress: Progress | None = None,
    dry_run: Literal[False] = False,
) -> Job: ...
@overload
def run(
    plan: Location | None = None,
    *,
    games: Sequence[str] = (),
    tables: Sequence[Location] | Location = (),
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    precision: float | str | None = None,
    seed: str | None = None,
    generator: str | None = None,
    source: Location | None = None,
    store: str | None = None,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    progress: Progress | None = None,
    dry_run: Literal[True],
) -> Preview: ...
def run(
    plan: Location | None = None,
    *,
    games: Sequence[str] = (),
    tables: Sequence[Location] | Location = (),
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    precision: float | str | None = None,
    seed: str | None = None,
    generator: str | None = None,
    source: Location | None = None,
    store: str | None = None,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    progress: Progress | None = None,
    dry_run: bool = False,
) -> Job | Preview:
    """Play seeded rounds of some tables, and hold them against exact theory.

    Args:
        plan: A plan file. The other arguments override it.
        games: Tables by name, as `certify tables` lists them. By default, a set of seven.
        tables: Table files of your own.
        settings: Keys of the tables to change, such as {"decks": 6}.
        rounds: For each table, such as 1_000_000 (the default) or "1e9".
        precision: In place of `rounds`: the error in RTP to reveal, such as "0.01%".
        seed: Any text. By default a random one, which the results record.
        generator: Its name. By default, "aes-256-ctr".
        source: A file of a vendor's raw bytes, to play on in place of a generator.
        store: "rounds" (the default) keeps every round as Parquet. "summary" keeps only tallies.
        profile: The standard to judge by: a shipped profile's name, or a TOML file.
        tests: Plug-in tests to run too, by name. `certify plugins` lists them.
        details: A TOML file with the lab, the client, the product and the signatory.
        out: A new or empty folder, or the URL of one. By default, a new one under runs/.
        report: Whether to make the PDF.
        resume: Go on with the unfinished job in `out`.
        retest_of: The output folder of the attempt that this job follows.
        workers: How many cores of this machine to use. By default, all.
        scheduler: A Dask cluster to use instead: its address, or a `distributed.Client`.
        progress: Is called with the stage's name, the work done, and its total (0 if unknown).
        dry_run: Say what would be done, and write nothing.

    Returns:
        The finished `Job`, or a `Preview` for a dry run. A FAIL is a result, not an error.

    Raises:
        InputError: An argument or a file cannot be used. The message says what to do.
        JobError: The job could not finish. `resume=True` goes on with it.

    Example:
        >>> import certify
        >>> job = certify.run(tables="table.toml", rounds="1M", seed="example", report=False)
        >>> job.results.verdict
        'pass'
    """
    job = JobOptions(
        out=out,
        report=report,
        details=details,
        resume=resume,
        retest_of=retest_of,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    tell = progress or quiet
    if precision is not None and (rounds, source) != (None, None):
        raise InputError("--precision sets the rounds, so it cannot go with --rounds or --source")
    with options.documents_as_input():
        request = resolve(
            None if plan is None else Path(plan),
            games=several(games),
            tables=[Path(table) for table in several(tables)],
            settings=settings or {},
            rounds=rounds,
            seed=seed,
            resumed_seed=(job.plan_to_resume() or {}).get("seed"),
            generator=generator,
            source=None if source is None else Path(source),
            store=store,
            profile=profile,
            tests=several(tests),
            prepare=lambda table: count_ahead(table, workers, scheduler, tell),
        )
        if precision is not None:
            request = forecast.for_precision(request, options.share(precision, "--precision"))
        if dry_run:
            job.check()
            job.check_plan(planned := request.plan(), items_of(planned))
            if job.plan_to_resume() is None:
                forecast.check_room(request, job.folder)
            tell("Timing a few rounds", 0, 0)
            with connect(workers, scheduler) as executor:
                cores = executor.threads
            return forecast.preview(request, cores, job.folder.free_bytes())
    is_small = sum(each.rounds for each in request.tables) <= _FEW_ROUNDS
    with job.context(request.details, is_small) as context:
        if job.plan_to_resume() is None:
            forecast.check_room(request, job.folder)
        if isinstance(origin := request.origin, Supplied):
            tell(f"Note: {source} can feed {origin.most_rounds:,} rounds of each table", 0, 0)
        return job.finished(run_batch(request, context))
