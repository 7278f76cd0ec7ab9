"""A crash table in words."""

from games.crash.rules import MAIN, Crash
from games.numbers import spell_amount
from games.wording import Pay, Statement, Wording


def wording(table: Crash) -> Wording:
    rules = [
        Statement(
            f"Each round's multiplier is {spell_amount(table.rtp)} divided by a uniform random "
            "number above 0 and up to 1. It is rounded down to hundredths, and is at least 1.",
            ("rtp",),
        ),
        Statement(
            f"The multiplier is capped at {spell_amount(table.max_multiplier, ',')}.",
            ("max_multiplier",),
        ),
        Statement(
            "A bet names the point at which it cashes out. If that is not reached, it loses."
        ),
    ]
    return Wording(
        rules, [Pay(MAIN, "the multiplier reaches the bet's point", "that point, for 1")]
    )
