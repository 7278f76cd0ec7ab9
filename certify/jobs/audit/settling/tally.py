"""What settling one block comes down to."""

from dataclasses import dataclass, field

import numpy as np

from certify.columns import Columns
from certify.inputs.dates import SECOND
from certify.jobs.audit.deal.cards import no_cards
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.rtp.luck.groups import LABELS, BlockLuck
from certify.jobs.audit.rtp.turnover import TurnoverTally
from certify.jobs.audit.settling.rulebook import Cause
from certify.jobs.money import EVERY_RULE, RULES, pay_table
from certify.pipeline.tallies import WORKING_ROWS, BlockTally
from games.wins import added
from rng.arrays import Array, Bytes, Counts

_MOST_CUT_OFF, _LAST_MOMENTS = 20, 600 * SECOND
SIDES = ("player", "dealer")
TAKEN, RETURNED = (
    {name: f"{fate} {name}" for name in ("row", "bet", "stake", "payout", "currency")}
    for fate in ("taken", "returned")
)
"""For bets that close late in a shoe: the names under which a hand carries the columns of one that
was taken, and of one that was handed back."""


@dataclass(frozen=True)
class FaultyRows:
    cause: Cause
    rows: Columns


@dataclass(kw_only=True)
class SettlingCounts:
    """Every field adds up over blocks. An amount of money is a pair from `split_sum`."""

    rounds: int = 0
    void: int = 0
    void_part_way: int = 0
    """Void hands that show some of their deal, but too little to settle."""
    conflicting: int = 0
    """Rounds whose rows tell different deals."""
    crowded: int = 0
    """Rounds that show that several players can make the same bet."""
    barred: int = 0
    """Bets that took no part, and were owed back."""
    behind: int = 0
    """Bets on a hand on which another account has the same bet."""
    unordered: int = 0
    """Hands that do not show which of the dealer's cards the player saw."""
    wins: int = 0
    wins_without_stake: int = 0
    hands_shown: Counts
    """For each of SIDES."""
    unlabelled: Counts
    """For each of LABELS and then for time: the bets in which it is empty."""
    hidden: Counts
    """By `dealt` code: the hands that leave out a dealer's card which the player saw."""
    cards: Counts
    """From `tally_cards`, unless shoes are followed."""
    fits: Counts
    """By set of rules of rounding, as bits: the payouts that just those rules explain."""
    outcomes_by_file: Counts
    mispaid_by_file: Counts
    """By file and outcome code: the rounds, and the payouts that no rule of rounding explains. They
    are empty unless the game looks for a `misread`."""
    lines: Counts
    """By line of the pay table."""
    bets: Counts
    jackpot_bets: Counts
    staked: Counts
    paid: Counts
    """These four are by currency, over every row."""
    rounding: Counts
    """By currency and rule of rounding: what the payouts that it explains gave to players."""

    @classmethod
    def zero(cls, setup: LogSetup) -> "SettlingCounts":
        def zeros(*shape: int) -> Counts:
            return np.zeros(shape, np.int64)

        model, currencies = setup.model, setup.currencies
        files = len(setup.first_rows) if model.log.misread else 0
        return cls(
            hands_shown=zeros(len(SIDES)),
            unlabelled=zeros(len(LABELS) + 1),
            hidden=zeros(len(model.log.law.chances)),
            cards=no_cards(len(model.log.roles)),
            fits=zeros(EVERY_RULE),
            outcomes_by_file=zeros(files, len(model.outcomes)),
            mispaid_by_file=zeros(files, len(model.outcomes)),
            lines=zeros(len(pay_table(model).lines)),
            bets=zeros(currencies),
            jackpot_bets=zeros(currencies),
            staked=zeros(currencies, 2),
            paid=zeros(currencies, 2),
            rounding=zeros(currencies, len(RULES), 2),
        )

    def __add__(self, other: "SettlingCounts") -> "SettlingCounts":
        return SettlingCounts(**{name: own + vars(other)[name] for name, own in vars(self).items()})


@dataclass(frozen=True)
class JoinSums:
    """What joining a round's steps, or a bet's transactions, showed."""

    counted: dict[str, Counts] = field(default_factory=dict)
    stakeless: int = 0
    """Rounds that were left out, since none of their rows has a stake."""
    latest: Counts = field(default_factory=lambda: np.zeros(2, np.int64))
    """The greatest time, and the greatest key."""
    cut_short: Counts = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """The same of each round that stops too soon, as long as they are few."""

    def __add__(self, other: "JoinSums") -> "JoinSums":
        return JoinSums(
            added(self.counted, other.counted),
            self.stakeless + other.stakeless,
            np.maximum(self.latest, other.latest),
            np.concatenate([self.cut_short, other.cut_short])[: _MOST_CUT_OFF + 1],
        )

    def count(self, name: str) -> int:
        return int(np.sum(self.counted.get(name, 0)))

    @property
    def cut_off(self) -> int:
        """How many rounds stop too soon, if the end of the log explains them all."""
        (times, keys), (last_time, last_key) = self.cut_short.T, self.latest
        at_end = times > last_time - _LAST_MOMENTS if last_time else keys == last_key
        return len(times) if len(times) <= _MOST_CUT_OFF and at_end.all() else 0


@dataclass(frozen=True, kw_only=True)
class SettlingTally(BlockTally):
    digest: Bytes
    marks: Array
    """As in `Seating`."""
    counts: SettlingCounts
    turnover: TurnoverTally
    refunded: TurnoverTally
    """What the bets that were handed back would have won."""
    luck: BlockLuck | None = field(metadata=WORKING_ROWS)
    refunded_luck: BlockLuck | None = field(metadata=WORKING_ROWS)
    faults: list[FaultyRows] = field(metadata=WORKING_ROWS)
    """Those that were paid the wrong amount may yet be cleared by a rule of rounding."""
    hands: Columns = field(metadata=WORKING_ROWS)
    """For the tests of the deal."""
    prizes: Columns = field(metadata=WORKING_ROWS)
    """The bets that won one of a jackpot's."""
    joins: JoinSums | None = None

    @classmethod
    def empty(cls, setup: LogSetup) -> "SettlingTally":
        return cls(
            digest=np.zeros(0, np.uint8),
            marks=np.zeros(0, np.uint64),
            counts=SettlingCounts.zero(setup),
            turnover=TurnoverTally(),
            refunded=TurnoverTally(),
            luck=None,
            refunded_luck=None,
            faults=[],
            hands={},
            prizes={},
        )
