"""Scripts for the rounds that reach each rule of blackjack."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from games.blackjack import play
from games.blackjack.one_round import allowed, end_of, hard_and_ace
from games.blackjack.rules import BLACKJACK, BUST, DEALER_ENDS, Blackjack
from games.cards import DECK, RANKS
from games.forcing.chooser import Chooser

Cards = tuple[int, ...]
VALUES = range(0, 40, 4)
"""A card of each value, from the ace to the ten."""
_ACE, _TEN, _EIGHT = VALUES[0], VALUES[-1], VALUES[7]
MOST_CARDS = 9
_TRIES = 200


class Script(NamedTuple):
    """What runs out is made up: cards at random, and then the player stands."""

    player: Cards
    dealer: Cards
    letters: str = ""
    suits_count: bool = False


def hands_by_state(
    table: Blackjack, starts: Sequence[Cards], draws: Callable[[Cards], bool]
) -> list[Cards]:
    """A hand for each total, softness and number of cards that drawing can reach."""
    found, hands = set[tuple[int, bool, int]](), list(starts)
    for hand in hands:
        for card in VALUES if draws(hand) and len(hand) < MOST_CARDS else ():
            longer = (*hand, card)
            state = (*hard_and_ace(longer), len(longer))
            if state not in found and longer.count(card) <= min(4 * table.decks, 5):
                found.add(state)
                hands.append(longer)
    return hands


def dealers_hands(table: Blackjack) -> list[Cards]:
    twos = list(product(VALUES, repeat=2))
    return hands_by_state(table, twos, lambda hand: play.dealer_hits(table, *hard_and_ace(hand)))


def players_hands(table: Blackjack) -> list[Cards]:
    twos = list(combinations_with_replacement(VALUES, 2))
    return hands_by_state(table, twos, lambda hand: "H" in allowed(table, hand, 1))


def _short_hands(table: Blackjack) -> dict[int, list[Cards]]:
    """The dealer's finished hands of two or three cards, by how they end."""
    hands = [
        e
        for e in dealers_hands(table)
        if len(e) <= 3 and not play.dealer_hits(table, *hard_and_ace(e))
    ]
    return {end: [hand for hand in hands if end_of(hand, False) == end] for end in DEALER_ENDS}


def scripts(table: Blackjack, chooser: Chooser) -> Iterator[Script]:
    dealers, players, short = dealers_hands(table), players_hands(table), _short_hands(table)
    yield from _openings()
    for two, up in product([*players[:55], (_TEN, _TEN + 4)], VALUES):
        for letter, hole in product(allowed(table, two, 1), (VALUES[5], VALUES[8], _TEN, _ACE)):
            yield Script(two, (up, hole), letter)
    for hand, card in product(dealers, VALUES):
        stands = not play.dealer_hits(table, *hard_and_ace(hand))
        # Against 17 to 20, a dealer's wrong total changes the payout as well as the cards used.
        yield Script((_TEN, VALUES[6 + card // 4 % 4]), hand if stands else (*hand, card))
    for hand, end in product(players, DEALER_ENDS):
        yield Script(hand, chooser.one_of(short[end]), "H" * (len(hand) - 2))
    for hand, card in product(players, VALUES):
        letters = "H" * (len(hand) - 2)
        yield Script((*hand, card), chooser.one_of(short[18 + card // 4 % 5]), f"{letters}H")
        if "D" in allowed(table, hand, 1):
            yield from (Script((*hand, card), chooser.one_of(e), "D") for e in short.values())
    for end in DEALER_ENDS:
        yield from (Script((_TEN, VALUES[5]), dealer, "R") for dealer in short[end][:20])
    yield from splits(table, chooser)


def _openings() -> Iterator[Script]:
    """Every three ranks in each pattern of suits that a side bet can tell apart."""
    patterns = (0, 0, 0), (0, 0, 1), (0, 3, 0), (0, 1, 1), (0, 2, 3)
    for number, ranks in enumerate(product(range(len(RANKS)), repeat=3)):
        for pattern, turn in product(patterns, range(4) if len({*ranks}) == 1 else [number % 4]):
            one, two, up = (4 * r + (s ^ turn) for r, s in zip(ranks, pattern, strict=True))
            yield Script((one, two), (up,), suits_count=True)


def splits(table: Blackjack, chooser: Chooser) -> Iterator[Script]:
    """Every pair, and every mix of hands that win, tie, lose and bust, doubled or not."""
    dealers = _short_hands(table)

    def script(pair: int, rests: Sequence[Cards], letters: str, dealer: int) -> Script:
        """`rests` are each hand's cards after its first. Every resplit is of the first hand."""
        resplits = len(rests) - 2
        cards = [pair] * resplits + [card for rest in rests for card in rest]
        if table.split_cards == "at-once":
            firsts = [pair] * resplits + [rests[0][0]]
            cards = [c for n, rest in enumerate(rests[:0:-1]) for c in (firsts[n], rest[0])]
            cards += [card for rest in rests for card in rest[1:]]
        own = chooser.one_of(dealers[dealer])
        return Script((pair, pair, *cards), own, "P" * (resplits + 1) + letters)

    def played(pair: int, wanted: Sequence[int], doubled: bool) -> tuple[Cards, str] | None:
        for _ in range(_TRIES):
            rest = tuple(chooser.one_of(VALUES) for _ in range(1 + (doubled or chooser.below(2))))
            choices = allowed(table, (pair, rest[0]), table.split_hands)
            letters = "D" if doubled else "H" * (len(rest) - 1)
            if (end := end_of((pair, *rest), True)) in wanted and letters in choices:
                return rest, letters + ("S" if end < 21 and not doubled else "")
        return None

    for pair, dealer in product(range(0, DECK, 4), DEALER_ENDS):
        for count, card in product(range(2, table.split_hands + 1), VALUES):
            yield script(pair, [(card,)] * 2 + [(_EIGHT,)] * (count - 2), "", dealer)
    stakes = (False, True) if table.double_after_split else (False,)
    for count, dealer in product(range(2, table.split_hands + 1), DEALER_ENDS):
        rival = min(dealer, 19) if dealer >= BUST else dealer
        fates = [range(rival + 1, 22), [rival], range(4, rival), [BUST]]
        hands = [(ends, doubled) for ends in fates if ends for doubled in stakes]
        if count > 2 and dealer not in (19, BUST, BLACKJACK):
            continue
        for seat in [*combinations_with_replacement(hands, count)] * (6 if count == 2 else 2):
            pair = chooser.one_of(VALUES[1:8])
            plays = [*filter(None, (played(pair, *hand) for hand in chooser.shuffled(seat)))]
            if len(plays) == count:
                rests, letters = zip(*plays, strict=True)
                yield script(pair, rests, "".join(letters), dealer)
