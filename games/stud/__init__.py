"""Caribbean Stud and 5 Card Stud. A stored deal is ten bytes: the player's cards, then the
dealer's, of which the first is shown."""

from games import showdown
from games.game import Game
from games.stud import engine, logged, rules, theory

GAME = Game(
    tables=("caribbean-stud", "five-card-stud"),
    rules=rules.Stud,
    outcomes=rules.OUTCOMES,
    bets=rules.bets,
    theory=theory.theory,
    engine=engine.engine,
    referee=logged.referee,
    spell=showdown.spell,
    describe=rules.describe,
    score=lambda outcome: outcome.hand,
    score_name="player's hand",
    decisions=lambda strategy, deal, outcome: "raise" if outcome.end else "fold",
    score_label=("HC", "1P", "2P", "3K", "St", "Fl", "FH", "4K", "SF", "RF").__getitem__,
    progressive=rules.progressive,
)
