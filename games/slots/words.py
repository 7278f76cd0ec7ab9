"""A slot's rules and pays in words."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from games.facts import any_of
from games.numbers import spell_amount
from games.slots.checks import idle_symbols
from games.slots.pay_rows import pay_row
from games.slots.rules import BonusPrize, Slot
from games.slots.runs import COMBINATION_ROW
from games.wording import Pay, Statement, Wording, count_of

_PAYS_BY = {
    "ways": "Each symbol on reel 1 pays for its run of reels, once for each way.",
    "anywhere": "Each symbol pays for its count anywhere in the window.",
    "clusters": "Each group of a symbol that touches side by side pays for its size.",
}


def wording(table: Slot) -> Wording:
    rules = (*_base_game(table), *_free_spins(table), *_bonuses(table), *_limits(table))
    return Wording([Statement(*rule) for rule in rules], list(_pays(table)))


def _listed(values: Iterable[object]) -> str:
    return any_of(list(map(str, values)), "and")


def _times(multiple: Fraction) -> str:
    return f"{spell_amount(multiple, ',')}x"


def _by_count(given: Mapping[int, object]) -> str:
    return _listed(f"{award} for {count}" for count, award in sorted(given.items()))


def _base_game(table: Slot) -> Iterator[tuple[str, tuple[str, ...]]]:
    heights = table.heights[:1] if len({*table.heights}) == 1 else table.heights
    rows = "one row" if heights == (1,) else f"{_listed(heights)} rows"
    stops = f"{_listed(map(len, table.reels))} stops{', weighted' if table.weights else ''}"
    yield f"The window has {count_of(len(table.reels), 'reel')} of {rows}. They have {stops}.", ()
    yield f"A spin costs {count_of(table.played_cost, 'credit')}.", ("cost",)
    if lines := table.played_lines:
        spelt = ", ".join("".join(map(str, line)) for line in lines)
        yield (
            f"A line pays its best win from reel 1. The lines, by row from 0, are {spelt}.",
            ("lines",),
        )
    else:
        yield _PAYS_BY[table.pays_by], ("pays_by",)
    if wild := table.wild:
        others = [each for each in table.symbols if each not in {*table.substituted, wild.symbol}]
        whom = f"every symbol but {_listed(others)}" if others else "every symbol"
        text = f"{wild.symbol} is wild, for {whom if table.substituted else 'no symbol'}."
        if wild.multiplier > 1:
            how = "once for each wild" if wild.compounds else "once"
            text += f" It multiplies a win by {wild.multiplier}, {how}."
        if wild.symbol not in table.pay_table and wild.symbol in table.reels[0]:
            text += (
                " It has no pays of its own, so wilds alone win nothing. If they should win, give "
                f"pays for {wild.symbol}."
            )
        yield text + (" It expands to fill its reel." if wild.expands else ""), ("wild.symbol",)
    if idle := idle_symbols(table):
        yield f"These symbols pay nothing and start nothing: {_listed(idle)}.", ("reels",)
    if table.cascade:
        text = "Winning cells are removed, the reels are topped up, and the window pays again."
        if (steps := table.cascade.multipliers) != (1,):
            text += f" Its multiplier goes {', '.join(map(str, steps))}, and stays there."
        yield text, ("cascade.multipliers",)


def _free_spins(table: Slot) -> Iterator[tuple[str, tuple[str, ...]]]:
    free = table.free_rules
    for each in (each for each in table.scatters if each.free_spins):
        yield f"{each.symbol} awards free spins: {_by_count(each.free_spins)}.", ("scatters",)
    if not (table.has_free_spins or table.buy):
        return
    parts = [f"Free spins {'can' if free.retrigger else 'cannot'} award more of them."]
    if len(free.steps) > 1:
        after = "each spin" if free.grows_on == "spin" else "each spin that pays"
        parts.append(
            f"Their multiplier goes {', '.join(map(str, free.steps))}, a step after {after}."
        )
    elif free.steps != (1,):
        parts.append(f"Their wins are multiplied by {free.steps[0]}.")
    if free.reels:
        parts.append(f"They have strips of their own, of {_listed(map(len, free.reels))} stops.")
    if free.expanding_symbol:
        parts.append(f"One of {_listed(free.expanding_symbol)} pays anywhere, on every line.")
    if free.sticky_wilds:
        parts.append("Wilds stay in place until the feature ends.")
    yield " ".join(parts), ()


def _prizes(prizes: Iterable[BonusPrize]) -> str:
    return _listed(f"{_times(each.pays)} (weight {each.weight:,})" for each in prizes)


def _bonuses(table: Slot) -> Iterator[tuple[str, tuple[str, ...]]]:
    if hold := table.hold_and_spin:
        full = f" A full window adds {_times(hold.full)}." if hold.full else ""
        text = (
            f"{hold.trigger} or more {hold.symbol} start hold-and-spin. A respin fills each empty "
            f"cell with a chance of {hold.chance}, and {hold.respins} in a row that fill none end "
            f"it. Each cell pays {_prizes(hold.prizes)}.{full}"
        )
        yield text, ("hold_and_spin.symbol",)
    if pick := table.pick:
        text = f"{pick.symbol} awards picks: {_by_count(pick.picks)}."
        yield f"{text} The prizes are {_prizes(pick.prizes)}.", ("pick.symbol",)


def _limits(table: Slot) -> Iterator[tuple[str, tuple[str, ...]]]:
    if buy := table.buy:
        text = f"{count_of(buy.free_spins, 'free spin')} can be bought for {_times(buy.cost)}."
        yield text + (" Every round here is bought." if table.bought else ""), ("buy.cost",)
    if table.max_win:
        yield f"A round ends once it has won {_times(table.max_win)}, and pays that.", ("max_win",)
    yield from ((f"From a file: {each}.", ()) for each in table.files)


def _pays(table: Slot) -> Iterator[Pay]:
    for symbol, pays in table.pay_table.items():
        keys, counts = tuple(f"pays.{symbol}.{count}" for count in pays), sorted(pays)
        credits = " / ".join(f"{pays[count]:,}" for count in counts)
        yield Pay(
            "spin", f"for {' / '.join(map(str, counts))} {symbol}", f"{credits} credits", keys
        )
    for place, each in enumerate(table.combinations):
        name = pay_row(table, COMBINATION_ROW + place, 0).name
        yield Pay("spin", f"for {name}", count_of(each.pays, "credit"), ("combinations",))
    for scatter in (each for each in table.scatters if each.pays):
        counts = sorted(scatter.pays)
        result = f"for {' / '.join(map(str, counts))} {scatter.symbol} anywhere"
        yield Pay(
            "spin", result, " / ".join(_times(scatter.pays[n]) for n in counts), ("scatters",)
        )
