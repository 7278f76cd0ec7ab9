"""The names of what a slot's rounds are counted by, beside their wins."""

HITS, FREE_SPINS, HOLD_AND_SPIN, PICK_BONUS, RETRIGGERS = EVENTS = (
    "base spins that pay",
    "base spins that award free spins",
    "base spins that start hold-and-spin",
    "base spins that start the pick bonus",
    "free spins that retrigger",
)
"""Each is counted as its misses and its hits. The engine counts retriggers only among the free
spins that the base spin awarded, since the number of the others depends on them."""
HOLD_PRIZES, PICK_PRIZES, EXPANDING = CHOICES = (
    "prizes of hold-and-spin",
    "prizes of the pick bonus",
    "expanding symbols",
)
FEATURE_WINS = "wins of rounds with a feature"


def on_strips(free: int, name: str) -> str:
    return f"{name} in free spins" if free else name


def reel_name(free: int, reel: int, what: str = "stops") -> str:
    """
    >>> reel_name(1, 0)
    'stops of reel 1 in free spins'
    """
    return on_strips(free, f"{what} of reel {reel + 1}")
