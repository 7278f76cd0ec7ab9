"""Slots, given as data. docs/slots.md has the rules, and `engine.py` says what a deal holds."""

from collections.abc import Iterator
from functools import partial

from games.game import Game
from games.model import Model
from games.slots import counts, engine, forced, law, logged, outcomes, shown, words
from games.slots.estimate import needs_estimate
from games.slots.par_sheet import par_sheet
from games.slots.rules import Slot
from games.wins import OwnWins


def _not_covered(table: Slot) -> Iterator[str]:
    if table.buy:
        other = "that are not bought" if table.bought else "in which the feature is bought"
        yield f"Rounds of {table.name} {other}. Only their RTP in theory was checked."
    if table.line_choices:
        yield f"Rounds of {table.name} on other lines. Only their RTP in theory was checked."
    if needs_estimate(table):
        yield (
            f"The exact figures of {table.name}. They are estimates, from a separate simulation by "
            "our own engine, and a fault within their intervals cannot show."
        )


def _compile(table: Slot) -> Model[outcomes.WinClass]:
    classes = outcomes.classes_for(table.stake)
    listed = classes.outcomes(table.has_features)
    return Model(
        table=table,
        outcomes=listed,
        bets=[classes.bet()],
        make_theory=partial(law.outcome_theory, table, listed),
        make_engine=partial(engine.engine, table),
        draws=(engine.WORD,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=partial(shown.spell, table),
        story=partial(shown.story, table),
        describe=outcomes.describe,
        score=lambda outcome: outcome.band,
        score_name="win, in stakes",
        score_label=classes.band_labels.__getitem__,
        wording=partial(words.wording, table),
        own_wins=OwnWins(
            bet=classes.bet().name,
            stake=table.stake,
            classes_of=classes.of,
            count=law.count_for(table),
            make_law=partial(law.win_law, table),
            par_sheet=partial(par_sheet, table),
            hits=counts.HITS,
            not_covered=tuple(_not_covered(table)),
        ),
    )


GAME = Game(("slot",), Slot, _compile, variants=("ways-slot", "cascade-slot"))
