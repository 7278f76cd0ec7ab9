"""Sic Bo. A stored deal is three bytes: the faces, 1 to 6, in the order thrown."""

from games.game import Game
from games.sicbo import engine, logged, rules, theory

GAME = Game(
    tables=("sic-bo",),
    rules=rules.SicBo,
    outcomes=rules.OUTCOMES,
    bets=rules.bets,
    theory=theory.theory,
    engine=engine.engine,
    referee=logged.referee,
    spell=lambda deal: f"dice {rules.describe(tuple(deal))}",
    describe=rules.describe,
    score=sum,
    score_name="total of the dice",
)
