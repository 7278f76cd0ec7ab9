from decimal import Decimal

from tests.engines.money import HALF, Game, odds, settled

RANKS = "A23456789TJQK"
POINTS = dict(zip(RANKS, (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0), strict=True))
BANKER_DRAWS = {
    3: (0, 1, 2, 3, 4, 5, 6, 7, 9),
    4: (2, 3, 4, 5, 6, 7),
    5: (4, 5, 6, 7),
    6: (6, 7),
    7: (),
}
BONUS = {4: 1, 5: 2, 6: 4, 7: 6, 8: 10, 9: 30}
BANKER, BIG, SMALL = Decimal("0.95"), Decimal("0.54"), Decimal("1.5")


def total(hand):
    return sum(POINTS[card[0]] for card in hand) % 10


def draw(deal):
    first = deal.take(4)
    player, banker = first[::2], first[1::2]
    p, b = total(player), total(banker)
    natural = p >= 8 or b >= 8
    if not natural:
        banker_draws = b <= 5
        if p <= 5:
            player.append(deal.one())
            banker_draws = b <= 2 or total(player[2:]) in BANKER_DRAWS[b]
        if banker_draws:
            banker.append(deal.one())
    return player, banker, natural


def bonus(lead, natural):
    if natural:
        return 1 if lead == 0 else odds(lead > 0, 1)
    return odds(lead in BONUS, BONUS.get(lead, 0))


def is_pair(hand):
    return hand[0][0] == hand[1][0]


class Baccarat(Game):
    main_bets = ("player", "banker", "tie")
    side_bets = pair_bets = ("player-pair", "banker-pair")

    def play(self, deal, actions, bets):
        player, banker, natural = draw(deal)
        p, b = total(player), total(banker)
        dragon, tiger = RANKS.index(player[0][0]), RANKS.index(banker[0][0])
        dragon_7 = b == 7 and b > p and len(banker) == 3
        banker_pay = BANKER
        if self.name == "no-commission-baccarat":
            banker_pay = HALF if b == 6 else 1
        if self.name == "ez-baccarat":
            banker_pay = 0 if dragon_7 else 1
        returns = {
            "player": 1 if p == b else odds(p > b, 1),
            "banker": 1 if p == b else odds(b > p, banker_pay),
            "tie": odds(p == b, 8),
            "player-pair": odds(is_pair(player), 11),
            "banker-pair": odds(is_pair(banker), 11),
            "player-bonus": bonus(p - b, natural),
            "banker-bonus": bonus(b - p, natural),
            "big": odds(len(player + banker) > 4, BIG),
            "small": odds(len(player + banker) == 4, SMALL),
            "dragon": HALF if dragon == tiger else odds(dragon > tiger, 1),
            "tiger": HALF if dragon == tiger else odds(tiger > dragon, 1),
            "dragon-tiger-tie": odds(dragon == tiger, 10),
            "super-6": odds(b == 6 and b > p, 15),
            "dragon-7": odds(dragon_7, 40),
            "panda-8": odds(p == 8 and p > b and len(player) == 3, 25),
        }
        return settled(bets, returns)
