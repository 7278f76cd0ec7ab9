"""Blackjack. A stored deal is the seat's hand, then 254 and its second hand if it split, then 255
and the dealer's hand. Each hand's cards are in the order received."""

from functools import partial

from games.blackjack import engine, logged, play, rules, theory
from games.game import Game
from games.model import Model


def _compile(table: rules.Blackjack) -> Model[rules.Hand]:
    return Model(
        table=table,
        outcomes=rules.OUTCOMES,
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        spell=rules.spell,
        describe=rules.describe,
        score=rules.score,
        score_name="net stakes won",
        decisions=play.decisions,
        score_label=lambda halves: f"{halves / 2:g}",
    )


GAME = Game(("blackjack",), rules.Blackjack, _compile)
