"""certify.theory"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.jobs.theory import theory_of
from certify.options import documents_as_input
from games.loading import read_table, shipped_table
from games.registry import compile_table
from games.table import Table
from reports.tables import TheoryDocument


def one_table(
    game: str | None, table: str | os.PathLike[str] | None, settings: Mapping[str, Any] | None
) -> Table:
    with documents_as_input():
        if game is not None and table is None:
            return shipped_table(game, settings)
        if table is not None and game is None:
            return read_table(Path(table), settings)
    raise InputError("name either a game or a --table file. `certify tables` lists the games.")


def theory(
    game: str | None = None,
    *,
    table: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> TheoryDocument:
    """Every bet's exact odds, house edge, RTP, standard deviation and hit rate.

    Args:
        game: The table by name, as `certify tables` lists them.
        table: In place of `game`: a table file.
        settings: Keys of the table to change, such as {"decks": 6}.

    Raises:
        InputError: The table cannot be used. The message names the key.

    Example:
        >>> import certify
        >>> main_bet = certify.theory(table="table.toml").bets[0]
        >>> 0 < main_bet.house_edge < 0.06
        True
    """
    with documents_as_input():
        return theory_of(compile_table(one_table(game, table, settings)))
