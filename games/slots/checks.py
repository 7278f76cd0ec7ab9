"""What must hold between the keys of a slot. Each check yields its faults, and names their keys."""

import math
import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from games.documents import choices

if TYPE_CHECKING:
    from games.slots.rules import Slot

MOST_SYMBOLS = 63
_MOST_WEIGHT = 1 << 31
_MOST_CREDITS = 1 << 34
"""Of one window. The counts keep a spin's win in 37 bits."""


def check_slot(table: "Slot") -> None:
    """Raises ValueError at the first fault. A check relies on those before it having passed."""
    for check in (_reels, _lines, _pays, _symbols, _features, _whole_credits, _largest_win):
        if cause := next(check(table), None):
            raise ValueError(cause)


def _reels(table: "Slot") -> Iterator[str]:
    reels = len(table.reels)
    if len(table.heights) != reels:
        yield f"rows has {len(table.heights)} heights, but there are {reels} reels"
    if table.stop_row >= min(table.heights):
        yield f"stop_row = {table.stop_row} is outside the window. Its top row is 0"
    for free, prefix in ((False, ""), (True, "free_spins.")):
        strips, weights = table.strips(free), table.stop_weights(free)
        for key, own in (("reels", strips), ("weights", weights)):
            if len(own) != reels:
                yield f"{prefix}{key} has {len(own)} reels, but the game has {reels}"
        for reel, (strip, own_weights) in enumerate(zip(strips, weights, strict=True), 1):
            if len(own_weights) != len(strip):
                yield (
                    f"{prefix}weights, reel {reel}: there are {len(own_weights)} weights for "
                    f"{len(strip)} stops"
                )
            if not 0 < sum(own_weights) <= _MOST_WEIGHT:
                yield f"{prefix}weights, reel {reel}: their sum must be from 1 to {_MOST_WEIGHT:,}"


def _lines(table: "Slot") -> Iterator[str]:
    if table.pays_by != "lines":
        for key in ("lines", "combinations", "line_choices", "lines_played"):
            if getattr(table, key):
                yield f'{key} needs pays_by = "lines"'
        return
    if not table.lines:
        yield "lines is missing. Give each line's row on each reel, such as [[1, 1, 1]]"
    for number, line in enumerate(table.lines, 1):
        if len(line) != len(table.reels):
            yield f"lines, entry {number}: it has {len(line)} rows for {len(table.reels)} reels"
        for reel, (row, height) in enumerate(zip(line, table.heights, strict=True), 1):
            if not 0 <= row < height:
                yield (
                    f"lines, entry {number}: row {row} is outside the window. The rows of reel "
                    f"{reel} are 0 to {height - 1}, from the top"
                )
        if (first := table.lines.index(line) + 1) < number:
            yield f"lines, entry {number} is the same as entry {first}"
    for key, counts in (
        ("line_choices", table.line_choices),
        ("lines_played", [table.lines_played]),
    ):
        for count in filter(None, counts):
            if count > len(table.lines):
                yield f"{key}: {count} is more than the {len(table.lines)} lines of the game"
            if table.cost * count % len(table.lines):
                yield f"{key}: the share of cost for {count} lines is not a whole number of credits"
    for number, each in enumerate(table.combinations, 1):
        if len(each.symbols) != len(table.reels):
            yield f"combinations, entry {number}: symbols needs an entry for each reel"
        if all(allowed == "any" for allowed in each.symbols):
            yield f'combinations, entry {number}: it is "any" on every reel, so it always pays'


def _pays(table: "Slot") -> Iterator[str]:
    most = len(table.reels) if table.pays_by in ("lines", "ways") else sum(table.heights)
    for key, pay in table.pays.items():
        symbol, _, count = key.rpartition(".")
        if not (symbol and count.isdecimal() and count == str(int(count))):
            yield f"pays.{key}: give a symbol's pays by count, such as {{ 3 = 10, 4 = 50 }}"
        if not 1 <= int(count) <= most:
            yield f"pays.{key}: with {table.pays_by}, a count is from 1 to {most} here"
        if pay.denominator > 1:
            yield f"pays.{key} is not a whole number of credits. Scale up cost and all pays alike"
    if table.max_payout is not None:
        yield "max_payout: a slot's cap is max_win, as a multiple of cost"
    for each in table.scatters:
        if each.symbol in table.pay_table and not (table.wild and table.wild.symbol == each.symbol):
            yield (
                f"pays.{each.symbol}: it is a scatter. Give its pays under [[scatters]], as "
                "multiples of cost. If pays has them too, they must be the same numbers"
            )


def _named_symbols(table: "Slot") -> Iterator[tuple[str, str]]:
    """Each symbol that a key names, after that key."""
    yield from ((f"pays.{symbol}", symbol) for symbol in table.pay_table)
    yield from ((f"scatters, entry {n}", each.symbol) for n, each in enumerate(table.scatters, 1))
    for key in ("wild", "hold_and_spin", "pick"):
        if section := getattr(table, key):
            yield f"{key}.symbol", section.symbol
    for symbol in (table.wild and table.wild.substitutes) or ():
        yield "wild.substitutes", symbol
    for number, each in enumerate(table.combinations, 1):
        for allowed in (own for own in each.symbols if own != "any"):
            yield from ((f"combinations, entry {number}", symbol) for symbol in allowed)


def idle_symbols(table: "Slot") -> list[str]:
    """Those on the strips that no key names. They are blanks, or slips."""
    return sorted(set(table.symbols) - {symbol for _, symbol in _named_symbols(table)})


def _letters(symbol: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", symbol).casefold())


def _symbols(table: "Slot") -> Iterator[str]:
    shown = sorted({e for free in (False, True) for strip in table.strips(free) for e in strip})
    named = list(_named_symbols(table))
    for key, symbol in named:
        if symbol not in shown:
            yield f"{key}: {symbol} is on no strip. {choices(symbol, shown)}"
    known = sorted({symbol for _, symbol in named})
    for symbol in idle_symbols(table):
        if not symbol.isprintable():
            yield f"the strips hold {symbol!a}, which has a control character. Remove that"
        for meant in (each for each in known if _letters(each) == _letters(symbol) != ""):
            yield f"the strips hold both {symbol} and {meant}. Write one symbol in one way"
    idle = {*idle_symbols(table)} if table.files else set()
    for strips in (table.reels, table.strips(True)):
        every = [symbol for strip in strips for symbol in strip]
        for stop, row in enumerate(zip(*strips, strict=False)):
            if idle >= {*row} and sum(map(every.count, {*row})) == len(row):
                yield (
                    f"row {stop + 1} of the strips holds {', '.join(row)}, which stand nowhere "
                    "else and pay nothing. If it is a heading or a row of lengths, remove it"
                )
    if len(shown) > MOST_SYMBOLS:
        yield f"the strips hold {len(shown)} different symbols, and the most is {MOST_SYMBOLS}"


def _features(table: "Slot") -> Iterator[str]:
    free, cells = table.free_rules, sum(table.heights)
    for number, each in enumerate(table.scatters, 1):
        if not (any(each.pays.values()) or any(each.free_spins.values())):
            yield f"scatters, entry {number}: give its pays or its free_spins"
        if max([*each.pays, *each.free_spins]) > cells:
            yield f"scatters, entry {number}: the window has only {cells} cells"
    if table.free_spins and not (table.has_free_spins or table.buy):
        yield "free_spins: nothing awards them. Give a scatter free_spins, such as { 3 = 10 }"
    if table.bought and not table.buy:
        yield "bought needs a [buy] section"
    if table.buy and not table.buy.cost:
        yield "buy.cost must be above 0"
    if free.multiplier and free.multipliers:
        yield "free_spins: give multiplier or multipliers, but not both"
    if free.sticky_wilds and not table.wild:
        yield "free_spins.sticky_wilds needs a [wild] section"
    if free.expanding_symbol and table.pays_by != "lines":
        yield 'free_spins.expanding_symbol needs pays_by = "lines"'
    for symbol in free.expanding_symbol:
        if symbol not in table.pay_table or (table.wild and symbol == table.wild.symbol):
            yield f"free_spins.expanding_symbol: {symbol} needs pays, and cannot be the wild"
    clashes = {
        "wild.expands": table.wild and table.wild.expands,
        "free_spins.sticky_wilds": free.sticky_wilds,
        "free_spins.expanding_symbol": free.expanding_symbol,
    }
    for key in (key for key, used in clashes.items() if used and table.cascade):
        yield f"cascade cannot go with {key}"
    if hold := table.hold_and_spin:
        if hold.trigger > cells:
            yield f"hold_and_spin.trigger: the window has only {cells} cells"
        if not 0 < hold.chance < 1 or hold.chance.denominator > _MOST_WEIGHT:
            yield 'hold_and_spin.chance must be between 0 and 1, such as "1/16" or 0.05'
    for key, bonus in (("hold_and_spin", hold), ("pick", table.pick)):
        if bonus and not 0 < sum(prize.weight for prize in bonus.prizes) <= _MOST_WEIGHT:
            yield f"{key}.prizes: the sum of their weights must be from 1 to {_MOST_WEIGHT:,}"


def multiples_of_cost(table: "Slot") -> Iterator[tuple[str, Fraction]]:
    """Each amount that is given as a multiple of cost, after its key."""
    for number, each in enumerate(table.scatters, 1):
        yield from ((f"scatters, entry {number}, pays", pay) for pay in each.pays.values())
    for key, bonus in (("hold_and_spin", table.hold_and_spin), ("pick", table.pick)):
        yield from ((f"{key}.prizes", prize.pays) for prize in (bonus.prizes if bonus else ()))
    if table.hold_and_spin:
        yield "hold_and_spin.full", table.hold_and_spin.full
    if table.buy:
        yield "buy.cost", table.buy.cost
    if table.max_win:
        yield "max_win", table.max_win


def _whole_credits(table: "Slot") -> Iterator[str]:
    costs = [table.played_cost, *(table.cost * n // len(table.lines) for n in table.line_choices)]
    for key, multiple in multiples_of_cost(table):
        for cost in (each for each in costs if each * multiple % 1):
            yield (
                f"{key}: {float(multiple):g} times a cost of {cost} is not a whole number of "
                "credits. Scale up cost and all pays alike"
            )


def _largest_win(table: "Slot") -> Iterator[str]:
    pays = [max(own.values()) for own in table.pay_table.values()]
    top = max([*pays, *(each.pays for each in table.combinations)], default=0)
    wild = table.wild.symbol if table.wild else None
    wilds = [
        max(each.count(wild or "") for free in (False, True) for each in table.windows(free, reel))
        for reel in range(len(table.reels))
    ]
    if table.pays_by == "lines":
        times = len(table.lines) * table.wild_multiplier(sum(map(bool, wilds)))
    elif table.pays_by == "ways":
        times = math.prod(table.heights) * table.wild_multiplier(sum(map(bool, wilds)))
    else:
        expands = table.wild and table.wild.expands
        most = sum(h if expands and n else n for h, n in zip(table.heights, wilds, strict=True))
        times = table.wild_multiplier(most)
    times *= max(table.cascade.multipliers) if table.cascade else 1
    largest = max([top * times, *(table.credits(each) for _, each in multiples_of_cost(table))])
    if largest > _MOST_CREDITS:
        yield f"the pays and multipliers could give over {_MOST_CREDITS:,} credits in one window"
