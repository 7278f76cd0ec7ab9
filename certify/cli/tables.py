"""certify tables"""

from typing import Annotated

import typer

from certify.cli.common import show
from certify.errors import InputError


def tables(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="A shipped table.")] = None,
    facts: Annotated[
        bool, typer.Option("--facts", help="List the facts that its pay rules may test.")
    ] = False,
) -> None:
    """List the shipped tables and those of plug-ins, or print one to copy and change."""
    from certify.options import documents_as_input
    from games.loading import shipped_text
    from games.registry import GAMES

    with documents_as_input():
        if facts:
            show(_facts_of(game))
            return
        show("\n".join([*GAMES, ""]) if game is None else shipped_text(game), utf8=True)


def _facts_of(game: str | None) -> str:
    from games.facts import spell_value
    from games.loading import shipped_table
    from games.registry import compile_table
    from reports.terminal import facts_sheet

    if game is None:
        raise InputError("--facts needs a game. `certify tables` lists them.")
    if not (facts := compile_table(shipped_table(game)).facts):
        return (
            f"{game} has no facts, so it takes no pay rules. Its own keys set all that it pays.\n"
        )
    return facts_sheet((e.name, e.subject, ", ".join(map(spell_value, e.values))) for e in facts)
