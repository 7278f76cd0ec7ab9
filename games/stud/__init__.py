"""Caribbean Stud and 5 Card Stud. A stored deal is ten bytes: the player's cards, then the
dealer's, of which the first is shown."""

from functools import partial

from games import showdown
from games.game import Game
from games.model import Model
from games.stud import engine, forced, logged, rules, theory, words


def _compile(table: rules.Stud) -> Model[showdown.Showdown]:
    return Model(
        table=table,
        outcomes=rules.OUTCOMES,
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=showdown.spell,
        describe=rules.describe,
        score=lambda outcome: outcome.hand,
        score_name="player's hand",
        decisions=lambda strategy, deal, outcome: "raise" if outcome.end else "fold",
        score_label=("HC", "1P", "2P", "3K", "St", "Fl", "FH", "4K", "SF", "RF").__getitem__,
        facts=rules.FACTS,
        wording=partial(words.wording, table),
        progressive=rules.progressive(table),
    )


GAME = Game(("caribbean-stud", "five-card-stud"), rules.Stud, _compile)
