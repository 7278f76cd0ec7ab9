"""A logged hand of video poker.

The cards that a player drew are the next of the deck. So the referee makes up any more that best
play would have drawn, and plays the hand again that way. An honest deal then has exactly the odds
of theory, however badly the player held.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

import numpy as np

from games.cards import NO_CARD
from games.log_spec import CardList, DealColumn, LogSpec, outcome_law
from games.made_up import below, seed_of
from games.model import Model
from games.numbers import spell_amount
from games.odds import Strategy
from games.referee import Breach, Hands, Ruling, Side, settled
from games.rounds import Rounds
from games.variants import LoggedFault
from games.videopoker.engine import dealer_for
from games.videopoker.luck import HOLD, OUTCOME, luck_with
from games.videopoker.ranking import hand_tables
from games.videopoker.rules import CARD_NAMES, JOKER, VideoPoker, spell, usual_pays
from rng.arrays import Array, Bytes
from rng.jit import kernel

_NONE, _FIRST_PLACE = 99, 100
"""A hold is logged as cards, as places among the cards dealt, or as none."""
_JOKER = re.compile(r"(?i)joker|jk|\N{PLAYING CARD BLACK JOKER}")
_NO_HOLDS = "Whether held cards stayed, and discards never came back: the log shows no holds."
_OWN_HOLDS = (
    "Whether each paying hand, such as a flush, comes often enough from holds that are not the "
    "best. Each hand is counted at best play, but other holds are tested only by their total luck."
)
_FAULTS = (
    ("wrong-draw", "A hand does not hold five cards"),
    ("impossible-draw", "A hand holds a card twice, or one that the deck lacks"),
    ("wrong-draw", "A card that was held is not in both hands"),
    ("impossible-draw", "A card that was thrown away came back in the draw"),
)
_NOT_FIVE, _NOT_IN_DECK, _NOT_KEPT, _CAME_BACK = range(1, 5)


def log_spec(table: VideoPoker, model: Model[int]) -> LogSpec:
    strategy = model.theory.strategy
    best, tables = dealer_for(table, strategy), hand_tables(table)

    def referee(hands: Hands) -> Ruling:
        faults, packets, records = _follow(
            hands.player, hands.dealer, hands.actions, hands.salt, table.deck
        )
        breaches = [Breach(*words, faults == n) for n, words in enumerate(_FAULTS, 1)]
        outcomes = tables.of(hands.dealer) * (faults == 0)
        records[:, OUTCOME] = outcomes
        shown = np.where(faults, 0, 10 - np.bitwise_count(records[:, HOLD]))
        return Ruling(
            settled(outcomes[:, None], breaches),
            breaches,
            best(packets).outcomes[:, 0],
            packets,
            np.where(np.arange(10) < shown[:, None], packets, np.uint8(NO_CARD)),
            np.tile(np.arange(2, dtype=np.uint8).repeat(5), (len(packets), 1)),
            records=records,
        )

    codes = np.arange(len(model.outcomes))
    rare = {f"{hand.name} at best play": codes == n for n, hand in enumerate(table.hands, 1)}
    law = outcome_law(model, {"a hand that pays at best play": codes > 0})
    marks = [*CARD_NAMES, *[None] * (_NONE - len(CARD_NAMES)), "none"]
    held = DealColumn("held", "actions", CardList(other=_hold), marks, aliases=("hold", "holds"))
    cards = CardList(other=_cards)
    return LogSpec(
        columns=(
            DealColumn("dealt", "player", cards, CARD_NAMES, aliases=("deal", "initial_hand")),
            replace(held, if_absent=_NO_HOLDS),
            DealColumn("final", "dealer", cards, CARD_NAMES, aliases=("final_hand",)),
        ),
        referee=referee,
        breaches=("wrong-draw",),
        spell=_spell,
        law=replace(law, rare_events=rare, score_name="final hand at best play"),
        variants=partial(_variants, table),
        not_covered=(_OWN_HOLDS,),
        draw=table.shape,
        draw_name="cards",
        draws_as_dealt=False,
        value_names=CARD_NAMES[: table.deck],
        roles=("cards dealt", "cards drawn"),
        chosen=("hand",),
        luck=luck_with(table, strategy),
        write=_write,
        poor_play={**strategy, "holds": strategy["holds"] | 1},  # always keeps the lowest card
    )


def _cards(text: str, cards_in: Callable[[str], list[int]]) -> list[int]:
    first, *after_jokers = _JOKER.split(text)
    return [*cards_in(first), *(c for part in after_jokers for c in (JOKER, *cards_in(part)))]


def _hold(text: str, cards_in: Callable[[str], list[int]]) -> list[int]:
    """
    >>> _hold("1 0 1 0 0", list), _hold("HH--H", list), _hold("none", list)
    ([100, 102], [100, 101, 104], [99])
    """
    marks = re.sub(r"(?<=t)rue|(?<=f)alse|[\s,;|\[\]]", "", text.lower())
    if re.fullmatch("[hy1tdn0f-]{5}|none|-", marks):
        return [_FIRST_PLACE + at for at, mark in enumerate(marks) if mark in "hy1t"] or [_NONE]
    if marks.isdecimal():
        raise ValueError(
            "is not a hold. Write the cards, or a mark for each, as in HH--H or 11001."
        )
    return _cards(text, cards_in)


def _spell(logged: Mapping[Side, bytes]) -> str:
    dealt, marks = logged["player"], logged["actions"]
    held = b"".join(
        dealt[mark - _FIRST_PLACE :][:1] if mark >= _FIRST_PLACE else bytes([mark])
        for mark in marks
        if mark != _NONE
    )
    hold = f", held {spell(held) or 'nothing'}" if marks else ""
    return f"dealt {spell(dealt) or 'nothing'}{hold}, final {spell(logged['dealer']) or 'nothing'}"


@cache
def _with_deuces_wild(table: VideoPoker) -> VideoPoker:
    pays = {name: Fraction(pay) for name, pay in usual_pays("deuces").items()}
    return table.model_copy(update={"wild": "deuces", "pays": pays})


def _variants(table: VideoPoker, fault: LoggedFault) -> Iterator[str]:
    if table.wild != "joker" and JOKER in fault.deal["player"] + fault.deal["dealer"]:
        yield 'wild = "joker"'
    if fault.outcome is None:
        return
    if fault.outcome:
        yield f"pays.{table.hands[fault.outcome - 1].name} = {spell_amount(fault.returned)}"
    if table.wild == "none":
        other, final = _with_deuces_wild(table), np.array([[*fault.deal["dealer"]]], np.uint8)
        usual = [0, *(hand.pays for hand in other.hands)][hand_tables(other).of(final)[0]]
        if usual / 2 <= fault.returned <= 2 * usual:  # its pays vary from machine to machine
            yield 'wild = "deuces"'


def _write(rounds: Rounds, strategy: Strategy) -> Mapping[str, Bytes]:
    dealt, final = np.split(rounds.deals, 2, axis=1)
    held = np.sort(np.where(dealt == final, dealt, np.uint8(NO_CARD)), axis=1)
    held[held[:, 0] == NO_CARD, 0] = _NONE
    return {"player": dealt, "dealer": final, "actions": held}


@kernel
def _bits(cells: Bytes, row: int, deck: int) -> tuple[int, int]:
    """A bit for each of a hand's cards, and its fault."""
    if cells[row, 4] == NO_CARD or cells[row, 5] != NO_CARD:
        return 0, _NOT_FIVE
    bits = 0
    for place in range(5):
        card = int(np.int64(cells[row, place]))
        if card >= deck or bits >> card & 1:
            return 0, _NOT_IN_DECK
        bits |= 1 << card
    return bits, 0


@kernel
def _follow(
    dealt: Bytes, final: Bytes, holds: Bytes, salt: Array, deck: int
) -> tuple[Bytes, Bytes, Bytes]:
    """By hand: its fault, ten cards, and its record. The ten are the cards dealt and those drawn,
    each shuffled since a log may have sorted them, and then made-up ones."""
    faults, state = np.zeros(len(dealt), np.uint8), np.zeros(1, np.uint64)
    packets, records = np.empty((len(dealt), 10), np.uint8), np.zeros((len(dealt), 8), np.uint8)
    for row in range(len(dealt)):
        (before, fault), (after, later_fault) = _bits(dealt, row, deck), _bits(final, row, deck)
        fault, held = fault or later_fault, 0
        for mark in holds[row]:
            if not fault and mark != NO_CARD and mark != _NONE:
                held |= 1 << (dealt[row, mark - _FIRST_PLACE] if mark > _NONE else mark)
        if not fault and holds[row, 0] != NO_CARD and held != before & after:
            fault = _NOT_KEPT if held & ~(before & after) else _CAME_BACK
        if fault:
            faults[row], before, after = fault, 31, 31
        used, state[0], count = before | after, seed_of(salt[row], before | after), 0
        for bits, start in ((before, 0), (after & ~before, 5)):
            for card in range(deck):
                if bits >> card & 1:
                    if not start:
                        records[row, count] = card
                        records[row, HOLD] |= (after >> card & 1) << count
                    other = start + below(state, count - start + 1)
                    packets[row, count], packets[row, other] = packets[row, other], card
                    count += 1
        while count < 10:
            card = below(state, deck)
            packets[row, count], count = card, count + 1 - (used >> card & 1)
            used |= 1 << card
    return faults, packets, records
