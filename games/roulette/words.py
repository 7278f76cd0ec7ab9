"""A roulette table in words."""

from games.facts import any_of
from games.roulette.rules import DOUBLE_ZERO, POCKET_NAMES, Roulette
from games.wording import Statement, Wording, pay_rows

_RESULTS = {
    "straight": "one pocket",
    "split": "two neighbours on the layout",
    "street": "a row of three",
    "trio": "three neighbours, with a zero",
    "corner": "a square of four",
    "first-four": "0, 1, 2 or 3",
    "top-line": "any zero, 1, 2 or 3",
    "six-line": "two rows of three",
    "dozen": "1 to 12, 13 to 24, or 25 to 36",
    "column": "a column of twelve",
    **{name: f"any {name} number" for name in ("red", "black", "odd", "even")},
    "low": "1 to 18",
    "high": "19 to 36",
}
_ON_ZERO = {
    "lose": "A zero loses every outside bet in full.",
    "la-partage": "On a zero, bets on red, black, odd, even, low and high get half their stake "
    "back (la partage). Dozens and columns lose.",
}


def wording(table: Roulette) -> Wording:
    pockets = any_of(["1 to 36", "0", *POCKET_NAMES[DOUBLE_ZERO : len(table.pockets)]], "and")
    rules = [
        Statement(f"The wheel has {len(table.pockets)} pockets: {pockets}.", ("zeros",)),
        Statement(_ON_ZERO[table.zero_rule], ("zero_rule",)),
    ]
    return Wording(rules, pay_rows(table, _RESULTS))
