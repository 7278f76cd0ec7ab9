"""Every game, by the names of its shipped tables."""

from typing import Any

from games import baccarat, roulette, sicbo
from games.game import Game

_GAMES: tuple[Game[Any, Any], ...] = (
    baccarat.GAME,
    roulette.GAME,
    sicbo.GAME,
)

GAMES = {name: game for game in _GAMES for name in game.tables}
