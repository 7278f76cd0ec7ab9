"""The arguments that `run`, `verify` and `audit` share, and the venue that they set up."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from certify.errors import JobError
from certify.evidence import Folder
from certify.jobs.job import Progress, Venue, quiet

if TYPE_CHECKING:
    from certify.execution import Scheduler

Location: TypeAlias = str | os.PathLike[str]


class Common(TypedDict, total=False):
    out: Location | None
    report: bool
    workers: int | None
    scheduler: "Scheduler | None"
    """An address, or a `distributed.Client`."""
    progress: Progress | None


def several(values: Any) -> list[Any]:
    """A lone name is one name, not a sequence of letters."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="certify-") as folder:
        yield Path(folder)


@contextmanager
def venue_for(common: Common) -> Iterator[Venue]:
    from certify.execution import connect

    if unknown := common.keys() - Common.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    folder = Folder.unused(common.get("out"))
    with (
        scratch_folder() as scratch,
        connect(common.get("workers"), common.get("scheduler")) as cluster,
    ):
        try:
            yield Venue(
                folder,
                cluster,
                scratch,
                common.get("progress") or quiet,
                common.get("report", True),
            )
        except OSError as error:
            raise JobError(f"the job in {folder.url} could not finish: {error}") from error
