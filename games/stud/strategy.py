"""The form in which theory hands its decisions to the engine.

`decisions` holds FOLD, RAISE or BY_SUITS for each kind of hand and each rank of the dealer's card.
A kind is twice the place of the ranks in `combinations_with_replacement`, plus one for a flush.
Where suits matter, `raises` lists in order the situations in which to raise.
"""

from rng.arrays import Array
from rng.jit import kernel

FOLD, RAISE, BY_SUITS = 0, 1, 2


@kernel
def situation(suits: Array, shown_rank: int, shown_suit: int) -> int:
    """One number for all deals that differ only in the names of the suits.

    `suits` has a bit for each rank that the player holds in each suit.
    """
    a, b, c = suits[(shown_suit + 1) % 4], suits[(shown_suit + 2) % 4], suits[(shown_suit + 3) % 4]
    low, high = min(a, b, c), max(a, b, c)
    others = low << 26 | (a + b + c - low - high) << 13 | high
    return int(shown_rank << 52 | suits[shown_suit] << 39 | others)
