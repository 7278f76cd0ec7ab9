"""A logged bet on crash: where it cashed out, and the round's multiplier."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from games import multipliers
from games.cards import NO_CARD
from games.crash.luck import figures_of
from games.crash.rules import ONE, Band, Crash, spell_point
from games.log_spec import LogSpec, Tickets, outcome_law
from games.luck import CLIP
from games.model import Model
from games.odds import Strategy
from games.referee import Breach, Hands, OwnReturns, Ruling, Side, settled
from games.rounds import Rounds
from games.variants import LoggedFault
from rng.arrays import Array, Bytes, Floats
from rng.shape import Shape

_WATCHED = (200, 101, 1000)


def log_spec(table: Crash, model: Model[Band]) -> LogSpec:
    lows, cap = np.array([band.low for band in model.outcomes]), table.highest
    labels = [f"{spell_point(low)}x" for low in lows.tolist()]
    classes, weights, names = multipliers.even_classes(model.probabilities, labels)
    offered = [each.bet for each in model.settlements]

    def capped(digits: bytes) -> int:
        """A bet that never cashes out stays in until the cap."""
        return min(cap, int(ONE * Decimal(digits.decode()))) if digits else cap

    def referee(hands: Hands) -> Ruling:
        points, results = (multipliers.by_cell(e, capped) for e in (hands.player, hands.dealer))
        missing = hands.dealer[:, 0] == NO_CARD
        breaches = [Breach("impossible-draw", "The round has no multiplier", missing)]
        won, dealt = results >= points, np.searchsorted(lows, results, "right") - 1
        # Every bet wins on the highest outcome and loses on the lowest, whatever its point.
        return Ruling(
            settled(np.where(won, len(lows) - 1, 0)[:, None], breaches),
            breaches,
            dealt,
            classes[dealt][:, None],
            records=np.column_stack([points, results]).view(np.uint8),
            returns=OwnReturns(points * won, ONE),
        )

    def luck(records: Bytes, opens: Array, shuffled: Array, _: Floats) -> Mapping[str, Floats]:
        points, results = records.view(np.int64).T
        # The clipped figures are those of a bet that cashes out at CLIP, if it is still in.
        ends = points, np.minimum(points, CLIP * ONE)
        return {offered[0]: np.hstack([figures_of(e, results, float(table.rtp)) for e in ends])}

    reached = {low: (f"{spell_point(low)}x or more", lows >= low) for low in lows[1:].tolist()}
    events = dict(reached.pop(low) for low in _WATCHED if low in reached)
    usual = multipliers.as_rows(spell_point(table.points[bet]).encode() for bet in offered)
    column = multipliers.multiplier_column
    return LogSpec(
        columns=(
            column("cash_out", "player", _point, ("cashout", "cashed_out", "target"), "bet"),
            column("result", "dealer", _result, ("crash", "crash_point", "bust")),
        ),
        width=multipliers.WIDTH,
        referee=referee,
        spell=_spell,
        law=replace(outcome_law(model, events), rare_events=dict(reached.values())),
        variants=_variants,
        # A log may show only the winners' points, so a row's point must not decide its bet.
        tickets=Tickets(lambda tickets: np.zeros(len(tickets), int), usual),
        not_logged=tuple(offered[1:]),
        draw=Shape(len(weights)),
        draw_name="multipliers",
        draw_weights=weights,
        value_names=names,
        luck=luck,
        write=_write,
    )


def _point(text: str) -> bytes:
    """
    >>> _point("cash-out:1.50"), _point("2x"), _point(""), _point("0.00")
    (b'1.5', b'2', b'', b'')
    """
    text = re.sub(r"(?i)^cash.?out\s*[:@]\s*", "", text)
    if text in ("", "-") or not (point := multipliers.multiplier_in(text)):
        return b""
    if point < 1 or ONE * point % 1:
        raise ValueError(
            "is no point to cash out at. That is 1 or more, with two decimals at most."
        )
    return multipliers.digits_of(point)


def _result(text: str) -> bytes:
    """Some logs show the multiplier before it is rounded down, or raised to 1."""
    if not text:
        return b""
    hundredths = max(ONE, math.floor(ONE * multipliers.multiplier_in(text)))
    return multipliers.digits_of(Fraction(hundredths, ONE))


def _spell(logged: Mapping[Side, bytes]) -> str:
    point = f"cash-out at {multipliers.spelt(logged, 'player')}"
    point = point if logged["player"] else "no cash-out"
    return f"{point}, multiplier {multipliers.spelt(logged, 'dealer')}"


def _variants(fault: LoggedFault) -> Iterator[str]:
    point, result = fault.deal["player"].decode(), fault.deal["dealer"].decode()
    if fault.outcome is None or not 1 < fault.returned <= Fraction(result):
        return
    if not point or fault.returned < Fraction(point):
        yield f"max_multiplier = {spell_point(round(ONE * fault.returned))}"


def _write(rounds: Rounds, strategy: Strategy) -> Mapping[str, Bytes]:
    distinct, places = np.unique(rounds.deals.view("<u4").ravel(), return_inverse=True)
    return {
        "dealer": multipliers.as_rows(spell_point(n).encode() for n in distinct.tolist())[places]
    }
