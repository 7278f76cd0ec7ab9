"""The columns and limits of a blackjack log."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from games.blackjack import play
from games.blackjack.following import POINTS, ROLES
from games.blackjack.luck import PLAYED_BETS, luck_with
from games.blackjack.referee import referee_for, width_for
from games.blackjack.rules import (
    DEALERS_HAND,
    DOUBLE,
    HIT,
    NEXT_HAND,
    STAND,
    SURRENDER,
    Blackjack,
    Hand,
)
from games.blackjack.unseen import with_hole_cards
from games.blackjack.variants import other_table, variants
from games.cards import CARD_NAMES, DECK, NO_CARD, spell
from games.log_columns import DEALER, PLAYER, pair_limit, spell_hands
from games.log_spec import BetLimits, CardList, DealColumn, LogSpec
from games.model import Model
from games.odds import Strategy
from games.referee import Side
from games.rounds import Rounds
from rng.arrays import Array, Bytes
from rng.shape import Shape

_MOVES = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}
_NO_LETTER = 0


def log_spec(table: Blackjack, model: Model[Hand]) -> LogSpec:
    referee, law = referee_for(table, model.theory.strategy)
    with_bar = (*CARD_NAMES, *[None] * (NEXT_HAND - DECK), "|")
    letters = ["" if code == _NO_LETTER else chr(code) for code in range(128)]
    side_bets = [bet.name for bet in model.bets if bet.name not in PLAYED_BETS]
    return LogSpec(
        columns=(
            replace(PLAYER, parse=CardList(bar=NEXT_HAND), words=with_bar),
            DEALER,
            DealColumn("actions", "actions", _letters, letters, between=""),
        ),
        width=width_for(table),
        referee=referee,
        breaches=("wrong-draw", "wrong-strategy"),
        limits=BetLimits(
            beside=dict.fromkeys([*side_bets, "insurance"], ("main",)),
            shared=pair_limit("pairs"),
            halves=("insurance",),
        ),
        spell=_spell,
        law=law,
        unknown_bet=partial(other_table, table),
        variants=partial(variants, table),
        draw=Shape(DECK, 3, table.decks),
        draw_name="cards",
        value_names=CARD_NAMES,
        roles=ROLES,
        fill_in=partial(with_hole_cards, table),
        chosen=PLAYED_BETS,
        added_stakes=dict.fromkeys(b"DP", 1),
        luck=luck_with(table, model.settlements),
        write=partial(_write, table),
        poor_play=_poor_play(model.theory.strategy),
    )


def _letters(text: str) -> list[int]:
    """
    >>> bytes(_letters("Split, hit; stand"))
    b'PHS'
    """
    moves = re.sub("|".join(_MOVES), lambda word: _MOVES[word[0]], text.lower())
    moves = re.sub(r"[\s,;|/>\[\]'\"-]", "", moves).upper()
    if not set(moves) <= set(_MOVES.values()):
        raise ValueError("is not a list of the letters H, S, D, P and R.")
    return list(moves.encode())


def _spell(logged: Mapping[Side, bytes]) -> str:
    player = " | ".join(map(spell, logged["player"].split(bytes([NEXT_HAND]))))
    return spell_hands(player, logged["dealer"], "dealer", logged["actions"].decode())


def _poor_play(strategy: Strategy) -> Strategy:
    """Split all pairs, double on 8 to 13, surrender 14 to 17, and otherwise never risk a bust."""
    totals = np.broadcast_to(np.arange(strategy["later"].shape[-1]), strategy["later"].shape)
    later = np.where(totals < 12, HIT, STAND).astype(strategy["later"].dtype)
    first = np.where((totals >= 8) & (totals <= 13), DOUBLE, later).astype(later.dtype)
    surrender = ((totals >= 14) & (totals <= 17)).astype(later.dtype)
    split = np.ones_like(strategy["split"])
    return {"first": first, "later": later, "surrender": surrender, "split": split}


def _write(table: Blackjack, rounds: Rounds, strategy: Strategy) -> dict[str, Bytes]:
    """A stored deal holds no decisions, but they follow from it and the strategy. It does not tell
    which hand was resplit, so that letter stands as late as it can."""
    assert rounds.lengths is not None
    cards, ends = rounds.deals, rounds.lengths.cumsum(dtype=np.int64)
    starts, turns = ends - rounds.lengths, np.flatnonzero(cards == DEALERS_HAND)
    bars = np.flatnonzero(cards == NEXT_HAND)
    hands = np.sort(np.concatenate([starts, bars + 1]))
    points, seats = POINTS[cards], np.searchsorted(turns, hands)
    hard = points[hands] + points[hands + 1]
    soft = (np.minimum(points[hands], points[hands + 1]) == 1) & (hard <= 11)
    shown, hole = points[turns[seats] + 1], points[turns[seats] + 2]
    split = (np.bincount(seats) > 1)[seats]
    chart = play.first_plays(table, strategy)
    first = chart[split.astype(int), shown, soft.astype(int), hard + 10 * soft]
    no_play = [[play.ends_at_peek(table, up, down) for down in range(11)] for up in range(11)]
    # Each card after a hand's second stands for a letter. So does a hand's first card, if another
    # hand follows or if it is surrendered.
    letters = np.full(len(cards), ord("H"), np.uint8)
    letters[np.concatenate([hands, hands + 1, bars, turns])] = _NO_LETTER
    letters[(hands + 2)[(first == DOUBLE) & (cards[hands + 2] < DECK)]] = ord("D")
    letters[hands[:-1][seats[:-1] == seats[1:]]] = ord("P")
    letters[hands[(first == SURRENDER) & ~np.array(no_play)[shown, hole]]] = ord("R")
    return {
        "player": _rows(cards, starts, turns),
        "dealer": _rows(cards, turns + 1, ends),
        "actions": _rows(letters, starts, turns),
    }


def _rows(values: Bytes, starts: Array, stops: Array) -> Bytes:
    """A row for each span of `values`, filled out with NO_CARD."""
    places = starts[:, None] + np.arange((stops - starts).max())
    return np.where(places < stops[:, None], values.take(places, mode="clip"), np.uint8(NO_CARD))
