"""certify.selftest"""

import shlex
from collections.abc import Sequence

from certify import options
from certify.api.locations import Location, several
from certify.api.options import JobOptions
from certify.execution import Scheduler
from certify.jobs.selftest import Selftest, SelftestPlan, validate
from certify.pipeline.progress import Progress

_QUICK = 1, 1, 1
_THOROUGH = 1000, 1000, 20
"""Seeds for each short source, each long source and each defect."""


def selftest(
    *,
    thorough: bool = False,
    seeds: int | str | None = None,
    seed: str = "selftest",
    only: Sequence[str] | str = (),
    out: Location | None = None,
    report: bool = True,
    details: Location | None = None,
    resume: bool = False,
    workers: int | None = None,
    scheduler: "Scheduler | None" = None,
    progress: Progress | None = None,
) -> Selftest:
    """Validate this installation: known answers, false alarms and power.

    Args:
        thorough: Try 1,000 seeds for each honest source. This takes CPU hours.
        seeds: Another number of seeds for each honest source.
        seed: The text from which all trials follow.
        only: Try only the sources and defects whose job or name holds one of these texts.
        out: A new or empty folder. By default, a new one under runs/.
        report: Whether to make the PDF.
        details: A TOML file with the lab and its people, for the report.
        resume: Go on with the unfinished self-test in `out`.
        workers: How many cores of this machine to use. By default, all.
        scheduler: A Dask cluster to use instead: its address, or a `distributed.Client`.
        progress: As for `certify.run`.

    Returns:
        Its `results`, `folder` and `report`. A FAIL is a result, not an error.

    Example:
        >>> import certify
        >>> certify.selftest(only="an id in 500 comes twice", report=False).results.verdict
        'pass'
    """
    short, long, planted = _THOROUGH if thorough else _QUICK
    words = ["certify", "selftest", *(["--thorough"] if thorough else []), f"--seed={seed}"]
    if seeds is not None:
        short = long = options.count(seeds, "seeds")
        words.append(f"--seeds={short}")
    plan = SelftestPlan(
        seed=options.seed_or_new(seed),
        short_seeds=short,
        long_seeds=long,
        defect_seeds=planted,
        quick=not (thorough or several(only)),
        only=several(only),
        command=shlex.join([*words, *(f"--only={text}" for text in several(only))]),
    )
    job = JobOptions(
        out=out,
        report=report,
        details=details,
        resume=resume,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    with job.context() as context:
        return validate(plan, context, report)
