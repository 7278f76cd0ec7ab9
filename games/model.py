"""A compiled table. Generic code asks it everything, and so names no game."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Generic

import numpy as np

from games.bets import Bet, Outcome, Settlement
from games.documents import DocumentError
from games.facts import Fact
from games.forcing.by_engine import forcing_by_engine
from games.forcing.spec import ForcingSpec
from games.log_spec import LogSpec
from games.odds import Figures, Strategy, Theory
from games.progressive import Progressive
from games.rounds import Engine
from games.table import Table
from games.theory_cache import cached_theory
from games.wins import BandedFigures, Estimate, OwnWins, WinFigures
from games.wording import Wording
from rng.arrays import Array
from rng.plugins import Plugin
from rng.shape import Shape


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(Generic[Outcome]):
    """A game gives the fields. The properties follow from them, each on its first use."""

    table: Table
    outcomes: Sequence[Outcome]
    """Every way in which a round can end. An outcome's code is its place here. Codes are stored,
    so the order never changes."""
    bets: Sequence[Bet[Outcome]]
    """The first is the main bet, which reports chart."""
    make_theory: Callable[[], Theory]
    make_engine: Callable[[Strategy], Engine]
    """Takes the strategy that theory derived."""
    draws: tuple[Shape, ...]
    """The shapes that the engine asks for. A batch tests its generator in each of them."""
    draws_per_round: float = 1
    """The mean number of draws of each shape. A vendor's bytes are shared out by it."""
    spell: Callable[[bytes], str]
    """A stored deal, in words."""
    story: Callable[[bytes], Iterable[str]] | None = None
    """The same at length, as lines for a replay."""
    describe: Callable[[Outcome], str] = str
    score: Callable[[Outcome], int]
    """Sorts outcomes into a few dozen ordered classes, for charts and runs up and down."""
    score_name: str
    score_label: Callable[[int], str] = str
    decisions: Callable[[Strategy, bytes, Outcome], str] | None = None
    """What a seat did, in words, from its stored deal."""
    facts: Sequence[Fact[Outcome]] = ()
    """What a table's pay rules may test."""
    estimated: Callable[[Outcome], Hashable | None] | None = None
    """For a theory that is exact only in part. It gives None for an outcome whose chance is exact.
    The others share a key with those that have the same score, and an exact chance together. Every
    bet's mean must still be exact."""
    wording: Callable[[], Wording] | None = None
    """Without it, a report lists the table's keys."""
    progressive: Progressive | None = None
    own_wins: OwnWins | None = None
    """For a game of one bet whose outcomes are only classes of its wins."""
    make_log: Callable[["Model[Outcome]"], LogSpec] | None = None
    """None for a game whose logs cannot be audited."""
    make_forcing: Callable[["Model[Outcome]"], ForcingSpec] = forcing_by_engine
    plugin: Plugin | None = None
    """The registry fills this in."""

    @cached_property
    def settlements(self) -> list[Settlement]:
        """Of the bets that the table offers."""
        return [
            Settlement.of(bet, self.outcomes) for bet in self.bets if self.table.offers(bet.name)
        ]

    @cached_property
    def bets_by_name(self) -> dict[str, Bet[Outcome]]:
        """Every bet, on offer or not, by its name and by each alias."""
        return {name: bet for bet in self.bets for name in (bet.name, *bet.aliases)}

    @cached_property
    def jackpot(self) -> Progressive | None:
        """The progressive jackpot, if the table offers its bet."""
        terms = self.progressive
        offered = terms and any(settlement.bet == terms.bet for settlement in self.settlements)
        return terms if offered else None

    def jackpot_on(self, settlement: Settlement) -> Progressive | None:
        terms = self.jackpot
        return terms if terms and terms.bet == settlement.bet else None

    @property
    def estimate(self) -> Estimate | None:
        """If all of theory is one."""
        return self.own_wins.law.estimate if self.own_wins else None

    @property
    def code_type(self) -> np.dtype[np.generic]:
        """Of outcome codes, as engines give them and Parquet holds them."""
        return np.dtype(np.uint16 if len(self.outcomes) <= 1 << 16 else np.uint32)

    @cached_property
    def wins(self) -> Array:
        """By bet and outcome code, whether the bet wins."""
        return np.array([settlement.wins for settlement in self.settlements])

    @cached_property
    def scores(self) -> Array:
        """By outcome code."""
        return np.array([self.score(outcome) for outcome in self.outcomes])

    def by_score(self, per_outcome: Array) -> Array:
        """Add up counts, or chances, by score, from the lowest score to the highest."""
        return np.array([per_outcome[self.scores == n].sum() for n in np.unique(self.scores)])

    @cached_property
    def theory(self) -> Theory:
        if self.own_wins:  # it keeps its own counts
            return self.make_theory()
        theory = cached_theory(self.table, self.outcomes, self.make_theory, self.plugin)
        if sum(theory.ways.get(outcome, 0) for outcome in self.outcomes) != theory.total:
            raise ArithmeticError(f"the ways to the outcomes of {self.table.name} miss its total")
        return theory

    @cached_property
    def log(self) -> LogSpec:
        if self.make_log is None:
            raise DocumentError(
                f"the game {self.table.game} cannot be audited: it does not say how to read a log. "
                "It works with `certify theory` and `certify run`."
            )
        return self.make_log(self)

    @cached_property
    def forcing(self) -> ForcingSpec:
        """Of a table with one seat."""
        return self.make_forcing(self)

    @cached_property
    def ways(self) -> Array:
        """By outcome code, as Python integers."""
        return np.array([self.theory.ways.get(each, 0) for each in self.outcomes], object)

    @cached_property
    def probabilities(self) -> Array:
        return np.array(self.ways / self.theory.total, float)

    @cached_property
    def exact_classes(self) -> Array:
        """By outcome code: the lowest code among the outcomes with which it has an exact chance."""
        classes, firsts = np.arange(len(self.outcomes)), dict[Hashable, int]()
        for code, key in enumerate(map(self.estimated, self.outcomes) if self.estimated else ()):
            if key is not None:
                classes[code] = firsts.setdefault(key, code)
        return classes

    def by_exact_class(self, per_outcome: Array) -> Array:
        """Moves each count, or chance, to the first outcome of its class."""
        if not self.estimated:
            return per_outcome
        sums = np.zeros_like(per_outcome)
        np.add.at(sums, self.exact_classes, per_outcome)
        return sums

    def estimated_outcomes(self, settlement: Settlement) -> Array:
        """By outcome code: whether its class holds outcomes on which the bet ends otherwise."""
        classes, lines = self.exact_classes, settlement.line_of
        return np.isin(classes, classes[lines != lines[classes]])

    def exact(self, settlement: Settlement) -> Figures:
        return self._figures[settlement]

    @cached_property
    def _figures(self) -> dict[Settlement, Figures]:
        if self.own_wins:
            return {each: self._banded(each, self.own_wins) for each in self.settlements}
        return {each: Figures(each.lines, each.per_line(self.ways)) for each in self.settlements}

    def _banded(self, bet: Settlement, wins: OwnWins) -> Figures:
        law, size = wins.law, len(bet.lines)
        places = bet.line_of[wins.classes_of(law.credits)]
        chances, won = (np.bincount(places, law.chances * each, size) for each in (1, law.credits))
        lines = [
            line._replace(net=Fraction(f"{credits / chance / wins.stake:.4g}") - 1)
            if chance
            else line
            for line, chance, credits in zip(bet.lines, chances, won, strict=True)
        ]
        figures = WinFigures(law.rtp, law.sd, law.hit_rate)
        return BandedFigures(lines, bet.per_line(self.ways), figures)
