"""Blackjack. A stored deal is the seat's hands with 254 between them, then 255 and the dealer's
hand. Each hand's cards are in the order received."""

from functools import partial

from games.blackjack import bets, engine, forced, logged, outcomes, play, rules, theory, words
from games.game import Game
from games.model import Model


def _compile(table: rules.Blackjack) -> Model[rules.Hand]:
    return Model(
        table=table,
        outcomes=outcomes.outcomes_of(table).hands,
        bets=bets.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=outcomes.spell,
        describe=outcomes.describe,
        score=outcomes.score,
        score_name="net stakes won",
        decisions=partial(play.decisions, table),
        score_label=partial(outcomes.score_label, table),
        facts=bets.FACTS,
        estimated=outcomes.estimated if table.split_hands > 2 else None,
        wording=partial(words.wording, table),
    )


GAME = Game(("blackjack",), rules.Blackjack, _compile, ("american-blackjack",))
