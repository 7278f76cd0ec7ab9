"""A progressive jackpot: its terms, its long-run figures and its ledger, in whole cents."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from games.bets import LOSE, Line


@dataclass(frozen=True)
class Prize:
    name: str
    chance: Fraction
    cents: int = 0
    share: Fraction = Fraction(0)
    """Of the meter, rounded down to a cent."""
    restarts: bool = False
    """Whether the reserve then moves to the meter."""


@dataclass(frozen=True)
class Progressive:
    bet: str
    to_meter: int
    to_reserve: int
    to_house: int
    seed: int
    prizes: Mapping[int, Prize]
    """By the code of each outcome that wins one."""

    @property
    def stake(self) -> int:
        return self.to_meter + self.to_reserve + self.to_house

    @property
    def fixed_return(self) -> Fraction:
        """What the fixed prizes return, per unit staked."""
        return Fraction(sum(p.chance * p.cents for p in set(self.prizes.values())), self.stake)

    @property
    def return_per_meter_stake(self) -> Fraction:
        """What the bet returns for each stake's worth of money on the meter."""
        return Fraction(sum(prize.chance * prize.share for prize in set(self.prizes.values())))

    def return_at(self, meter: Fraction | int) -> Fraction:
        return self.fixed_return + self.return_per_meter_stake * meter / self.stake

    def meter_for(self, rtp: Fraction) -> Fraction:
        return max(
            Fraction(0), (rtp - self.fixed_return) * self.stake / self.return_per_meter_stake
        )

    @property
    def average_meter(self) -> Fraction:
        """In the long run, all that goes to the meter and the reserve comes back as prizes."""
        return self.meter_for(Fraction(self.to_meter + self.to_reserve, self.stake))

    def line(self, prize: Prize | None) -> Line:
        """At the average meter, so that the bet's exact RTP is its long-run return."""
        if prize is None:
            return LOSE
        return Line(prize.name, (prize.cents + prize.share * self.average_meter) / self.stake - 1)

    @property
    def sd(self) -> float:
        """Of one stake's return in the long run, from the meter's first two stationary moments."""
        prizes, meter = set(self.prizes.values()), self.average_meter
        restarts = sum(prize.chance for prize in prizes if prize.restarts)
        reserve = self.to_reserve / Fraction(restarts)
        drift = self.to_meter - self.fixed_return * self.stake
        fixed_square = sum(prize.chance * prize.cents**2 for prize in prizes)
        product = (drift * reserve + self.to_reserve * meter) / sum(
            prize.chance * (1 if prize.restarts else prize.share) for prize in prizes
        )
        gains = 2 * drift * meter + fixed_square
        gains += sum(
            p.chance * 2 * ((1 - p.share) * product + reserve**2) for p in prizes if p.restarts
        )
        square = max(meter**2, gains / sum(p.chance * (1 - (1 - p.share) ** 2) for p in prizes))
        paid_square = fixed_square + square * sum(p.chance * p.share**2 for p in prizes)
        return math.sqrt(paid_square / self.stake**2 - self.return_at(meter) ** 2)


@dataclass
class Ledger:
    """Money in: the seed, top-ups and stakes. Money out or held: prizes, house, meter, reserve."""

    terms: Progressive
    seats: int
    rounds: int = 0
    meter: int = field(init=False)
    reserve: int = 0
    house: int = 0
    top_ups: int = 0
    """What the house added when the meter could not pay a prize."""
    prizes: list[int] = field(init=False)
    """By seat."""

    def __post_init__(self) -> None:
        self.meter, self.prizes = self.terms.seed, [0] * self.seats

    @property
    def stakes(self) -> int:
        return self.rounds * self.seats * self.terms.stake

    def play(self, rounds: int, hits: Iterable[tuple[int, int]]) -> None:
        """`hits` are the row and outcome of each winning hand among the next so many rounds.

        All of a round's stakes go in before its prizes come out, and seats are paid in order.
        """
        taken = 0
        for row, outcome in hits:
            place, seat = divmod(row, self.seats)
            self._take(place + 1 - taken)
            taken = place + 1
            self.prizes[seat] += self._pay(self.terms.prizes[outcome])
        self._take(rounds - taken)

    def _take(self, rounds: int) -> None:
        stakes = rounds * self.seats
        self.rounds += rounds
        self.meter += stakes * self.terms.to_meter
        self.reserve += stakes * self.terms.to_reserve
        self.house += stakes * self.terms.to_house

    def _pay(self, prize: Prize) -> int:
        cents = prize.cents or self.meter * prize.share.numerator // prize.share.denominator
        self.meter -= cents
        if self.meter < 0:
            self.top_ups, self.meter = self.top_ups - self.meter, 0
        if prize.restarts:
            self.meter, self.reserve = self.meter + self.reserve, 0
        return cents
