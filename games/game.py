"""The parts that make a game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Generic, TypeVar

from games.bets import Bet, Outcome
from games.odds import Strategy, Theory
from games.progressive import Progressive
from games.referee import Referee
from games.rounds import Engine
from games.table import Table

Rules = TypeVar("Rules", bound=Table)


@dataclass(frozen=True)
class Game(Generic[Rules, Outcome]):
    tables: tuple[str, ...]
    """The shipped tables: TOML files beside the module that defines `rules`."""
    rules: type[Rules]
    outcomes: Sequence[Outcome]
    """An outcome's code is its place here. Codes are stored, so the order never changes."""
    bets: Callable[[Rules], Sequence[Bet[Outcome]]]
    """The first is the game's main bet, which reports chart."""
    theory: Callable[[Rules], Theory]
    engine: Callable[[Rules, Strategy], Engine]
    referee: Callable[[Rules, Strategy], Referee]
    """Judges rounds from a vendor's log."""
    spell: Callable[[bytes], str]
    """A stored deal, in words."""
    describe: Callable[[Outcome], str]
    score: Callable[[Outcome], int]
    """Sorts outcomes into a few dozen ordered classes, for charts and runs up and down."""
    score_name: str
    score_label: Callable[[int], str] = str
    decisions: Callable[[Strategy, bytes, Outcome], str] | None = None
    """What a seat did, in words, from its stored deal."""
    progressive: Callable[[Rules], Progressive] | None = None

    def table_text(self, name: str) -> str:
        package = self.rules.__module__.rpartition(".")[0]
        return files(package).joinpath(f"{name}.toml").read_text(encoding="utf-8")
