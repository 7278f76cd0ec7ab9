"""What settling one block comes down to."""

from dataclasses import dataclass, field

import numpy as np

from certify.columns import Columns
from certify.jobs.audit.deal.cards import no_cards
from certify.jobs.audit.log_setup import LogSetup
from certify.jobs.audit.money import EVERY_RULE, RULES, pay_table
from certify.jobs.audit.rtp.luck.groups import LABELS, BlockLuck
from certify.jobs.audit.rtp.turnover import TurnoverTally
from certify.jobs.audit.settling.rulebook import Cause
from certify.pipeline.tallies import WORKING_ROWS, BlockTally
from rng.arrays import Array, Bytes, Counts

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
