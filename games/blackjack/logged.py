"""The columns and limits of a blackjack log."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from games.blackjack.luck import WIDTH, luck_with
from games.blackjack.referee import ROLES, referee_for
from games.blackjack.rules import DEALERS_HAND, DOUBLE, HIT, NEXT_HAND, STAND, Blackjack, Hand
from games.cards import CARD_NAMES, DECK, NO_CARD, spell
from games.log_columns import DEALER, PLAYER, pair_limit, spell_hands
from games.log_spec import BetLimits, CardList, DealColumn, LogSpec, Side
from games.model import Model
from games.odds import Strategy
from games.rounds import Rounds
from rng.arrays import Array, Bytes
from rng.shape import Shape

_MOVES = {"hit": "H", "stand": "S", "double": "D", "split": "P"}
_NO_LETTER = 0


def log_spec(table: Blackjack, model: Model[Hand]) -> LogSpec:
    referee, law = referee_for(table, model.theory.strategy)
    with_bar = (*CARD_NAMES, *[None] * (NEXT_HAND - DECK), "|")
    letters = ["" if code == _NO_LETTER else chr(code) for code in range(128)]
    return LogSpec(
        columns=(
            replace(PLAYER, parse=CardList(bar=NEXT_HAND), words=with_bar),
            DEALER,
            DealColumn("actions", "actions", _letters, letters, between=""),
        ),
        width=WIDTH,
        referee=referee,
        breaches=("wrong-draw", "wrong-strategy"),
        limits=BetLimits(
            beside={"pairs": ("main",), "insurance": ("main",)},
            shared=pair_limit("pairs"),
            halves=("insurance",),
        ),
        spell=_spell,
        law=law,
        draw=Shape(DECK, 3, table.decks),
        draw_name="cards",
        value_names=CARD_NAMES,
        roles=ROLES,
        chosen=("main", "insurance"),
        added_stakes=dict.fromkeys(b"DP", 1),
        luck=luck_with(table),
        write=_write,
        poor_play=_poor_play(model.theory.strategy),
    )


def _letters(text: str) -> list[int]:
    """
    >>> bytes(_letters("Split, hit; stand"))
    b'PHS'
    """
    moves = re.sub("|".join(_MOVES), lambda word: _MOVES[word[0]], text.lower())
    moves = re.sub(r"[\s,;|/>\[\]'\"-]", "", moves).upper()
    if not set(moves) <= set("HSDP"):
        raise ValueError("is not a list of the letters H, S, D and P.")
    return list(moves.encode())


def _spell(logged: Mapping[Side, bytes]) -> str:
    player = " | ".join(map(spell, logged["player"].split(bytes([NEXT_HAND]))))
    return spell_hands(player, logged["dealer"], "dealer", logged["actions"].decode())


def _poor_play(strategy: Strategy) -> Strategy:
    """Split all pairs, double on 8 to 13, and otherwise never risk a bust."""
    totals = np.broadcast_to(np.arange(strategy["later"].shape[-1]), strategy["later"].shape)
    later = np.where(totals < 12, HIT, STAND).astype(strategy["later"].dtype)
    first = np.where((totals >= 8) & (totals <= 13), DOUBLE, later).astype(later.dtype)
    return {"first": first, "later": later, "split": np.ones_like(strategy["split"])}


def _write(rounds: Rounds, strategy: Strategy) -> dict[str, Bytes]:
    """A stored deal holds no decisions, but they follow from it and the strategy."""
    assert rounds.lengths is not None
    cards, ends = rounds.deals, rounds.lengths.cumsum(dtype=np.int64)
    starts, turns = ends - rounds.lengths, np.flatnonzero(cards == DEALERS_HAND)
    splits = np.flatnonzero(cards == NEXT_HAND)
    hands = np.sort(np.concatenate([starts, splits + 1]))
    points = np.minimum(10, cards // 4 + 1)
    hard = points[hands] + points[hands + 1]
    soft = (np.minimum(points[hands], points[hands + 1]) == 1) & (hard <= 11)
    shown = points[turns[np.searchsorted(turns, hands)] + 1]
    doubled = strategy["first"][shown, soft.astype(int), hard + 10 * soft] == DOUBLE
    # Each card after a hand's second stands for a letter, and a split for one at the round's start.
    letters = np.full(len(cards), ord("H"), np.uint8)
    letters[np.concatenate([hands, hands + 1, splits, turns])] = _NO_LETTER
    letters[(hands + 2)[doubled & (cards[hands + 2] < DECK)]] = ord("D")
    letters[starts[np.searchsorted(turns, splits)]] = ord("P")
    return {
        "player": _rows(cards, starts, turns),
        "dealer": _rows(cards, turns + 1, ends),
        "actions": _rows(letters, starts, turns),
    }


def _rows(values: Bytes, starts: Array, stops: Array) -> Bytes:
    """A row for each span of `values`, filled out with NO_CARD."""
    places = starts[:, None] + np.arange((stops - starts).max())
    return np.where(places < stops[:, None], values.take(places, mode="clip"), np.uint8(NO_CARD))
