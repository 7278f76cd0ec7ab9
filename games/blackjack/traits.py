"""The traits of a round of blackjack, and the rules that they cover."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from games.blackjack import play
from games.blackjack.cases import MOST_CARDS, VALUES, dealers_hands, players_hands
from games.blackjack.one_round import POINTS, allowed, end_of, hard_and_ace, total_of
from games.blackjack.rules import (
    BLACKJACK,
    BUST,
    DEALER_ENDS,
    NEXT_HAND,
    PAIRS,
    POKER_HANDS,
    Blackjack,
)
from games.cards import DECK, RANKS
from games.forcing.traits import Rule, Subject, Trait, stands_or_draws
from games.referee import Side

_VERBS = {"S": "stands on", "H": "hits", "D": "doubles on", "P": "splits", "R": "surrenders"}
_DOES = {"D": "doubles", "P": "splits", "R": "surrenders", "H": "hits"}
_DEALER = stands_or_draws("the dealer stands on {}", "the dealer draws on {}")
_DEALER_CARD = Subject("the dealer draws {} to {}", False)
_DEALER_END, _DEALER_SIZE = Subject("the dealer has {}"), Subject("the dealer holds {} cards")
_SHOWN, _FIRST = Subject("the dealer shows {}"), Subject("the player {} {} against {}", False)
_DEALT, _ACTS = Subject("the player is dealt {}"), Subject("the player {}")
_TAKES, _DOUBLES = Subject("the player draws {} to {}"), Subject("the player doubles on {}")
_HAND, _SIZE = Subject("a hand has {}"), Subject("a hand of {} cards has not bust")
_SPLIT_HAND, _SHOWDOWN = Subject("a split hand has {}"), Subject("{} meets the dealer's {}", False)
_SPLITS, _HANDS = Subject("the rank {} is split"), Subject("the player has {} hands")
_SPLIT_TO = Subject("the rank {} is split to {} hands", False)
_DOUBLED = Subject("the number of doubled hands is {}")
_TWO_ACES, _TIE = Subject("a hand holds two aces or more"), Subject("a hand ties with the dealer")
_PAIR, _POKER = Subject("the pair is {}"), Subject("the first three cards make {}")
_TWO_OF_THREE = Subject("just two of the first three cards have one rank")
_LOW_ACE = Subject("the dealer holds an ace that counts 1")
_FIRST_RANKS = Subject("the first three ranks are {}")


def _total(hand: Sequence[int]) -> str:
    total = total_of(hand)
    return f"{'soft' if total > hard_and_ace(hand)[0] else 'hard'} {total}"


def _value(card: int) -> str:
    return "an ace" if POINTS[card] == 1 else f"{'an' if POINTS[card] == 8 else 'a'} {POINTS[card]}"


def _end(end: int) -> str | int:
    return {BUST: "bust", BLACKJACK: "blackjack"}.get(end, end)


def _first(letter: str, two: Sequence[int], up: int) -> Trait:
    hand = "-".join(RANKS[POINTS[card] - 1] for card in sorted(two))
    return _FIRST(_VERBS[letter], hand, _value(up))


def rules(table: Blackjack) -> Iterator[Rule]:
    def listed(title: str, traits: Iterator[Trait]) -> Rule:
        return Rule(title, sorted({*traits}, key=lambda trait: (len(str(trait)), str(trait))))

    players, dealers = players_hands(table), dealers_hands(table)
    draws = {hand: play.dealer_hits(table, *hard_and_ace(hand)) for hand in dealers}
    yield listed(
        "Every first choice, on every two cards, against every card",
        (
            _first(letter, two, up)
            for two, up in product(players[:55], VALUES)
            for letter in allowed(table, two, 1)
        ),
    )
    hitting = [hand for hand in players if "H" in allowed(table, hand, 1)]
    yield listed(
        "Every card that the player can draw to every total",
        (_TAKES(_value(card), _total(hand)) for hand, card in product(hitting, VALUES)),
    )
    yield listed(
        "When the dealer draws",
        (_DEALER[draws[hand]](_total(hand)) for hand in dealers if total_of(hand) <= 21),
    )
    yield listed(
        "Every card that the dealer can draw to every total",
        (_DEALER_CARD(_value(c), _total(h)) for h, c in product(dealers, VALUES) if draws[h]),
    )
    ends = [end for end in DEALER_ENDS if end != BLACKJACK or not table.peeks]
    yield listed(
        "Every total against every dealer's total",
        (_SHOWDOWN(_end(a), _end(b)) for a, b in product(range(4, BLACKJACK + 1), ends)),
    )
    yield Rule(
        "Every split",
        [
            _SPLIT_TO(RANKS[card // 4], count)
            for card in range(0, DECK, 4)
            for count in range(2, table.most_hands(POINTS[card]) + 1)
        ],
    )
    yield Rule("Long hands", [_SIZE(size) for size in range(2, MOST_CARDS + 1)])
    yield Rule(
        "Every three first ranks", [_FIRST_RANKS("-".join(e)) for e in product(*[RANKS] * 3)]
    )


def logged_traits(logged: Mapping[Side, bytes]) -> Iterator[Trait]:
    hands, dealer = logged["player"].split(bytes([NEXT_HAND])), logged["dealer"]
    if dealer and min(map(len, hands)) >= 2 and max(dealer) < DECK:
        yield from traits_of(hands, dealer, logged["actions"].decode().replace("\0", ""))


def traits_of(
    hands: Sequence[Sequence[int]], dealer: Sequence[int], letters: str
) -> Iterator[Trait]:
    split, up, theirs = len(hands) > 1, dealer[0], end_of(dealer, False)
    two = [hand[0] for hand in hands[:2]] if split else hands[0][:2]
    yield from (_SHOWN(_value(up)), _DEALT(_total(two)), _PAIR(PAIRS[play.pair_of(*two)]))
    ranks = [card // 4 for card in (*two, up)]
    yield _FIRST_RANKS("-".join(RANKS[rank] for rank in ranks))
    yield from [_TWO_OF_THREE()] if len({*ranks}) == 2 else ()
    yield _POKER(POKER_HANDS[play.poker_hand(ranks, len({c % 4 for c in (*two, up)}) == 1)])
    yield from (_ACTS(words) for letter, words in _DOES.items() if letter in letters)
    yield from [_first(letters[0], two, up)] if letters else ()
    if split:
        yield from (_SPLITS(RANKS[ranks[0]]), _SPLIT_TO(RANKS[ranks[0]], len(hands)))
        yield from (_HANDS(len(hands)), _DOUBLED(letters.count("D")))
    drawn = iter(letter for letter in letters if letter in "HD")
    ends = [end_of(hand, split) for hand in hands]
    for hand, end in zip(hands, ends, strict=True):
        for size in range(2, len(hand)):
            yield _TAKES(_value(hand[size]), _total(hand[:size]))
            yield from [_DOUBLES(_total(hand[:size]))] if next(drawn, "") == "D" else ()
        yield from (_HAND(_end(end)), _SHOWDOWN(_end(end), _end(theirs)))
        yield from [_SPLIT_HAND(f"{_end(end)} on {len(hand)} cards")] if split else ()
        yield from [_SIZE(len(hand))] if end != BUST else ()
        yield from [_TWO_ACES()] if sum(card < 4 for card in hand) > 1 else ()
        yield from [_TIE()] if end == theirs != BUST else ()
    yield from [_DEALER_END(_end(theirs))] if theirs >= DEALER_ENDS[0] else ()
    if min(ends) < BUST and "R" not in letters:
        yield _DEALER_SIZE(len(dealer))
        if sum(card < 4 for card in dealer) > _total(dealer).startswith("soft"):
            yield _LOW_ACE()
        for size in range(2, len(dealer) + (theirs != BUST)):
            yield _DEALER[size < len(dealer)](total := _total(dealer[:size]))
            yield from (_DEALER_CARD(_value(card), total) for card in dealer[size : size + 1])
