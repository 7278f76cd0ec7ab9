"""certify selftest"""

from contextlib import ExitStack
from typing import Annotated

import typer

import certify
from certify.cli import common, set_up_worker
from certify.cli.common import text_option


def selftest(
    thorough: Annotated[
        bool,
        typer.Option("--thorough", help="1,000 seeds for each honest source. Takes CPU hours."),
    ] = False,
    seeds: Annotated[
        str | None, text_option("--seeds", "N", "Another number of seeds for each honest source.")
    ] = None,
    seed: Annotated[
        str, typer.Option("--seed", metavar="TEXT", help="All of the trials follow from it.")
    ] = "selftest",
    only: Annotated[
        list[str] | None,
        text_option("--only", "TEXT", "Only sources and defects whose job or name holds this."),
    ] = None,
    out: common.Out = None,
    details: common.Details = None,
    as_json: common.Json = False,
    no_report: common.NoReport = False,
    resume: common.Resume = False,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Validate this installation: known answers, false alarms and power."""
    from certify.execution import worker_processes
    from reports.terminal import validation_sheet

    with ExitStack() as stack:
        # Much of a trial runs in plain Python, which threads do not speed up.
        client = None
        if scheduler is None and workers != 1:
            client, workers = stack.enter_context(worker_processes(workers, set_up_worker)), None
        done = common.watched(
            certify.selftest,
            thorough=thorough,
            seeds=seeds,
            seed=seed,
            only=only or (),
            out=out,
            details=details,
            report=not no_report,
            resume=resume,
            workers=workers,
            scheduler=client or scheduler,
        )
    common.conclude(done, as_json, validation_sheet)
