"""A finished job, and the small sums that several jobs share."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

from reports.notebook import job_html, job_line
from reports.results import Results


@dataclass(frozen=True)
class Job:
    """A finished job.

    Attributes:
        results: All that the job found. `results.verdict` is "pass", "fail" or "inconclusive".
        folder: The output folder's path or URL.
        report: The PDF's path, or None if no report was asked for.
    """

    results: Results
    folder: str
    report: str | None

    def __repr__(self) -> str:
        return job_line(self.results, self.folder)

    def _repr_html_(self) -> str:
        return job_html(self.results, self.folder, self.report)


def hash_of(hashes: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashes)).digest()


def band_of(level: float) -> float:
    """The standard errors outside which an honest figure falls with chance `level`."""
    return -NormalDist().inv_cdf(level / 2)
