"""Coups to force on a client's engine."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np

from games.baccarat.engine import dealer_for
from games.baccarat.logged import ROLES
from games.baccarat.rules import OUTCOMES, Baccarat, Coup, banker_draws
from games.cards import CARD_NAMES, DECK, RANKS, spell
from games.forcing.chooser import Chooser, StackedShoe
from games.forcing.rounds import ForcedRound, ForcedRounds, Lists, first_of_each
from games.forcing.spec import DealClasses, ForcingSpec
from games.forcing.traits import Rule, Subject, Trait, stands_or_draws
from games.log_columns import spell_hands
from games.model import Model
from games.referee import Side
from rng.arrays import Array, Floats
from rng.shape import Shape

_DEPTH = 8
_POINTS = np.array([rank + 1 if rank < 9 else 0 for rank in range(len(RANKS))], np.int16)
_POINTS_OF_CARD = _POINTS.repeat(4).tolist()
_USED = np.array([4 + coup.player_drew + coup.banker_drew for coup in OUTCOMES])

_NATURAL = stands_or_draws("{} has a natural {}", "a card is drawn although {} has a natural {}")
_PLAYER = stands_or_draws("Player stands on {}", "Player draws on {}")
_BANKER = stands_or_draws(
    "Banker stands on {} against a third card of {}",
    "Banker draws on {} against a third card of {}",
)
_BANKER_ALONE = stands_or_draws(
    "Banker stands on {} after Player has stood", "Banker draws on {} after Player has stood"
)
_ENDING = Subject("Player has {} and Banker {}, and the next cards count {} and {}", False)
_FIRST_TWO = Subject("{}'s first two cards are {} and {}")
_FIRST_CARDS = Subject("Player's first card is {} and Banker's is {}")
_EITHER_FIRST = Subject("either side's first card is {}")
_SAME_VALUE = Subject("{}'s first two cards have one value")
_SAME_SUIT = Subject("{}'s first two cards have one suit")
_CARD, _RANK = Subject("{} is {}"), Subject("{} has the rank {}")
_HOLDS, _HOLDS_RANK = Subject("{} is dealt"), Subject("a card of the rank {} is dealt")


def forcing_spec(table: Baccarat, model: Model[Coup]) -> ForcingSpec:
    play = dealer_for(table.model_copy(update={"rounds_per_shoe": 1, "cut_card": None}), {})

    def outcomes_of(shoes: Array) -> Array:
        return play(np.ascontiguousarray(shoes[:, :6], np.uint8)).outcomes[:, 0]

    def forced(shoes: Array) -> ForcedRounds:
        codes = outcomes_of(shoes)
        return ForcedRounds.dealt(Lists.of_rows(shoes), codes, _USED[codes])

    def cases(chooser: Chooser) -> ForcedRounds:
        ranks = _every_deal(table, chooser)
        keys = _ending_codes(ranks), outcomes_of(4 * ranks)
        keys_reversed = (len(ranks) - 1 - first_of_each(keys[1][::-1]),)
        shoes = []
        for row in ranks[np.unique(np.concatenate([*map(first_of_each, keys), *keys_reversed]))]:
            shoe = StackedShoe(chooser, table.decks)
            shoes.append([*map(shoe.take, row.tolist()), *shoe.spare(_DEPTH - 6)])
        return forced(np.array(shoes))

    return ForcingSpec(
        cases=cases,
        at_random=lambda chooser, n: forced(chooser.draws(Shape(DECK, _DEPTH, table.decks), n)),
        rules=list(_rules(table)),
        traits=_traits,
        logged_traits=_logged_traits,
        facts=model.facts,
        spell=_spell,
        values="cards",
        value_text=CARD_NAMES.__getitem__,
        deal_classes=DealClasses(
            lambda rounds: _ending_codes(rounds.deal.values.reshape(-1, _DEPTH) // 4),
            partial(_ending_chances, table),
        ),
    )


def _every_deal(table: Baccarat, chooser: Chooser) -> Array:
    """Every four ranks with every two values after them, in a mixed order."""
    count = len(RANKS) ** 4 * 100
    mixed = np.arange(count) * 1_000_003 % count
    ranks = np.array(np.unravel_index(mixed, (len(RANKS),) * 4 + (10, 10)), np.uint8)
    tens = ranks[4:] == 9
    ranks[4:][tens] += chooser.many(4, int(tens.sum())).astype(np.uint8)
    possible = np.maximum(*((ranks == ranks[n]).sum(axis=0) for n in (0, 1))) <= 4 * table.decks
    return np.ascontiguousarray(ranks[:, possible].T)


def _ending_codes(ranks: Array) -> Array:
    """Each side's total on two cards, and the values of the next two, as four digits."""
    p1, b1, p2, b2, fifth, sixth = _POINTS[ranks[:, :6].T]
    codes: Array = (p1 + p2) % 10 * 1000 + (b1 + b2) % 10 * 100 + fifth * 10 + sixth
    return codes


def _ending_chances(table: Baccarat) -> Floats:
    ranks = np.indices((10,) * 6).reshape(6, -1)
    ways = np.ones(ranks.shape[1])
    for place, rank in enumerate(ranks):
        held = 4 * table.decks * np.where(rank == 9, 4, 1)
        ways *= (held - (ranks[:place] == rank).sum(axis=0)).clip(min=0)
    return np.bincount(_ending_codes(ranks.T), ways / ways.sum()).astype(float)


def _rules(table: Baccarat) -> Iterator[Rule]:
    totals, sides, ranks = range(8), ("Player", "Banker"), list(product(RANKS, repeat=2))
    yield Rule("Naturals", [_NATURAL[False](side, n) for side in sides for n in (8, 9)])
    yield Rule("Player's third card", [_PLAYER[n <= 5](n) for n in totals])
    alone = [_BANKER_ALONE[banker_draws(table, n, None)](n) for n in totals]
    cells = product(totals, range(10))
    yield Rule("Banker's third card", alone + [_BANKER[banker_draws(table, *e)](*e) for e in cells])
    yield Rule(
        "Every two totals, with every two cards to follow",
        [_ENDING(*each) for each in product(range(10), repeat=4)],
    )
    yield Rule(
        "Every two ranks that can make a pair, or face each other",
        [*(_FIRST_TWO(s, *r) for s in sides for r in ranks), *(_FIRST_CARDS(*r) for r in ranks)],
    )
    yield Rule("Every card in every place", [_CARD(*each) for each in product(ROLES, CARD_NAMES)])


def _hands(round: ForcedRound) -> tuple[list[int], list[int]]:
    deal, turn = round.deal, 4 + OUTCOMES[round.outcome].player_drew
    return [*deal[0:4:2], *deal[4:turn]], [*deal[1:4:2], *deal[turn : round.most_used]]


def _spell(round: ForcedRound) -> str:
    player, banker = _hands(round)
    return spell_hands(spell(player), bytes(banker), "banker")


def _total(hand: Sequence[int]) -> int:
    return int(sum(_POINTS_OF_CARD[card] for card in hand)) % 10


def _traits(round: ForcedRound) -> Iterator[Trait]:
    player, banker = _hands(round)
    yield _ENDING(_total(player[:2]), _total(banker[:2]), *(_total([c]) for c in round.deal[4:6]))
    yield from _traits_of(player, banker)


def _logged_traits(logged: Mapping[Side, bytes]) -> Iterator[Trait]:
    if all(2 <= len(hand) <= 3 for hand in logged.values()):
        yield from _traits_of(logged["player"], logged["dealer"])


def _traits_of(player: Sequence[int], banker: Sequence[int]) -> Iterator[Trait]:
    hands = {"Player": player, "Banker": banker}
    totals = {side: _total(hand[:2]) for side, hand in hands.items()}
    if max(totals.values()) >= 8:
        drew = len(player) + len(banker) > 4
        yield from (_NATURAL[drew](side, total) for side, total in totals.items() if total >= 8)
    else:
        yield _PLAYER[len(player) > 2](totals["Player"])
        if len(player) > 2:
            yield _BANKER[len(banker) > 2](totals["Banker"], _total(player[2:]))
        else:
            yield _BANKER_ALONE[len(banker) > 2](totals["Banker"])
    yield _FIRST_CARDS(RANKS[player[0] // 4], RANKS[banker[0] // 4])
    for first_role, (side, hand) in enumerate(hands.items()):
        yield _FIRST_TWO(side, RANKS[hand[0] // 4], RANKS[hand[1] // 4])
        yield _EITHER_FIRST(RANKS[hand[0] // 4])
        if _total(hand[:1]) == _total(hand[1:2]):
            yield _SAME_VALUE(side)
        if hand[0] % 4 == hand[1] % 4:
            yield _SAME_SUIT(side)
        for role, card in zip(ROLES[first_role::2], hand, strict=False):
            name = CARD_NAMES[card]
            yield from (_CARD(role, name), _RANK(role, name[0]), _HOLDS(name), _HOLDS_RANK(name[0]))
