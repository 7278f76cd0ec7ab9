"""Every game, by the names of its shipped tables."""

from typing import Any

from games import baccarat, blackjack, roulette, sicbo, stud, threecard
from games.game import Game

_GAMES: tuple[Game[Any, Any], ...] = (
    baccarat.GAME,
    blackjack.GAME,
    roulette.GAME,
    sicbo.GAME,
    threecard.GAME,
    stud.GAME,
)

GAMES = {name: game for game in _GAMES for name in game.tables}
