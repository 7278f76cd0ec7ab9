"""A slot's round. The table is a shipped file, or `table=PATH`, with its strips written out."""

import tomllib
from fractions import Fraction
from math import inf
from pathlib import Path

from tests.engines.money import Game
from tests.engines.slot_wins import Paytable, by_count, cells_of

SHIPPED = Path(__file__).parents[2] / "games" / "slots"
KEYS = ("bought", "first_stop", "stop_row", "lines_played", "max_win")


def nth(steps, place):
    return steps[min(place, len(steps) - 1)]


def chosen(choices, place):
    """Wraps round, since a faulty game can read a value that was meant for another draw."""
    return choices[place % len(choices)]


class Slot(Game):
    def __init__(self, name, options):
        table = tomllib.loads(Path(options.pop("table", SHIPPED / f"{name}.toml")).read_text())
        for key in options.keys() & KEYS:
            table |= tomllib.loads(f"{key} = {options.pop(key)}")
        self.table, self.free, self.paytable = table, table.get("free_spins", {}), Paytable(table)
        rows = table["rows"]
        self.heights = rows if isinstance(rows, list) else [rows] * len(table["reels"])
        self.offset = table.get("first_stop", 0) + table.get("stop_row", 0)
        self.cost = table["cost"]
        if "lines_played" in table:
            self.cost = self.cost * table["lines_played"] // len(table["lines"])
        self.price = self.credits(table["buy"]["cost"]) if table.get("bought") else self.cost
        self.cap = self.credits(table["max_win"]) if "max_win" in table else inf

    def credits(self, multiple):
        return int(Fraction(str(multiple)) * self.cost) if multiple else 0

    def stop(self, deal, reels):
        tops = [stop - self.offset for stop in deal.take(len(reels))]
        window = [
            [strip[(top + row) % len(strip)] for row in range(height)]
            for strip, top, height in zip(reels, tops, self.heights, strict=True)
        ]
        return tops, window

    def scatter(self, window, awards):
        """Credits, free spins and cells of the first scatter that wins."""
        for rules in self.table.get("scatters", []):
            cells = cells_of(window, rules["symbol"])
            credits = self.credits(by_count(rules.get("pays", {}), len(cells)))
            spins = by_count(rules.get("free_spins", {}), len(cells)) if awards else 0
            if credits or spins:
                return credits, spins, cells
        return 0, 0, []

    def spin(self, reels, tops, window, multiplier=1, awards=True, expanding=None):
        """The credits and free spins that a window wins, with its cascades."""
        steps = self.table.get("cascade", {}).get("multipliers", [1])
        won = spins = 0
        for place in range(200):
            wins = self.paytable.wins(window, expanding)
            scattered, awarded, scatters = self.scatter(window, awards)
            won += nth(steps, place) * sum(credits * multiplier for credits, _ in wins)
            won += scattered * multiplier
            spins += awarded
            if "cascade" not in self.table or not (wins or scatters):
                break
            gone = set(scatters).union(*(cells for _, cells in wins))
            for reel, (strip, column) in enumerate(zip(reels, window, strict=True)):
                kept = [shown for row, shown in enumerate(column) if (reel, row) not in gone]
                while len(kept) < len(column):
                    tops[reel] -= 1
                    kept.insert(0, strip[tops[reel] % len(strip)])
                window[reel] = kept
        return won, spins

    def prizes(self, rules, places):
        return sum(self.credits(chosen(rules["prizes"], place)["pays"]) for place in places)

    def hold_and_spin(self, deal, window):
        rules = self.table["hold_and_spin"]
        held = len(cells_of(window, rules["symbol"]))
        if held < rules["trigger"]:
            return 0
        won = self.prizes(rules, deal.take(held))
        empty, respins = sum(self.heights) - held, rules["respins"]
        while empty and respins:
            landed = [value - 1 for value in deal.take(empty) if value]
            won += self.prizes(rules, landed)
            empty -= len(landed)
            respins = rules["respins"] if landed else respins - 1
        return won if empty else won + self.credits(rules.get("full", 0))

    def pick(self, deal, window):
        rules = self.table["pick"]
        picks = by_count(rules["picks"], len(cells_of(window, rules["symbol"])))
        return self.prizes(rules, deal.take(picks))

    def base_spin(self, deal):
        tops, window = self.stop(deal, self.table["reels"])
        won, spins = self.spin(self.table["reels"], tops, list(window))
        if "hold_and_spin" in self.table and won < self.cap:
            won += self.hold_and_spin(deal, window)
        if "pick" in self.table and won < self.cap:
            won += self.pick(deal, window)
        return won, spins

    def free_spins(self, deal, won, left):
        rules, wild = self.free, self.paytable.wild
        reels, retrigger = rules.get("reels", self.table["reels"]), rules.get("retrigger", True)
        steps = rules.get("multipliers", [rules.get("multiplier", 1)])
        symbols = rules.get("expanding_symbol")
        expanding = chosen(symbols, deal.one()) if symbols else None
        step, stuck = 0, set()
        while left and won < self.cap:
            tops, window = self.stop(deal, reels)
            if rules.get("sticky_wilds"):
                stuck.update(cells_of(window, wild))
                for reel, row in stuck:
                    window[reel][row] = wild
            credits, more = self.spin(reels, tops, window, nth(steps, step), retrigger, expanding)
            won += credits
            left += more - 1
            if credits or rules.get("grows_on") != "win":
                step += 1
        return won

    def play(self, deal, actions, bets):
        if self.table.get("bought"):
            won, spins = 0, self.table["buy"]["free_spins"]
        else:
            won, spins = self.base_spin(deal)
        if spins and won < self.cap:
            won = self.free_spins(deal, won, spins)
        won = min(won, self.cap)
        return [(bet["stake"], bet["stake"] * won / self.price) for bet in bets]
