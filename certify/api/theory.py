"""certify.theory"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.jobs.theory import theory_of
from certify.options import documents_as_input
from certify.profiles import DEFAULT_PROFILE, load_profile
from certify.table_files import named_table, table_in
from games.registry import compile_table
from games.table import Table
from reports.tables import TheoryDocument


def one_table(
    game: str | None, table: str | os.PathLike[str] | None, settings: Mapping[str, Any] | None
) -> Table:
    with documents_as_input():
        if game is not None and table is None:
            return named_table(game, settings)
        if table is not None and game is None:
            return table_in(Path(table), settings)
    raise InputError("name either a game or a --table file. `certify tables` lists the games.")


def theory(
    game: str | None = None,
    *,
    table: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    profile: str | os.PathLike[str] | None = None,
) -> TheoryDocument:
    """Every bet's exact odds, house edge, RTP, standard deviation and hit rate.

    Args:
        game: The table by name, as `certify tables` lists them.
        table: In place of `game`: a table file.
        settings: Keys of the table to change, such as {"decks": 6}.
        profile: The standard, by name or as a file. The result's `flags` name each bet that is
            under its floor, or that returns over 100%.

    Raises:
        InputError: The table cannot be used. The message names the key.

    Example:
        >>> import certify
        >>> main_bet = certify.theory(table="table.toml").bets[0]
        >>> 0 < main_bet.house_edge < 0.06
        True
    """
    with documents_as_input():
        named = DEFAULT_PROFILE if profile is None else profile
        standard = load_profile(named if isinstance(named, str) else Path(named))
        return theory_of(compile_table(one_table(game, table, settings)), standard)
