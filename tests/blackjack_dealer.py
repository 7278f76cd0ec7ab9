"""A plain blackjack dealer for any table's rules. Nothing here imports the product."""

import random
from dataclasses import dataclass
from fractions import Fraction

from tests.dealers import blackjack_total, odds, pips, poker_hand
from tests.logs import STAKES, bet, fair


def chart(text):
    """Each line has a kind of hand, its totals, and the plays against 2 to 10 and an ace."""
    rows = {}
    for line in text.strip().splitlines():
        kind, totals, plays = line.split()
        low, _, high = totals.partition("-")
        rows |= {f"{kind}{total}": plays for total in range(int(low), int(high or low) + 1)}
    return rows


# The usual chart for four to eight decks, where the dealer stands on soft 17. A seat that may no
# longer surrender its 16 against a ten most often holds three cards or more, and then stands.
BASIC = chart("""
    h 4-8   HHHHHHHHHH
    h 9     HDDDDHHHHH
    h 10    DDDDDDDDHH
    h 11    DDDDDDDDDH
    h 12    HHSSSHHHHH
    h 13-14 SSSSSHHHHH
    h 15    SSSSSHHHRH
    h 16    SSSSSHHRrR
    h 17-20 SSSSSSSSSS
    s 12    HHHHHHHHHH
    s 13-14 HHHDDHHHHH
    s 15-16 HHDDDHHHHH
    s 17    HDDDDHHHHH
    s 18    SddddSSHHH
    s 19-20 SSSSSSSSSS
    p 1     PPPPPPPPPP
    p 2-3   PPPPPP----
    p 4     ---PP-----
    p 5     ----------
    p 6     PPPPP-----
    p 7     PPPPPP----
    p 8     PPPPPPPPPP
    p 9     PPPPP-PP--
    p 10    ----------
""")
RECKLESS = chart("""
    h 4-7   HHHHHHHHHH
    h 8-12  DDDDDDDDDD
    h 13-14 SHSHSHSHSH
    h 15-17 RrRrRrRrRr
    h 18-20 SSSSSSSSSS
    s 12-17 DHDHDHDHDH
    s 18-20 dSdSdSdSdr
    p 1-10  PPPPPPPPPP
""")


@dataclass(frozen=True)
class Rules:
    """The keys of a table, with the values of `american-blackjack`."""

    decks: int = 6
    hit_soft_17: bool = False
    hole_card: str = "peek"
    dealer_blackjack_takes: str | None = None
    surrender: str = "late"
    split_hands: int = 4
    split_by: str = "value"
    resplit_aces: bool = False
    double_after_split: bool = True
    double_on: str = "any"

    @property
    def cut_card(self):
        return 52 * self.decks - max(44, 26 * self.decks)


@dataclass
class Seat:
    dealt: list
    hands: list
    stakes: list
    actions: str = ""


def is_natural(hand):
    return len(hand) == 2 and blackjack_total(hand)[0] == 21


def may_split(rules, hand, hands):
    one, two = hand
    alike = pips(one) == pips(two) if rules.split_by == "value" else one[0] == two[0]
    return (
        alike and hands < rules.split_hands and (hands < 2 or pips(one) > 1 or rules.resplit_aces)
    )


def may_double(rules, hand, hands):
    totals = {"any": range(4, 21), "9-11": (9, 10, 11), "10-11": (10, 11)}[rules.double_on]
    allowed = len(hand) == 2 and blackjack_total(hand)[0] in totals
    return allowed and (hands == 1 or rules.double_after_split)


def choice(rules, plays, hand, hands, up):
    """The letter of what the seat does next, if it has a choice."""
    column, (total, soft) = (pips(up) - 2) % 10, blackjack_total(hand)
    splits = plays[f"p{pips(hand[0])}"][column] == "P"
    if len(hand) == 2 and splits and may_split(rules, hand, hands):
        return "P"
    if total >= 21 or (hands > 1 and hand[0][0] == "A"):
        return ""
    play = plays[f"{'s' if soft else 'h'}{total}"][column]
    if play in "Rr" and rules.surrender == "late" and hands == 1 and len(hand) == 2:
        return "R"
    if play in "Dd" and may_double(rules, hand, hands):
        return "D"
    return "H" if play in "HDR" else "S"


def play_seat(rules, plays, seat, up, shoe, beside):
    """A card that is split off starts a hand `beside` its own, or else after all the others."""
    at = 0
    while at < len(seat.hands):
        hand = seat.hands[at]
        if len(hand) == 1:
            hand.append(next(shoe))
        letter = choice(rules, plays, hand, len(seat.hands), up)
        seat.actions += letter
        if letter == "P":
            seat.hands.insert(at + 1 if beside else len(seat.hands), [hand.pop()])
            seat.stakes.append(1)
        if letter in ("H", "D"):
            hand.append(next(shoe))
        if letter == "D":
            seat.stakes[at] = 2
        if letter not in ("P", "H"):
            at += 1


def deal(rules, plays, shoe, seats, beside=False):
    firsts = [next(shoe) for _ in range(seats)]
    dealer = [next(shoe)]
    dealt = [[card, next(shoe)] for card in firsts]
    played = [Seat(cards, [list(cards)], [1]) for cards in dealt]
    if rules.hole_card == "peek":
        dealer.append(next(shoe))
    if not is_natural(dealer):
        for seat in played:
            play_seat(rules, plays, seat, dealer[0], shoe, beside)
    while blackjack_total(dealer)[0] < 17 or (
        rules.hit_soft_17 and blackjack_total(dealer) == (17, True)
    ):
        dealer.append(next(shoe))
    return played, dealer


def main_payout(rules, seat, dealer):
    if is_natural(seat.dealt):
        return 1 if is_natural(dealer) else Fraction(5, 2)
    if is_natural(dealer):
        return sum(seat.stakes) - 1 if rules.dealer_blackjack_takes == "original" else 0
    if seat.actions == "R":
        return Fraction(1, 2)
    theirs, back = blackjack_total(dealer)[0], 0
    for hand, stake in zip(seat.hands, seat.stakes, strict=True):
        if (mine := blackjack_total(hand)[0]) <= 21:
            back += 2 * stake if theirs > 21 or mine > theirs else stake * (mine == theirs)
    return back


def three_card_hand(cards):
    ranks, flush = {card[0] for card in cards}, len({card[1] for card in cards}) == 1
    if len(ranks) == 1:
        return "suited-trips" if flush else "three-of-a-kind"
    if len(ranks) == 3 and "straight" in poker_hand(cards)[0]:
        return "straight-flush" if flush else "straight"
    return "flush" if flush else None


def settle(rules, seat, dealer):
    """By bet: what was staked and what is handed back, for a stake of 1."""
    (rank, suit), (other_rank, other_suit) = seat.dealt
    pay = 25 if suit == other_suit else 12 if (suit in "dh") == (other_suit in "dh") else 6
    bets = {
        "main": (sum(seat.stakes), main_payout(rules, seat, dealer)),
        "pairs": odds(rank == other_rank, pay),
        "21+3": odds(three_card_hand([*seat.dealt, dealer[0]]), 9),
    }
    if dealer[0][0] == "A":
        bets["insurance"] = odds(is_natural(dealer), 2)
    return bets


def american_blackjack(shoe, seats):
    played, dealer = deal(Rules(), BASIC, shoe, seats)
    return [settle(Rules(), seat, dealer) for seat in played]


def _cards_shown(rules, played, dealer):
    """As few of the dealer's cards as settle every bet."""
    for seat in played:
        live = any(blackjack_total(hand)[0] <= 21 for hand in seat.hands)
        if live and seat.actions != "R" and not is_natural(seat.dealt):
            return dealer
    return dealer[: 1 if rules.hole_card == "peek" and not is_natural(dealer) else 2]


def log(rules, plays, rounds, seats=2, beside=False, status=""):
    """Rows of a log, with every bet at every seat."""
    rng, rows, shoe, shoes = random.Random("blackjack"), [], iter(()), 0
    for number in range(1, rounds + 1):
        if shoe.__length_hint__() <= 52 * rules.decks - rules.cut_card:
            shoe, shoes = iter(fair(rng, rules.decks)), shoes + 1
        played, dealer = deal(rules, plays, shoe, seats, beside)
        for place, seat in enumerate(played, 1):
            cells = {
                "round": number,
                "shoe": shoes,
                "seat": place,
                "player": " | ".join(map(" ".join, seat.hands)),
                "dealer": " ".join(_cards_shown(rules, played, dealer)),
                "actions": seat.actions,
                "status": status,
            }
            settled, stake = settle(rules, seat, dealer), Fraction(rng.choice(STAKES))
            for name in settled:
                rows.append(
                    bet(name, stake / 2 if name == "insurance" else stake, settled, **cells)
                )
    return rows
