"""Three Card Poker. A stored deal is six bytes: the player's cards, then the dealer's."""

from functools import partial

from games import showdown
from games.game import Game
from games.model import Model
from games.threecard import engine, forced, logged, rules, theory, words


def _compile(table: rules.ThreeCardPoker) -> Model[showdown.Showdown]:
    return Model(
        table=table,
        outcomes=table.outcomes,
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=showdown.spell,
        describe=partial(rules.describe, table),
        score=lambda outcome: outcome.hand,
        score_name="player's hand",
        decisions=lambda strategy, deal, outcome: "play" if outcome.end else "fold",
        score_label=("high", "pair", "flush", "str.", "trips", "st. fl.", "royal").__getitem__,
        facts=rules.FACTS,
        wording=partial(words.wording, table),
    )


GAME = Game(("three-card-poker",), rules.ThreeCardPoker, _compile, ("three-card-poker-bonus",))
