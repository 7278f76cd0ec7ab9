"""Three Card Poker. A stored deal is six bytes: the player's cards, then the dealer's."""

from games import showdown
from games.game import Game
from games.threecard import engine, logged, rules, theory

GAME = Game(
    tables=("three-card-poker",),
    rules=rules.ThreeCardPoker,
    outcomes=rules.OUTCOMES,
    bets=rules.bets,
    theory=theory.theory,
    engine=engine.engine,
    referee=logged.referee,
    spell=showdown.spell,
    describe=rules.describe,
    score=lambda outcome: outcome.hand,
    score_name="player's hand",
    decisions=lambda strategy, deal, outcome: "play" if outcome.end else "fold",
    score_label=("high", "pair", "flush", "str.", "trips", "st. fl.").__getitem__,
)
