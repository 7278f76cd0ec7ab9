"""certify theory"""

from pathlib import Path
from typing import Annotated

import typer

import certify
from certify.cli import common
from certify.cli.progress import showing_progress


def theory(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="A shipped table.")] = None,
    table: Annotated[
        Path | None, common.text_option("--table", "FILE.toml", "A table of your own.")
    ] = None,
    settings: common.Settings = None,
    profile: common.Profile = None,
    as_json: common.Json = False,
) -> None:
    """Show each bet's exact odds, house edge, RTP, SD and hit rate."""
    from reports.terminal import theory_sheet

    with showing_progress() as progress:
        progress("Counting deals", 0, 0)
        document = certify.theory(
            game, table=table, settings=common.parse_settings(settings), profile=profile
        )
    common.show(document.to_json() if as_json else theory_sheet(document), utf8=as_json)
