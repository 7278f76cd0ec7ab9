"""Baccarat. A stored deal is six bytes: the cards as they left the shoe, then 255s."""

from functools import partial

from games.baccarat import engine, forced, logged, rules, theory, words
from games.game import Game
from games.model import Model


def _compile(table: rules.Baccarat) -> Model[rules.Coup]:
    return Model(
        table=table,
        outcomes=rules.OUTCOMES,
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=rules.spell,
        describe=rules.describe,
        score=lambda coup: coup.lead,
        score_name="Player's lead in points",
        facts=rules.FACTS,
        wording=partial(words.wording, table),
    )


GAME = Game(("baccarat",), rules.Baccarat, _compile, ("no-commission-baccarat", "ez-baccarat"))
