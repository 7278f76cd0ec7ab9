"""Roulette. A stored deal is one byte: the pocket, with 37 for 00 and 38 for 000."""

from functools import partial

from games.forcing.single_draw import single_draw_forcing
from games.game import Game
from games.model import Model
from games.roulette import engine, logged, rules, theory, words


def _compile(table: rules.Roulette) -> Model[int]:
    return Model(
        table=table,
        outcomes=table.pockets,
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=lambda model: single_draw_forcing(
            model, lambda pockets: pockets[:, 0], value_text=rules.POCKET_NAMES.__getitem__
        ),
        spell=lambda deal: f"pocket {rules.POCKET_NAMES[deal[0]]}",
        describe=rules.describe,
        score=lambda pocket: pocket,
        score_name="pocket",
        score_label=rules.POCKET_NAMES.__getitem__,
        facts=rules.facts(table),
        wording=partial(words.wording, table),
    )


GAME = Game(("roulette",), rules.Roulette, _compile, ("american-roulette", "french-roulette"))
