"""Rounds of blackjack to force on a client's engine."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from games.blackjack import cases, traits
from games.blackjack.one_round import PlayedRound, play_round, total_of
from games.blackjack.outcomes import describe
from games.blackjack.rules import Blackjack, Hand
from games.cards import CARD_NAMES, DECK, spell
from games.forcing.chooser import Chooser, StackedShoe
from games.forcing.rounds import ForcedRound, ForcedRounds
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Subject, Trait
from games.log_columns import spell_hands
from games.model import Model
from rng.shape import Shape

_SPARE, _DEEPEST, _RICH_ROUNDS, _MOST_PASSES = 10, 96, 150, 20
_WISHES = {"P": 80, "D": 20, "R": 10}
"""How often in 100 a random player takes each choice, where it is allowed."""
_ENDING, _OPENING = Subject("{}", False), Subject("{}", False)
_ILLEGAL = "Whether the engine refuses a move that the rules forbid. None was sent."


def forcing_spec(table: Blackjack, model: Model[Hand]) -> ForcingSpec:
    def classes(outcome: Hand) -> tuple[Trait, Trait]:
        """An outcome pairs an ending with an opening, and no bet hangs on both."""
        stakes, dealer, *opening = describe(outcome).split("; ")
        end, _, shown = dealer.partition(" from ")
        opening += [f"the dealer shows {shown}"] if shown else []
        return _ENDING(f"{stakes}; {end}"), _OPENING("; ".join(opening))

    def traits_of(round: ForcedRound) -> Iterator[Trait]:
        yield from traits.traits_of(*_replayed(table, round)[:3])
        yield from classes(model.outcomes[round.outcome])

    def chosen(chooser: Chooser) -> ForcedRounds:
        rounds = [_scripted(table, chooser, each) for each in cases.scripts(table, chooser)]
        # Shoes that are rich in one rank give resplits of later hands, and very long hands.
        for rank in [*range(DECK // 4)] * _RICH_ROUNDS:
            shoe = StackedShoe(chooser, table.decks)
            cards = [shoe.take(rank if chooser.below(2) else None) for _ in range(DECK)]
            rounds.append(_played_at_random(table, chooser, cards))
        # A script can fail, as when one deck lacks its cards, so the splits are tried again.
        missing = {outcome.ending for outcome, ways in model.theory.ways.items() if ways}
        missing -= {model.outcomes[each.outcome].ending for each in rounds}
        for _ in range(_MOST_PASSES):
            for script in cases.splits(table, chooser) if missing else ():
                again = _scripted(table, chooser, script)
                if (ending := model.outcomes[again.outcome].ending) in missing:
                    missing.remove(ending)
                    rounds.append(again)
        return ForcedRounds.of(rounds)

    def at_random(chooser: Chooser, count: int) -> ForcedRounds:
        shoes = chooser.draws(Shape(DECK, min(table.shoe_size, _DEEPEST), table.decks), count)
        return ForcedRounds.of([_played_at_random(table, chooser, e.tobytes()) for e in shoes])

    possible = [classes(outcome) for outcome, ways in model.theory.ways.items() if ways]
    endings, openings = (sorted({*each}, key=str) for each in zip(*possible, strict=True))
    return ForcingSpec(
        cases=chosen,
        at_random=at_random,
        rules=[
            Rule("Every way for a seat's stakes to end", endings),
            Rule("Every opening that a side bet tells apart", openings),
            *traits.rules(table),
        ],
        every_outcome=False,
        traits=traits_of,
        logged_traits=traits.logged_traits,
        spell=partial(_spell, table),
        values="cards",
        value_text=CARD_NAMES.__getitem__,
        main_bet="main",
        not_covered=(_ILLEGAL,),
    )


def _size(played: PlayedRound) -> int:
    return sum(map(len, played.hands)) + len(played.dealer)


def _forced(played: PlayedRound, deal: Sequence[int]) -> ForcedRound:
    size, actions = _size(played), played.letters.encode()
    return ForcedRound(deal[: size + _SPARE], played.outcome, played.needed, size, actions)


def _scripted(table: Blackjack, chooser: Chooser, script: cases.Script) -> ForcedRound:
    shoe, deal, letters = StackedShoe(chooser, table.decks), list[int](), iter(script.letters)

    def source(wanted: Sequence[int], pair: int) -> Callable[[], int]:
        """The first `pair` cards keep their rank. Any later ten may be a face card."""
        cards = iter(enumerate(wanted))

        def next_card() -> int:
            place, card = next(cards, (0, None))
            rank = None if card is None else card // 4
            if rank == 9 and not script.suits_count and place >= pair:
                rank += chooser.below(4)
            deal.append(
                shoe.take(rank, card % 4 if card is not None and script.suits_count else None)
            )
            return deal[-1]

        return next_card

    def choose(hand: Sequence[int], choices: str) -> str:
        wish = next(letters, "S") if len(choices) > 1 or script.letters[-1:] != "P" else "P"
        return wish if wish in choices else choices[0]

    kept = len(script.player) if "P" in script.letters else 0
    played = play_round(table, source(script.player, kept), source(script.dealer, 0), choose)
    return _forced(played, deal + shoe.spare(_SPARE))


def _played_at_random(table: Blackjack, chooser: Chooser, cards: Sequence[int]) -> ForcedRound:
    def choose(hand: Sequence[int], choices: str) -> str:
        for letter, share in _WISHES.items():
            if letter in choices and chooser.below(100) < share:
                return letter
        if "H" not in choices:
            return choices
        return "H" if total_of(hand) < 12 + chooser.below(7) else "S"

    next_card = iter(cards).__next__
    return _forced(play_round(table, next_card, next_card, choose), cards)


def _replayed(table: Blackjack, round: ForcedRound) -> PlayedRound:
    next_card, letters = iter(round.deal).__next__, map(chr, round.actions)
    return play_round(table, next_card, next_card, lambda hand, choices: next(letters))


def _spell(table: Blackjack, round: ForcedRound) -> str:
    hands, dealer, letters, *_ = _replayed(table, round)
    return spell_hands(" | ".join(map(spell, hands)), bytes(dealer), "dealer", letters)
