"""certify.audit"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from certify import options
from certify.api.locations import Inputs, Location, are_small, named, several
from certify.api.options import JobOptions
from certify.api.theory import one_table
from certify.errors import InputError
from certify.inputs.dates import DATE_ORDERS
from certify.jobs.audit import AuditRequest, audit_logs, items_of, plan_of
from certify.jobs.audit.reading import preview, read_logs
from certify.jobs.audit.request import deal_columns, games_of, in_our_names, read_layout
from certify.jobs.collect.records import records_beside
from certify.jobs.counting import count_ahead
from certify.jobs.job import Job
from certify.logs.amounts import DECIMAL_MARKS
from certify.logs.header import Spelling, checked_mapping
from certify.pipeline.declaration import Overrides
from certify.pipeline.progress import Progress, quiet
from certify.profiles import DEFAULT_PROFILE, load_profile
from games.documents import validate
from reports.data_sets import Preview

if TYPE_CHECKING:
    from certify.execution import Scheduler


@overload
def audit(
    logs: Inputs,
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    layout: Location | None = None,
    mapping: Mapping[str, str] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    where: Sequence[str] = (),
    encoding: str | None = None,
    separator: str | None = None,
    date_format: str | None = None,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    scratch: Location | None = None,
    progress: Progress | None = None,
    dry_run: Literal[False] = False,
) -> Job: ...
@overload
def audit(
    logs: Inputs,
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    layout: Location | None = None,
    mapping: Mapping[str, str] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    where: Sequence[str] = (),
    encoding: str | None = None,
    separator: str | None = None,
    date_format: str | None = None,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    scratch: Location | None = None,
    progress: Progress | None = None,
    dry_run: Literal[True],
) -> Preview: ...
def audit(
    logs: Inputs,
    *,
    game: str | None = None,
    table: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    layout: Location | None = None,
    mapping: Mapping[str, str] | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    where: Sequence[str] = (),
    encoding: str | None = None,
    separator: str | None = None,
    date_format: str | None = None,
    profile: str | Path | None = None,
    tests: Sequence[str] = (),
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    resume: bool = False,
    retest_of: Location | None = None,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    scratch: Location | None = None,
    progress: Progress | None = None,
    dry_run: bool = False,
) -> Job | Preview:
    """Settle every round of a vendor's game logs again, and test the deal and the RTP.

    Args:
        logs: The files, folders or URLs of a log or an export. In place of a file: bytes, a
            binary file object or a data frame.
        game: The table by name, as `certify tables` lists them.
        table: In place of `game`: a table file.
        settings: Keys of the table to change, such as {"max_stake": 500}.
        layout: A TOML file that says how an operator's export is written, and which game each of
            its tables plays. `certify.layout` drafts one.
        mapping: From our name for a column to the log's, such as {"round": "GameId"}.
        decimal: "point" or "comma", where the log's amounts could be read either way.
        dates: "day-first" or "month-first", where its dates could be read either way.
        where: Keep only the rows that meet these conditions, such as "table=A" or "stake>=100".
        encoding: The encoding of text, such as "cp1250", if it is not recognised.
        separator: What stands between the cells of a row, if it is not recognised.
        date_format: How times are written, in strptime's codes, such as "%d/%m/%Y %H:%M".
        profile: The standard to judge by: a shipped profile's name, or a TOML file.
        tests: Plug-in tests to run too, by name. `certify plugins` lists them.
        details: A TOML file with the lab, the client, the product and the signatory.
        out: A new or empty folder, or the URL of one. By default, a new one under runs/.
        report: Whether to make the PDF.
        resume: Go on with the unfinished job in `out`.
        retest_of: The output folder of the attempt that this job follows.
        workers: How many cores of this machine to use. By default, all.
        scheduler: A Dask cluster to use instead: its address, or a `distributed.Client`.
        scratch: A folder or URL for temporary files, which a cluster's workers can reach.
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
    names, given = named(logs)
    job = JobOptions(
        out=out,
        report=report,
        details=details,
        resume=resume,
        retest_of=retest_of,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
        scratch=scratch,
        given=given,
    )
    if not names:
        raise InputError("name the logs to audit.")
    usual = None if layout and game is None and table is None else one_table(game, table, settings)
    with options.documents_as_input():
        path = None if layout is None else Path(layout)
        written = read_layout(path)
        games = games_of(written, path, usual, settings or {})
        for each in games.values():
            count_ahead(each, workers, scheduler, progress or quiet)
        spelling = Spelling(
            checked_mapping(mapping or {}, deal_columns(games)),
            options.one_of(decimal, DECIMAL_MARKS, "decimal mark") if decimal else None,
            options.one_of(dates, DATE_ORDERS, "order of dates") if dates else None,
            in_our_names(written, path, games),
        )
        told = {"encoding": encoding, "separator": separator, "date_format": date_format}
        overrides = validate(Overrides, {"where": several(where or ()), **told}, "audit")
        standard = load_profile(profile or DEFAULT_PROFILE, several(tests))
        request = AuditRequest(names, games, spelling, standard, overrides=overrides)
        if dry_run:
            job.check()
            with job.workspace() as workspace:
                export, setups = read_logs(request, workspace, progress or quiet)
                job.check_plan(
                    plan_of(request, export, records_beside(export.files)), items_of(export)
                )
                return preview(request, export, setups)
    with job.context(is_small=are_small(names)) as context:
        return job.finished(audit_logs(request, context))
