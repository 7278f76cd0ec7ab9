"""A video poker table in words."""

from games.cards import RANKS
from games.facts import any_of
from games.videopoker.hands import EVERY_RANK, PLURALS, PayingHand
from games.videopoker.rules import VideoPoker
from games.wording import Pay, Statement, Wording, for_one

_DECKS = {
    "none": "One deck of 52 cards is shuffled for every hand. No card is wild.",
    "deuces": "One deck of 52 cards is shuffled for every hand. The four twos are wild.",
    "joker": "One deck of 52 cards and a joker is shuffled for every hand. The joker is wild.",
}


def wording(table: VideoPoker) -> Wording:
    rules = [
        Statement(_DECKS[table.wild], ("wild",)),
        Statement(
            "Five cards are dealt. The player holds any of them, and the others are replaced from "
            "the rest of the deck."
        ),
        Statement(
            "The final cards get the highest pay of any hand that they make. Among fours or fives "
            "of a kind, only the line that names them most narrowly counts."
        ),
    ]
    pays = [
        Pay(
            "hand",
            _in_words(hand, table.wild != "none"),
            for_one(hand.pays),
            (f"pays.{hand.name}",),
        )
        for hand in sorted(table.hands, key=lambda hand: hand.pays)[::-1]
    ]
    return Wording(rules, pays)


def _in_words(hand: PayingHand, wilds: bool) -> str:
    if hand.kind == "pair":
        return "any pair" if hand.name == "pair" else f"a pair of {hand.name.replace('-', ' ')}"
    words = hand.kind.replace("-", " ")
    if hand.kind == "royal-flush" and wilds:
        return f"{words}, with no wild card"
    if hand.kind != "four-deuces" and hand.ranks != EVERY_RANK:
        words = f"{words.split()[0]} {any_of([PLURALS[rank] for rank in sorted(hand.ranks)])}"
    if hand.kickers != EVERY_RANK:
        words += f", with a fifth card of {any_of([RANKS[rank] for rank in sorted(hand.kickers)])}"
    return words
