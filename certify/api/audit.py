"""certify.audit"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from certify import options
from certify.api.locations import Location, several
from certify.api.options import JobOptions, scratch_folder
from certify.api.theory import one_table
from certify.errors import InputError
from certify.jobs.audit import AuditRequest, audit_logs
from certify.jobs.audit.reading import preview
from certify.jobs.job import Job
from certify.logs.header import checked_mapping
from certify.logs.reader import DATE_ORDERS, DECIMAL_MARKS, Spelling
from certify.pipeline.progress import Progress, quiet
from certify.profiles import DEFAULT_PROFILE, load_profile
from games.registry import compile_table
from reports.data_sets import Preview

if TYPE_CHECKING:
    from certify.execution import Scheduler


@overload
def audit(
    logs: Sequence[Location] | Location,
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    mapping: Mapping[str, str] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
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
def audit(
    logs: Sequence[Location] | Location,
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    mapping: Mapping[str, str] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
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
def audit(
    logs: Sequence[Location] | Location,
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    mapping: Mapping[str, str] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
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
    """Settle every round of a vendor's game logs again, and test the deal and the RTP.

    Args:
        logs: The files, folders or URLs of one table's log.
        game: The table by name, as `certify tables` lists them.
        table: In place of `game`: a table file.
        settings: Keys of the table to change, such as {"max_stake": 500}.
        mapping: From our name for a column to the log's, such as {"round": "GameId"}.
        decimal: "point" or "comma", where the log's amounts could be read either way.
        dates: "day-first" or "month-first", where its dates could be read either way.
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
        >>> certify.audit("log.csv", table="table.toml", report=False).results.findings[0].kind
        'wrong-payout'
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
    if not (names := [os.fspath(log) for log in several(logs)]):
        raise InputError("name the logs to audit.")
    chosen = one_table(game, table, settings)
    with options.documents_as_input():
        spelling = Spelling(
            checked_mapping(mapping or {}, compile_table(chosen).log.columns),
            options.one_of(decimal, list(DECIMAL_MARKS), "decimal mark") if decimal else None,
            options.one_of(dates, DATE_ORDERS, "order of dates") if dates else None,
        )
        request = AuditRequest(
            names, chosen, spelling, load_profile(profile or DEFAULT_PROFILE, several(tests))
        )
        if dry_run:
            with scratch_folder() as scratch:
                return preview(request, scratch, progress or quiet)
    with job.context() as context:
        return job.finished(audit_logs(request, context))
