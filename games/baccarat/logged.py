"""A logged coup. Its cards go back into a shoe, and the engine deals them again."""

import re
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from games.baccarat.engine import dealer_for
from games.baccarat.rules import OUTCOMES, Baccarat, Coup
from games.bets import Line
from games.cards import CARD_NAMES, DECK, NO_CARD, spell
from games.log_columns import DEALER, PLAYER, pair_limit, spell_hands
from games.log_spec import BetLimits, LogSpec, outcome_law, wins_of_bets
from games.model import Model
from games.odds import Strategy
from games.referee import Breach, Hands, Ruling, lengths, settled
from games.rounds import Rounds
from games.variants import LoggedFault
from rng.arrays import Array, Bytes
from rng.jit import kernel
from rng.shape import Shape

ROLES = tuple(
    f"{side}'s {nth} card" for nth in ("first", "second", "third") for side in ("Player", "Banker")
)
_PAIRS = ("player-pair", "banker-pair")


@kernel
def _as_dealt(player: Bytes, banker: Bytes, player_length: Array) -> tuple[Bytes, Bytes]:
    """Each coup's cards in the order of ROLES, and a shoe that would deal them. In the shoe,
    Banker's third card moves up if Player took none, and card 0 fills each empty place."""
    cards, shoes = np.empty((len(player), 6), np.uint8), np.empty((len(player), 6), np.uint8)
    for row in range(len(player)):
        for nth in range(3):
            cards[row, 2 * nth], cards[row, 2 * nth + 1] = player[row, nth], banker[row, nth]
        for place in range(6):
            card = cards[row, place + ((place == 4) & (player_length[row] < 3))]
            shoes[row, place] = card * (card != NO_CARD)
    return cards, shoes


def log_spec(table: Baccarat, model: Model[Coup]) -> LogSpec:
    play = dealer_for(table.model_copy(update={"rounds_per_shoe": 1, "cut_card": None}), {})
    player_due = np.array([2 + coup.player_drew for coup in OUTCOMES])
    banker_due = np.array([2 + coup.banker_drew for coup in OUTCOMES])

    def referee(hands: Hands) -> Ruling:
        player, banker = lengths(hands.player), lengths(hands.dealer)
        cards, shoes = _as_dealt(hands.player, hands.dealer, player)
        codes = play(shoes).outcomes[:, 0]

        sized = (player >= 2) & (player <= 3) & (banker >= 2) & (banker <= 3)
        due, bankers_due = player_due.take(codes), banker_due.take(codes)
        bankers = sized & (player == due)
        causes = {
            "A hand has neither two cards nor three": ~sized,
            "Player drew a third card against the rules": sized & (player > due),
            "Player stood where the rules say draw": sized & (player < due),
            "Banker drew a third card against the rules": bankers & (banker > bankers_due),
            "Banker stood where the rules say draw": bankers & (banker < bankers_due),
        }
        breaches = [Breach("wrong-draw", *each) for each in causes.items()]
        roles = np.tile(np.arange(6, dtype=np.uint8), (len(codes), 1))
        outcomes = settled(codes[:, None], breaches)
        return Ruling(outcomes, breaches, codes, shoes[:, :4], cards, roles)

    def write(rounds: Rounds, strategy: Strategy) -> dict[str, Bytes]:
        drew, deal = player_due[rounds.outcomes[:, 0]] == 3, rounds.deals.T
        return {
            "player": np.column_stack([deal[0], deal[2], np.where(drew, deal[4], NO_CARD)]),
            "dealer": np.column_stack([deal[1], deal[3], np.where(drew, deal[5], deal[4])]),
        }

    last = table.big_small_close_after
    return LogSpec(
        columns=(PLAYER, DEALER),
        referee=referee,
        breaches=("wrong-draw",),
        limits=BetLimits(
            beside=dict.fromkeys(_PAIRS, ("player", "banker", "tie")),
            shared=pair_limit(*_PAIRS),
            closes_after={"big": last, "small": last} if last else {},
        ),
        spell=lambda logged: spell_hands(spell(logged["player"]), logged["dealer"], "banker"),
        unknown_bet=_other_table,
        variants=_variants,
        law=outcome_law(model, wins_of_bets(model)),
        draw=Shape(DECK, 4, table.decks),
        draw_name="cards",
        value_names=CARD_NAMES,
        roles=ROLES,
        write=write,
    )


def _other_table(bet: str) -> str | None:
    if re.search(r"dragon\W?7|panda", bet):
        return "It is a bet of ez-baccarat: pass --game ez-baccarat."
    if re.search(r"super\W?(6|six)", bet):
        return "It is a bet of no-commission-baccarat: pass --game no-commission-baccarat."
    return None


def _variants(fault: LoggedFault) -> Iterator[str]:
    if (coup := fault.outcome) is None:
        return
    if fault.bet == "banker" == coup.winner:
        for table, special, pay in (
            ("no-commission-baccarat", coup.banker == 6, Fraction(1, 2)),
            ("ez-baccarat", coup.banker == 7 and coup.banker_drew, Fraction(0)),
        ):
            if fault.was_paid(Line("win", pay if special else Fraction(1))):
                yield f"pays.banker = 1 and the pay_rules.banker of {table}"
        if fault.was_paid(Line("win", Fraction(1))):
            yield "pays.banker = 1"
    if fault.bet == "tie" == coup.winner and fault.was_paid(Line("win", Fraction(9))):
        yield "pays.tie = 9"
