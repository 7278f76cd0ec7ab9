"""The hands that a video poker table can pay, from the names of its keys."""

import re
from dataclasses import dataclass
from fractions import Fraction

from games.cards import RANKS

KINDS = {
    "pair": "1P",
    "two-pair": "2P",
    "three-of-a-kind": "3K",
    "straight": "St",
    "flush": "Fl",
    "full-house": "FH",
    "four-of-a-kind": "4K",
    "straight-flush": "SF",
    "five-of-a-kind": "5K",
    "wild-royal-flush": "WR",
    "four-deuces": "4D",
    "royal-flush": "RF",
}
"""From the lowest, each with its label in a chart."""
PLURALS = (
    *("aces", "twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens"),
    *("jacks", "queens", "kings"),
)
EVERY_RANK = frozenset(range(len(RANKS)))
DEUCE = RANKS.index("2")

_SPAN = r"(?:10|[2-9TJQKA])(?:-(?:10|[2-9TJQKA]))?"
_BY_RANK = re.compile(rf"(four|five)-(deuces|{_SPAN})(?:-with-({_SPAN}))?")


@dataclass(frozen=True)
class PayingHand:
    name: str
    kind: str
    pays: Fraction
    ranks: frozenset[int] = EVERY_RANK
    """Of a pair, or of four or five of a kind."""
    kickers: frozenset[int] = EVERY_RANK
    """Of the fifth card, beside four of a kind."""

    @property
    def cases(self) -> frozenset[tuple[int, int]]:
        """Each rank with each kicker."""
        return frozenset((a, b) for a in self.ranks for b in self.kickers if a != b)

    @property
    def label(self) -> str:
        if _BY_RANK.fullmatch(self.name) and self.name != self.kind:
            short = self.name.replace("four-", "4:").replace("five-", "5:").replace("deuces", "D")
            return short.replace("-with-", "+")
        return KINDS[self.kind]


def hand_named(name: str, pays: Fraction) -> PayingHand | None:
    """
    >>> hand = hand_named("four-2-4-with-A-4", Fraction(160))
    >>> hand.kind, sorted(hand.ranks), sorted(hand.kickers)
    ('four-of-a-kind', [1, 2, 3], [0, 1, 2, 3])
    """
    if name in KINDS:
        ranks = frozenset({DEUCE}) if name == "four-deuces" else EVERY_RANK
        return PayingHand(name, name, pays, ranks)
    if (lowest := name.removesuffix("-or-better")) != name and lowest in PLURALS:
        return PayingHand(name, "pair", pays, _span(f"{RANKS[PLURALS.index(lowest)]}-A"))
    if not (found := _BY_RANK.fullmatch(name)):
        return None
    count, span, kicker = found.groups()
    if count == "five" and (kicker or span == "deuces"):
        return None
    kind = "four-deuces" if span == "deuces" else f"{count}-of-a-kind"
    ranks = _span("2" if span == "deuces" else span)
    hand = PayingHand(name, kind, pays, ranks, _span(kicker) if kicker else EVERY_RANK)
    return hand if hand.cases else None


def _span(text: str) -> frozenset[int]:
    """An ace is low at the start and high at the end."""
    low, _, high = text.replace("10", "T").partition("-")
    if high in ("", low):
        return frozenset({RANKS.index(low)})
    stop = len(RANKS) if high == "A" else RANKS.index(high)
    return frozenset(rank % len(RANKS) for rank in range(RANKS.index(low), stop + 1))
