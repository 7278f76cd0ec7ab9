"""A table laid out for use: its bets settled on every outcome, and its theory."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from games.bets import Settlement
from games.game import Game
from games.odds import Figures, Theory
from games.progressive import Progressive
from games.referee import Referee
from games.registry import GAMES
from games.table import Table
from games.theory_cache import cached_theory
from rng.arrays import Array


@dataclass(frozen=True)
class Layout:
    table: Table

    @property
    def game(self) -> Game[Any, Any]:
        return GAMES[self.table.game]

    @cached_property
    def settlements(self) -> list[Settlement]:
        """Of the bets that the table offers."""
        return [
            Settlement.of(bet, self.game.outcomes)
            for bet in self.game.bets(self.table)
            if any(fnmatchcase(bet.name, pattern) for pattern in self.table.bets)
        ]

    @cached_property
    def progressive(self) -> Progressive | None:
        """The jackpot, if the table offers one."""
        terms = self.game.progressive(self.table) if self.game.progressive else None
        offered = terms and any(settlement.bet == terms.bet for settlement in self.settlements)
        return terms if offered else None

    def jackpot_on(self, settlement: Settlement) -> Progressive | None:
        terms = self.progressive
        return terms if terms and terms.bet == settlement.bet else None

    @cached_property
    def wins(self) -> Array:
        """By bet and outcome code, whether the bet wins."""
        return np.array([settlement.wins for settlement in self.settlements])

    @cached_property
    def scores(self) -> Array:
        """By outcome code."""
        return np.array([self.game.score(outcome) for outcome in self.game.outcomes])

    def by_score(self, per_outcome: Array) -> Array:
        """Add up counts, or chances, by score, from the lowest score to the highest."""
        return np.array([per_outcome[self.scores == n].sum() for n in np.unique(self.scores)])

    @cached_property
    def theory(self) -> Theory:
        theory = cached_theory(self.game, self.table)
        if sum(theory.ways.values()) != theory.total:
            raise ArithmeticError(f"the outcomes of {self.table.name} do not add up to its deals")
        return theory

    @cached_property
    def referee(self) -> Referee:
        return self.game.referee(self.table, self.theory.strategy)

    @cached_property
    def ways(self) -> Array:
        """By outcome code, as Python integers."""
        return np.array([self.theory.ways.get(each, 0) for each in self.game.outcomes], object)

    @cached_property
    def probabilities(self) -> Array:
        return np.array(self.ways / self.theory.total, float)

    def exact(self, settlement: Settlement) -> Figures:
        return self._figures[settlement]

    @cached_property
    def _figures(self) -> dict[Settlement, Figures]:
        return {each: Figures(each.lines, each.per_line(self.ways)) for each in self.settlements}


@lru_cache(maxsize=64)
def lay_out(table: Table) -> Layout:
    return Layout(table)
