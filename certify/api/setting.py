"""The arguments that `run`, `verify` and `audit` share, and the venue that they set up."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from certify.errors import InputError, JobError
from certify.evidence import PLAN, Folder
from certify.jobs.job import Progress, Venue, quiet
from certify.paperwork import read_details, stored_results
from reports.details import Details

if TYPE_CHECKING:
    from certify.execution import Scheduler

Location: TypeAlias = str | os.PathLike[str]


class Common(TypedDict, total=False):
    out: Location | None
    report: bool
    details: Location | None
    resume: bool
    retest_of: Location | None
    workers: int | None
    scheduler: "Scheduler | None"
    """An address, or a `distributed.Client`."""
    progress: Progress | None


def several(values: Any) -> list[Any]:
    """A lone name is one name, not a sequence of letters."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="certify-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def plan_to_resume(common: Common) -> dict[str, Any] | None:
    """None unless there is a job to go on with. One killed before it began just starts."""
    if not common.get("resume"):
        return None
    if (out := common.get("out")) is None:
        raise InputError("--resume needs --out, the folder of the job to go on with")
    if PLAN not in (folder := Folder.at(out)).names():
        return None
    with suppress(ValueError):
        if isinstance(plan := json.loads(folder.read(PLAN)), dict):
            return plan
    raise InputError(f"{folder.path(PLAN)} is damaged, so its job cannot be resumed")


@contextmanager
def venue_for(common: Common, details: Details | None = None) -> Iterator[Venue]:
    """`details` are those of a plan, which the argument overrides."""
    from certify.execution import connect

    if unknown := common.keys() - Common.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    folder = Folder.at(common.get("out"))
    if not (resuming := plan_to_resume(common) is not None):
        folder.check_unused()
    if (path := common.get("details")) is not None:
        details = read_details(path)
    earlier = common.get("retest_of")
    retest_of = None if earlier is None else stored_results(Folder.at(earlier))[0]
    with ExitStack() as held:
        venue = Venue(
            folder,
            held.enter_context(connect(common.get("workers"), common.get("scheduler"))),
            held.enter_context(scratch_folder()),
            common.get("progress") or quiet,
            common.get("report", True),
            resuming,
            details or Details(),
            retest_of,
            held,
        )
        try:
            yield venue
        except (OSError, JobError) as error:
            raise JobError(f"{str(error).rstrip('.')}.{_way_on(venue)}") from error
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"interrupted.{_way_on(venue)}")
            raise


def _way_on(venue: Venue) -> str:
    way = f" Finished blocks are kept: repeat the command with --resume --out {venue.folder.url}"
    return way if venue.plan else ""
