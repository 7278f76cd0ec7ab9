"""certify.theory"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.jobs.theory import theory_of
from certify.options import documents_as_input
from games.layout import lay_out
from games.loading import read_table, shipped_table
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
    """Every bet's exact figures, for a shipped table by name or for a table file."""
    return theory_of(lay_out(one_table(game, table, settings)))
