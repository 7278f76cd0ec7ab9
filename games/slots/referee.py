"""What a slot's logged rounds should have won, and what is wrong with them."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from games.documents import DocumentError
from games.log_steps import JoinedRounds, LoggedRounds
from games.slots import counts, log_counts
from games.slots.log_columns import (
    COVERED,
    EXPANDING,
    GIVEN,
    STOPS,
    WINDOW,
    compares_windows,
    first_stops,
)
from games.slots.machine import NO_CAP, machine_of
from games.slots.resettling import Resettled, resettle
from games.slots.rules import MOST_REELS, Slot
from games.wins import WinLaw
from rng.arrays import Array, Counts

RECORD = np.dtype(
    [
        ("audit", "u8"),
        ("credits", "i8"),
        ("spins", "u2"),
        ("roundings", "u2"),
        *((name, "u1") for name in ("fault", "by_window", "rough", "settled")),
        ("stops", "u2", MOST_REELS),
    ]
)
FAULTS = (
    ("impossible-draw", "A reel shows what its strip cannot"),
    ("impossible-draw", "The payout is no win that the table can give"),
    ("wrong-draw", "A round has more spins than it was awarded"),
    ("wrong-draw", "A round has fewer free spins than it was awarded"),
    ("wrong-draw", "A round shows none of the free spins that it was awarded"),
    ("wrong-draw", "A window is not the one that its stops give"),
)
"""A record's `fault` is 1 more than a place here, or 0."""
OFF_STRIPS, NO_SUCH_WIN, TOO_MANY, TOO_FEW, NONE_SHOWN, OTHER_WINDOW = range(1, 1 + len(FAULTS))
_LEAST_SIGNS, _WIDESPREAD, _TRIED = 20, 0.3, 2000
_HIDDEN_SPINS, _SLACK = 64, 1e-6
_ALL_LISTED = 1 << 19
"""Up to so many credits, a law lists every win that can happen."""


def join(table: Slot, law: WinLaw, rounds: LoggedRounds) -> JoinedRounds:
    return _Log(table, law, rounds).joined()


class _Log:
    def __init__(self, table: Slot, law: WinLaw, rounds: LoggedRounds) -> None:
        self.table, self.law, self.rounds, self.cap = table, law, rounds, table.most_won or NO_CAP
        self.spins = np.diff(rounds.firsts)
        self.round_of = np.arange(len(self.spins)).repeat(self.spins)
        self.shown = (self.spins > 0) & ~rounds.void
        self.free = np.ones(len(self.round_of), np.int64)
        self.free[rounds.firsts[:-1][self.spins > 0]] = table.bought
        self.by_window = WINDOW in rounds.steps and STOPS not in rounds.steps
        self.choices = np.full(len(self.spins), -1)
        if EXPANDING in rounds.steps:
            np.maximum.at(self.choices, self.round_of, rounds.steps[EXPANDING].astype(int) - 1)

    @cached_property
    def logged(self) -> Array:
        """By spin and reel."""
        steps, reels = self.rounds.steps, len(self.table.reels)
        if self.by_window:
            both = steps[WINDOW][:, : 2 * MOST_REELS].reshape(-1, 2, MOST_REELS)
            return np.array(both[np.arange(len(both)), self.free, :reels], np.int64)
        return np.array(steps.get(STOPS, np.zeros((0, reels)))[:, :reels], np.int64)

    def _stops(self, first_stop: int, stop_row: int) -> tuple[Array, Array]:
        """As we number them, and by round whether any is impossible."""
        lengths = machine_of(self.table)["lengths"][self.free, : len(self.table.reels)]
        stops = self.logged - (0 if self.by_window else first_stop)
        off = (stops < 0) | (stops >= lengths)
        stops = np.where(off, 0, (stops - (0 if self.by_window else stop_row)) % lengths)
        for strips, reel in np.ndindex(2, len(self.table.reels)):
            weights = log_counts.reel_weights(self.table, strips, reel, self.by_window)
            if not weights.all():
                off[:, reel] |= (self.free == strips) & (
                    weights.take(stops[:, reel], mode="clip") == 0
                )
        return stops, np.bincount(self.round_of, off.any(axis=1), len(self.spins)) > 0

    def _resettled(self, stops: Array, rounds: int | None = None) -> Resettled:
        firsts, paid = self.rounds.firsts, self.rounds.credits
        return resettle(self.table, stops, firsts, self.choices[:rounds], paid)

    def joined(self) -> JoinedRounds:
        table, rounds, shown = self.table, self.rounds, self.shown
        stops, off = self._stops(table.first_stop, table.stop_row)
        found, paid = self._resettled(stops), np.rint(rounds.credits).astype(np.int64)
        bonus = (found.holds + found.picks > 0) & (found.credits < self.cap)
        capped = (found.credits >= self.cap) | bonus & (paid >= self.cap)
        short = shown & ~off & (found.left > 0) & ~capped
        hidden = short & (self.spins == 1) & (not table.bought)
        # What the stops do not show is taken from the payout, as far as the rules allow it.
        least, impossible = self._bonus_limits(found, hidden)
        unseen, least = ~shown | bonus | hidden, np.minimum(least, self.cap)
        taken = unseen & (rounds.credits >= least - rounds.doubt - _SLACK)
        credits = np.where(taken, paid.clip(least, self.cap), least)
        roundings = np.where(taken, np.maximum(self.spins, _HIDDEN_SPINS), self.spins)
        impossible = taken & (
            impossible & ~capped | (~shown | (paid > least)) & self._cannot_win(paid)
        )
        left_off = short & rounds.disconnected
        causes = {
            0: rounds.void | left_off,
            OFF_STRIPS: off,
            OTHER_WINDOW: self._other_windows(stops),
            TOO_MANY: shown & (found.left < 0),
            TOO_FEW: short & ~hidden,
            NO_SUCH_WIN: impossible,
            NONE_SHOWN: hidden,
        }
        fault = np.select([*causes.values()], [*causes])
        self._ask_if_misread(found, fault, shown & ~unseen & (fault == 0))
        # Which rounds are tested must not hang on what they won.
        partly = bool(table.hold_and_spin or table.pick or hidden.sum() > (self.spins > 1).sum())
        rough = (rounds.doubt > 0) & (~shown | partly)
        records = np.zeros(len(credits), RECORD)
        records["credits"], records["spins"], records["fault"] = credits, self.spins, fault
        records["settled"] = sound = np.isin(fault, (0, NONE_SHOWN)) & ~causes[0]
        records["by_window"], records["rough"], records["roundings"] = (
            self.by_window,
            rough,
            roundings,
        )
        opened = (stops if self.by_window else self.logged)[rounds.firsts[:-1][shown]]
        records["stops"][shown, : len(table.reels)] = opened
        kinds_of_round = {
            log_counts.SHOWN: shown,
            log_counts.BLANK: ~shown & sound,
            log_counts.WITH_FREE_SPINS: shown & (self.spins > 1),
            log_counts.HIDDEN: hidden & sound,
            log_counts.BONUSES: shown & bonus & sound,
            log_counts.ROUGH: sound & rough,
            log_counts.LEFT_OFF: left_off,
        }
        counted = {
            name: np.array([np.count_nonzero(each)]) for name, each in kinds_of_round.items()
        }
        counted |= self._counts(stops, found, sound & shown)
        featured = found.holds + found.picks > 0
        featured[self.round_of[found.awarded > 0]] = True
        exact = sound & shown & ~(rough & hidden.any())
        counted[counts.FEATURE_WINS] = log_counts.by_band(table, credits[exact & featured])
        # A void round may have zeros in place of its stops.
        void = (
            rounds.void & ~off & (np.bincount(self.round_of, self.logged.any(axis=1), len(off)) > 0)
        )
        plain = log_counts.by_band(table, found.credits[void & ~featured].clip(max=self.cap))
        counted[log_counts.VOID_WINS] = np.append(plain, np.count_nonzero(void & featured))
        cut_short = np.isin(fault, (TOO_FEW, NONE_SHOWN))
        return JoinedRounds(records.view(np.uint8).reshape(len(credits), -1), counted, cut_short)

    def _bonus_limits(self, found: Resettled, hidden: Array) -> tuple[Array, Array]:
        """By round: the least that it can have won, and whether its bonuses cannot have paid the
        rest."""
        table, least, most, amounts = self.table, found.credits, found.credits, [0]
        hold, cells = table.hold_and_spin, sum(table.heights) * (found.holds > 0)
        for bonus, fewest, draws in (
            (hold, found.holds, cells),
            (table.pick, found.picks, found.picks),
        ):
            if bonus:
                amounts += (prizes := [table.credits(e.pays) for e in bonus.prizes if e.weight])
                least, most = least + fewest * min(prizes), most + draws * max(prizes)
        if hold:
            amounts.append(table.credits(hold.full))
            most = most + amounts[-1] * (found.holds > 0)
        step, doubt = max(1, math.gcd(*amounts)), self.rounds.doubt + _SLACK
        rest = (self.rounds.credits - found.credits) / step
        odd = (abs(rest - np.rint(rest)) * step > doubt) | (self.rounds.credits > most + doubt)
        return least, odd & self.shown & ~hidden

    def _other_windows(self, stops: Array) -> Array:
        """By round: whether a window that is logged beside its stops is not theirs."""
        table, steps, differs = self.table, self.rounds.steps, np.zeros(len(stops), bool)
        for strips, reel in (
            np.ndindex(2, len(table.reels)) if compares_windows(table, steps) else ()
        ):
            own = (self.free == strips) & (steps[WINDOW][:, -1] == GIVEN[-1])
            logged = steps[WINDOW][own, strips * MOST_REELS + reel]
            differs[own] |= logged != first_stops(table, strips, reel)[stops[own, reel]]
        return np.bincount(self.round_of, differs, len(self.spins)) > 0

    def _cannot_win(self, paid: Array) -> Array:
        """Each spin that the log does not show may have been rounded."""
        wins, credits = self.law.credits, self.rounds.credits
        doubt = self.rounds.doubt * np.where(credits > self.table.stake, _HIDDEN_SPINS, 2) + _SLACK
        listed = np.searchsorted(wins, credits - doubt) < np.searchsorted(wins, credits + doubt)
        unlisted = (credits >= _ALL_LISTED) & (paid <= wins[-1]) | bool(self.law.estimate)
        whole: Array = listed | unlisted & (abs(credits - paid) < doubt) & (paid <= self.cap)
        return ~whole

    def _counts(self, stops: Array, found: Resettled, kept: Array) -> Iterator[tuple[str, Counts]]:
        table, spins = self.table, kept[self.round_of]
        base, free = spins & (self.free == 0), spins & (self.free > 0)
        for strips, chosen in enumerate((base, free)):
            yield from log_counts.of_reels(table, strips, stops[chosen], self.by_window)
        events = found.won[base], found.awarded[base], found.holds[kept], found.picks[kept]
        for name, hits in zip(counts.EVENTS, (*events, found.awarded[free]), strict=True):
            yield name, np.bincount(hits > 0, minlength=2)
        if symbols := table.free_rules.expanding_symbol:
            named = self.choices[kept & (self.choices >= 0) & (self.spins > 1)]
            yield counts.EXPANDING, np.bincount(named, minlength=len(symbols))

    def _ask_if_misread(self, found: Resettled, fault: Array, known: Array) -> None:
        """`known` are the rounds that were settled in full."""
        table, rounds, free = self.table, self.rounds, self.table.free_rules
        if self.by_window and (self.logged[self.shown[self.round_of]] == COVERED).any():
            raise DocumentError(
                "some windows seem to show wilds or symbols that have expanded or stuck, so they "
                "hide what landed. Ask for the stops, or for the windows as the reels stopped. To "
                "test only the stakes and wins, pass --map window="
            )
        if (len(free.steps) > 1 or free.sticky_wilds) and (~rounds.in_order & self.shown).any():
            raise DocumentError(
                "the rows of some rounds are not in the order played, and that order decides what "
                "free spins win. Name a column that numbers a round's spins with --map step=NAME."
            )
        wrong = known & (
            abs(np.minimum(found.credits, self.cap) - rounds.credits) > rounds.doubt + _SLACK
        )
        if not self.by_window and (wrong | (fault > 0))[:_TRIED].sum() >= _LEAST_SIGNS:
            self._ask_if_numbered_otherwise()
        last = np.append(rounds.step_credits, 0)[rounds.firsts[1:] - 1]
        totals = wrong & (abs(last - np.minimum(found.credits, self.cap)) <= rounds.doubt + _SLACK)
        if totals.sum() >= max(3, 0.9 * wrong.sum()):
            raise DocumentError(
                "the payout of each free spin seems to be the round's total so far. Name the "
                "column of each spin's own win with --map payout=NAME."
            )
        extra = fault == TOO_MANY
        if table.buy and not table.bought and (extra & (self.spins >= table.buy.free_spins)).any():
            raise DocumentError(
                "some rounds have a whole feature that their first spin does not award. If those "
                "were bought, leave them out with --where, and audit them with --set bought=true. "
                "If none was bought, remove [buy] from the table."
            )
        for code, advice in (
            (OFF_STRIPS, "Check that the table has this game's strips"),
            (OTHER_WINDOW, "To settle by only one of them, pass --map window= or --map stops="),
            (TOO_MANY, "Each spin must stand only once, and a cascade only by its first window"),
        ):
            if (count := (fault == code).sum()) >= max(
                _LEAST_SIGNS, _WIDESPREAD * self.shown.sum()
            ):
                cause = FAULTS[code - 1][1]
                raise DocumentError(
                    f"{cause[0].lower()}{cause[1:]}, in {count:,} rounds. {advice}."
                )

    def _ask_if_numbered_otherwise(self) -> None:
        paid, doubt = self.rounds.credits[:_TRIED], self.rounds.doubt[:_TRIED] + _SLACK
        for first_stop, stop_row in np.ndindex(2, min(self.table.heights)):
            if (first_stop, stop_row) == (self.table.first_stop, self.table.stop_row):
                continue
            stops, off = self._stops(first_stop, stop_row)
            found = self._resettled(stops, _TRIED)
            plain = self.shown[:_TRIED] & (found.holds + found.picks == 0) & (found.left <= 0)
            wrong = abs(np.minimum(found.credits, self.cap) - paid) > doubt
            if (plain & (wrong | off[:_TRIED])).sum() < 0.1 * (plain & (paid > 0)).sum():
                raise DocumentError(
                    "the wins fit the stops only if the log numbers them otherwise than the table "
                    f"says. If so, pass --set first_stop={first_stop} --set stop_row={stop_row}"
                )
