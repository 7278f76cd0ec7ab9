"""One round of a slot, step by step, on values that the caller chooses. It notes the traits."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from games.forcing.traits import Subject, Trait
from games.slots import free_spins
from games.slots.machine import HOLD, PICK, machine_of, new_state
from games.slots.pay_rows import pay_row
from games.slots.rules import Slot
from games.slots.runs import SCATTER_ROW
from games.slots.spins import settle_spin, stop_reels

SPINS = ("the base spin", "a free spin")
BONUSES = ("hold-and-spin", "the pick bonus")
WIN, WIN_IN = Subject("a spin wins with {}"), Subject("{} wins with {}")
LINE, STOP = Subject("line {} wins"), Subject("reel {1} of {0} stops at {2}")
TIMES, WINDOW = (
    Subject("a free spin wins at a multiplier of {}"),
    Subject("window {} of a spin wins"),
)
EXPANDING, PRIZE = Subject("the expanding symbol is {}"), Subject("{} draws its prize {}")
EVENT = Subject("{}")
FULL, LAST_RESPIN = EVENT("hold-and-spin fills the window"), EVENT("the last respin fills a cell")
RETRIGGER, CAPPED = EVENT("a free spin awards more"), EVENT("the round reaches max_win")
_WINS, _STARTS = Subject("{} wins"), Subject("the round has {}")
_SYMBOL, _LENGTH = Subject("a win is paid as {}"), Subject("a win has {} symbols")
_SHOWS, _SHOWS_ON = Subject("the count of {} in a spin is {}"), Subject("{} shows on reel {}")
_BOOSTED, _WAYS = Subject("a win in {} is multiplied"), Subject("a symbol wins in several ways")
_SEVERAL, _AWARDED = Subject("a spin has several wins"), Subject("{} free spins are awarded")
_LASTS, _LASTS_STEP = Subject("the round has over {} free spins", is_bound=True), 10


class Values(Protocol):
    def stops(self, free: int) -> Sequence[int]: ...

    def prize(self, bonus: int) -> int: ...

    def respin(self) -> int:
        """For one empty cell: 0, or else 1 more than its prize's place."""

    def expanding(self) -> int: ...


class SlotRounds:
    """`play` leaves a round's deal, in the table's own numbering, and its traits."""

    def __init__(self, table: Slot) -> None:
        self.table, self.machine, self.state = table, machine_of(table), new_state()
        self.deal: list[int] = []
        self.traits: list[Trait] = []
        self._symbols, self._cap = table.symbols, int(self.machine["cap"])
        self._windows = [
            [table.windows(free, reel) for reel in range(len(table.reels))]
            for free in (False, True)
        ]
        self._counted = [*table.feature_symbols, *([table.wild.symbol] if table.wild else [])]
        self._names: dict[tuple[int, int], tuple[str, str, int | None]] = {}

    def play(self, values: Values) -> tuple[int, bool]:
        """The credits won, and whether the round had a feature."""
        machine, state, cap = self.machine, self.state, self._cap
        self.deal, self.traits = [], []
        free_spins.open_round(machine, state)
        if not self.table.bought:
            free_spins.after_base_spin(state, self._spin(values, 0))
        held, picked = state["bonus_counts"].tolist()
        holds, picks = held >= machine["trigger"], int(machine["picks"][picked])
        featured = bool(holds or picks or state["left"])
        if holds and state["won"] < cap:
            self._hold_and_spin(values, held)
        for _ in range(picks if state["won"] < cap else 0):
            self._prize(PICK, values.prize(PICK))
        if state["left"] and state["won"] < cap:
            self.traits.append(_STARTS("free spins"))
            if choice := machine["expanding"]:
                self.deal.append(choice := values.expanding())
                self.traits.append(EXPANDING(self.table.free_rules.expanding_symbol[choice]))
            free_spins.begin_free_spins(machine, state, int(choice))
        spins = 0
        while state["left"] and state["won"] < cap:
            free_spins.after_free_spin(machine, state, self._spin(values, 1))
            self.traits += [_LASTS(spins)] if spins and not spins % _LASTS_STEP else []
            spins += 1
        self.traits += [CAPPED] if state["won"] >= cap else []
        return min(int(state["won"]), cap), featured

    def _spin(self, values: Values, free: int) -> int:
        state, stops = self.state, values.stops(free)
        state["stops"][: len(stops)], state["listing"], state["listed"] = stops, 1, 0
        stop_reels(self.machine, state)
        won = settle_spin(self.machine, state)
        numbers = [self.table.stop_number(bool(free), *each) for each in enumerate(stops)]
        self.deal += numbers
        self.traits += (STOP(SPINS[free], *each) for each in enumerate(numbers, 1))
        self.traits += self._of_spin(free, stops)
        return won

    def _of_spin(self, free: int, stops: Sequence[int]) -> Iterator[Trait]:
        state = self.state
        window = [self._windows[free][reel][stop] for reel, stop in enumerate(stops)]
        for symbol in self._counted:
            reels = [n for n, shown in enumerate(window, 1) for each in shown if each == symbol]
            yield from (_SHOWS_ON(symbol, reel) for reel in reels)
            yield from [_SHOWS(symbol, len(reels))] if reels else ()
        wins = state["wins"][: state["listed"]].tolist()
        for shown, line, row, count, ways, credits in wins:
            if (row, count) not in self._names:
                own = pay_row(self.table, row, count)
                self._names[row, count] = own.name, own.source, own.credits
            name, symbol, plain = self._names[row, count]
            yield from (WIN(name), WIN_IN(SPINS[free], name), _SYMBOL(symbol), _WINS(SPINS[free]))
            yield from [_LENGTH(count)] if row < SCATTER_ROW else ()
            yield from [LINE(line + 1)] if line >= 0 else [_WAYS()] if ways > 1 else ()
            yield from [WINDOW(shown + 1)] if self.table.cascade else ()
            yield from [TIMES(int(state["multiplier"]))] if free and credits else ()
            if plain and credits > plain * ways * state["multiplier"]:
                yield _BOOSTED(SPINS[free])
        yield from [_SEVERAL()] if len(wins) > 1 else ()
        if awarded := int(state["awarded"]):
            yield RETRIGGER if free else _AWARDED(awarded)

    def _prize(self, bonus: int, place: int, plus: int = 0) -> None:
        self.deal.append(place + plus)
        self.traits += (_STARTS(BONUSES[bonus]), PRIZE(BONUSES[bonus], place))
        self.state["won"] += self.machine["prizes"][bonus, place]

    def _hold_and_spin(self, values: Values, held: int) -> None:
        for _ in range(held):
            self._prize(HOLD, values.prize(HOLD))
        empty, most = int(self.machine["cells"]) - held, int(self.machine["respins"])
        left = most
        while left and empty:
            before, left = empty, left - 1
            for _ in range(before):
                if value := values.respin():
                    self._prize(HOLD, value - 1, 1)
                    empty -= 1
                else:
                    self.deal.append(0)
            if empty < before:
                self.traits += [] if left else [LAST_RESPIN]
                left = most
        if not empty:
            self.state["won"] += self.machine["full"]
            self.traits.append(FULL)
