"""Logs of keno, video poker, prize tables, crash and the variants, by their plain dealers. Each
yields the rows of one round at a time. Nothing here imports the product."""

import random
from collections import Counter
from fractions import Fraction

from tests import dealers, logs
from tests import variant_dealers as plain


def row(rng, returned, **cells):
    stake = rng.choice(logs.STAKES)
    return {**cells, "stake": stake, "payout": logs.money(stake * Fraction(returned))}


def spaced(values):
    return " ".join(map(str, values))


def keno(
    rng, players=3, sizes=range(1, 11), draw=lambda rng, tickets: rng.sample(range(1, 81), 20)
):
    while True:
        accounts = rng.sample(range(10), players)
        tickets = {each: rng.sample(range(1, 81), rng.choice(sizes)) for each in accounts}
        drawn = draw(rng, tickets)
        yield [
            row(rng, plain.keno_pay(picks, drawn), account=who, picks=spaced(picks))
            | {"result": spaced(sorted(drawn))}
            for who, picks in tickets.items()
        ]


def fair_multiplier(rng, points):
    return plain.crash_multiplier(Fraction(rng.getrandbits(52) + 1, 1 << 52))


def crash(rng, players=3, multiplier=fair_multiplier):
    """Players cash out by hand, so the log does not show where a loser meant to."""
    while True:
        accounts = rng.sample(range(10), players)
        points = {who: Fraction(101 + int(rng.expovariate(1 / 150)), 100) for who in accounts}
        points |= {who: Fraction(rng.choice(["1.5", 5, 10])) for who in accounts if who > 6}
        reached = multiplier(rng, points)
        yield [
            row(rng, point * (point <= reached), account=who, result=f"{float(reached):.2f}x")
            | {"cash_out": logs.money(point) * (point <= reached)}
            for who, point in points.items()
        ]


def prizes(rng, way=lambda rng: rng.getrandbits(8)):
    while True:
        pay = plain.PLINKO[way(rng).bit_count()]
        yield [row(rng, pay, result=logs.money(pay))]


def video_poker(rng, game="video-poker", redraws=lambda rng, pay: False):
    """The player keeps wild cards and pairs, or else high cards, and sometimes just one card."""
    deck = [plain.video_card(code) for code in range(52 + (game == "joker-poker"))]
    wild = plain.VIDEO_POKER[game][0]
    while True:
        dealt = rng.sample(deck, 5)
        ranks = Counter(card[0] for card in dealt)
        held = [card for card in dealt if ranks[card[0]] > 1 or card[0] == wild]
        held = (held or [card for card in dealt if card[0] in "JQKA"])[: rng.choice([1, 5, 5, 5])]
        while True:
            final = held + rng.sample([card for card in deck if card not in dealt], 5 - len(held))
            if not redraws(rng, pay := plain.video_poker_pay(game, final)):
                break
        cells = {"dealt": dealt, "held": held, "final": sorted(final)}
        yield [row(rng, pay, **{k: spaced(v).replace("**", "Joker") for k, v in cells.items()})]


def three_card_bonus(rng):
    while True:
        cards = rng.sample(logs.DECK, 6)
        hand, dealer = cards[:3], cards[3:]
        plays = dealers.three_card_value(hand) >= (0, [14])
        shown = {"player": spaced(hand), "dealer": spaced(dealer), "actions": "FP"[plays]}
        settled = plain.three_card_bonus_bets(hand, dealer, plays)
        yield [logs.bet(name, rng.choice(logs.STAKES), settled, **shown) for name in settled]


def even_money_baccarat(rng, ez):
    while True:
        cards = rng.sample(logs.DECK * 8, 6)
        player, banker = dealers.baccarat_hands(iter(cards))
        (settled,) = plain.baccarat_with_even_money(iter(cards), ez)
        yield [logs.bet("banker", 10, settled, player=spaced(player), banker=spaced(banker))]


def french_roulette(rng):
    while True:
        pocket = rng.randrange(37)
        yield logs.some(
            rng, plain.french_roulette_bets(pocket), ["red", "low", "dozen:1"], result=pocket
        )


def log(dealer, rounds, seed=1, **how):
    played = dealer(random.Random(f"{dealer.__name__} {seed}"), **how)
    return [
        {"round": number, **each}
        for number, rows in zip(range(1, rounds + 1), played, strict=False)
        for each in rows
    ]
