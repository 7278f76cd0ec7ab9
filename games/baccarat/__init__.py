"""Baccarat. A stored deal is six bytes: the cards as they left the shoe, then 255s."""

from games.baccarat import engine, logged, rules, theory
from games.game import Game

GAME = Game(
    tables=("baccarat",),
    rules=rules.Baccarat,
    outcomes=rules.OUTCOMES,
    bets=rules.bets,
    theory=theory.theory,
    engine=engine.engine,
    referee=logged.referee,
    spell=rules.spell,
    describe=rules.describe,
    score=lambda coup: coup.lead,
    score_name="Player's lead in points",
)
