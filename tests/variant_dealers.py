"""Plain dealers for the variants, and for keno, video poker, prize tables and crash. As those of
`tests.dealers`, they import nothing of the product."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement

from tests import dealers
from tests.dealers import odds

KENO = {
    1: [0, Fraction("3.7")],
    2: [0, 1, 9],
    3: [0, 0, 2, 46],
    4: [0, 0, 2, 5, 91],
    5: [0, 0, 0, 3, 12, 820],
    6: [0, 0, 0, 3, 4, 68, 1600],
    7: [0, 0, 0, 1, 2, 21, 400, 7000],
    8: [0, 0, 0, 0, 2, 12, 100, 1600, 10000],
    9: [0, 0, 0, 0, 1, 6, 44, 335, 4700, 10000],
    10: [0, 0, 0, 0, 0, 5, 24, 140, 1000, 4500, 10000],
}
PLINKO = [Fraction(pay) for pay in ("5.6", "2.1", "1.1", "1", "0.5", "1", "1.1", "2.1", "5.6")]
_JACKS = {"royal": 800, "straightflush": 50, "4": 25, "32": 9, "flush": 6, "straight": 4, "3": 3}
_JACKS |= {"22": 2, **dict.fromkeys(("2J", "2Q", "2K", "2A"), 1)}
_WILD = {"royal": 800, "5": 200, "wild royal": 100, "straightflush": 50, "4": 20, "32": 7}
VIDEO_POKER = {
    "video-poker": ("", _JACKS),
    "bonus-poker": ("", _JACKS | {"32": 8, "flush": 5, "4A": 80, "42": 40, "43": 40, "44": 40}),
    "double-double-bonus": (
        "",
        _JACKS
        | {"22": 1, "4": 50, "4A": 160, **{f"4A{kicker}": 400 for kicker in "234"}}
        | {f"4{rank}": 80 for rank in "234"}
        | {f"4{rank}{kicker}": 160 for rank in "234" for kicker in "A234"},
    ),
    "deuces-wild": (
        "2",
        {"royal": 800, "deuces": 200, "wild royal": 25, "5": 15, "straightflush": 9, "4": 5}
        | {"32": 3, "flush": 2, "straight": 2, "3": 1},
    ),
    "joker-poker": ("*", _WILD | {"flush": 5, "straight": 3, "3": 2, "22": 1, "2K": 1, "2A": 1}),
}


def baccarat_with_even_money(shoe, ez):
    player, banker = dealers.baccarat_hands(shoe)
    p, b = dealers.baccarat_points(player), dealers.baccarat_points(banker)
    bets = dealers.baccarat_bets(player, banker)
    if not ez:
        won = {"banker": odds(True, 0.5 if b == 6 else 1)} if b > p else {}
        return [bets | won | {"super-6": odds(b == 6 > p, 15)}]
    dragon = b == 7 > p and len(banker) == 3
    won = {"banker": odds(True, 0 if dragon else 1)} if b > p else {}
    panda = p == 8 > b and len(player) == 3
    return [bets | won | {"dragon-7": odds(dragon, 40), "panda-8": odds(panda, 25)}]


@cache
def french_roulette_bets(pocket):
    halves = dict.fromkeys(("red", "black", "odd", "even", "low", "high"), (1, Fraction(1, 2)))
    return dealers.roulette_bets(pocket) | (halves if pocket == 0 else {})


@cache
def american_roulette_bets(pocket):
    """00 is pocket 37."""
    bets = dealers.roulette_bets(pocket)
    for gone in ("first-four", "split:0-3", "trio:0-2-3"):
        del bets[gone]
    more = ["straight:00", "split:0-00", "split:00-2", "split:00-3", "trio:0-00-2", "trio:00-2-3"]
    name = "00" if pocket == 37 else str(pocket)
    for bet in more:
        covered = bet.partition(":")[2].split("-")
        bets[bet] = odds(name in covered, 36 // len(covered) - 1)
    return bets | {"top-line": odds(pocket in (0, 37, 1, 2, 3), 6)}


def three_card_bonus_bets(player, dealer, plays):
    bets = dealers.three_card_bets(player, dealer, plays)
    if plays and dealers.poker_hand(player) == ("straightflush", [14, 13, 12]):
        bets["pair-plus"] = odds(True, 100)
    if plays and dealers.poker_hand(player)[0] == "flush":
        bets["pair-plus"] = odds(True, 3)
    best = max(dealers.stud_value(five)[0] for five in combinations(player + dealer, 5))
    pays = [0, 0, 0, 5, 10, 15, 25, 50, 200, 1000][best]
    return bets | {"six-card-bonus": odds(pays, pays)}


def three_card_bonus(shoe, seats=1):
    *players, dealer = ([next(shoe) for _ in range(3)] for _ in range(seats + 1))
    return [
        three_card_bonus_bets(p, dealer, dealers.three_card_value(p) >= (0, [12, 6, 4]))
        for p in players
    ]


def keno_pay(picks, drawn):
    return KENO[len(picks)][len(set(picks) & set(drawn))]


def keno(draw, seats=1):
    drawn = [next(draw) + 1 for _ in range(20)]
    return [{f"pick:{n}": (1, keno_pay(range(1, n + 1), drawn)) for n in KENO}]


def plinko(draw, seats=1):
    """Its 256 ways down the pegs, from the lowest pay, share the words equally."""
    ways = sorted(PLINKO[path.bit_count()] for path in range(256))
    return [{"spin": (1, ways[next(draw) >> 24])}]


def crash_multiplier(u, rtp=Fraction("0.99"), cap=10_000):
    return min(cap, max(1, Fraction(math.floor(100 * rtp / u), 100)))


def crash(draw, seats=1):
    reached = crash_multiplier(Fraction((next(draw) << 28) + next(draw) + 1, 1 << 56))
    points = {f"cash-out:{point}": Fraction(str(point)) for point in (1.01, 1.5, 5, 10, 100, 1000)}
    return [{bet: (1, at * (reached >= at)) for bet, at in (points | {"cash-out": 2}).items()}]


def video_card(code):
    return "**" if code == 52 else dealers.card_name(code)


def video_poker_pay(game, cards):
    """Tries every rank for each wild card, in the suit of the first plain one."""
    wild, pays = VIDEO_POKER[game]
    plain = [card for card in cards if card[0] != wild]
    best = pays["deuces"] if len(plain) == 1 else 0
    for ranks in combinations_with_replacement("23456789TJQKA", 5 - len(plain)):
        hand = plain + [rank + plain[0][1] for rank in ranks]
        name, order = dealers.poker_hand(hand)
        if name == "straightflush" and order[0] == 14:
            name = "wild royal" if ranks else "royal"
        (first, _), *rest = Counter(card[0] for card in hand).most_common()
        groups = "".join(str(n) for _, n in Counter(c[0] for c in hand).most_common() if n > 1)
        best = max(best, pays.get(name, 0), pays.get(groups, 0))
        if groups in ("2", "4") and (groups == "4" or first in "JQKA"):
            kicker = rest[0][0] if groups == "4" else ""
            best = max(best, pays.get(groups + first + kicker, 0), pays.get(groups + first, 0))
    return best


def video_poker(draw, game, holds):
    """`holds` has five bits for each deal, in colexicographic order."""
    dealt, stock = ([next(draw) for _ in range(5)] for _ in range(2))
    rising = sorted(dealt)
    hold = holds[sum(math.comb(card, n) for n, card in enumerate(rising, 1))]
    final = [card if hold >> rising.index(card) & 1 else stock.pop(0) for card in dealt]
    return [{"hand": (1, video_poker_pay(game, list(map(video_card, final))))}]
