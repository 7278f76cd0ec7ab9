"""A weighted table of prizes. A stored deal is the word that was drawn: four bytes or eight, the
lowest first. docs/stream.md says how it picks a row."""

from functools import partial

from games.game import Game
from games.model import Model
from games.numbers import spell_amount
from games.prizes import engine, forced, logged, rules, theory, words


def _compile(table: rules.Prizes) -> Model[int]:
    rows = rules.rows_of(table.prizes)
    scores, firsts = rules.scores_of(rows)
    more = "+" if len(firsts) < len(rows.pays) else ""
    return Model(
        table=table,
        outcomes=range(len(rows.pays)),
        bets=rules.bets(rows),
        make_theory=partial(theory.theory, rows),
        make_engine=partial(engine.engine, rows),
        draws=(rows.shape,),
        draws_per_round=engine.draws_per_round(rows),
        make_log=partial(logged.log_spec, rows),
        make_forcing=partial(forced.forcing_spec, rows),
        spell=lambda deal: f"row {engine.row_of(rows, deal) + 1:,}",
        describe=lambda prize: f"pays {spell_amount(rows.pays[prize])}",
        score=scores.__getitem__,
        score_name="prize",
        score_label=lambda score: f"{float(rows.pays[firsts[score]]):.5g}{more}",
        wording=partial(words.wording, table),
    )


GAME = Game(("prizes",), rules.Prizes, _compile)
