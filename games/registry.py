"""Every game, by the names of its tables."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from games.game import Game
from games.guarded import guarded_model
from games.model import Model
from games.pay_rules import with_pay_rules
from games.table import Table
from rng.plugins import Registry, expect

_FOLDERS = (
    *("baccarat", "blackjack", "roulette", "sicbo", "threecard", "stud"),
    *("keno", "videopoker", "prizes", "crash", "slots"),
)


class _ShippedGames(Mapping[str, Game[Any]]):
    """A table's file shows which game it belongs to, so a job imports only its own games."""

    @cached_property
    def _folders(self) -> dict[str, str]:
        return {
            path.stem: folder
            for folder in _FOLDERS
            for path in Path(__file__).with_name(folder).glob("*.toml")
            if path.stem != "selftest"
        }

    def __getitem__(self, name: str) -> Game[Any]:
        return _game_in(self._folders[name])

    def __iter__(self) -> Iterator[str]:
        games = map(_game_in, _FOLDERS)
        return (name for game in games for name in (*game.tables, *game.variants))

    def __len__(self) -> int:
        return len(self._folders)


def _game_in(folder: str) -> Game[Any]:
    return expect(import_module(f"games.{folder}").GAME, Game)


def _checked(name: str, thing: object) -> Game[Any]:
    game = expect(thing, Game)
    if name not in game.tables:
        raise ValueError(f"its entry point must be named after one of its tables, {game.tables}")
    game.file_text(name)
    return game


GAMES = Registry("game", _ShippedGames(), _checked)
DEFAULT_TABLES = (
    *("baccarat", "blackjack", "roulette", "sic-bo"),
    *("three-card-poker", "caribbean-stud", "five-card-stud"),
)
"""What a batch plays if it names none. The same seed must always give the same digest, so a table
that ships later does not join them."""


@lru_cache(maxsize=64)
def compile_table(table: Table) -> Model:
    game, plugin = GAMES[table.game], GAMES.plugin(table.game)
    return with_pay_rules(guarded_model(game, table, plugin) if plugin else game.compile(table))


def for_one_seat(table: Table) -> Model:
    """A forced round has one player."""
    return compile_table(table.model_copy(update={"seats": 1}) if table.seat_count > 1 else table)
