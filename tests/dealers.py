"""Plain dealers, written from the rule sheets. They import nothing of the product.

Each plays one round from an iterator of cards such as "Ah", and returns for each seat what every
bet staked and handed back, on an initial stake of one.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations

LOST = (1, 0)


def card_name(code):
    return "A23456789TJQK"[code // 4] + "cdhs"[code % 4]


def odds(wins, pay):
    return 1, (1 + Fraction(str(pay))) * bool(wins)


def baccarat_points(hand):
    return sum("_A23456789".find(card[0]) for card in hand if card[0] not in "TJQK") % 10


def baccarat_hands(shoe):
    player, banker = [next(shoe)], [next(shoe)]
    player.append(next(shoe))
    banker.append(next(shoe))
    if baccarat_points(player) < 8 and baccarat_points(banker) < 8:
        total = baccarat_points(banker)
        hits = total <= 5
        if baccarat_points(player) <= 5:
            player.append(next(shoe))
            third = baccarat_points(player[2:])
            hits = total <= 2 or (total == 3 and third != 8)
            hits = hits or (total in (4, 5, 6) and 2 * total - 6 <= third <= 7)
        if hits:
            banker.append(next(shoe))
    return player, banker


def baccarat_bets(player, banker):
    p, b = baccarat_points(player), baccarat_points(banker)
    dealt = len(player + banker)
    natural = baccarat_points(player[:2]) >= 8 or baccarat_points(banker[:2]) >= 8
    dragon, tiger = ("A23456789TJQK".index(hand[0][0]) for hand in (player, banker))

    def bonus(lead):
        if natural:
            return (1, 1) if lead == 0 else odds(lead > 0, 1)
        return odds(lead >= 4, {9: 30, 8: 10, 7: 6, 6: 4, 5: 2}.get(lead, 1))

    return {
        "player": (1, 1) if p == b else odds(p > b, 1),
        "banker": (1, 1) if p == b else odds(b > p, 0.95),
        "tie": odds(p == b, 8),
        "player-pair": odds(player[0][0] == player[1][0], 11),
        "banker-pair": odds(banker[0][0] == banker[1][0], 11),
        "player-bonus": bonus(p - b),
        "banker-bonus": bonus(b - p),
        "big": odds(dealt > 4, 0.54),
        "small": odds(dealt == 4, 1.5),
        "dragon": (1, Fraction(1, 2)) if dragon == tiger else odds(dragon > tiger, 1),
        "tiger": (1, Fraction(1, 2)) if dragon == tiger else odds(tiger > dragon, 1),
        "dragon-tiger-tie": odds(dragon == tiger, 10),
    }


def baccarat(shoe, seats=1):
    return [baccarat_bets(*baccarat_hands(shoe))]


def roulette_bets(pocket):
    cloth = [[3 * row + column + 1 for column in range(3)] for row in range(12)]
    covers = {f"straight:{n}": [n] for n in range(37)} | {"first-four": [0, 1, 2, 3]}
    shapes = [("split", 1, 2), ("split", 2, 1), ("street", 1, 3), ("corner", 2, 2)]
    groups = [("split", [0, n]) for n in (1, 2, 3)] + [("trio", [0, 1, 2]), ("trio", [0, 2, 3])]
    for kind, high, wide in [*shapes, ("six-line", 2, 3)]:
        for top in range(13 - high):
            for left in range(4 - wide):
                rows = cloth[top : top + high]
                groups.append((kind, [n for row in rows for n in row[left : left + wide]]))
    covers |= {f"{kind}:{'-'.join(map(str, numbers))}": numbers for kind, numbers in groups}
    numbers = range(1, 37)
    red = [n for n in numbers if n % 2 == (n <= 10 or 19 <= n <= 28)]
    covers |= {"red": red, "black": [n for n in numbers if n not in red]}
    covers |= {"odd": range(1, 37, 2), "even": range(2, 37, 2)}
    covers |= {"low": range(1, 19), "high": range(19, 37)}
    for k in (1, 2, 3):
        covers[f"dozen:{k}"] = [n for n in numbers if (n + 11) // 12 == k]
        covers[f"column:{k}"] = [row[k - 1] for row in cloth]
    return {bet: odds(pocket in covered, 36 // len(covered) - 1) for bet, covered in covers.items()}


def sic_bo_bets(dice):
    total, triple = sum(dice), dice[0] == dice[1] == dice[2]
    bets = {
        "small": odds(total < 11 and not triple, 1),
        "big": odds(total > 10 and not triple, 1),
        "any-triple": odds(triple, 30),
    }
    for low, pay in zip(range(4, 11), (60, 30, 17, 12, 8, 6, 6), strict=True):
        bets |= {f"total:{n}": odds(total == n, pay) for n in (low, 21 - low)}
    for face in range(1, 7):
        shown = dice.count(face)
        bets[f"single:{face}"] = odds(shown, shown)
        bets[f"double:{face}"] = odds(shown >= 2, 10)
        bets[f"triple:{face}"] = odds(shown == 3, 180)
    for a, b in combinations(range(1, 7), 2):
        bets[f"two-dice:{a}-{b}"] = odds({a, b} <= set(dice), 5)
    return bets


def pips(card):
    return min(10, 1 + "A23456789TJQK".index(card[0]))


def blackjack_total(hand):
    total = sum(map(pips, hand))
    soft = total <= 11 and any(card[0] == "A" for card in hand)
    return total + 10 * soft, soft


def play_seat(cards, up, shoe, chart):
    """The seat's hands with their stakes, and the letters of what it did."""
    column, actions = (pips(up) - 2) % 10, []
    split = cards[0][0] == cards[1][0] and chart[f"p{pips(cards[0])}"][column] == "P"
    actions += ["P"] * split
    hands = []
    for hand in [[card] for card in cards] if split else [list(cards)]:
        stake = 1
        if split:
            hand.append(next(shoe))
        while not (split and hand[0][0] == "A") and blackjack_total(hand)[0] < 21:
            total, soft = blackjack_total(hand)
            play = chart[f"{'s' if soft else 'h'}{total}"][column]
            if play in "Dd" and len(hand) == 2:
                hand.append(next(shoe))
                actions.append("D")
                stake = 2
                break
            if play in "Sd":
                actions.append("S")
                break
            hand.append(next(shoe))
            actions.append("H")
        hands.append((hand, stake))
    return hands, actions


def blackjack_hands(shoe, seats, chart, hit_soft_17=True):
    firsts = [next(shoe) for _ in range(seats)]
    dealer = [next(shoe)]
    starts = [[card, next(shoe)] for card in firsts]
    played = [(cards, *play_seat(cards, dealer[0], shoe, chart)) for cards in starts]
    while blackjack_total(dealer)[0] < 17 or (
        hit_soft_17 and blackjack_total(dealer) == (17, True)
    ):
        dealer.append(next(shoe))
    return played, dealer


def blackjack_bets(cards, hands, dealer, takes="all"):
    theirs = blackjack_total(dealer)[0]
    dealer_natural = theirs == 21 and len(dealer) == 2
    staked, back = sum(stake for _, stake in hands), 0
    if len(hands) == 1 and blackjack_total(cards)[0] == 21:
        back = 1 if dealer_natural else Fraction(5, 2)
    elif dealer_natural:
        back = 0 if takes == "all" else staked - 1
    else:
        for hand, stake in hands:
            if (mine := blackjack_total(hand)[0]) <= 21:
                back += 2 * stake if theirs > 21 or mine > theirs else stake * (mine == theirs)
    (rank, suit), (other_rank, other_suit) = cards
    pay = 25 if suit == other_suit else 12 if (suit in "dh") == (other_suit in "dh") else 6
    bets = {"main": (staked, back), "pairs": odds(rank == other_rank, pay)}
    if dealer[0][0] == "A":
        bets["insurance"] = odds(dealer_natural, 2)
    return bets


def blackjack(shoe, seats, chart, hit_soft_17=True, takes="all"):
    played, dealer = blackjack_hands(shoe, seats, chart, hit_soft_17)
    return [blackjack_bets(cards, hands, dealer, takes) for cards, hands, _ in played]


def poker_hand(cards):
    """Its name, and its cards in the order that breaks ties."""
    tally = Counter("__23456789TJQKA".index(card[0]) for card in cards)
    order = sorted(tally, key=lambda rank: (tally[rank], rank), reverse=True)
    if order in ([14, 3, 2], [14, 5, 4, 3, 2]) and len(tally) == len(cards):
        order = [*order[1:], 1]
    straight = len(tally) == len(cards) == order[0] - order[-1] + 1
    flush = len({card[1] for card in cards}) == 1
    if straight or flush:
        return "straight" * straight + "flush" * flush, order
    groups = "".join(str(tally[rank]) for rank in order if tally[rank] > 1)
    return groups or "high", order


def three_card_value(cards):
    name, order = poker_hand(cards)
    return ["high", "2", "flush", "straight", "3", "straightflush"].index(name), order


def three_card_bets(player, dealer, plays):
    mine, theirs = three_card_value(player), three_card_value(dealer)
    if not plays:
        return {"ante": LOST, "pair-plus": LOST}
    back = 3 if theirs < (0, [12]) else 4 if mine > theirs else 2 if mine == theirs else 0
    return {
        "ante": (2, back + [0, 0, 0, 1, 4, 5][mine[0]]),
        "pair-plus": odds(mine[0], [0, 1, 4, 6, 30, 40][mine[0]]),
    }


def three_card_poker(shoe, seats=1):
    *players, dealer = ([next(shoe) for _ in range(3)] for _ in range(seats + 1))
    return [three_card_bets(p, dealer, three_card_value(p) >= (0, [12, 6, 4])) for p in players]


def stud_value(cards):
    name, order = poker_hand(cards)
    names = ["high", "2", "22", "3", "straight", "flush", "32", "4", "straightflush"]
    return names.index(name) + (name == "straightflush" and order[0] == 14), order


def stud_bets(player, dealer, raises):
    mine, theirs = stud_value(player), stud_value(dealer)
    if not raises:
        return {"ante": LOST}
    won = 4 + 2 * [1, 1, 2, 3, 4, 5, 7, 20, 50, 100][mine[0]]
    back = 4 if theirs < (0, [14, 13]) else won if mine > theirs else 3 if mine == theirs else 0
    return {"ante": (3, back)}


def stud(shoe, seats=1):
    """By the simple strategy, A-K-J-8-3."""
    *players, dealer = ([next(shoe) for _ in range(5)] for _ in range(seats + 1))
    return [stud_bets(p, dealer, stud_value(p) >= (0, [14, 13, 11, 8, 3])) for p in players]
