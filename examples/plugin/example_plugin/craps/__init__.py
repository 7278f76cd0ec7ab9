"""Craps. A round is one decision of the pass line, which takes any number of throws."""

from certify.plugins import Game, Model, result_log
from example_plugin.craps import engine, logged, rules, theory


def compile_table(table: rules.Craps) -> Model[rules.Decision]:
    return Model(
        table=table,
        outcomes=rules.OUTCOMES,
        bets=rules.bets(table),
        make_theory=theory.theory,
        make_engine=lambda strategy: engine.play,
        draws=(rules.THROW,),
        draws_per_round=557 / 165,
        spell=rules.spell,
        describe=rules.describe,
        score=lambda decision: decision.come_out,
        score_name="come-out throw",
        make_log=lambda model: result_log(
            model,
            parse=logged.faces,
            outcome_of=logged.decision_of,
            longest=2 * rules.MOST_THROWS,
            first_value=1,
        ),
    )


GAME = Game(tables=("craps",), rules=rules.Craps, compile=compile_table)
