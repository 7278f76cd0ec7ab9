"""Keno. A stored deal is a byte for each ball, from 1, in the order drawn."""

from functools import partial

from games.game import Game
from games.keno import engine, forced, logged, rules, theory, words
from games.model import Model


def _compile(table: rules.Keno) -> Model[rules.Catches]:
    return Model(
        table=table,
        outcomes=rules.outcomes(table),
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=lambda deal: f"balls {' '.join(map(str, deal))}",
        describe=partial(rules.describe, table.picks),
        score=lambda catches: catches[-1],
        score_name=f"catch among numbers 1 to {table.picks[-1]}",
        wording=partial(words.wording, table),
    )


GAME = Game(("keno",), rules.Keno, _compile)
