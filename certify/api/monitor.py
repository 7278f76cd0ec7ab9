"""certify.monitor"""

import os
from collections.abc import Sequence
from pathlib import Path

from certify import options
from certify.api.locations import Location, several
from certify.api.options import JobOptions
from certify.errors import InputError
from certify.jobs.job import Job
from certify.jobs.monitor import monitor_audits
from certify.jobs.monitor.joining import plan_of
from certify.pipeline.progress import Progress
from certify.profiles import DEFAULT_PROFILE, load_profile


def monitor(
    folders: Location | Sequence[Location],
    *,
    profile: str | Path | None = None,
    details: Location | None = None,
    out: Location | None = None,
    report: bool = True,
    progress: Progress | None = None,
) -> Job:
    """Join finished audits into a running record of RTP, by month and table.

    Args:
        folders: The audits' output folders. That of an earlier record stands for all of its audits.
        profile: The standard whose confidence the alarm keeps: a shipped profile, or a TOML file.
        details: A TOML file with the lab, the client, the product and the signatory.
        out: A new or empty folder, or the URL of one. By default, a new one under runs/.
        report: Whether to make the PDF.
        progress: As for `certify.run`.

    Returns:
        The finished `Job`. Its verdict is "fail" for an alarm, and "pass" for no alarm so far.

    Raises:
        InputError: A folder holds no audit with times, or two audits overlap.

    Example:
        >>> import certify
        >>> audit = certify.audit("log.csv", table="table.toml", report=False)
        >>> certify.monitor([audit.folder], report=False).results.verdict
        'pass'
    """
    if not (names := [os.fspath(each) for each in several(folders)]):
        raise InputError("name the folders of the audits to join.")
    with options.documents_as_input():
        plan = plan_of(names, load_profile(profile or DEFAULT_PROFILE))
    job = JobOptions(
        out=out,
        report=report,
        details=details,
        resume=False,
        workers=None,
        scheduler=None,
        progress=progress,
    )
    with job.context(is_small=True) as context:
        return job.finished(monitor_audits(plan, context))
