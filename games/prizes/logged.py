"""A logged round of a table of prizes. Its result is what it pays, for 1."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from games import multipliers
from games.log_spec import DealLaw, LogSpec, outcome_law, wins_of_bets
from games.luck import by_stored_code
from games.model import Model
from games.odds import Strategy
from games.prizes.rules import PrizeRows
from games.referee import Breach, Hands, Ruling, settled
from games.rounds import Rounds
from rng.arrays import Bytes
from rng.shape import Shape

_MOST_DEALT = 1 << 12
"""With more different pays than this, an audit counts the rounds by score."""


def log_spec(rows: PrizeRows, model: Model[int]) -> LogSpec:
    spelt = list(map(multipliers.digits_of, rows.pays))
    code_of = {digits: code for code, digits in enumerate(spelt)}
    labels = [f"{digits.decode()}x" for digits in spelt]
    classes, weights, names = multipliers.even_classes(model.probabilities, labels)
    law, dealt = outcome_law(model, wins_of_bets(model)), np.arange(len(spelt))
    if len(spelt) > _MOST_DEALT:
        dealt, scores = model.scores, np.unique(model.scores)
        middle = {"a high prize": scores >= len(scores) // 2}
        law = DealLaw(law.by_score(law.chances), scores, law.score_name, law.score_label, middle)
    # Rare prizes hold much of the RTP, and a chi-square would pool them with the rest.
    steps = np.unique(law.scores)[1:].tolist()
    rare = {f"{law.score_label(n).rstrip('+')}x or more": law.scores >= n for n in steps}
    law = replace(law, rare_events=rare)

    def referee(hands: Hands) -> Ruling:
        codes = multipliers.by_cell(hands.player, lambda digits: code_of.get(digits, -1))
        breaches = [Breach("impossible-draw", "The result is no prize of the table", codes < 0)]
        codes = np.maximum(codes, 0)[:, None]
        records = codes.astype(np.int32).view(np.uint8)
        return Ruling(
            settled(codes, breaches), breaches, dealt[codes[:, 0]], classes[codes], records=records
        )

    @cache
    def cells() -> Bytes:
        return multipliers.as_rows(spelt)

    def write(rounds: Rounds, strategy: Strategy) -> Mapping[str, Bytes]:
        return {"player": cells()[rounds.outcomes[:, 0]]}

    return LogSpec(
        columns=(multipliers.multiplier_column("result", "player", _result, ("multiplier",)),),
        width=multipliers.WIDTH,
        referee=referee,
        spell=lambda logged: f"result {multipliers.spelt(logged, 'player')}",
        law=law,
        draw=Shape(len(weights)),
        draw_name="prizes",
        draw_weights=weights,
        value_names=names,
        luck=by_stored_code(model.bets, model.outcomes, model.probabilities),
        write=write,
    )


def _result(text: str) -> bytes:
    return multipliers.digits_of(multipliers.multiplier_in(text)) if text else b""
