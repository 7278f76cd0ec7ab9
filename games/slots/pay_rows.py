"""The rows of a slot's pay table, with how often each is hit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from games.slots.analysis import HOLD_AND_SPIN, PICK_BONUS, Analysis
from games.slots.by_count import by_count, listed_count
from games.slots.rules import BonusPrize, HoldAndSpin, Slot
from games.slots.runs import COMBINATION_ROW, EXPANDING_ROW, SCATTER_ROW


class PayRow(NamedTuple):
    source: str
    """The symbol, or what stands for one."""
    length: int
    """The count, as the table lists it. It is 0 for a combination."""
    credits: int | None
    """Before any multiplier. None where that varies."""

    @property
    def name(self) -> str:
        return f"{self.length} × {self.source}" if self.length else self.source  # noqa: RUF001


def pay_row(table: Slot, row: int, count: int) -> PayRow:
    """Of a row and count in the tallies of wins."""
    if row >= COMBINATION_ROW:
        combination = table.combinations[row - COMBINATION_ROW]
        reels = (each if each == "any" else "/".join(each) for each in combination.symbols)
        return PayRow(", ".join(reels), 0, combination.pays)
    if row == EXPANDING_ROW:
        return PayRow("expanding symbol", count, None)
    if row >= SCATTER_ROW:
        scatter = table.scatters[row - SCATTER_ROW]
        listed: Mapping[int, object] = {**scatter.pays, **scatter.free_spins}
        credits = int(by_count(scatter.pays, count) * table.played_cost)
        return PayRow(f"{scatter.symbol} (scatter)", listed_count(listed, count), credits)
    symbol, pays = list(table.pay_table.items())[row]
    return PayRow(symbol, listed_count(pays, count), by_count(pays, count))


def tallied_rows(table: Slot, known: Analysis, free: int) -> dict[PayRow, tuple[float, float]]:
    """Each row's hits in a round, and their credits. A symbol's longest comes first."""
    rows: dict[PayRow, tuple[float, float]] = defaultdict(lambda: (0.0, 0.0))
    hits, paid = known.hits[free], known.paid[free]
    for row, count in sorted(np.argwhere(hits).tolist(), key=lambda at: (at[0], -at[1])):
        before = rows[own := pay_row(table, row, count)]
        rows[own] = before[0] + float(hits[row, count]), before[1] + float(paid[row, count])
    return rows


class PrizeHits(NamedTuple):
    name: str
    credits: int
    hits: float
    """In a round, on average."""


def top_award(table: Slot, known: Analysis) -> PrizeHits:
    """The largest prize that the pay table shows, of those that can be won."""
    awards: dict[tuple[int, str], float] = defaultdict(float)
    for free in (0, 1):
        for row, (hits, _) in tallied_rows(table, known, free).items():
            awards[row.credits or 0, row.name] += hits
    awards |= dict(_bonus_awards(table, known))
    if known.estimate:  # it may never have drawn the largest
        awards = {(e.credits, e.name): e.hits for e in listed_prizes(table, known)} | awards
    top = max(credits for credits, _ in awards)
    best = {name: hits for (credits, name), hits in awards.items() if credits == top}
    return PrizeHits(" or ".join(best), top, sum(best.values()))


def listed_prizes(table: Slot, known: Analysis) -> Iterator[PrizeHits]:
    """Each that the table lists and its strips seem to allow, with how often an estimate met it."""
    hits: dict[str, float] = defaultdict(float)
    for free in (0, 1):
        for row, (own, _) in tallied_rows(table, known, free).items():
            hits[row.name] += own
    rows = [
        (n, count)
        for n, (symbol, pays) in enumerate(table.pay_table.items())
        for count in pays
        if _can_show(table, symbol, count)
    ]
    rows += [
        (SCATTER_ROW + n, count)
        for n, e in enumerate(table.scatters)
        for count in e.pays
        if _can_show(table, e.symbol, count)
    ]
    rows += [(COMBINATION_ROW + n, 0) for n in range(len(table.combinations))]
    for row in (pay_row(table, *each) for each in rows):
        yield PrizeHits(row.name, row.credits or 0, hits[row.name])
    for name, bonus in ((HOLD_AND_SPIN, table.hold_and_spin), (PICK_BONUS, table.pick)):
        if bonus and (feature := known.features.get(name)):
            top = _top_prize(table, name, bonus.prizes)
            draws = bonus.trigger if isinstance(bonus, HoldAndSpin) else min(bonus.picks.values())
            share = top.weight / top.total
            yield PrizeHits(top.name, top.credits, feature.chance * draws * share)


class _TopPrize(NamedTuple):
    name: str
    credits: int
    weight: int
    total: int
    """The weight of all the bonus's prizes."""


def _top_prize(table: Slot, bonus: str, prizes: Sequence[BonusPrize]) -> _TopPrize:
    top = max(prize.pays for prize in prizes if prize.weight)
    weight = sum(prize.weight for prize in prizes if prize.pays == top)
    total = sum(prize.weight for prize in prizes)
    return _TopPrize(f"the top prize of {bonus.lower()}", table.credits(top), weight, total)


def _can_show(table: Slot, symbol: str, count: int) -> bool:
    fitting = {symbol, *([table.wild.symbol] if table.wild and symbol in table.substituted else [])}
    most = [
        max(
            sum(each in fitting for each in window)
            for free in (False, True)
            for window in table.windows(free, reel)
        )
        for reel in range(len(table.reels))
    ]
    in_a_run = table.pays_by in ("lines", "ways") and symbol in table.pay_table
    return all(most[:count]) if in_a_run else sum(most) >= count


def _bonus_awards(table: Slot, known: Analysis) -> Iterator[tuple[tuple[int, str], float]]:
    for name, bonus in ((HOLD_AND_SPIN, table.hold_and_spin), (PICK_BONUS, table.pick)):
        if bonus and (feature := known.features.get(name)) and feature.prizes:
            top = _top_prize(table, name, bonus.prizes)
            yield (top.credits, top.name), feature.prizes * top.weight / top.total
    if (hold := table.hold_and_spin) and (held := known.features.get(HOLD_AND_SPIN)) and held.full:
        yield (table.credits(hold.full), "a full window in hold-and-spin"), held.full
