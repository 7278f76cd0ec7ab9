"""What all jobs share: how they report progress, and how they end."""

import hashlib
import platform
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, TypeAlias

from certify.errors import JobError
from certify.evidence import REPORT, RESULTS, Folder
from certify.profiles import Profile
from certify.verdict import Judgement
from reports.results import Results, Standard

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and how much there is (0 if unknown)."""

_LIBRARIES = ("cryptography", "distributed", "numba", "numpy", "pyarrow", "scipy")


@dataclass(frozen=True)
class Job:
    """A finished job."""

    results: Results
    folder: str
    report: str | None
    """The PDF's path, unless none was asked for."""


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def hash_of(hashes: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashes)).digest()


@contextmanager
def storage_faults(folder: Folder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JobError(f"the job in {folder.url} could not finish: {error}") from error


def conclude(
    judgement: Judgement,
    profile: Profile,
    *,
    minimum_sample: str,
    digest: bytes,
    started: datetime,
    **details: Any,
) -> Results:
    return Results(
        id=f"{started:%Y%m%d-%H%M%S}-{digest.hex()[:8]}",
        digest=digest.hex(),
        started=started,
        finished=now(),
        versions={
            "certify": version("certify-gaming"),
            "python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
        standard=Standard(
            name=profile.name,
            title=profile.title,
            source=profile.source,
            level=profile.level,
            rtp_floor=profile.rtp_floor,
            minimum_sample=minimum_sample,
        ),
        **vars(judgement),
        **details,
    )


def publish(results: Results, folder: Folder, report: bool, progress: Progress) -> Job:
    """The results are stored before the PDF is made, so that a fault there loses no work."""
    folder.write(RESULTS, results.to_json().encode())
    if not report:
        return Job(results, folder.url, None)
    from reports.pdf import render

    progress("Writing the report", 0, 0)
    folder.write(REPORT, render(results))
    return Job(results, folder.url, folder.path(REPORT))
