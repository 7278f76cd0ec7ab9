"""A Stud table in words."""

from games.numbers import spell_amount
from games.stud.rules import HANDS, Stud
from games.wording import Pay, Statement, Wording, count_of, to_one


def wording(table: Stud) -> Wording:
    pays, terms = table.pays, table.jackpot
    stake = terms.to_meter + terms.to_reserve + terms.to_house
    rules = [
        Statement(
            f"One deck is shuffled for every round, and dealt to {count_of(table.seats, 'seat')} "
            "and the dealer. Each gets five cards, and one of the dealer's is shown.",
            ("decks", "seats"),
        ),
        Statement(
            "The player folds, or raises twice the ante. The dealer needs ace-king. If the dealer "
            "falls short, the ante wins and the raise is returned. Otherwise the higher hand wins "
            "both, and a tie returns both."
        ),
    ]
    jackpot = [
        Statement(
            f"A jackpot stake is {spell_amount(stake)}, and is not returned. Of it, "
            f"{spell_amount(terms.to_meter)} goes to the meter, {spell_amount(terms.to_reserve)} "
            f"to the reserve and {spell_amount(terms.to_house)} to the house.",
            ("jackpot.to_meter", "jackpot.to_reserve", "jackpot.to_house"),
        ),
        Statement(
            f"The house seeds the meter once, with {spell_amount(terms.seed, ',')}. Prizes come "
            "off the meter, and after a royal flush the reserve moves to it.",
            ("jackpot.seed",),
        ),
    ]
    rows = [Pay("ante", "a win, on the ante", to_one(pays["ante"]), ("pays.ante",))]
    for hand in HANDS:
        result = f"a win with {hand.replace('-', ' ')}, on the raise"
        rows.append(Pay("ante", result, to_one(pays[hand]), (f"pays.{hand}",)))
    for key, pay in pays.items():
        if (hand := key.removeprefix("jackpot.")) != key:
            rows.append(Pay("jackpot", hand.replace("-", " "), spell_amount(pay), (f"pays.{key}",)))
    for hand in ("straight_flush", "royal_flush"):
        share = f"{spell_amount(100 * getattr(terms, f'{hand}_share'))}% of the meter"
        rows.append(Pay("jackpot", hand.replace("_", " "), share, (f"jackpot.{hand}_share",)))
    return Wording(rules + (jackpot if table.offers("jackpot") else []), rows)
