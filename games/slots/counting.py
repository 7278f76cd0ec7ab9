"""Which spins a slot's theory counts, by which method, and whether that would take too long."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from games.documents import DocumentError
from games.long_count import Arrays, CountBlocks, LongCount
from games.slots.checks import multiples_of_cost
from games.slots.full_scan import scan_blocks
from games.slots.reel_by_reel import lead_blocks
from games.slots.rules import Slot
from games.slots.spin_count import SpinCount, joined

_LONGEST = 1800
"""Seconds on one core. A longer count must be asked for."""
_NOT_IN_COUNTS = {"max_win", "bought", "method", "estimate_rounds"}


class SpinKind(NamedTuple):
    lines: int | None
    free: bool
    expanding: str | None = None

    def key(self, field: str) -> str:
        return f"{field} {self.lines} {self.free} {self.expanding}"


def line_selections(table: Slot) -> list[int]:
    """The other numbers of lines to give figures for. Where a line's RTP can depend on its rows,
    the first line alone is among them, on offer or not."""
    if table.line_choices:
        return sorted(table.other_line_choices)
    uneven = table.weights or (table.wild and table.wild.expands)
    whole = all(multiple.denominator == 1 for _, multiple in multiples_of_cost(table))
    if uneven and whole and table.cost == len(table.lines) and len(table.played_lines) > 1:
        return [1]
    return []


def on_lines(table: Slot, lines: int | None) -> Slot:
    return table.model_copy(update={"lines_played": lines})


def free_kinds(table: Slot) -> list[SpinKind]:
    """One of them is chosen evenly for a whole feature. It may be the base spin over again."""
    if not (table.has_free_spins or table.buy):
        return []
    own = (table.strips(True), table.stop_weights(True)) != (table.reels, table.stop_weights(False))
    own |= not table.free_rules.retrigger
    symbols = table.free_rules.expanding_symbol or (None,)
    return [SpinKind(table.lines_played, own, symbol) for symbol in symbols]


def spin_count(counts: Arrays, kind: SpinKind) -> SpinCount:
    return SpinCount(*(counts[kind.key(field)] for field in SpinCount._fields))


def exact_count(table: Slot) -> LongCount:
    rules = table.model_dump_json(exclude={*table.NOT_IN_THEORY, *_NOT_IN_COUNTS})
    # Although `max_win` changes no count, it can change which numbers of lines are counted.
    return LongCount(f"stops {line_selections(table)} {rules}", partial(_cut, table))


def _cut(table: Slot) -> CountBlocks:
    kinds: dict[SpinKind, Slot] = {}
    for each in (on_lines(table, n) for n in (table.lines_played, *line_selections(table))):
        kinds |= dict.fromkeys([SpinKind(each.lines_played, False), *free_kinds(each)], each)
    blocks: list[Callable[[], SpinCount]] = []
    owners, seconds = list[SpinKind](), 0.0
    for kind, each in kinds.items():
        if table.cascade or table.pays_by in ("anywhere", "clusters"):
            own, more = scan_blocks(each, kind.free)
        else:
            own, more = lead_blocks(each, kind.free, kind.expanding)
        blocks, owners, seconds = blocks + own, owners + [kind] * len(own), seconds + more
    if seconds > _LONGEST and table.method != "count":
        raise DocumentError(
            f"{table.name} is too large to count quickly: it would take about {_duration(seconds)} "
            "on one core. For figures that are marked as estimates, pass --set method=estimate. To "
            "count it all the same, pass --set method=count, and a cluster with --scheduler."
        )
    return CountBlocks(blocks, seconds, partial(_join, owners), "Counting the stops")


def _join(owners: list[SpinKind], counts: Iterable[SpinCount]) -> Arrays:
    sums: dict[SpinKind, SpinCount] = {}
    for kind, count in zip(owners, counts, strict=True):
        sums[kind] = joined([sums[kind], count]) if kind in sums else count
    return {kind.key(name): e for kind, own in sums.items() for name, e in own._asdict().items()}


def _duration(seconds: float) -> str:
    """
    >>> _duration(7000), _duration(4e10)
    ('120 minutes', '1,300 years')
    """
    units = {"years": 31_557_600, "days": 86_400, "hours": 3600, "minutes": 60}
    unit, size = next((unit, size) for unit, size in units.items() if seconds >= 2 * size)
    return f"{float(f'{seconds / size:.2g}'):,g} {unit}"
