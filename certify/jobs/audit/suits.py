"""A log whose cards have no suits.

What it leaves out of a card is drawn at random, from the cards that its shoe still holds. An honest
log then looks just like one with suits, so the tests of the deal hold as they are. Only the bets
whose pay cannot hang on what was drawn are settled.
"""

from functools import lru_cache

import numpy as np

from certify.columns import Columns
from certify.errors import InputError
from certify.logs.suitless import Suitless
from games.cards import DECK, NO_CARD
from games.log_spec import CardList
from games.model import Model
from games.referee import UNSETTLED, Hands
from games.registry import for_one_seat
from rng.arrays import Array, Bytes
from rng.jit import kernel
from rng.stream import DEFAULT_GENERATOR, open_stream

_FIRST_TEN, _TRIED_ROUNDS = 36, 50_000
_STEP, _MIX = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


def with_suits(cards: Bytes, fresh: Array, salt: Array, decks: int, kind: Suitless) -> Bytes:
    """`fresh` marks each row that opens a shoe."""
    return _drawn(np.array(cards), fresh, salt.astype(np.uint64), decks, kind == "points")


@kernel
def _drawn(cards: Bytes, fresh: Array, salt: Array, decks: int, by_points: bool) -> Bytes:
    """Puts in each card's place one of the like cards that are left. If none is, it stays."""
    left = np.full(DECK, decks)
    for row in range(len(cards)):
        if fresh[row]:
            left[:] = decks
        for place in range(cards.shape[1]):
            card = np.int64(cards[row, place])
            if card >= DECK:
                continue
            first, stop = (
                (_FIRST_TEN, DECK)
                if by_points and card >= _FIRST_TEN
                else (card & ~3, (card & ~3) + 4)
            )
            word = (salt[row] * _MIX + np.uint64(64 * row + place)) * _STEP
            word = (word ^ word >> np.uint64(32)) * _MIX
            pick = np.int64((word ^ word >> np.uint64(32)) * _STEP >> np.uint64(32))
            pick = pick * left[first:stop].sum() >> 32
            for each in range(first, stop):
                if 0 <= pick < left[each]:
                    cards[row, place] = each
                    left[each] -= 1
                    break
                pick -= left[each]
    return cards


def hands_with_suits(model: Model, hands: Hands, kind: Suitless) -> Hands:
    """Each round is taken to open a shoe."""
    dealers = np.where(hands.opens[:, None], hands.dealer, np.uint8(NO_CARD))
    decks, width = model.log.draw.copies or 1, dealers.shape[1]
    both = with_suits(np.hstack([dealers, hands.player]), hands.opens, hands.salt, decks, kind)
    dealer = both[np.flatnonzero(hands.opens)[np.cumsum(hands.opens) - 1], :width]
    sides = {"dealer": np.ascontiguousarray(dealer), "player": both[:, width:].copy()}
    return Hands(**vars(hands) | sides)


@lru_cache(maxsize=8)
def hidden_bets(model: Model, kind: Suitless) -> Array:
    """By bet: whether its pay can hang on what the log leaves out. That is tried on rounds of our
    own, with the missing parts drawn at random, made all alike, and made all different."""
    table, alone = model.table, for_one_seat(model.table)
    true = _our_hands(alone)
    trials = [hands_with_suits(alone, true, kind), *(_changed(true, kind, n) for n in (0, 1))]
    due, *others = (alone.log.referee(each).outcomes[:, 0] for each in (true, *trials))
    # The last two may be rounds that no shoe could deal.
    others[1:] = [np.where(each == UNSETTLED, due, each) for each in others[1:]]
    lines = [np.append(each.line_of, -2) for each in model.settlements]
    hidden = np.array([any((own[due] != own[each]).any() for each in others) for own in lines])
    if hidden[0]:
        lacking = "ranks or suits" if kind == "points" else "suits"
        raise InputError(
            f"the log's cards have no {lacking}, but {table.name} "
            "cannot be settled without them. Ask for the whole cards, or check the bets alone with "
            "--map player="
        )
    return hidden


def _our_hands(model: Model) -> Hands:
    log, strategy = model.log, model.theory.strategy
    if not log.write or not all(
        isinstance(e.parse, CardList) or e.side == "actions" for e in log.columns
    ):
        raise InputError(f"the cards of {model.table.name} need their suits, as in Ah 10c Td.")
    engine, stream = model.make_engine(strategy), open_stream(DEFAULT_GENERATOR, "suits", "s s", 0)
    parts: list[Columns] = []
    while (count := sum(len(each["player"]) for each in parts)) < _TRIED_ROUNDS:
        written, sides = log.write(engine(stream, _TRIED_ROUNDS - count), strategy), {}
        for column in log.columns:
            values = written[column.side]
            spelt = np.array([bool(word) for word in (*column.words, *[None] * 256)])[values]
            sides[column.side] = rows = np.full((len(values), log.width), NO_CARD, np.uint8)
            rows[np.nonzero(spelt)[0], (np.cumsum(spelt, axis=1) - 1)[spelt]] = values[spelt]
        parts.append({"actions": sides["player"], **sides})  # type: ignore[dict-item]
    whole = {side: np.concatenate([each[side] for each in parts]) for side in parts[0]}
    every = np.ones(count, bool)
    return Hands(
        every,
        whole["player"],
        whole["dealer"],
        whole["actions"],
        ~every,
        np.arange(count, dtype=np.uint64),
    )


def _changed(hands: Hands, kind: Suitless, step: int) -> Hands:
    """With each card's missing parts `step` further on than those of the card before."""
    sides = {}
    for side, start in (("player", 0), ("dealer", 2)):
        cards = getattr(hands, side)
        nth = step * (start + np.arange(cards.shape[1])) % 4
        tens = (cards >= _FIRST_TEN) & (kind == "points")
        changed = np.where(tens, _FIRST_TEN + 4 * nth, cards & 0xFC) + nth
        sides[side] = np.where(cards < DECK, changed, cards).astype(np.uint8)
    return Hands(**vars(hands) | sides)
