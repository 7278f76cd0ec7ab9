"""Blackjack. A stored deal is the seat's hand, then 254 and its second hand if it split, then 255
and the dealer's hand. Each hand's cards are in the order received."""

from games.blackjack import engine, logged, play, rules, theory
from games.game import Game

GAME = Game(
    tables=("blackjack",),
    rules=rules.Blackjack,
    outcomes=rules.OUTCOMES,
    bets=rules.bets,
    theory=theory.theory,
    engine=engine.engine,
    referee=logged.referee,
    spell=rules.spell,
    describe=rules.describe,
    score=rules.score,
    score_name="net stakes won",
    decisions=play.decisions,
    score_label=lambda halves: f"{halves / 2:g}",
)
