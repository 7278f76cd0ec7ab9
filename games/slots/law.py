"""From a slot's analysis to what the jobs ask of any game."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from games.documents import DocumentError
from games.long_count import LongCount
from games.odds import Theory
from games.slots import counts
from games.slots.analysis import FREE_SPINS, HOLD_AND_SPIN, PICK_BONUS, Analysis, WinChances
from games.slots.counting import exact_count
from games.slots.estimate import estimated_analysis, needs_estimate, simulation
from games.slots.outcomes import WinClass, classes_for
from games.slots.pay_rows import top_award
from games.slots.rules import BonusPrize, Slot
from games.slots.theory import counted_analysis
from games.wins import Chances, WinLaw
from rng.arrays import Array, Floats

_ROUNDING = 1e-17
"""A chance from the transform is taken for 0 under this share of all the rounds that it covers."""
_TOTAL = 1 << 100


def count_for(table: Slot) -> LongCount:
    return simulation(table) if needs_estimate(table) else exact_count(table)


@lru_cache(maxsize=8)
def analysis_of(table: Slot) -> Analysis:
    analyse = estimated_analysis if needs_estimate(table) else counted_analysis
    return analyse(table, count_for(table).result())


def _merged(*parts: WinChances) -> WinChances:
    credits, places = np.unique(np.concatenate([e.credits for e in parts]), return_inverse=True)
    chances: Array = np.bincount(places, np.concatenate([e.chances for e in parts]))
    return WinChances(credits, chances)


@lru_cache(maxsize=2)
def featured_wins(table: Slot) -> WinChances:
    """Each that can happen, once."""
    credits, chances = _merged(analysis_of(table).featured)
    possible = chances > _ROUNDING * chances.sum()
    return WinChances(credits[possible], chances[possible])


def outcome_theory(table: Slot, outcomes: Sequence[WinClass]) -> Theory:
    classes, chances = classes_for(table.stake), np.zeros(len(outcomes))
    for featured, wins in enumerate((analysis_of(table).plain, featured_wins(table))):
        codes = classes.of(wins.credits, np.full(len(wins.credits), featured, np.uint8))
        chances += np.bincount(codes, wins.chances, len(outcomes))
    ways = {each: int(p * _TOTAL) for each, p in zip(outcomes, chances.tolist(), strict=True) if p}
    if abs(sum(ways.values()) / _TOTAL - 1) > 1e-9:
        raise ArithmeticError(f"the chances of the wins of {table.name} do not add up to 1")
    return Theory(ways, sum(ways.values()), counted=False)


def way_to_play(table: Slot, lines: int | None) -> str:
    """For a key of `Analysis.other_rtps`."""
    if lines is None:
        return "without buying the feature" if table.bought else "with the feature bought"
    return "on one line" if lines == 1 else f"on {lines} lines"


def win_law(table: Slot) -> WinLaw:
    known = analysis_of(table)
    wins, estimate = _merged(known.plain, featured_wins(table)), known.estimate
    if len(wins.credits) < 2:
        raise DocumentError(
            f"{table.name}: every round wins {wins.credits[0]:,} credits. Check pays."
        )
    on_offer = [key for key in known.other_rtps if key is None or table.line_choices]
    if estimate:
        others = {way_to_play(table, key): estimate.intervals[str(key)] for key in on_offer}
        estimate = estimate._replace(intervals={**estimate.intervals, **others})
    award = top_award(table, known)
    return WinLaw(
        credits=wins.credits,
        chances=wins.chances,
        rtp=known.rtp,
        is_fraction=known.is_fraction,
        sd=known.sd,
        hit_rate=known.hit_rate,
        any_hit_rate=known.any_hit_rate,
        top_award=(award.name, award.hits),
        other_rtps={way_to_play(table, key): known.other_rtps[key] for key in on_offer},
        counted=dict(_counted(table, known)),
        draws_per_round=_words_a_round(table, known),
        estimate=estimate,
    )


def _shares(weights: Sequence[int]) -> Floats:
    return np.array([weight / total for total in [sum(weights)] for weight in weights])


def _counted(table: Slot, known: Analysis) -> Iterator[tuple[str, Chances]]:
    for free, reel in np.ndindex(2, len(table.reels)):
        chances = _shares(table.stop_weights(bool(free))[reel])
        yield counts.reel_name(free, reel), Chances(chances, "stop {}".format)
    for name, chance in known.events.items():
        yield name, Chances(np.array([1 - chance, chance]), exact=not known.estimate)
    for name, bonus in (
        (counts.HOLD_PRIZES, table.hold_and_spin),
        (counts.PICK_PRIZES, table.pick),
    ):
        if bonus:
            chances = _shares([prize.weight for prize in bonus.prizes])
            yield name, Chances(chances, lambda place: f"prize {place + 1}")
    if symbols := table.free_rules.expanding_symbol:
        yield counts.EXPANDING, Chances(_shares([1] * len(symbols)), symbols.__getitem__)


def _words(bound: int) -> float:
    """To draw a value under it, on average."""
    size = 1 if bound <= 1 << 16 else 2
    return float(size / (1 - (1 << 16 * size) % bound / (1 << 16 * size)))


def _words_a_round(table: Slot, known: Analysis) -> float:
    """No less than the mean, with room for long features."""
    base, free = (sum(_words(sum(e)) for e in table.stop_weights(own)) for own in (False, True))
    words, cells = 0 if table.bought else base, sum(table.heights)

    def to_draw(prizes: Sequence[BonusPrize]) -> float:
        return _words(sum(prize.weight for prize in prizes))

    if spins := known.features.get(FREE_SPINS):
        words += 1.25 * spins.chance * (2 + free * (spins.spins or 0))
    if (hold := table.hold_and_spin) and (held := known.features.get(HOLD_AND_SPIN)):
        tries = cells * hold.respins * _words(hold.chance.denominator)
        words += held.chance * cells * (to_draw(hold.prizes) + tries)
    if table.pick and (picked := known.features.get(PICK_BONUS)):
        words += picked.chance * max(table.pick.picks.values()) * to_draw(table.pick.prizes)
    return words
