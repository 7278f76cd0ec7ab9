from functools import cache

from tests.engines.money import Game, settled
from tests.engines.poker import RANKS, suited

JACKS = {"royal": 800, "straight flush": 50, "four": 25, "full house": 9, "flush": 6}
JACKS |= {"straight": 4, "three": 3, "two pair": 2, "jacks": 1}
BONUS = JACKS | {"four aces": 80, "four low": 40, "full house": 8, "flush": 5}
DOUBLE_DOUBLE = JACKS | {"four": 50, "four aces": 160, "four low": 80, "two pair": 1}
DOUBLE_DOUBLE |= {"four aces, kicker": 400, "four low, kicker": 160}
DEUCES = {"royal": 800, "four wilds": 200, "wild royal": 25, "five": 15, "straight flush": 9}
DEUCES |= {"four": 5, "full house": 3, "flush": 2, "straight": 2, "three": 1}
JOKER = {"royal": 800, "five": 200, "wild royal": 100, "straight flush": 50, "four": 20}
JOKER |= {"full house": 7, "flush": 5, "straight": 3, "three": 2, "two pair": 1, "kings": 1}
PAYS = {
    "video-poker": JACKS,
    "bonus-poker": BONUS,
    "double-double-bonus": DOUBLE_DOUBLE,
    "deuces-wild": DEUCES,
    "joker-poker": JOKER,
}


def hands_made(ranks, flush):
    """Every hand that the plain cards make, with wild cards for the rest. `ranks` is sorted."""
    wilds, different = 5 - len(ranks), len(set(ranks))
    top = max(ranks, key=lambda rank: (ranks.count(rank), rank))
    alike = ranks.count(top) + wilds
    ace_low = [1 if rank == 14 else rank for rank in ranks]
    spread = min(ranks[-1] - ranks[0], max(ace_low) - min(ace_low))
    straight = different == len(ranks) and spread <= 4
    royal = straight and flush and ranks[0] >= 10
    kicker = next((rank for rank in ranks if rank != top), None)
    made = {
        "royal": royal and not wilds,
        "wild royal": royal,
        "four wilds": wilds == 4,
        "five": alike == 5,
        "straight flush": straight and flush,
        "four aces, kicker": alike == 4 and top == 14 and kicker in (2, 3, 4),
        "four low, kicker": alike == 4 and top <= 4 and kicker in (14, 2, 3, 4),
        "four aces": alike == 4 and top == 14,
        "four low": alike == 4 and top <= 4,
        "four": alike == 4,
        "full house": alike == 3 and different == 2,
        "flush": flush,
        "straight": straight,
        "three": alike == 3,
        "two pair": alike == 2 and different == 3,
        "jacks": alike == 2 and top >= 11,
        "kings": alike == 2 and top >= 13,
    }
    return [hand for hand, holds in made.items() if holds]


@cache
def pay(name, ranks, flush):
    return max((PAYS[name].get(hand, 0) for hand in hands_made(ranks, flush)), default=0)


class VideoPoker(Game):
    def is_wild(self, card):
        return card == "Jk" or (card[0] == "2" and self.name == "deuces-wild")

    def play(self, deal, actions, bets):
        final = [card if card in actions else deal.one() for card in deal.take(5)]
        plain = [card for card in final if not self.is_wild(card)]
        ranks = tuple(sorted(RANKS[card[0]] for card in plain))
        return settled(bets, {"hand": pay(self.name, ranks, suited(plain))})
