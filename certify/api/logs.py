"""certify.audit"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from certify import options
from certify.api.odds import one_table
from certify.api.setting import Common, Location, scratch_folder, several, venue_for
from certify.errors import InputError
from certify.jobs.audit import Request, audit_logs, preview
from certify.jobs.job import Job, quiet
from certify.logs.header import checked_mapping
from certify.logs.reader import DATE_ORDERS, DECIMAL_MARKS, Spelling
from certify.profiles import DEFAULT_PROFILE, load_profile
from reports.data_sets import Preview


class Arguments(Common, total=False):
    game: str | None
    table: Location | None
    settings: Mapping[str, Any] | None
    mapping: Mapping[str, str] | None
    """From our name for a column to the log's."""
    decimal: str | None
    dates: str | None
    profile: str | Path | None


@overload
def audit(
    logs: Sequence[Location] | Location,
    *,
    dry_run: Literal[False] = False,
    **arguments: Unpack[Arguments],
) -> Job: ...
@overload
def audit(
    logs: Sequence[Location] | Location, *, dry_run: Literal[True], **arguments: Unpack[Arguments]
) -> Preview: ...
def audit(logs: Any, *, dry_run: bool = False, **arguments: Any) -> Job | Preview:
    """Settle every round of a vendor's game logs again, and test the deal and the RTP. The
    arguments are the flags of `certify audit`. Raises InputError for a log that cannot be read.
    A FAIL is a result."""
    if not (names := [os.fspath(log) for log in several(logs)]):
        raise InputError("name the logs to audit.")
    table = one_table(*(arguments.pop(key, None) for key in ("game", "table", "settings")))
    decimal, dates = arguments.pop("decimal", None), arguments.pop("dates", None)
    spelling = Spelling(
        checked_mapping(arguments.pop("mapping", None) or {}),
        decimal and options.one_of(decimal, list(DECIMAL_MARKS), "decimal mark"),
        dates and options.one_of(dates, DATE_ORDERS, "order of dates"),
    )
    with options.documents_as_input():
        profile = load_profile(arguments.pop("profile", None) or DEFAULT_PROFILE)
    request = Request(names, table, spelling, profile)
    if dry_run:
        with scratch_folder() as scratch:
            return preview(request, scratch, arguments.get("progress") or quiet)
    with venue_for(Common(**arguments)) as venue:  # type: ignore[typeddict-item]
        return audit_logs(request, venue)
