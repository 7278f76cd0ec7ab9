"""Baccarat's table, its drawing rules, its outcomes, and what each bet pays on them."""

from itertools import product
from typing import Annotated, NamedTuple

from pydantic import Field, StrictInt, field_validator

from games import cards
from games.bets import LOSE, PUSH, Bet, Line, plain_bet
from games.facts import Fact, true_or_false
from games.numbers import Amount
from games.table import Positive, ShoeTable


class Baccarat(ShoeTable):
    NOT_IN_THEORY = ShoeTable.NOT_IN_THEORY | {"big_small_close_after"}
    PAY_KEYS = ShoeTable.PAY_KEYS | {"dragon_tiger_tie_loses"}

    dragon_tiger_tie_loses: Amount
    big_small_close_after: Positive | None = None
    banker_draws: dict[str, tuple[Annotated[StrictInt, Field(ge=0, le=9)], ...]]

    @field_validator("dragon_tiger_tie_loses")
    @classmethod
    def _at_most_the_stake(cls, share: Amount) -> Amount:
        if share > 1:
            raise ValueError("is a share of the stake, from 0 to 1")
        return share

    def cards_for(self, rounds: int) -> int:
        return 6 * rounds

    @property
    def usual_rounds(self) -> int:
        return 15 * self.decks // 2


class Coup(NamedTuple):
    player: int
    banker: int
    player_drew: bool
    banker_drew: bool
    player_pair: bool
    banker_pair: bool
    dragon: int
    """1 if Player's first card outranks Banker's, -1 if it is outranked, 0 on a tie."""

    @property
    def lead(self) -> int:
        """Player's points over Banker's."""
        return self.player - self.banker

    @property
    def four_cards(self) -> bool:
        return not (self.player_drew or self.banker_drew)

    @property
    def natural(self) -> bool:
        return self.four_cards and max(self.player, self.banker) >= 8

    @property
    def winner(self) -> str:
        return "player" if self.lead > 0 else "banker" if self.lead else "tie"


_EITHER = (False, True)
OUTCOMES = tuple(
    Coup(*fields)
    for fields in product(range(10), range(10), _EITHER, _EITHER, _EITHER, _EITHER, (-1, 0, 1))
)


_SIDES, _TOTALS = ("player", "banker", "tie"), range(10)
FACTS: tuple[Fact[Coup], ...] = (
    Fact("winner", "the winner", _SIDES, lambda coup: coup.winner),
    Fact("player_total", "Player's total", _TOTALS, lambda coup: coup.player),
    Fact("banker_total", "Banker's total", _TOTALS, lambda coup: coup.banker),
    Fact("highest_total", "the higher total", _TOTALS, lambda c: max(c.player, c.banker)),
    Fact("margin", "the gap between the totals", _TOTALS, lambda coup: abs(coup.lead)),
    Fact("player_cards", "Player's number of cards", (2, 3), lambda coup: 2 + coup.player_drew),
    Fact("banker_cards", "Banker's number of cards", (2, 3), lambda coup: 2 + coup.banker_drew),
    Fact("cards", "the number of cards", (4, 5, 6), lambda c: 4 + c.player_drew + c.banker_drew),
    true_or_false("natural", "there is a natural", "there is no natural", lambda c: c.natural),
    true_or_false(
        "player_pair", "Player has a pair", "Player has no pair", lambda c: c.player_pair
    ),
    true_or_false(
        "banker_pair", "Banker has a pair", "Banker has no pair", lambda c: c.banker_pair
    ),
    Fact(
        "higher_first_card",
        "the side with the higher first card",
        _SIDES,
        lambda coup: ("tie", "player", "banker")[coup.dragon],
    ),
)


def banker_draws(table: Baccarat, total: int, player_third: int | None) -> bool:
    """Whether Banker takes a third card, when neither side has a natural."""
    if player_third is None:
        return total <= 5
    return player_third in table.banker_draws[str(total)]


def finish(table: Baccarat, player: int, banker: int, fifth: int, sixth: int) -> Coup:
    """Play on from two-card totals, given the points of the shoe's next two cards."""
    natural = player >= 8 or banker >= 8
    player_drew = not natural and player <= 5
    banker_drew = not natural and banker_draws(table, banker, fifth if player_drew else None)
    if player_drew:
        player = (player + fifth) % 10
    if banker_drew:
        banker = (banker + (sixth if player_drew else fifth)) % 10
    return Coup(player, banker, player_drew, banker_drew, False, False, -1)


def spell(deal: bytes) -> str:
    return f"cards {cards.spell(deal)}"


def describe(coup: Coup) -> str:
    def side(name: str, total: int, drew: bool, pair: bool) -> str:
        return (
            f"{name} {total} on {'three' if drew else 'two'} cards{' with a pair' if pair else ''}"
        )

    player = side("Player", coup.player, coup.player_drew, coup.player_pair)
    banker = side("Banker", coup.banker, coup.banker_drew, coup.banker_pair)
    return f"{player}, {banker}; {('Tiger wins', 'Dragon ties', 'Dragon wins')[coup.dragon + 1]}"


def bets(table: Baccarat) -> list[Bet[Coup]]:
    pays = table.pays

    def main(name: str, side: int) -> Bet[Coup]:
        win = Line("win", pays[name])
        return Bet(name, lambda c: win if side * c.lead > 0 else LOSE if c.lead else PUSH)

    def bonus(name: str, side: int) -> Bet[Coup]:
        natural = Line("natural win", pays[f"{name}.natural"])
        by_margin = {n: Line(f"win by {n}", pays[f"{name}.by-{n}"]) for n in range(4, 10)}

        def settle(coup: Coup) -> Line:
            if coup.natural:
                return natural if side * coup.lead > 0 else LOSE if coup.lead else PUSH
            return by_margin.get(side * coup.lead, LOSE)

        return Bet(name, settle)

    def first_card(name: str, side: int) -> Bet[Coup]:
        win, tie = Line("win", pays[name]), Line("tie", -table.dragon_tiger_tie_loses)
        return Bet(name, lambda c: win if c.dragon == side else LOSE if c.dragon else tie)

    return [
        main("banker", -1),
        main("player", 1),
        plain_bet("tie", pays["tie"], lambda coup: coup.lead == 0),
        plain_bet("player-pair", pays["player-pair"], lambda coup: coup.player_pair),
        plain_bet("banker-pair", pays["banker-pair"], lambda coup: coup.banker_pair),
        bonus("player-bonus", 1),
        bonus("banker-bonus", -1),
        plain_bet("big", pays["big"], lambda coup: not coup.four_cards),
        plain_bet("small", pays["small"], lambda coup: coup.four_cards),
        first_card("dragon", 1),
        first_card("tiger", -1),
        plain_bet("dragon-tiger-tie", pays["dragon-tiger-tie"], lambda coup: coup.dragon == 0),
    ]
