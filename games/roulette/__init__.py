"""Roulette. A stored deal is one byte: the pocket."""

from games.game import Game
from games.roulette import engine, logged, rules, theory

GAME = Game(
    tables=("roulette",),
    rules=rules.Roulette,
    outcomes=rules.OUTCOMES,
    bets=rules.bets,
    theory=theory.theory,
    engine=engine.engine,
    referee=logged.referee,
    spell=lambda deal: f"pocket {deal[0]}",
    describe=rules.describe,
    score=lambda pocket: pocket,
    score_name="pocket",
)
