"""A game: the keys of its tables, and how a table becomes a model."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Generic, TypeVar

from games.model import Model
from games.table import Table

Rules = TypeVar("Rules", bound=Table)


@dataclass(frozen=True)
class Game(Generic[Rules]):
    tables: tuple[str, ...]
    """The names of its shipped tables. Each is a TOML file beside the module of `rules`."""
    rules: type[Rules]
    """The class of its tables, whose fields are the keys of a table file."""
    compile: Callable[[Rules], Model]
    variants: tuple[str, ...] = ()
    """The names of further files beside those. Each is based on one of `tables`, as a user's is."""

    def file_text(self, name: str) -> str:
        """Of a TOML file in the game's folder."""
        package = sys.modules[self.rules.__module__].__package__
        return files(str(package)).joinpath(f"{name}.toml").read_text(encoding="utf-8")
