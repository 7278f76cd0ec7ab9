"""certify collect"""

from typing import Annotated

import typer

import certify
from certify.cli import common
from certify.cli.common import text_option
from certify.cli.exits import Exit


def collect(
    out: Annotated[str, text_option("--out", "FILE", "A new file. Its record goes beside it.")],
    command: common.Command = None,
    size: Annotated[
        str | None, text_option("--bytes", "N", "Keep so many bytes: 12M, 1Gi.")
    ] = None,
    lines: Annotated[str | None, text_option("--lines", "N", "Or so many lines.")] = None,
    restarts: Annotated[
        str | None,
        text_option("--restarts", "N", "Start it N times in all, to catch a weak seed. Try 100."),
    ] = None,
    artifacts: common.Artifacts = None,
    timeout: common.Timeout = None,
    as_json: common.Json = False,
) -> None:
    """Run the client's generator or simulator, and keep its output with a record."""
    from reports.terminal import collection_sheet

    done = common.watched(
        certify.collect,
        command or (),
        out=out,
        bytes=size,
        lines=lines,
        restarts=restarts,
        artifacts=artifacts or (),
        timeout=timeout,
    )
    common.show(done.to_json() if as_json else collection_sheet(done), utf8=as_json)
    raise typer.Exit(Exit.FAIL if done.findings else Exit.PASS)
