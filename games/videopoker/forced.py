"""Hands of video poker to force on a client's engine. Every set of five ranks is a final hand."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, product

import numpy as np

from games.cards import RANKS, SUIT_NAMES
from games.forcing.chooser import Chooser, StackedShoe
from games.forcing.rounds import ForcedRound, ForcedRounds, Lists
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Subject, Trait
from games.model import Model
from games.referee import Side
from games.videopoker.hands import DEUCE
from games.videopoker.ranking import hand_tables
from games.videopoker.rules import CARD_NAMES, JOKER, VideoPoker, spell
from rng.arrays import Array
from rng.shape import Shape

_DEPTH, _HOLDS, _RARE = 12, 32, 1 / 2000
_RANK_NAMES = (*RANKS, "Jk")
_FINAL = Subject("the final ranks are {}, in {}", False)
_RANKS, _SUIT = Subject("the final ranks are {}"), Subject("the final hand is in {}")
_GROUP, _KICKER = Subject("the final hand has {} of the rank {}"), Subject("the kicker is {}")
_WILDS, _HELD = Subject("the number of wild cards is {}"), Subject("{} cards are held")
_PLACES, _IN_ORDER = Subject("the hold is {}"), Subject("the final hand is in {} order")


def forcing_spec(table: VideoPoker, model: Model[int]) -> ForcingSpec:
    tables = hand_tables(table)
    wild = {JOKER // 4, *([DEUCE] if table.wild == "deuces" else [])}
    finals: list[tuple[tuple[int, ...], int | None]] = []
    for ranks in combinations_with_replacement(range(-(-table.deck // 4)), 5):
        plain = [rank for rank in ranks if rank not in wild]
        if ranks.count(ranks[0]) <= 4 and ranks.count(JOKER // 4) <= 1:
            finals += [(ranks, None)] if len(plain) > 1 else []
            finals += product([ranks], range(4)) if len({*plain}) == len(plain) else []

    def forced(packets: Array, holds: Array) -> ForcedRounds:
        held = holds[:, None] >> np.arange(5) & 1 > 0
        drawn = np.take_along_axis(packets, 4 + np.cumsum(~held, axis=1), axis=1)
        codes = tables.of(np.where(held, packets[:, :5], drawn).astype(np.uint8))
        rounds = ForcedRounds.dealt(Lists.of_rows(packets), codes, 10 - held.sum(axis=1))
        # Some machines take all ten cards at the deal.
        actions = Lists.sized(packets[:, :5][held], held.sum(axis=1))
        return replace(rounds, actions=actions, most_used=np.full(len(holds), 10))

    def packet(chooser: Chooser, ranks: Sequence[int], suit: int | None, hold: int) -> list[int]:
        while True:
            shoe = StackedShoe(chooser, 1, table.deck)
            final = chooser.shuffled(shoe.take(r, None if r in wild else suit) for r in ranks)
            if suit is not None or len({card % 4 for card in final if card // 4 not in wild}) > 1:
                break
        dealt = [card if hold >> at & 1 else shoe.take() for at, card in enumerate(final)]
        drawn = [card for card in final if card not in dealt]
        return dealt + drawn + shoe.spare(_DEPTH - 5 - len(drawn))

    def cases(chooser: Chooser) -> ForcedRounds:
        wanted = [(*final, chooser.below(_HOLDS)) for final in finals]
        packets = [packet(chooser, *each) for each in wanted]
        codes = forced(np.array(packets), np.array([each[2] for each in wanted])).outcome
        # Random play would hardly meet the rare hands, so each is also dealt pat and drawn whole.
        rare = np.flatnonzero(model.probabilities[codes] < _RARE).tolist()
        more = [(*finals[at], hold) for at in rare for hold in (0, _HOLDS - 1)]
        packets += [packet(chooser, *each) for each in more]
        # Some games pay more for a royal flush in order.
        pat = packets[len(wanted) + 1 :: 2]
        packets += [hand + each[5:] for each in pat for hand in _in_order(each[:5])]
        holds = [each[2] for each in wanted + more] + [_HOLDS - 1] * len(more)
        return forced(np.array(packets), np.array(holds))

    def at_random(chooser: Chooser, count: int) -> ForcedRounds:
        packets = chooser.draws(Shape(table.deck, _DEPTH, 1), count)
        return forced(packets, chooser.many(_HOLDS, count))

    def of_hands(dealt: Sequence[int], final: Sequence[int]) -> Iterator[Trait]:
        plain = [card for card in final if card // 4 not in wild]
        suit = plain[0] % 4 if len({card % 4 for card in plain}) == 1 else None
        yield (trait := _final(sorted(card // 4 for card in final), suit))
        yield from (_RANKS(trait.values[0]), _SUIT(trait.values[1]))
        yield from [_WILDS(len(final) - len(plain))] if table.wild != "none" else ()
        groups = Counter(RANKS[card // 4] for card in plain).most_common()
        yield from (_GROUP(size, rank) for rank, size in groups if size > 1)
        yield from [_KICKER(groups[1][0])] if len(groups) == 2 and groups[0][1] == 4 else ()
        hold = "".join("H" if card in final else "-" for card in dealt)
        ways = zip(("rising", "falling"), _in_order(final), strict=True)
        yield from (_IN_ORDER(way) for way, hand in ways if hand == [*final])
        yield from (_HELD(hold.count("H")), _PLACES(hold))

    def logged_traits(logged: Mapping[Side, bytes]) -> Iterator[Trait]:
        return of_hands(logged["player"], logged["dealer"])

    def spell_round(round: ForcedRound) -> str:
        hands = round.deal[:5], round.actions, _final_hand(round)
        dealt, held, final = (spell(bytes(hand)) for hand in hands)
        return f"dealt {dealt}, held {held or 'nothing'}, final {final}"

    return ForcingSpec(
        cases=cases,
        at_random=at_random,
        rules=[
            Rule("Every five ranks, in mixed suits and in each suit", [_final(*e) for e in finals]),
            Rule("Every hold", [_PLACES("".join(each)) for each in product("H-", repeat=5)]),
        ],
        traits=lambda round: of_hands(round.deal[:5], _final_hand(round)),
        logged_traits=logged_traits,
        spell=spell_round,
        values="cards",
        value_text=CARD_NAMES.__getitem__,
        action_text=CARD_NAMES.__getitem__,
    )


def _final(ranks: Sequence[int], suit: int | None) -> Trait:
    names = "-".join(_RANK_NAMES[rank] for rank in ranks)
    return _FINAL(names, "mixed suits" if suit is None else SUIT_NAMES[suit])


def _in_order(hand: Sequence[int]) -> tuple[list[int], list[int]]:
    """Rising and falling, with the ace high."""
    rising = sorted(hand, key=lambda card: (card < len(SUIT_NAMES), card))
    return rising, rising[::-1]


def _final_hand(round: ForcedRound) -> list[int]:
    stock = iter(round.deal[5:])
    return [card if card in round.actions else next(stock) for card in round.deal[:5]]
