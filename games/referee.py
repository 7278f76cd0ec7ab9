"""What a game needs in order to judge rounds that somebody else dealt."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from games.cards import NO_CARD
from rng.arrays import Array, Bytes, Floats
from rng.shape import Shape

UNSETTLED = -1
"""In place of the outcome of a hand that broke the rules."""

Luck: TypeAlias = Callable[[Bytes, Array, Array, Floats], Mapping[str, Floats]]
"""Takes hands' `records` in the order played, whether each opens a round, whether it opens a fresh
shoe, and theory's chance of each outcome. Gives the figures of `games.luck`, by bet and hand."""


@dataclass(frozen=True)
class Hands:
    """A row for each seat of each round, or for each round where all seats share one result.

    Cards, dice and letters stand in the order logged, and NO_CARD fills the rest of a row.
    """

    opens: Array
    """Whether this is the first row of its round."""
    player: Bytes
    """Or the pocket, or the dice."""
    dealer: Bytes
    actions: Bytes
    disconnected: Array
    salt: Array
    """A hash of the round's id, for choices that must not hang on the cards."""

    @property
    def closes(self) -> Array:
        return np.append(self.opens[1:], True)[: len(self.opens)]


class Breach(NamedTuple):
    kind: str
    cause: str
    hands: Array
    """Whether each hand commits it."""


@dataclass(frozen=True)
class Ruling:
    outcomes: Array
    """By hand: every outcome code that the log leaves open. Most often there is one."""
    breaches: Sequence[Breach]
    dealt: Array
    """By hand: a code of the deal that no player's choice can move."""
    draws: Bytes
    """By hand: its leading cards or its dice, from 0, for the outcome battery."""
    cards: Bytes | None = None
    """By hand, in an order in which whether a card shows hangs only on those before it."""
    roles: Bytes | None = None
    """For each of `cards`, a place in the referee's `roles`."""
    blind: int = 0
    """Hands whose player saw a dealer's card that the log leaves out."""
    unordered: int = 0
    """Hands whose player saw one of the dealer's cards, where the log does not show which."""
    records: Bytes | None = None
    """By hand: what the referee's `luck` needs."""


@dataclass(frozen=True)
class DealLaw:
    """The chances of a ruling's `dealt` codes."""

    chances: Floats
    scores: Array
    score_name: str
    score_label: Callable[[int], str]
    events: Mapping[str, Array]
    """By name: whether each code counts as a hit."""


@dataclass(frozen=True)
class Referee:
    judge: Callable[[Hands], Ruling]
    draw: Shape
    columns: tuple[str, ...]
    """Those of a log that tell the deal."""
    width: int = 8
    """The longest hand that a log can hold. A multiple of 8."""
    roles: tuple[str, ...] = ()
    law: DealLaw | None = None
    """None where `dealt` is an outcome code under the table's own strategy."""
    beside: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Side bets, each with the main bets of which it needs one."""
    pairs: tuple[str, ...] = ()
    """Together these may reach a tenth of the table's maximum."""
    halves: tuple[str, ...] = ()
    """Bets of half the main stake."""
    closes_after: Mapping[str, int] = field(default_factory=dict)
    """The last round of a shoe in which a bet is taken."""
    chosen: tuple[str, ...] = ()
    """Bets whose return hangs on the player's choices."""
    luck: Luck | None = None
    """Where there are such bets. It covers every bet but a jackpot."""

    @property
    def own_hands(self) -> bool:
        return "actions" in self.columns


def lengths(rows: Bytes) -> Array:
    """How much of each row is filled."""
    filled: Array = np.bitwise_count((rows != NO_CARD).view(np.uint64)).sum(axis=1, dtype=np.int64)
    return filled


def settled(outcomes: Array, breaches: Sequence[Breach]) -> Array:
    """`outcomes`, without those of hands that were dealt or played against the rules."""
    broken = np.logical_or.reduce([b.hands for b in breaches if b.kind != "wrong-strategy"])
    return np.where(broken[:, None], UNSETTLED, outcomes.astype(np.int32))
