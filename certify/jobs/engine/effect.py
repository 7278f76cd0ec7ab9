"""What a fault does to a bet's RTP, where that can be counted.

It can if the deals fall into classes with exact chances, every class was played, and within each
class the engine erred by the same share of the stake.
"""

from collections.abc import Iterator

import numpy as np

from certify.jobs.engine.exchange import STANDS, Checked
from certify.jobs.engine.faults import NamedFault
from certify.jobs.money import Money
from games.model import Model
from reports.engine import RtpEffect
from rng.arrays import Array, Floats


def rtp_effects(model: Model, checked: Checked, fault: NamedFault) -> Iterator[RtpEffect]:
    requests, spec, unit = checked.exchange.requests, model.forcing, Money.of(model.table).unit
    gaps = np.zeros(len(requests.stakes))
    gaps[fault.bets] = (checked.exchange.payouts - checked.due)[fault.bets]
    if fault.kind == "over-limit" or np.abs(gaps).max() <= unit:
        return  # an error in rounding hangs on the stakes
    tickets, places = requests.settled_on
    outcomes, by_deal = tickets.outcome[places], spec.deal_classes
    finer = [(by_deal.of(requests.rounds)[requests.of_round], by_deal.chances())] if by_deal else []
    for place in np.unique(requests.bets.values[fault.bets]).tolist():
        bet = model.settlements[place]
        if spec.returned_for and bet.bet in spec.own_bets:
            continue
        offered = bet.line_of >= 0
        by_line = np.bincount(bet.line_of[offered], model.probabilities[offered], len(bet.lines))
        staked = by_line @ [float(line.staked) for line in bet.lines]
        rows = (requests.bets.values == place) & (requests.standing == STANDS)
        ways = [(bet.line_of[outcomes], by_line), (outcomes, model.probabilities * offered), *finer]
        for classes, chances in ways:
            mean = _mean_gap(classes[rows], chances, gaps[rows], requests.stakes[rows], unit)
            if mean is not None:
                yield RtpEffect(bet=bet.bet, change=mean / staked)
                break


def _mean_gap(
    classes: Array, chances: Array, gaps: Floats, stakes: Array, unit: int
) -> float | None:
    """Per stake. Each class is measured at its largest stake, where rounding matters least."""
    largest, shares = np.zeros(len(chances), np.int64), np.zeros(len(chances))
    np.maximum.at(largest, classes, stakes)
    best = stakes == largest[classes]
    shares[classes[best]] = (gaps / stakes)[best]
    alike = np.abs(gaps - shares[classes] * stakes).max() < 2 * unit
    return float(shares @ chances) if alike and largest[chances > 0].all() else None
