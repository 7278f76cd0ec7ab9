"""A slot's log: stakes and wins, with or without each spin's stops or window."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

import numpy as np

from games import luck, multipliers
from games.cards import NO_CARD
from games.log_spec import DealLaw, LogSpec
from games.log_steps import Steps
from games.model import Model
from games.referee import UNSETTLED, Breach, Hands, Luck, OwnReturns, Ruling, Side
from games.rounds import Rounds
from games.slots import log_counts
from games.slots.engine import value_type
from games.slots.log_columns import EXPANDING, STOPS, WINDOW, columns_of, compares_windows
from games.slots.log_counts import number
from games.slots.outcomes import WinClass, classes_for
from games.slots.referee import FAULTS, NONE_SHOWN, RECORD, TOO_FEW, join
from games.slots.rules import Slot
from games.wins import LEAST_CHANCE, Counted, WinLaw, to_nine_digits
from games.wording import count_of
from rng.arrays import Array, Bytes, Floats
from rng.shape import Shape


def log_spec(table: Slot, model: Model[WinClass]) -> LogSpec:
    assert model.own_wins
    law, classes = model.own_wins.law, classes_for(table.stake)
    deal_law, dealt = _deal_law(table, law)
    by_band = log_counts.by_band(table, law.credits, law.chances)
    draws, weights, names = multipliers.even_classes(by_band, classes.band_labels)

    def referee(hands: Hands) -> Ruling:
        records = np.ascontiguousarray(hands.player).view(RECORD).ravel()
        credits = np.ascontiguousarray(records["credits"])
        codes = classes.of(credits).astype(np.int32)
        return Ruling(
            np.where(records["settled"], codes, UNSETTLED)[:, None],
            [Breach(*each, records["fault"] == n) for n, each in enumerate(FAULTS, 1)],
            dealt[codes],
            draws[classes.bands[codes]][:, None],
            records=credits[:, None].view(np.uint8),
            returns=OwnReturns(credits, table.stake, records["roundings"]),
            untested=records["rough"] > 0,
        )

    return LogSpec(
        columns=columns_of(table),
        referee=referee,
        breaches=("wrong-draw",),
        spell=partial(_spell, table),
        law=deal_law,
        unknown_bet=_advice_on,
        steps=Steps(
            join=partial(join, table, law),
            laws=partial(log_counts.laws, table, law),
            gaps=partial(_gaps, table),
            unchecked=_unchecked,
            not_proven=_not_proven,
            cut_short=(FAULTS[TOO_FEW - 1], FAULTS[NONE_SHOWN - 1]),
            of_refunds=log_counts.VOID_WINS,
            write=partial(_write, table),
        ),
        draw=Shape(len(weights)),
        draw_name="wins",
        draw_weights=tuple(map(to_nine_digits, weights)),
        value_names=names,
        luck=_luck(table, law, model.own_wins.bet),
    )


def _deal_law(table: Slot, law: WinLaw) -> tuple[DealLaw, Array]:
    """With each class's `dealt` code. An estimate is tested only by bands."""
    classes = classes_for(table.stake)
    dealt = classes.bands if law.estimate else np.arange(len(classes.bands))
    chances: Array = np.bincount(dealt[classes.of(law.credits)], law.chances, dealt[-1] + 1)
    bands = np.arange(len(chances)) if law.estimate else classes.bands
    least = log_counts.LEAST_ESTIMATED / law.estimate.rounds if law.estimate else LEAST_CHANCE
    rare = {
        "a win" if band == 1 else f"a win of {label.rstrip('+')}x or more": bands >= band
        for band, label in enumerate(classes.band_labels)
        if least < chances @ (bands >= band) < 1 - least and chances[bands == band].any()
    }
    common = sorted(rare, key=lambda name: abs(chances @ rare[name] - 0.5))[:3]
    events = {name: rare.pop(name) for name in common}
    labels = classes.band_labels.__getitem__
    return DealLaw(chances, bands, "win, in stakes", labels, events, rare), dealt


def _luck(table: Slot, law: WinLaw, bet: str) -> Luck:
    wins = law.credits / table.stake
    reach = wins[np.cumsum(law.chances[::-1])[::-1] >= LEAST_CHANCE][-1]
    laws = []
    for most in (np.inf, luck.CLIP):
        mean = float(law.chances @ wins.clip(max=most))
        variance = float(law.chances @ (wins.clip(max=most) - mean) ** 2)
        own = (-mean, variance, 1, min(reach, most) - mean, mean - min(wins[0], most))
        laws += list(map(to_nine_digits, own))

    def figures(records: Bytes, opens: Array, shuffled: Array, _: Floats) -> Mapping[str, Floats]:
        won, found = records.view(np.int64)[:, 0] / table.stake, np.tile(laws, (len(records), 1))
        found[:, luck.LUCK] += won
        found[:, luck.FIGURES + luck.LUCK] += won.clip(max=luck.CLIP)
        return {bet: found}

    return figures


def _spell(table: Slot, logged: Mapping[Side, bytes]) -> str:
    padded = logged["player"].ljust(RECORD.itemsize, bytes([NO_CARD]))
    record = np.frombuffer(padded, RECORD)[0]
    if not logged["player"] or not record["spins"]:
        return "no stops shown"
    stops = " ".join(map(str, record["stops"][: len(table.reels)]))
    words = f"{'the window of ' if record['by_window'] else ''}stops {stops}"
    words += f", and {count_of(n, 'more spin')}" if (n := int(record["spins"]) - 1) else ""
    return words + (f": {count_of(int(record['credits']), 'credit')}" if record["settled"] else "")


def _advice_on(bet: str) -> str:
    return (
        "If this column holds the stake, pass --map stake=bet. If it marks bought features, audit "
        "those apart with --where, --map bet= and --set bought=true."
    )


def _gaps(table: Slot, columns: Collection[str]) -> Iterator[str]:
    if STOPS not in columns and WINDOW not in columns:
        why = " With cascades, a window is not enough: ask for the stops." if table.cascade else ""
        yield (
            "The reels, the features, and whether any round was paid what its window showed. The "
            "log holds only stakes and wins. Those were tested against the distribution of wins, "
            f"and nothing more was checked.{why}"
        )
        return
    if STOPS in columns and WINDOW in columns and not compares_windows(table, columns):
        yield "Whether the logged windows are those of the stops. To use them, pass --map stops="
    if table.free_rules.expanding_symbol and EXPANDING not in columns:
        yield "Which symbol expanded: the log has no such column, so any was accepted."
    yield "Patterns in the order of the stops. Only the order of the wins was tested."


def _unchecked(counted: Counted) -> Iterator[str]:
    def rounds(name: str) -> str:
        return count_of(number(counted, name), "round")

    by_size = "Only the sizes of their wins were tested."
    if number(counted, log_counts.BLANK) and number(counted, log_counts.SHOWN):
        reels = ""
        if log_counts.shows_only_some(counted):
            reels = " The reels were not tested, as the other rounds are no fair sample."
        yield f"The payouts of {rounds(log_counts.BLANK)} with no stops or window. {by_size}{reels}"
    if number(counted, log_counts.HIDDEN) and _not_proven(counted):
        yield f"The free spins of {rounds(log_counts.HIDDEN)}, which are not shown. {by_size}"
    if number(counted, log_counts.BONUSES):
        yield (
            f"The payouts of {rounds(log_counts.BONUSES)} with hold-and-spin or a pick bonus, "
            f"whose prizes a log does not show. {by_size}"
        )
    if number(counted, log_counts.ROUGH):
        yield (
            f"The sizes of the wins of {rounds(log_counts.ROUGH)}, in which a credit is no whole "
            "unit of money. Only their RTP was tested. If nothing was rounded, give the table "
            "its unit of money."
        )
    if number(counted, log_counts.LEFT_OFF):
        yield f"{rounds(log_counts.LEFT_OFF)} that a disconnected player left unfinished."


def _not_proven(counted: Counted) -> list[tuple[str, str]]:
    return [] if number(counted, log_counts.WITH_FREE_SPINS) else [FAULTS[NONE_SHOWN - 1]]


def _write(table: Slot, rounds: Rounds) -> dict[str, list[str]]:
    """Where a deal holds more than stops, only the base spin is shown."""
    assert rounds.lengths is not None
    values = list(map(str, rounds.deals.view(value_type(table)).tolist()))
    sizes = rounds.lengths.astype(int) // value_type(table).itemsize
    starts = (np.cumsum(sizes) - sizes).tolist()
    if table.hold_and_spin or table.pick or table.free_rules.expanding_symbol:
        sizes = np.full(len(sizes), len(table.reels))
    spans = zip(starts, sizes.tolist(), strict=True)
    return {STOPS: [" ".join(values[start : start + size]) for start, size in spans]}
