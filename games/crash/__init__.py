"""Crash. A stored deal is the multiplier in hundredths: four bytes, the lowest first."""

from functools import partial

from games.crash import engine, forced, logged, rules, theory, words
from games.game import Game
from games.model import Model


def _compile(table: rules.Crash) -> Model[rules.Band]:
    labels = {band.low: rules.describe(band).replace(" to ", "-") for band in rules.bands(table)}
    return Model(
        table=table,
        outcomes=rules.bands(table),
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=lambda deal: f"multiplier {int.from_bytes(deal, 'little') / 100:.2f}",
        describe=rules.describe,
        score=lambda band: band.low,
        score_name="multiplier",
        score_label=lambda low: labels[low],
        wording=partial(words.wording, table),
    )


GAME = Game(("crash",), rules.Crash, _compile)
