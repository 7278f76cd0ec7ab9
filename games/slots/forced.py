"""Rounds of a slot to force on a client's engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product

import numpy as np

from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRound, ForcedRounds, Lists, end_to_end
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Trait
from games.model import Model
from games.slots import one_round
from games.slots.engine import engine, value_type
from games.slots.law import analysis_of
from games.slots.machine import NO_SYMBOL
from games.slots.one_round import BONUSES, SPINS, SlotRounds
from games.slots.outcomes import WinClass, classes_for
from games.slots.pay_rows import listed_prizes, tallied_rows
from games.slots.rules import Slot
from games.slots.search import FoundSpins, any_stops, each_stop, telling_spins

_Stops = Sequence[int]
_RICH_ROUNDS, _BONUS_ROUNDS, _LONGEST_SCRIPT = 100, 40, 300
_NO_WEIGHTS = (
    "Whether the engine draws each stop and prize with its right chance. Each request named them."
)


@dataclass
class _ScriptedValues:
    """Plays the spins that it is given, and then `rest` again and again."""

    table: Slot
    chooser: Chooser
    base: _Stops = ()
    free: list[_Stops] = field(default_factory=list)
    rest: _Stops = ()
    choice: int = 0
    landing: int = 4
    """How often in 100 a respin fills a cell."""

    def stops(self, free: int) -> _Stops:
        return self.base if not free else self.free.pop(0) if self.free else self.rest

    def prize(self, bonus: int) -> int:
        rules = (self.table.hold_and_spin, self.table.pick)[bonus]
        assert rules
        return self.chooser.one_of([at for at, each in enumerate(rules.prizes) if each.weight])

    def respin(self) -> int:
        return 1 + self.prize(0) if self.chooser.below(100) < self.landing else 0

    def expanding(self) -> int:
        return self.choice


class _DealtValues:
    """Reads a deal back. `numbered` says whether its stops are in the table's own numbering."""

    def __init__(self, table: Slot, deal: Sequence[int], numbered: bool) -> None:
        self._table, self._values, self._numbered = table, iter(deal), numbered

    def stops(self, free: int) -> _Stops:
        stops = list(islice(self._values, len(self._table.reels)))
        if self._numbered:
            return [self._table.stop_numbered(bool(free), *each) for each in enumerate(stops)]
        return stops

    def prize(self, bonus: int = 0) -> int:
        return next(self._values)

    respin = expanding = prize


def forcing_spec(table: Slot, model: Model[WinClass]) -> ForcingSpec:
    def forced(every: Iterator[one_round.Values]) -> ForcedRounds:
        rounds = SlotRounds(table)
        played = [(*rounds.play(values), rounds.deal) for values in every]
        wins, featured, deals = zip(*played, strict=True)
        codes = classes_for(table.stake).of(np.array(wins), np.array(featured, np.uint8))
        found = ForcedRounds.dealt(Lists.of(deals), codes, np.array([*map(len, deals)]))
        return replace(found, returned=np.array(wins))

    def with_spare(chooser: Chooser, rounds: ForcedRounds) -> ForcedRounds:
        """For an engine that wrongly plays one more spin."""
        reels = len(table.reels)
        spare = any_stops(table, chooser, True, len(rounds)) + table.first_stop
        values = np.insert(rounds.deal.values, rounds.deal.starts[1:].repeat(reels), spare.ravel())
        return replace(rounds, deal=Lists.sized(values, rounds.most_used + reels))

    def at_random(chooser: Chooser, count: int) -> ForcedRounds:
        play, kind, parts = engine(table, {}), value_type(table), list[ForcedRounds]()
        while left := count - sum(map(len, parts)):
            played = play(chooser, left)
            assert played.lengths is not None
            assert played.wins is not None
            deals = Lists.sized(played.deals.view(kind), sizes := played.lengths // kind.itemsize)
            own = ForcedRounds.dealt(deals, played.outcomes[:, 0], sizes)
            parts.append(replace(own, returned=played.wins))
        found = end_to_end(parts)
        if table.first_stop or table.stop_row:
            found = forced(_DealtValues(table, deal, False) for deal in found.deal.tolist())
        return with_spare(chooser, found)

    described = SlotRounds(table)

    def traits(round: ForcedRound) -> list[Trait]:
        described.play(_DealtValues(table, round.deal, True))
        return described.traits

    def spell(round: ForcedRound) -> str:
        wins = (str(e.values[0]) for e in traits(round) if e.subject is one_round.WIN)
        named = [*dict.fromkeys(wins)]
        shown = ", ".join([*named[:4], "..."] if len(named) > 4 else named) or "no win"
        reels, stops = len(table.reels), " ".join(map(str, round.deal[: len(table.reels)]))
        opening = f"stops {stops}" + (" and a feature" if round.most_used > reels else "")
        return f"{'a bought feature' if table.bought else opening}: {shown}"

    return ForcingSpec(
        cases=lambda chooser: with_spare(chooser, forced(_cases(table, chooser))),
        at_random=at_random,
        rules=[rule for rule in _rules(table) if rule.cases],
        every_outcome=False,
        traits=traits,
        logged_traits=None,
        spell=spell,
        own_bets=(model.bets[0].name,),
        returned_for=table.stake,
        stake_step=table.stake,
        not_covered=(_NO_WEIGHTS, *_other_ways(table)),
    )


def _other_ways(table: Slot) -> Iterator[str]:
    if table.buy:
        other = "false" if table.bought else "true"
        yield f"Rounds with bought = {other}. Test those in a job of their own."
    if table.line_choices:
        yield "Rounds on other numbers of lines. Each number needs a test of its own."


def _cases(table: Slot, chooser: Chooser) -> Iterator[_ScriptedValues]:
    choices = [*map(table.symbols.index, table.free_rules.expanding_symbol)] or [NO_SYMBOL]
    frees = [telling_spins(table, chooser, True, e) for e in choices if table.has_free_spins]
    # A spin that wins least, and awards nothing, lets a feature end and hides nothing.
    rests = [e.stops[np.lexsort((e.won, e.awarded))[0]].tolist() for e in frees] or [()]
    plain, triggers = _ScriptedValues(table, chooser, rest=rests[0]), list[_Stops]([()])
    if not table.bought:
        base = telling_spins(table, chooser, False, NO_SYMBOL)
        for stops in (*base.stops.tolist(), *each_stop(table, chooser, False).tolist()):
            yield replace(plain, base=stops, free=[])
        for stops, landing in product(_bonus_spins(table, base), (0, 3, 10, 30, 100)):
            yield replace(plain, base=stops, free=[], landing=landing)
        by_win = np.lexsort((base.held + base.picked, base.won))
        triggers = base.stops[by_win[base.awarded[by_win] > 0]].tolist()
    for choice, (free, rest) in enumerate(zip(frees if triggers else (), rests, strict=False)):
        own = replace(plain, base=triggers[0], rest=rest, choice=choice)
        spins = free.stops.tolist()
        for stops in spins + (each_stop(table, chooser, True).tolist() if not choice else []):
            yield replace(own, free=[stops])
        ending = free.stops[free.awarded == 0].tolist() or [rest]
        for number in range(_RICH_ROUNDS):
            script = [chooser.one_of(ending if number % 2 else spins) for _ in range(number // 2)]
            yield replace(own, base=chooser.one_of(triggers), free=script)
        # The best wins, and as many spins as can be had, reach a cap and every multiplier.
        best, longest = (free.stops[np.argmax(by)].tolist() for by in (free.won, free.awarded))
        least = free.stops[np.argmin(np.where(free.won > 0, free.won, np.inf))].tolist()
        for trigger, win in product(triggers[-3:], (best, least)):
            yield replace(own, base=trigger, free=[longest] * 8 + [win] * _LONGEST_SCRIPT)


def _bonus_spins(table: Slot, found: FoundSpins) -> list[_Stops]:
    """Of each size of trigger, enough to draw every prize."""
    starts = np.zeros(len(found.won), bool)
    if table.hold_and_spin:
        starts |= found.held >= table.hold_and_spin.trigger
    if table.pick:
        starts |= found.picked >= min(table.pick.picks)
    if not starts.any():
        return []
    stops = found.stops[starts]
    return list(np.resize(stops, (max(len(stops), _BONUS_ROUNDS), stops.shape[1])).tolist())


def _rules(table: Slot) -> Iterator[Rule]:
    known, free_rules = analysis_of(table), table.free_rules
    played = [free for free in (0, 1) if known.hits[free].any()]
    wins = [
        one_round.WIN_IN(SPINS[f], row.name)
        for f in played
        for row in tallied_rows(table, known, f)
    ]
    yield Rule("Every row of the pay table", wins)
    if known.estimate:
        rare = (
            e.name for e in listed_prizes(table, known) if not e.hits and "top prize" not in e.name
        )
        yield Rule("Rows that the estimate never met", [*map(one_round.WIN, rare)], certain=False)
    lines = [one_round.LINE(n + 1) for n in range(len(table.played_lines))]
    yield Rule("Every line", lines, certain=table.weights is None)
    yield Rule(
        "Every stop of every reel",
        [
            one_round.STOP(SPINS[free], reel + 1, table.stop_number(bool(free), reel, stop))
            for free in played
            for reel, weights in enumerate(table.stop_weights(bool(free)))
            for stop in np.flatnonzero(weights).tolist()
        ],
    )
    features: list[Trait] = []
    for name, bonus in zip(BONUSES, (table.hold_and_spin, table.pick), strict=True):
        if bonus and not table.bought:
            features += (one_round.PRIZE(name, n) for n, e in enumerate(bonus.prizes) if e.weight)
    if table.hold_and_spin and not table.bought:
        features += (one_round.FULL, one_round.LAST_RESPIN)
    if 1 in played:
        features += map(one_round.EXPANDING, free_rules.expanding_symbol)
        features += map(one_round.TIMES, dict.fromkeys(free_rules.steps))
        awards = any(any(each.free_spins.values()) for each in table.scatters)
        features += [one_round.RETRIGGER] if free_rules.retrigger and awards else []
    if table.cascade:
        features += (one_round.WINDOW(n + 1) for n in range(len(table.cascade.multipliers) + 1))
    features += [one_round.CAPPED] if table.max_win else []
    yield Rule("Features, multipliers and the cap", features, certain=False)
