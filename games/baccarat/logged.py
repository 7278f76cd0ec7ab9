"""A logged coup. Its cards go back into a shoe, and the engine deals them again."""

import numpy as np

from games.baccarat.engine import engine
from games.baccarat.rules import OUTCOMES, Baccarat
from games.cards import DECK, NO_CARD
from games.odds import Strategy
from games.referee import Breach, Hands, Referee, Ruling, lengths, settled
from rng.shape import Shape

_ROLES = tuple(
    f"{side}'s {nth} card" for nth in ("first", "second", "third") for side in ("Player", "Banker")
)
_PAIRS = ("player-pair", "banker-pair")


def referee(table: Baccarat, strategy: Strategy) -> Referee:
    play = engine(table.model_copy(update={"rounds_per_shoe": 1, "cut_card": None}), strategy)
    player_due = np.array([2 + coup.player_drew for coup in OUTCOMES])
    banker_due = np.array([2 + coup.banker_drew for coup in OUTCOMES])

    def judge(hands: Hands) -> Ruling:
        player, banker = lengths(hands.player), lengths(hands.dealer)
        cards = np.empty((len(player), 6), np.uint8)
        cards[:, 0::2], cards[:, 1::2] = hands.player[:, :3], hands.dealer[:, :3]
        shoes = cards.copy()
        shoes[:, 4] = np.where(player < 3, cards[:, 5], cards[:, 4])
        shoes *= shoes != NO_CARD
        codes = play(shoes).outcomes[:, 0]

        sized = (player >= 2) & (player <= 3) & (banker >= 2) & (banker <= 3)
        due, bankers = player_due[codes], sized & (player == player_due[codes])
        causes = {
            "A hand has neither two cards nor three": ~sized,
            "Player drew a third card against the rules": sized & (player > due),
            "Player stood where the rules say draw": sized & (player < due),
            "Banker drew a third card against the rules": bankers & (banker > banker_due[codes]),
            "Banker stood where the rules say draw": bankers & (banker < banker_due[codes]),
        }
        breaches = [Breach("wrong-draw", *each) for each in causes.items()]
        roles = np.tile(np.arange(6, dtype=np.uint8), (len(codes), 1))
        outcomes = settled(codes[:, None], breaches)
        return Ruling(outcomes, breaches, codes, shoes[:, :4], cards, roles)

    last = table.big_small_close_after
    return Referee(
        judge,
        Shape(DECK, 4, table.decks),
        ("player", "dealer"),
        roles=_ROLES,
        beside=dict.fromkeys(_PAIRS, ("player", "banker", "tie")),
        pairs=_PAIRS,
        closes_after={"big": last, "small": last} if last else {},
    )
