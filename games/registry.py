"""Every game, by the names of its tables."""

from functools import lru_cache
from typing import Any

from games import (
    baccarat,
    blackjack,
    crash,
    keno,
    prizes,
    roulette,
    sicbo,
    slots,
    stud,
    threecard,
    videopoker,
)
from games.game import Game
from games.guarded import guarded_model
from games.model import Model
from games.pay_rules import with_pay_rules
from games.table import Table
from rng.plugins import Registry, expect

_SHIPPED: tuple[Game[Any], ...] = (
    baccarat.GAME,
    blackjack.GAME,
    roulette.GAME,
    sicbo.GAME,
    threecard.GAME,
    stud.GAME,
    keno.GAME,
    videopoker.GAME,
    prizes.GAME,
    crash.GAME,
    slots.GAME,
)


def _checked(name: str, thing: object) -> Game[Any]:
    game = expect(thing, Game)
    if name not in game.tables:
        raise ValueError(f"its entry point must be named after one of its tables, {game.tables}")
    game.file_text(name)
    return game


GAMES = Registry(
    "game", {name: game for game in _SHIPPED for name in (*game.tables, *game.variants)}, _checked
)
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
