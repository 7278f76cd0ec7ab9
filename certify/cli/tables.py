"""certify tables"""

from typing import Annotated

import typer

from certify.cli.common import show


def tables(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="A shipped table.")] = None,
) -> None:
    """List the shipped tables and those of plug-ins, or print one to copy and change."""
    from certify.options import documents_as_input
    from games.loading import shipped_text
    from games.registry import GAMES

    with documents_as_input():
        show("\n".join([*GAMES, ""]) if game is None else shipped_text(game), utf8=True)
