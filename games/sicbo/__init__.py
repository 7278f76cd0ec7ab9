"""Sic Bo. A stored deal is three bytes: the faces, 1 to 6, in the order thrown."""

from functools import partial

from games.forcing.single_draw import single_draw_forcing
from games.game import Game
from games.model import Model
from games.sicbo import engine, logged, rules, theory, words


def _compile(table: rules.SicBo) -> Model[rules.Dice]:
    return Model(
        table=table,
        outcomes=rules.OUTCOMES,
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=lambda model: single_draw_forcing(
            model, lambda dice: engine.dealer_for(table, {})(dice).outcomes[:, 0], first_value=1
        ),
        spell=lambda deal: f"dice {rules.describe(tuple(deal))}",
        describe=rules.describe,
        score=sum,
        score_name="total of the dice",
        facts=rules.FACTS,
        wording=partial(words.wording, table),
    )


GAME = Game(("sic-bo",), rules.SicBo, _compile)
