"""Reduces a fault to its simplest round: the fewest cards, one bet, and a plain stake."""

from collections.abc import Sequence

import numpy as np

from certify.jobs.engine.exchange import STANDS, Checked, Requests, joined_requests
from certify.jobs.engine.faults import MISDEAL, NamedFault
from certify.jobs.engine.stakes import placed, plain_stakes
from certify.jobs.money import Money
from games.model import Model

_FORMS = 3


def simplest_round(checked: Checked, fault: NamedFault) -> tuple[int, int]:
    """Its place among the rounds, and that of the bet that shows the fault."""
    requests, places = checked.exchange.requests, fault.rounds
    rounds, paying = requests.rounds, requests.of_round[fault.bets]
    if fault.kind == MISDEAL:
        places = places[checked.misdealt[places]]
    sizes = rounds.most_used + np.diff(rounds.actions.starts) + np.diff(rounds.terms.starts)
    # A round in which the main bet shows the fault is the easiest to follow.
    first_bet = np.full(len(requests), len(requests.stakes))
    np.minimum.at(first_bet, paying, requests.bets.values[fault.bets])
    place = int(places[np.lexsort((sizes[places], first_bet[places]))[0]])
    return place, int([*fault.bets[paying == place], requests.bets.starts[place]][0])


def simpler_forms(model: Model, checked: Checked, faults: Sequence[NamedFault]) -> Requests:
    """For each fault: its bet alone at a plain stake, then at its own, then the whole round."""
    requests, forms = checked.exchange.requests, []
    for fault in faults:
        place, row = (np.array([each]) for each in simplest_round(checked, fault))
        bet, standing = requests.bets.values[row], requests.standing[row]
        own = requests.stakes[row] // Money.of(model.table).unit
        for stake in (plain_stakes(model, bet), own):
            alone = placed(model, requests.tickets_of(row), 0 * bet, bet, stake)
            forms.append(alone if standing[0] == STANDS else requests[place])
        forms.append(requests[place])
    return joined_requests(forms)


def still_wrong(again: Checked, number: int) -> int | None:
    """The place of the simplest form of this fault that the engine got wrong again."""
    wrong = np.flatnonzero(again.wrong[_FORMS * number :][:_FORMS])
    return _FORMS * number + int(wrong[0]) if len(wrong) else None
