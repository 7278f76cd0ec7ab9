"""A Three Card Poker table in words."""

from games.threecard.rules import SIX_CARDS, ThreeCardPoker
from games.wording import Statement, Wording, count_of, pay_rows

_RESULTS = {"ante": "a win, on the ante", "play": "a win, on the play stake"}


def wording(table: ThreeCardPoker) -> Wording:
    rules = [
        Statement(
            f"One deck is shuffled for every round, and dealt to {count_of(table.seats, 'seat')} "
            "and the dealer. Each gets three cards.",
            ("decks", "seats"),
        ),
        Statement(
            "From the top, the hands are straight flush, three of a kind, straight, flush, pair "
            "and high card. An ace plays high or low."
        ),
        Statement(
            "The player folds, or plays for a stake equal to the ante. The dealer needs "
            "queen-high. If the dealer falls short, the ante wins and the play stake is returned. "
            "Otherwise the higher hand wins both, and a tie returns both."
        ),
        Statement(
            "A hand that plays gets any ante bonus, whatever the dealer holds. A fold forfeits "
            "Pair Plus."
        ),
    ]
    if "mini-royal" in table.hands:
        rules.append(Statement("A mini royal is A-K-Q of one suit."))
    if table.has_bonus and table.offers(SIX_CARDS):
        text = (
            "The six-card bonus is on the best five of the player's and the dealer's cards. A fold "
            "does not forfeit it."
        )
        rules.append(Statement(text))
    rows = [
        row._replace(bet="ante", result=row.result if row.bet == "play" else f"{row.result}, bonus")
        if row.bet in ("play", "ante-bonus")
        else row
        for row in pay_rows(table, _RESULTS)
    ]
    return Wording(rules, sorted(rows, key=lambda row: row.bet))
