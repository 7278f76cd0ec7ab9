"""Video poker. A stored deal is ten bytes: the five cards dealt, then the five after the draw.
The joker is 52."""

from functools import partial

from games.game import Game
from games.model import Model
from games.odds import Strategy
from games.videopoker import engine, forced, logged, rules, theory, words


def _hold(strategy: Strategy, deal: bytes, outcome: int) -> str:
    return f"hold {rules.spell(bytes(card for card in deal[:5] if card in deal[5:])) or 'nothing'}"


def _compile(table: rules.VideoPoker) -> Model[int]:
    names = [rules.NOTHING, *(hand.name for hand in table.hands)]
    return Model(
        table=table,
        outcomes=range(len(names)),
        bets=rules.bets(table),
        make_theory=partial(theory.theory, table),
        make_engine=partial(engine.engine, table),
        draws=(table.shape,),
        make_log=partial(logged.log_spec, table),
        make_forcing=partial(forced.forcing_spec, table),
        spell=lambda deal: f"{rules.spell(deal[:5])}, then {rules.spell(deal[5:])}",
        describe=names.__getitem__,
        score=lambda outcome: outcome,
        score_name="final hand",
        score_label=["none", *(hand.label for hand in table.hands)].__getitem__,
        decisions=_hold,
        wording=partial(words.wording, table),
    )


_VARIANTS = ("bonus-poker", "double-double-bonus", "deuces-wild", "joker-poker")
GAME = Game(("video-poker",), rules.VideoPoker, _compile, _VARIANTS)
