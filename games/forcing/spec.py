"""A game's forcing spec: its cases, its random rounds, and how both are written and described."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from games.facts import Fact
from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRound, ForcedRounds
from games.forcing.traits import Rule, Trait
from games.referee import Side
from rng.arrays import Array, Floats


class DealClasses(NamedTuple):
    """Classes of deals with exact chances. If an engine errs alike on all the deals of each, its
    RTP can be counted."""

    of: Callable[[ForcedRounds], Array]
    chances: Callable[[], Floats]


@dataclass(frozen=True, kw_only=True)
class ForcingSpec:
    cases: Callable[[Chooser], ForcedRounds]
    """The rounds that are chosen to reach every rule."""
    at_random: Callable[[Chooser, int], ForcedRounds]
    rules: Sequence[Rule] = ()
    """Beyond every line of every bet, which is always asked for."""
    every_outcome: bool = True
    """Whether each outcome that theory gives a chance must be reached too."""
    traits: Callable[[ForcedRound], Iterable[Trait]] = lambda round: ()
    logged_traits: Callable[[Mapping[Side, bytes]], Iterable[Trait]] | None = lambda logged: ()
    """The same of a logged deal, which may break the rules. None if a log does not show them."""
    facts: Sequence[Fact] = ()
    """Those of the model's that hold of every outcome. They are traits too."""
    spell: Callable[[ForcedRound], str]
    values: str = "values"
    """What a deal is made of, such as cards."""
    value_text: Callable[[int], str] | None = None
    """Without it, a deal's values are sent as numbers."""
    action_text: Callable[[int], str] = chr
    main_bet: str | None = None
    """The bet that a player's actions need."""
    terms: Callable[[Sequence[int]], Mapping[str, Any]] | None = None
    """From a round's terms to the further keys of one of `own_bets`."""
    another_ticket: Callable[[Chooser, ForcedRound], ForcedRound] | None = None
    """If a player may place several bets with terms of their own: the same deal, with others."""
    own_bets: tuple[str, ...] = ()
    returned_for: int = 0
    """If `own_bets` hand back a round's `returned`: the stake that it is for."""
    stake_step: int = 1
    """In units of money."""
    not_sent: tuple[str, ...] = ()
    """Bets that only theory and a batch have."""
    deal_classes: DealClasses | None = None
    not_covered: tuple[str, ...] = ()
