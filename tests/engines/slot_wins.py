"""What one window pays. A window is indexed [reel][row], and a win is (credits, cells)."""

from functools import cache
from itertools import product


def by_count(table, count):
    """A count that is not given pays as the next lower one."""
    given = [int(key) for key in table if int(key) <= count]
    return table[str(max(given))] if given else 0


def cells_of(window, *symbols):
    return [
        (reel, row)
        for reel, column in enumerate(window)
        for row, shown in enumerate(column)
        if shown in symbols
    ]


class Paytable:
    def __init__(self, table):
        self.table, self.pays = table, table.get("pays", {})
        self.lines = table.get("lines", [])[: table.get("lines_played")]
        self.line_cells = [list(enumerate(rows)) for rows in self.lines]
        self.wild_rules = table.get("wild", {})
        self.wild = self.wild_rules.get("symbol")
        bonuses = [table[key] for key in ("hold_and_spin", "pick") if key in table]
        self.special = {rules["symbol"] for rules in table.get("scatters", []) + bonuses}
        self.top_award = max((max(row.values()) for row in self.pays.values()), default=0)
        self.matching, self.prize = cache(self.matching), cache(self.prize)
        self.line_win = cache(self.line_win)

    def matching(self, symbol):
        """The symbol, and the wild if it stands for it."""
        if "substitutes" in self.wild_rules:
            stands = symbol in self.wild_rules["substitutes"]
        else:
            stands = symbol not in self.special
        return (symbol, self.wild) if stands else (symbol,)

    def boost(self, wilds):
        times = wilds if self.wild_rules.get("compounds") else min(wilds, 1)
        return self.wild_rules.get("multiplier", 1) ** times

    def prize(self, symbol, count, wilds):
        credits = by_count(self.pays[symbol], count)
        return credits if symbol == self.wild else credits * self.boost(wilds)

    def win(self, window, symbol, cells):
        wilds = sum(window[reel][row] == self.wild for reel, row in cells)
        return self.prize(symbol, len(cells), wilds), cells

    def line_win(self, shown):
        """The best pay of these symbols on a line, and the reels that take part."""
        rivals = [(0, ())]
        for symbol in self.pays:
            run = 0
            while run < len(shown) and shown[run] in self.matching(symbol):
                run += 1
            if symbol in shown[:run]:
                rivals.append((self.prize(symbol, run, shown[:run].count(self.wild)), range(run)))
        for combination in self.table.get("combinations", []):
            named = {
                reel: each for reel, each in enumerate(combination["symbols"]) if each != "any"
            }
            if all(any(shown[r] in self.matching(s) for s in each) for r, each in named.items()):
                rivals.append((combination["pays"] * self.boost(shown.count(self.wild)), named))
        return max(rivals, key=lambda rival: rival[0])

    def by_lines(self, window, expanding):
        for cells in self.line_cells:
            shown = tuple([window[reel][row] for reel, row in cells])
            credits, reels = self.line_win(shown)
            if credits and shown[0] != expanding:
                yield credits, [cells[reel] for reel in reels]

    def by_ways(self, window, expanding):
        for symbol in self.pays.keys() & window[0]:
            run, matching = [], self.matching(symbol)
            for reel, column in enumerate(window):
                cells = [(reel, row) for row, shown in enumerate(column) if shown in matching]
                if not cells:
                    break
                run.append(cells)
            if self.prize(symbol, len(run), 0):
                yield from (self.win(window, symbol, way) for way in product(*run))

    def by_anywhere(self, window, expanding):
        for symbol in self.pays:
            yield self.win(window, symbol, cells_of(window, *self.matching(symbol)))

    def by_clusters(self, window, expanding):
        for symbol in self.pays:
            left = set(cells_of(window, *self.matching(symbol)))
            while len(left) >= min(map(int, self.pays[symbol])):
                group = [left.pop()]
                for reel, row in group:
                    sides = {(reel - 1, row), (reel + 1, row), (reel, row - 1), (reel, row + 1)}
                    group += sides & left
                    left -= sides
                if any(window[reel][row] == symbol for reel, row in group):
                    yield self.win(window, symbol, group)

    def wins(self, window, expanding):
        wins = []
        if expanding is not None:
            cells = cells_of(window, expanding)
            wins.append((by_count(self.pays[expanding], len(cells)) * len(self.lines), cells))
        if self.wild_rules.get("expands"):
            window = [[self.wild] * len(reel) if self.wild in reel else reel for reel in window]
        wins += getattr(self, f"by_{self.table['pays_by']}")(window, expanding)
        return [win for win in wins if win[0]]
