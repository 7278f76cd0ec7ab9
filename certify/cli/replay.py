"""certify replay"""

import sys
from typing import Annotated

import typer

import certify
from certify.cli import common
from certify.cli.common import text_option
from certify.cli.exits import Exit
from certify.cli.progress import showing_progress
from certify.errors import InputError


def replay(
    evidence: Annotated[
        str, typer.Argument(metavar="DIR | PDF", help="An output folder, or a report.")
    ],
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- COMMAND...]", help="For an engine: what starts it.", show_default=False
        ),
    ] = None,
    inputs: Annotated[
        list[str] | None, text_option("--input", "FILE", "The vendor's files that the job read.")
    ] = None,
    trust: Annotated[
        list[str] | None, text_option("--trust", "CERT", "Require a signature that leads to this.")
    ] = None,
    sample: Annotated[
        int | None,
        text_option("--sample", "N", "Of a batch, play only N blocks, chosen at random."),
    ] = None,
    game: Annotated[str | None, text_option("--game", "NAME", "With --round: the table.")] = None,
    number: Annotated[
        str | None, text_option("--round", "N", "Show this round of a batch, in words.")
    ] = None,
    timeout: common.Timeout = None,
    as_json: common.Json = False,
    workers: common.Workers = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Do a job again, and check its evidence against it."""
    from reports.replay import check_sheet, round_sheet

    if command and "--" not in sys.argv:  # or a second folder would be started as a program
        raise InputError(
            f"replay takes one folder or PDF. If {command[0]} is a command, put -- before it."
        )
    if number is not None:
        shown = certify.show_round(evidence, game, number, inputs=inputs or ())
        common.show(shown.to_json() if as_json else round_sheet(shown), utf8=as_json)
        return
    if game is not None:
        raise InputError("--game goes with --round")
    with showing_progress() as progress:
        checked = certify.replay(
            evidence,
            inputs=inputs or (),
            trust=trust or (),
            sample=sample,
            command=command or (),
            timeout=timeout,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    common.show(checked.to_json() if as_json else check_sheet(checked), utf8=as_json)
    raise typer.Exit(Exit.FAIL if checked.differences else Exit.PASS)
