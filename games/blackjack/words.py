"""A blackjack table in words."""

from collections.abc import Iterator

from games.blackjack.rules import POKER_BET, Blackjack
from games.wording import Pay, Statement, Wording, pay_rows, shoe_rules, to_one

_RESULTS = {
    "main": "a win. A tie returns the stake",
    "insurance": "the dealer has blackjack",
    "pairs.mixed-colours": "a pair of mixed colours",
    "pairs.same-colour": "a pair of one colour",
    "pairs.same-suit": "a pair of one suit",
}


def wording(table: Blackjack) -> Wording:
    pays = [
        row._replace(bet="main", result="blackjack") if row.bet == "blackjack" else row
        for row in pay_rows(table, _RESULTS)
        if row.bet != POKER_BET
    ]
    for hand, pay in table.poker_pays.items():
        key = f"{POKER_BET}.{hand}" if f"{POKER_BET}.{hand}" in table.pays else POKER_BET
        pays.append(Pay(POKER_BET, hand.replace("-", " "), to_one(pay), (f"pays.{key}",)))
    return Wording([*shoe_rules(table), *_dealer(table), *_seats(table), *_side_bets(table)], pays)


def _dealer(table: Blackjack) -> Iterator[Statement]:
    draws = "The dealer draws on 16 or less, and stands on any 17."
    if table.hit_soft_17:
        draws = "The dealer draws on 16 or less and on soft 17, and stands on any other 17."
    yield Statement(draws, ("hit_soft_17",))
    if table.peeks:
        yield Statement(
            "The dealer takes a hole card, and looks at it under an ace or a ten. A blackjack ends "
            "the round before any seat plays.",
            ("hole_card",),
        )
        return
    yield Statement(
        "The dealer takes a second card only after all seats have played.", ("hole_card",)
    )
    takes = "only the initial stake, even where a split hand has bust"
    if table.dealer_blackjack_takes == "all":
        takes = "every stake, doubles and splits included"
    yield Statement(f"A dealer's blackjack takes {takes}.", ("dealer_blackjack_takes",))


def _seats(table: Blackjack) -> Iterator[Statement]:
    seats = "one seat" if table.seats == 1 else f"{table.seats} seats"
    yield Statement(f"The table has {seats}.", ("seats",))
    yield Statement("Blackjack beats any other 21, and ties with the dealer's blackjack.")
    on = {"any": "any two cards", "9-11": "a hard 9, 10 or 11", "10-11": "a hard 10 or 11"}
    after = "also" if table.double_after_split else "but not"
    yield Statement(
        f"A seat may double on {on[table.double_on]}, {after} after a split. It gets one card.",
        ("double_on", "double_after_split"),
    )
    which = "value, such as K-10" if table.split_by == "value" else "rank, so not K-10"
    often = "once" if table.split_hands == 2 else f"into up to {table.split_hands} hands"
    yield Statement(
        f"A seat may split two cards of one {which}, {often}. 21 after a split is not blackjack.",
        ("split_by", "split_hands"),
    )
    aces = "Split aces get one card each."
    if table.split_hands > 2:
        aces += " They may be split again." if table.resplit_aces else " They are split only once."
    yield Statement(aces, ("resplit_aces",))
    surrender = "There is no surrender."
    if table.surrender == "late":
        surrender = (
            "A seat may surrender its first two cards, and gets half of its stake back. That does "
            "not hold against a dealer's blackjack."
        )
    yield Statement(surrender, ("surrender",))


def _side_bets(table: Blackjack) -> Iterator[Statement]:
    yield Statement("Insurance is half the stake, and is offered against an ace.")
    yield Statement("A pair is a seat's first two cards, if they have one rank.")
    if table.poker_pays:
        yield Statement(
            f"{POKER_BET} takes a seat's first two cards and the dealer's first as a poker hand. "
            "An ace plays high or low in a straight. Only the best hand is paid."
        )
