from decimal import ROUND_DOWN, Decimal
from itertools import combinations

from tests.engines import poker
from tests.engines.money import Game, odds

# By kind of hand, from high card up.
ANTE_BONUS = (0, 0, 0, 1, 4, 5)
PAIR_PLUS = (0, 1, 4, 6, 30, 40)
PAIR_PLUS_WITH_MINI_ROYAL = (0, 1, 3, 6, 30, 40)
SIX_CARD_BONUS = (0, 0, 0, 5, 10, 15, 25, 50, 200, 1000)
RAISE = (1, 1, 2, 3, 4, 5, 7, 20, 50, 100)
JACKPOT = {poker.FLUSH: 50, poker.FULL_HOUSE: 100, poker.QUADS: 500}


def six_card_bonus(cards):
    cards = sorted(cards, key=lambda card: poker.RANKS[card[0]])
    best = max(map(poker.five_cards, combinations(cards, 5)))
    pay = SIX_CARD_BONUS[poker.paid_as(best)]
    return odds(pay, pay)


class ThreeCard(Game):
    def ante(self, mine, theirs):
        if theirs < (poker.HIGH_CARD, [12]):
            back = 3
        else:
            back = 4 if mine > theirs else 2 if mine == theirs else 0
        return back + ANTE_BONUS[mine[0]]

    def pair_plus(self, mine):
        pay = PAIR_PLUS[mine[0]]
        if self.name == "three-card-poker-bonus":
            mini_royal = mine == (poker.STRAIGHT_FLUSH_3, [14, 13, 12])
            pay = 100 if mini_royal else PAIR_PLUS_WITH_MINI_ROYAL[mine[0]]
        return odds(pay, pay)

    def play(self, deal, actions, bets):
        player, dealer, plays = deal.take(3), deal.take(3), actions != ["fold"]
        mine, theirs = poker.three_cards(player), poker.three_cards(dealer)
        for bet in bets:
            name, stake = bet["bet"], bet["stake"]
            if name == "six-card-bonus":
                yield stake, stake * six_card_bonus(player + dealer)
            elif not plays:
                yield stake, stake * 0
            elif name == "pair-plus":
                yield stake, stake * self.pair_plus(mine)
            else:
                yield stake * 2, stake * self.ante(mine, theirs)


def jackpot(kind, meter):
    if kind == poker.ROYAL_FLUSH:
        return meter
    if kind == poker.STRAIGHT_FLUSH:
        return (meter / 10).quantize(Decimal("0.01"), ROUND_DOWN)
    return Decimal(JACKPOT.get(kind, 0))


class Stud(Game):
    main_bets = ("ante",)
    side_bets = ("jackpot",)

    def ante(self, mine, theirs):
        if theirs < (poker.HIGH_CARD, [14, 13]):
            return 4
        if mine > theirs:
            return 4 + 2 * RAISE[poker.paid_as(mine)]
        return 3 if mine == theirs else 0

    def play(self, deal, actions, bets):
        mine, theirs = poker.five_cards(deal.take(5)), poker.five_cards(deal.take(5))
        for bet in bets:
            stake = bet["stake"]
            if bet["bet"] == "jackpot":
                yield stake, jackpot(poker.paid_as(mine), Decimal(bet["meter"]))
            elif actions == ["fold"]:
                yield stake, stake * 0
            else:
                yield stake * 3, stake * self.ante(mine, theirs)
