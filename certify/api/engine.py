"""certify.engine"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from certify import options
from certify.api.locations import Location, several
from certify.api.options import JobOptions
from certify.api.theory import one_table
from certify.installed import plugins_used
from certify.jobs.counting import count_ahead
from certify.jobs.engine import force_engine, preview
from certify.jobs.job import Job
from certify.pipeline.plans import EnginePlan
from certify.pipeline.progress import Progress, quiet
from certify.pipeline.retest import engine_item
from certify.profiles import DEFAULT_PROFILE, load_profile
from certify.programs.files import launch_of, program_of
from games import forcing
from reports.data_sets import Preview

if TYPE_CHECKING:
    from certify.execution import Scheduler

_ROUNDS = 100_000


@overload
def engine(
    command: Sequence[Location],
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    seed: str | None = None,
    artifacts: Sequence[Location] = (),
    timeout: float | None = None,
    profile: str | Path | None = None,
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
def engine(
    command: Sequence[Location],
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    seed: str | None = None,
    artifacts: Sequence[Location] = (),
    timeout: float | None = None,
    profile: str | Path | None = None,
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
def engine(
    command: Sequence[Location],
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    rounds: int | str | None = None,
    seed: str | None = None,
    artifacts: Sequence[Location] = (),
    timeout: float | None = None,
    profile: str | Path | None = None,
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
    """Force every rule of a table on the client's own engine, and check each of its replies.

    Args:
        command: The words that start the engine's adapter. No shell is used.
        game: The table by name, as `certify tables` lists them.
        table: In place of `game`: a table file.
        settings: Keys of the table to change, such as {"max_stake": 500}.
        rounds: How many random rounds follow those that cover the rules. By default, 100,000.
        seed: Any text, for the random rounds. By default a random one, which the results record.
        artifacts: Files or folders of the program to hash, beyond those that `command` names.
        timeout: How many seconds the engine may take over a reply. By default, 20.
        profile: The standard to judge by: a shipped profile's name, or a TOML file.
        details: A TOML file with the lab, the client, the product and the signatory.
        out: A new or empty folder, or the URL of one. By default, a new one under runs/.
        report: Whether to make the PDF.
        resume: Go on with the unfinished job in `out`.
        retest_of: The output folder of the attempt that this job follows.
        workers: How many copies of the engine to run on this machine. By default, one a core.
        scheduler: A Dask cluster to use instead: its address, or a `distributed.Client`.
        progress: As for `certify.run`.
        dry_run: Say what would be done. It starts no program, and writes nothing.

    Returns:
        The finished `Job`, or a `Preview` for a dry run. An engine that crashes, hangs or breaks
        the protocol gets a FAIL, with a finding of the kind "engine-error".

    Raises:
        InputError: An argument or a file cannot be used. The message says what to do.
        JobError: The job could not finish. `resume=True` goes on with it.

    Example:
        >>> import sys
        >>> import certify
        >>> job = certify.engine([sys.executable, "-c", "pass"], table="table.toml", report=False)
        >>> job.results.findings[0].kind
        'engine-error'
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
    launch, rules = launch_of(command, timeout), one_table(game, table, settings)
    count = _ROUNDS if rounds is None else options.count(rounds, "--rounds", least=0)
    with options.documents_as_input():
        plan = EnginePlan(
            plugins=plugins_used([rules]),
            profile=load_profile(profile or DEFAULT_PROFILE),
            table=rules,
            rounds=count,
            seed=options.seed_or_new(
                (job.plan_to_resume() or {}).get("seed") if seed is None else seed
            ),
            cases_version=forcing.VERSION,
            program=program_of(launch, [*map(os.fspath, several(artifacts))]),
        )
        count_ahead(rules, workers, scheduler, progress or quiet)
        if dry_run:
            job.check()
            job.check_plan(plan, [engine_item(plan)])
            return preview(plan)
    with job.context() as context:
        return job.finished(force_engine(plan, launch, plan.program, context))
