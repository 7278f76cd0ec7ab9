"""Known variants of a game, as explanations of a fault in a log."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from games.bets import Bet, Line
from games.referee import Side

DEALER_UNFINISHED = "The dealer's hand stops before it settles a bet"
"""A cause that the audit gives, and not the referee."""


@dataclass(frozen=True)
class LoggedFault:
    """One row of a log that is at fault."""

    cause: str
    """In the referee's words, or those of the audit."""
    deal: Mapping[Side, bytes]
    bet: str
    returned: Fraction
    """The payout, over the stake."""
    rounding: Fraction
    """The table's unit of money, over the stake."""
    outcome: Any = None
    """Known only where the round was dealt by the rules, and the bet was paid the wrong amount."""

    def was_paid(self, line: Line | None) -> bool:
        return line is not None and abs(self.returned - line.returned) < self.rounding


Variants: TypeAlias = Callable[[LoggedFault], Iterable[str]]
"""Gives the keys of each known variant under which the row would be right, as a table file would
have them: 'zeros = 2'. A finding names the first that all of its rows share. One that starts with
"pays." must change every row of a line, so it is not named where other such rows are right."""


def by_pays(bets_of: Mapping[str, Sequence[Bet]]) -> Variants:
    """For variants that only pay otherwise. `bets_of` has each one's bets, by its keys."""
    by_name = {keys: {bet.name: bet for bet in bets} for keys, bets in bets_of.items()}

    def variants(fault: LoggedFault) -> Iterator[str]:
        for keys, bets in by_name.items():
            bet = bets.get(fault.bet)
            if bet and fault.outcome is not None and fault.was_paid(bet.settle(fault.outcome)):
                yield keys

    return variants
