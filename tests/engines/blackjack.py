from decimal import Decimal

from tests.engines.money import HALF, Game, odds
from tests.engines.poker import HIGH_CARD, PAIR, suited, three_cards

PIPS = dict(zip("A23456789TJQK", (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10), strict=True))
EUROPEAN = {
    "decks": "8",
    "hit_soft_17": "true",
    "hole_card": "none",
    "dealer_blackjack_takes": "all",
    "surrender": "none",
    "split_hands": "2",
    "split_by": "rank",
    "split_cards": "in-turn",
    "resplit_aces": "false",
    "double_after_split": "true",
    "double_on": "any",
    "dealer_plays_out": "true",
    "pays.blackjack": "1.5",
}
AMERICAN = EUROPEAN | {
    "decks": "6",
    "hit_soft_17": "false",
    "hole_card": "peek",
    "surrender": "late",
    "split_hands": "4",
    "split_by": "value",
}
DOUBLES = {"any": range(4, 21), "9-11": (9, 10, 11), "10-11": (10, 11)}


def count(cards):
    """The total, and whether it is soft."""
    hard = sum(PIPS[card[0]] for card in cards)
    soft = hard <= 11 and any(card[0] == "A" for card in cards)
    return hard + 10 * soft, soft


def total(cards):
    return count(cards)[0]


def is_blackjack(cards):
    return len(cards) == 2 and total(cards) == 21


def pairs(one, two):
    same_colour = (one[1] in "dh") == (two[1] in "dh")
    return odds(one[0] == two[0], 25 if one[1] == two[1] else 12 if same_colour else 6)


def twenty_one_plus_three(cards):
    """A shoe can deal a flush that holds a pair."""
    kind, _ = three_cards(cards)
    return odds(suited(cards) or kind not in (HIGH_CARD, PAIR), 9)


class Seat:
    def __init__(self, cards):
        self.first, self.hands, self.stakes = cards, [list(cards)], [1]
        self.surrendered = False

    @property
    def split(self):
        return len(self.hands) > 1

    @property
    def blackjack(self):
        return not self.split and is_blackjack(self.hands[0])

    @property
    def live(self):
        standing = any(total(hand) <= 21 for hand in self.hands)
        return standing and not self.surrendered and not self.blackjack


class Blackjack(Game):
    main_bets = ("main",)
    side_bets = ("pairs", "21+3", "insurance")
    pair_bets = ("pairs",)

    def __init__(self, name, options):
        for key, usual in (EUROPEAN if name == "blackjack" else AMERICAN).items():
            value = options.pop(key, usual)
            setattr(self, key.replace(".", "_"), {"true": True, "false": False}.get(value, value))
        wins, _, to = self.pays_blackjack.partition(":")
        self.pays_blackjack = Decimal(wins) / Decimal(to or 1)
        self.split_hands = int(self.split_hands)

    def may_split(self, seat, hand):
        if len(hand) != 2 or len(seat.hands) >= self.split_hands:
            return False
        one, two = hand[0][0], hand[1][0]
        return PIPS[one] == PIPS[two] if self.split_by == "value" else one == two

    def may_double(self, seat, hand):
        allowed = self.double_after_split or not seat.split
        return allowed and len(hand) == 2 and total(hand) in DOUBLES[self.double_on]

    def may_surrender(self, seat, hand):
        return self.surrender == "late" and len(hand) == 2 and not seat.split

    def choice(self, seat, hand, actions):
        """A choice that the rules do not allow, or that is missing, is a stand."""
        if seat.split and hand[0][0] == "A":
            return "P" if self.resplit_aces and self.may_split(seat, hand) else "S"
        if total(hand) >= 21:
            return "S"
        action = next(actions, "S")
        check = {"P": self.may_split, "D": self.may_double, "R": self.may_surrender}.get(action)
        return action if check is None or check(seat, hand) else "S"

    def play_seat(self, seat, deal, actions):
        at = 0
        while at < len(seat.hands):
            hand = seat.hands[at]
            if len(hand) == 1:
                hand.append(deal.one())
            action = self.choice(seat, hand, actions)
            if action == "P":
                seat.hands.insert(at + 1, [hand.pop()])
                seat.stakes.insert(at + 1, 1)
                if self.split_cards == "at-once":
                    hand.append(deal.one())
                    seat.hands[at + 1].append(deal.one())
            if action in "HD":
                hand.append(deal.one())
            if action == "D":
                seat.stakes[at] = 2
            if action == "R":
                seat.surrendered = True
            if action in "SDR":
                at += 1

    def dealer_draws(self, dealer):
        points, soft = count(dealer)
        return points < 17 or (points == 17 and soft and self.hit_soft_17)

    def play_dealer(self, seat, dealer, deal, insured):
        if self.dealer_plays_out or seat.live:
            while self.dealer_draws(dealer):
                dealer.append(deal.one())
        elif len(dealer) == 1 and total(dealer) >= 10:
            # With no hand live, the dealer's blackjack can still change a payout.
            refund = self.dealer_blackjack_takes == "original" and sum(seat.stakes) > 1
            if insured or refund or seat.blackjack or seat.surrendered:
                dealer.append(deal.one())

    def main_return(self, seat, dealer):
        if seat.blackjack:
            return 1 if is_blackjack(dealer) else 1 + self.pays_blackjack
        if is_blackjack(dealer):
            return sum(seat.stakes) - 1 if self.dealer_blackjack_takes == "original" else 0
        if seat.surrendered:
            return HALF
        theirs, back = total(dealer), 0
        for mine, stake in zip(map(total, seat.hands), seat.stakes, strict=True):
            if mine > 21:
                continue
            if theirs > 21 or mine > theirs:
                back += 2 * stake
            elif mine == theirs:
                back += stake
        return back

    def settle(self, bet, seat, dealer):
        name, stake = bet["bet"], bet["stake"]
        if name == "main":
            return stake * sum(seat.stakes), stake * self.main_return(seat, dealer)
        if name == "insurance":
            return stake, stake * (odds(is_blackjack(dealer), 2) if dealer[0][0] == "A" else 1)
        if name == "pairs":
            return stake, stake * pairs(*seat.first)
        assert name == "21+3", name
        return stake, stake * twenty_one_plus_three([*seat.first, dealer[0]])

    def play(self, deal, actions, bets):
        one, shown, two = deal.take(3)
        seat, dealer = Seat([one, two]), [shown]
        if self.hole_card == "peek":
            dealer.append(deal.one())
        if not is_blackjack(dealer):
            self.play_seat(seat, deal, iter(actions))
        self.play_dealer(seat, dealer, deal, any(bet["bet"] == "insurance" for bet in bets))
        return [self.settle(bet, seat, dealer) for bet in bets]
