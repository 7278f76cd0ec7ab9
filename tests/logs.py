"""Game logs, written by the plain dealers. Nothing here imports the product."""

import csv
import json
import math
import random
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from tests import dealers

DECK = [dealers.card_name(code) for code in range(52)]
START = datetime(2024, 1, 1)
STAKES = (1, 1, 2, 5, 5, 10, 20, 25, 100, 500)
_THEORY = json.loads((Path(__file__).parent / "data/theory.json").read_text())
CHART = _THEORY["blackjack"]["main"]["chart"]
TIMID = {hand: row.replace("D", "H").replace("d", "S") for hand, row in CHART.items()}
TIMID |= {f"h{total}": "S" * 10 for total in range(12, 17)}
ROULETTE = [dealers.roulette_bets(pocket) for pocket in range(37)]
PRIZES = {5: 5000, 6: 10_000, 7: 50_000}


def money(amount):
    return f"{Decimal(amount.numerator) / amount.denominator:f}"


def bet(name, stake, settled, **more):
    return {**more, "bet": name, "stake": money(stake), "payout": money(stake * settled[name][1])}


def some(rng, settled, names=None, **more):
    chosen = rng.sample(names or list(settled), rng.randint(1, 3))
    return [bet(name, rng.choice(STAKES), settled, **more) for name in chosen]


def fair(rng, decks):
    cards = DECK * decks
    rng.shuffle(cards)
    return cards


def roulette(rng, spin=lambda rng: rng.randrange(37)):
    names = list(ROULETTE[0])
    while True:
        pocket = spin(rng)
        yield some(rng, ROULETTE[pocket], names, result=pocket)


def sic_bo(rng, arrange=list):
    while True:
        dice = arrange(rng.choices(range(1, 7), k=3))
        yield some(rng, dealers.sic_bo_bets(dice), result=" ".join(map(str, dice)))


def baccarat(rng, shuffle=fair, per_shoe=60, skip=0.0):
    sides = [name for name in dealers.baccarat_bets(DECK[:2], DECK[2:4]) if "-" in name]
    sides += ["big", "small", "dragon", "tiger"]
    for number in range(1, 10**9):
        shoe = iter(shuffle(rng, 8))
        for _ in range(per_shoe):
            player, banker = dealers.baccarat_hands(shoe)
            if rng.random() < skip:
                continue
            settled = dealers.baccarat_bets(player, banker)
            deal = {"shoe": number, "player": " ".join(player), "banker": " ".join(banker)}
            main = bet(
                rng.choice(["banker", "banker", "player"]), rng.choice(STAKES), settled, **deal
            )
            yield [main, *some(rng, settled, sides, **deal)[1:]]


def blackjack(rng, shuffle=fair, seats=3, cut=300, takes="all"):
    """Some players are timid, some insure, and the dealer draws only when it settles something."""
    for number in range(1, 10**9):
        shoe = iter(cards := shuffle(rng, 8))
        while len(cards) - shoe.__length_hint__() < cut:
            chart = CHART if rng.random() < 0.7 else TIMID
            played, dealer = dealers.blackjack_hands(shoe, seats, chart)
            live = [
                h for _, hands, _ in played for h, _ in hands if dealers.blackjack_total(h)[0] < 22
            ]
            shown = dealer if live else dealer[:2]
            rows = []
            for seat, (first, hands, actions) in enumerate(played, 1):
                settled, stake = (
                    dealers.blackjack_bets(first, hands, dealer, takes),
                    rng.choice(STAKES),
                )
                deal = {
                    "shoe": number,
                    "seat": seat,
                    "player": " | ".join(" ".join(hand) for hand, _ in hands),
                    "dealer": " ".join(shown),
                    "actions": "".join(actions),
                    "status": "disconnected" if chart is CHART and rng.random() < 0.5 else "",
                }
                rows.append(bet("main", stake, settled, **deal))
                if rng.random() < 0.3:
                    rows.append(bet("pairs", rng.choice(STAKES), settled, **deal))
                if "insurance" in settled and rng.random() < 0.5:
                    rows.append(bet("insurance", Fraction(stake, 2), settled, **deal))
            yield rows


def _poker_hands(rng, size, seats):
    cards = rng.sample(DECK, size * (seats + 1))
    return [cards[at : at + size] for at in range(0, len(cards), size)]


def three_card_poker(rng, seats=2, deal=_poker_hands):
    """Players fold too much, and the dealer's cards stay hidden when all have folded."""
    while True:
        *players, dealer = deal(rng, 3, seats)
        plays = [dealers.three_card_value(hand) >= (0, [rng.choice([12, 14])]) for hand in players]
        rows = []
        for seat, (hand, play) in enumerate(zip(players, plays, strict=True), 1):
            settled = dealers.three_card_bets(hand, dealer, play)
            shown = {
                "seat": seat,
                "player": " ".join(sorted(hand)),
                "actions": ("fold", "play")[play],
            }
            shown["dealer"] = " ".join(sorted(dealer)) * any(plays)
            names = ["ante", "pair-plus"][: rng.randint(1, 2)]
            rows += [bet(name, rng.choice(STAKES), settled, **shown) for name in names]
        yield rows


def stud(rng, up_card=True, deal=_poker_hands):
    """The player heeds the dealer's first card, which may be all that a fold shows."""
    meter, reserve = 1_000_000, 12_345
    while True:
        hand, dealer = deal(rng, 5, 1)
        rank = dealers.stud_value(hand)[0]
        raises = rank >= (2 if dealer[0][0] in "AKQ" else 1)
        shown = {"player": " ".join(hand), "dealer": " ".join(dealer[: 5 if raises else up_card])}
        shown |= {"actions": ("fold", "play")[raises], "meter": money(Fraction(meter, 100))}
        rows = [bet("ante", rng.choice(STAKES), dealers.stud_bets(hand, dealer, raises), **shown)]
        if rank > 7 or rng.random() < 0.8:
            meter, reserve = meter + 60, reserve + 30
            prize = {8: meter // 10, 9: meter}.get(rank, PRIZES.get(rank, 0))
            meter -= prize
            if rank == 9:
                meter, reserve = reserve, 0
            rows.append(bet("jackpot", 1, {"jackpot": (1, Fraction(prize, 100))}, **shown))
        yield rows


DEALERS = {
    "baccarat": baccarat,
    "blackjack": blackjack,
    "roulette": roulette,
    "sic-bo": sic_bo,
    "three-card-poker": three_card_poker,
    "caribbean-stud": stud,
    "five-card-stud": stud,
}


def log(game, rounds, seed=1, days=40, **how):
    rng, rows = random.Random(f"{game} {seed}"), []
    for number, bets in zip(range(rounds), DEALERS[game](rng, **how), strict=False):
        time = str(START + timedelta(seconds=math.floor(number * days * 86_400 / rounds)))
        for row in bets:
            channel = rng.choice(("web", "app"))
            rows.append({"round": 1001 + number, "time": time, **row, "channel": channel})
    return rows


def write(path, rows, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        names = list(dict.fromkeys(name for row in rows for name in row))
        writer = csv.DictWriter(file, names, delimiter=delimiter, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return path
