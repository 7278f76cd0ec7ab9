"""Rounds of poker against a dealer, to force on a client's engine.

Every value of hand plays against the nearest weaker one, an equal one and the nearest stronger one.
So a ranking that puts any two neighbours in the wrong order pays some round wrongly.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, combinations, combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from games import poker
from games.cards import CARD_NAMES, DECK, RANKS, SUIT_NAMES, spell
from games.forcing.chooser import Chooser, StackedShoe
from games.forcing.rounds import ForcedRound, ForcedRounds, Lists, end_to_end, first_of_each
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Subject, Trait
from games.log_columns import spell_hands
from games.model import Model
from games.referee import Side
from games.rounds import Dealer
from games.showdown import FIVE_CARD_HANDS, End, Showdown
from games.showdown_log import ACTION_WORDS, FOLD, PLAY
from rng.arrays import Array
from rng.shape import Shape

_Value = Callable[[poker.Heights, bool], tuple[int, poker.Heights]]
_HEIGHT_NAMES = dict(zip(poker.HEIGHTS, RANKS, strict=True))
_SIDES = ("the player", "the dealer")
_TRIES, _LEAST_CASES, _OF_EACH_DECK = 12, 10_000, 3000

_HAND, _RANKS = Subject("{} has {}"), Subject("{} has {} of {}", False)
_LED, _SUITED = Subject("{} has {}, led by {}"), Subject("{} has {} in {}")
_EITHER = Subject("either side has {}, led by {}")
_BEST = Subject("{} has {}, led by {}, in {}")
_DECIDER, _BOTH = Subject("rank number {} breaks the tie"), Subject("both have {}")
_END, _CHOICE = Subject("the result is {}"), Subject("the player chooses to {}")
_SHARED = Subject("the best five of both hands are {}")


class _Kind(NamedTuple):
    value: tuple[int, poker.Heights]
    ranks: tuple[int, ...]
    flush: bool


def poker_forcing(
    model: Model[Showdown], size: int, names: Sequence[str], value: _Value, always: Dealer
) -> ForcingSpec:
    """`names` are those of the hands that `value` gives. `always` never folds."""

    @cache
    def kind_of(ranks: tuple[int, ...], flush: bool) -> _Kind:
        heights = tuple(sorted((poker.HEIGHTS[rank] for rank in ranks), reverse=True))
        return _Kind(value(heights, flush), ranks, flush)

    kinds = sorted(
        kind_of(ranks, flush)
        for ranks in combinations_with_replacement(range(len(RANKS)), size)
        for flush in (False, True)[: 1 + (len({*ranks}) == size)]
        if ranks.count(ranks[0]) <= 4
    )
    best = [kind for kind in kinds if kind.flush and len(kind.value[1]) == 1]

    def played(packets: Array) -> Array:
        hands = np.ascontiguousarray(packets[:, : 2 * size], np.uint8)
        return always(hands).outcomes[:, 0].astype(np.int64)

    def forced(packets: Array, folds: Array) -> ForcedRounds:
        codes = played(packets)
        rounds = ForcedRounds.dealt(Lists.of_rows(packets), codes - codes % len(End) * folds, 0)
        return replace(
            rounds,
            least_used=np.where(folds, size, 2 * size),
            most_used=rounds.most_used + 2 * size,
            actions=Lists.of_rows(np.where(folds, FOLD, PLAY)[:, None]),
        )

    def cases(chooser: Chooser) -> ForcedRounds:
        repeats = -(-_LEAST_CASES // (4 * len(kinds)))
        contests = chain(*(_contests(chooser, kinds, best) for _ in range(repeats)))
        packets = np.array(list(contests))
        if any(outcome.shared for outcome in model.outcomes):
            mixed = _from_small_decks(chooser, size)
            packets = np.vstack([packets, mixed[first_of_each(played(mixed))]])
        folded = np.vstack([packets[first_of_each(played(packets))], packets[::23]])
        return end_to_end(
            [forced(packets, np.zeros(len(packets), bool)), forced(folded, folded[:, 0] >= 0)]
        )

    def at_random(chooser: Chooser, count: int) -> ForcedRounds:
        return forced(
            chooser.draws(Shape(DECK, 2 * size + 2, 1), count), chooser.many(5, count) < 1
        )

    def ranks_trait(side: str, kind: _Kind) -> Trait:
        return _RANKS(side, names[kind.value[0]], "".join(RANKS[rank] for rank in kind.ranks))

    def lead(kind: _Kind) -> str:
        """A dealer can qualify by the two highest cards."""
        hand, heights = kind.value
        return "-".join(_HEIGHT_NAMES[each] for each in heights[: 1 if hand or size < 5 else 2])

    def of_hands(hands: Sequence[Sequence[int]], actions: Sequence[int]) -> Iterator[Trait]:
        yield from (_CHOICE(ACTION_WORDS[action]) for action in actions)
        values = []
        for side, hand in zip(_SIDES, hands, strict=True):
            if len(hand) != size:
                return
            kind = kind_of(tuple(sorted(c // 4 for c in hand)), len({c % 4 for c in hand}) == 1)
            name, suit = names[kind.value[0]], SUIT_NAMES[hand[0] % 4]
            yield from (_HAND(side, name), _LED(side, name, lead(kind)), _EITHER(name, lead(kind)))
            if FOLD in actions:
                return
            yield ranks_trait(side, kind)
            if kind.flush:
                yield from (_SUITED(side, name, suit), _BEST(side, name, lead(kind), suit))
            values.append(kind.value)
        (mine, my_ranks), (theirs, their_ranks) = values
        if mine == theirs:
            yield _BOTH(names[mine])
            differ = (n for n, a in enumerate(my_ranks, 1) if a != their_ranks[n - 1])
            yield from map(_DECIDER, list(differ)[:1])

    def traits(round: ForcedRound) -> Iterator[Trait]:
        yield from of_hands([round.deal[:size], round.deal[size : 2 * size]], round.actions)
        yield _END(repr((outcome := model.outcomes[round.outcome]).end.words))
        if outcome.shared:
            yield _SHARED(FIVE_CARD_HANDS[outcome.shared])

    def logged_traits(logged: Mapping[Side, bytes]) -> Iterator[Trait]:
        return of_hands([logged["player"], logged["dealer"]], logged["actions"])

    return ForcingSpec(
        cases=cases,
        at_random=at_random,
        rules=[
            *(
                Rule(f"Every value of {side}'s hand", [ranks_trait(side, kind) for kind in kinds])
                for side in _SIDES
            ),
            Rule("Every rank that can break a tie", [_DECIDER(n + 1) for n in range(size)]),
            Rule(
                "Every straight flush in every suit",
                [
                    _BEST(side, names[kind.value[0]], lead(kind), suit)
                    for side, kind, suit in product(_SIDES, best, SUIT_NAMES)
                ],
            ),
        ],
        traits=traits,
        logged_traits=logged_traits,
        spell=lambda round: spell_hands(
            spell(round.deal[:size]),
            bytes(round.deal[size : 2 * size]),
            "dealer",
            ACTION_WORDS[round.actions[0]],
        ),
        values="cards",
        value_text=CARD_NAMES.__getitem__,
        action_text=ACTION_WORDS.__getitem__,
        main_bet="ante",
    )


def _contests(chooser: Chooser, kinds: list[_Kind], best: list[_Kind]) -> Iterator[list[int]]:
    def against(kind: _Kind, rivals: Iterator[_Kind], suit: int | None = None) -> list[list[int]]:
        """The first rival that one deck can deal beside it, if any."""
        packets = (_packet(chooser, kind, rival, suit) for rival in rivals)
        return [packet] if (packet := next(filter(None, packets), None)) else []

    def swapped(packets: list[list[int]]) -> list[list[int]]:
        size = len(kinds[0].ranks)
        return [each[size : 2 * size] + each[:size] + each[2 * size :] for each in packets]

    for at, kind in enumerate(kinds):
        # The weakest hands do not qualify.
        weakest = (kinds[chooser.below(len(kinds) // 20)] for _ in range(_TRIES))
        stronger = against(kind, (kinds[n] for n in range(at + 1, len(kinds))))
        yield from (*against(kind, weakest), *against(kind, iter([kind])))
        yield from (*stronger, *swapped(stronger))
    for kind, suit, _ in product(best, range(len(SUIT_NAMES)), range(2)):
        rivals = [kind], kinds[: len(kinds) // 20], kinds[len(kinds) // 2 :], best
        for among in rivals:
            packets = against(kind, (chooser.one_of(among) for _ in range(_TRIES)), suit)
            yield from (*packets, *swapped(packets))


def _packet(chooser: Chooser, player: _Kind, dealer: _Kind, suit: int | None) -> list[int] | None:
    both = player.ranks + dealer.ranks
    for _ in range(_TRIES if max(map(both.count, both)) <= 4 else 0):
        shoe, packet = StackedShoe(chooser, 1), list[int]()
        for kind in (player, dealer):
            wanted = chooser.below(4) if packet or suit is None else suit
            hand = [shoe.take(rank, wanted if kind.flush else None) for rank in kind.ranks]
            if (len({card % 4 for card in hand}) == 1) != kind.flush:
                break
            packet += chooser.shuffled(hand)
        else:
            return packet + shoe.spare(2)
    return None


def _from_small_decks(chooser: Chooser, size: int) -> Array:
    """Deals from a few ranks or from two suits, which often make a rare hand of all their cards."""
    runs = [[rank % len(RANKS) for rank in range(low, low + 5)] for low in range(10)]
    decks = [
        [4 * rank + suit for rank in run] + [card]
        for run, suit in product(runs, (0, 1))
        for card in range(DECK)
        if card % 4 != suit or card // 4 not in run
    ]
    counts = [_OF_EACH_DECK // 30] * len(decks)
    groups = [*runs, *combinations((0, 1, 2, 6, 10, 11, 12), 3), range(len(RANKS))]
    for ranks, suits in product(groups, (2, 4)):
        decks.append([4 * rank + suit for rank in ranks for suit in range(suits)])
        counts.append(_OF_EACH_DECK * (1 + 20 * (len(ranks) > 5)))
    packets = [
        np.array(deck)[chooser.draws(Shape(len(deck), 2 * size, 1), count)]
        for deck, count in zip(decks, counts, strict=True)
    ]
    for suited in ([4 * rank for rank in run[-size:]] for run in runs):
        others = np.setdiff1d(np.arange(DECK), suited)
        dealers = others[chooser.draws(Shape(len(others), size, 1), _OF_EACH_DECK)]
        packets.append(np.hstack([np.tile(suited, (len(dealers), 1)), dealers]))
    hands = np.vstack(packets)
    # Two cards to spare: the lowest that neither hand holds.
    held = (hands[:, :, None] == np.arange(2 * size + 2)).any(axis=1)
    return np.hstack([hands, np.argsort(held, axis=1, kind="stable")[:, :2]])
