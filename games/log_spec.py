"""All that an audit must know of a game's logs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from games.log_steps import StepList, Steps
from games.odds import Strategy
from games.referee import Luck, Referee, Side
from games.rounds import Rounds
from games.variants import Variants
from rng.arrays import Array, Bytes, Counts, Floats
from rng.shape import Shape

if TYPE_CHECKING:
    from games.model import Model


@dataclass(frozen=True)
class CardList:
    """In place of a parser: the cells hold cards, in any notation that certify reads."""

    bar: int | None = None
    """The byte that stands for a bar between two hands, where a cell can hold several."""
    other: Callable[[str, Callable[[str], list[int]]], Sequence[int]] | None = None
    """For cells that may hold more than plain cards. It takes a cell, and the parser of cards."""


@dataclass(frozen=True)
class DealColumn:
    """One column of a log that tells the deal."""

    name: str
    side: Side
    parse: Callable[[str], Sequence[int]] | CardList | StepList
    """From a cell to its values. Raises ValueError with the rest of a sentence about the cell."""
    words: Sequence[str | None] = ()
    """How each value is written, for the logs that the self-test makes."""
    between: str = " "
    aliases: tuple[str, ...] = ()
    if_blank: str | None = None
    """What to tell the user, if a main bet that was settled cannot do without this cell."""
    otherwise: str | None = None
    """The column to read in its place, if the log has none by this name."""
    if_absent: str | None = None
    """Only for a column that a log may leave out: what cannot be checked then."""


@dataclass(frozen=True)
class DealLaw:
    """The chances of a ruling's `dealt` codes, and which classes of them are tested."""

    chances: Floats
    scores: Array
    score_name: str
    score_label: Callable[[int], str]
    events: Mapping[str, Array]
    """By name: whether each code counts as a hit. Their counts and their order are tested."""
    rare_events: Mapping[str, Array] = field(default_factory=dict)
    """The same, but only their counts are tested."""

    def by_score(self, per_code: Array) -> Array:
        return np.array([per_code[codes].sum() for codes in self._codes_by_score])

    @cached_property
    def _codes_by_score(self) -> list[Array]:
        return [np.flatnonzero(self.scores == score) for score in np.unique(self.scores)]


class Contest(NamedTuple):
    """How often hands that are seldom folded end in one way. Both arrays are by `dealt` code."""

    name: str
    among: Array
    hit: Array


@dataclass(frozen=True)
class HiddenCard:
    """What can still be tested where a log leaves out a dealer's card that the players saw."""

    too_often: Callable[[int, int], bool]
    """Takes how many hands hide it, and how many rounds there are."""
    law: DealLaw
    contests: Sequence[Contest]
    values: int
    """So many leading values of each draw are the player's own."""
    roles: int
    """And so many leading roles."""


class SharedLimit(NamedTuple):
    """Together, a seat's stakes on these bets may reach a share of the table's maximum."""

    bets: tuple[str, ...]
    share: Fraction
    name: str
    share_in_words: str


@dataclass(frozen=True)
class BetLimits:
    """Beyond the table's `min_stake` and `max_stake`."""

    beside: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Side bets, each with the main bets of which it needs one."""
    shared: SharedLimit | None = None
    halves: tuple[str, ...] = ()
    """Bets of half the main stake, which are placed after the first cards."""
    closes_after: Mapping[str, int] = field(default_factory=dict)
    """The last round of a shoe in which a bet is taken."""


@dataclass(frozen=True)
class Tickets:
    """For a game in which every bet carries terms of its own, such as the numbers picked. They are
    the `player` side of its row. Each row is a hand, and the round's result is the `dealer` side.
    The log spec needs `luck`."""

    bet_of: Callable[[Bytes], Array]
    """By ticket: its bet, as a place among the model's settlements, or -1 if it has none."""
    usual: Bytes
    """By settlement: a ticket for it, for the logs that the self-test makes, and for refunds
    that show none."""


@dataclass(frozen=True, kw_only=True)
class LogSpec:
    columns: tuple[DealColumn, ...]
    width: int = 8
    """A cell holds fewer values than this. A multiple of 8."""
    referee: Referee
    breaches: tuple[str, ...] = ()
    """The kinds of finding that the referee looks for, beside impossible-draw."""
    limits: BetLimits = field(default_factory=BetLimits)
    spell: Callable[[Mapping[Side, bytes]], str]
    """A logged deal in words, from its values by side."""
    law: DealLaw
    hidden_card: HiddenCard | None = None
    misread: Callable[[Sequence[str], Counts, Counts], str | None] | None = None
    """Takes the files' names, and by file and outcome code the rounds and the wrongly paid bets.
    If they show a file that was spoilt in saving, it gives a question for the user."""
    unknown_bet: Callable[[str], str | None] = lambda name: None
    """Advice on a bet that this table lacks, but another table of the game has."""
    variants: Variants = lambda fault: ()
    tickets: Tickets | None = None
    steps: Steps | None = None
    """With it, a log may leave out any of the `columns`."""
    not_covered: tuple[str, ...] = ()
    """What no audit of this game covers. Each stands beside the verdict."""
    not_logged: tuple[str, ...] = ()
    """Bets that only theory and a batch have. In a log, another bet takes their rows."""
    draw: Shape
    """Of a ruling's `draws`. Its values are called `draw_name`, and each has a name."""
    draw_name: str
    draws_as_dealt: bool = True
    """False if the referee mixes the values of each draw, since a log may have sorted them."""
    draw_weights: tuple[float, ...] | None = None
    """Where its values are not equally likely."""
    first_value: int = 0
    value_names: tuple[str, ...] = ()
    """Where values are not numbers that count up from `first_value`."""
    roles: tuple[str, ...] = ()
    """The parts that a card can play in a round. Each is tested by itself."""
    fill_in: Callable[[Bytes, Array, Array], Bytes] = lambda cards, shuffled, salt: cards
    """Takes a ruling's `cards`, whether each hand opens a fresh shoe, and a salt for each. Adds a
    stand-in for each card that the log hides but tells something about."""
    chosen: tuple[str, ...] = ()
    """Bets whose return hangs on the player's choices. The main bet comes first."""
    added_stakes: Mapping[int, int] = field(default_factory=dict)
    """By action: how many more stakes it puts on the main bet."""
    luck: Luck | None = None
    """Where there are such bets. It covers every bet but a jackpot."""
    write: Callable[[Rounds, Strategy], Mapping[str, Bytes]] | None = None
    """By side: what a log of one seat shows of rounds that our engine played."""
    poor_play: Strategy | None = None
    """A bad strategy. The self-test checks that it does not make an honest log fail."""

    @property
    def own_hands(self) -> bool:
        """Whether each seat plays a hand of its own, rather than all sharing one result."""
        return any(column.side == "actions" for column in self.columns)

    def shows_deal(self, columns: Collection[str]) -> bool:
        """Whether a log of these columns can be settled again."""
        shown = (each.name for each in self.columns if isinstance(each.parse, StepList))
        return not self.steps or any(name in columns for name in shown)


def outcome_law(model: "Model", events: Mapping[str, Array]) -> DealLaw:
    """For a game whose `dealt` codes are its outcome codes."""
    chances, scores = model.probabilities, model.scores
    possible = {name: hit for name, hit in events.items() if 0 < chances @ hit < 1}
    tested = possible or {"a high result": scores > np.median(scores)}
    return DealLaw(chances, scores, model.score_name, model.score_label, tested)


def wins_of_bets(model: "Model", suffix: str = "") -> dict[str, Array]:
    """An event for each bet, less jackpots and the many bets that name a number."""
    return {
        f"{each.bet} wins{suffix}": each.wins
        for each in model.settlements
        if each.family == each.bet and not model.jackpot_on(each)
    }
