"""certify.selftest"""

import shlex
from collections.abc import Sequence

from certify import options
from certify.api.setting import Common, Location, several, venue_for
from certify.execution import Scheduler
from certify.jobs.job import Progress
from certify.jobs.selftest import Scope, Selftest, validate

_QUICK = 5, 1, 2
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
    resume: bool = False,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    progress: Progress | None = None,
) -> Selftest:
    """Validate this installation: known answers, false alarms and power. The arguments are the
    flags of `certify selftest`. A FAIL is a result."""
    short, long, planted = _THOROUGH if thorough else _QUICK
    if seeds is not None:
        short = long = options.count(seeds, "seeds")
    words = ["certify", "selftest", *["--thorough"] * thorough, f"--seed={seed}"]
    words += [f"--seeds={short}"] * (seeds is not None) + [f"--only={t}" for t in several(only)]
    scope = Scope(options.seed_or_new(seed), short, long, planted, several(only), shlex.join(words))
    where = Common(out=out, report=report, resume=resume, workers=workers, scheduler=scheduler)
    with venue_for(where | {"progress": progress}) as venue:
        return validate(scope, venue)
