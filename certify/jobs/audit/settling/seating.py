"""Puts a block's rows in one fixed order, and gathers them into rounds, seats and hands."""

import hashlib
from dataclasses import dataclass

import numpy as np

from certify.columns import Columns, order_by, picked, starts_of
from certify.jobs.audit.row_groups import RowGroups
from certify.logs.rows import DISCONNECTED, VOID
from games.cards import NO_CARD
from games.referee import Hands
from rng.arrays import Array, Bytes
from rng.jit import index, kernel
from rng.lazy import lazy

MARKS, _MARK_ROWS = 128, 32
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Seating:
    rows: Columns
    rounds: RowGroups
    seats: RowGroups
    hands: RowGroups
    deal: Columns
    """By hand: the fullest account that its rows give of the cards and actions."""
    repeats: Array
    """By row: whether the row before holds the same bet of the same seat."""
    copies: Array
    """By row: whether the row before is the same in every way."""
    conflicting: Array
    """By round: whether its rows disagree."""
    digest: bytes
    marks: Array
    """Hashes of a few stretches of rows, chosen by content, by which a retest knows them again."""

    @property
    def status(self) -> Array:
        return self.rows.get("status", np.zeros(len(self.repeats), np.uint8))

    @lazy
    def void(self) -> Array:
        """By round."""
        return ~self.rounds.any(self.status != VOID)

    @lazy
    def round_of_hand(self) -> Array:
        return self.rounds.of_row.take(self.hands.firsts)

    def to_judge(self, chosen: Array) -> Hands:
        """`chosen` are places among the hands, in order."""
        firsts, deal = self.hands.firsts, self.deal
        if len(chosen) < len(firsts):
            firsts, deal = firsts.take(chosen), picked(deal, chosen)
        return Hands(
            starts_of(self.rounds.of_row.take(firsts)),
            deal["player"],
            deal.get("dealer", deal["player"]),
            deal.get("actions", deal["player"]),
            self.hands.any(self.status == DISCONNECTED).take(chosen),
            fingerprints({name: self.rows[name].take(firsts) for name in ("key", "tag")}),
        )


def _content(rows: Columns) -> list[str]:
    return sorted(rows.keys() - {"row"})


def fingerprints(rows: Columns) -> Array:
    prints = np.zeros(len(rows["key"]), np.uint64)
    for name in _content(rows):
        column = rows[name]
        whole_words = column.itemsize == 8 or column.ndim > 1
        words = column.view(np.uint64) if whole_words else column.astype(np.uint64)
        for word in words.reshape(len(prints), -1).T:
            _mix(prints, np.ascontiguousarray(word))
    return prints


def _marks(prints: Array) -> Array:
    sums = np.cumsum(prints)
    stretches = sums[_MARK_ROWS:] - sums[:-_MARK_ROWS]
    return np.sort(np.partition(stretches, MARKS)[:MARKS] if len(stretches) > MARKS else stretches)


def seat(rows: Columns, own_hands: bool, tickets: bool) -> Seating:
    """`rows` are sorted by key, and hold whole rounds. With `tickets`, each is a hand."""
    opens = starts_of(rows["key"], rows["tag"])
    if (opens != starts_of(rows["key"])).any():  # such as 7 and 007
        rows = picked(rows, np.lexsort((rows["tag"], rows["key"])))
        opens = starts_of(rows["key"], rows["tag"])
    rounds = RowGroups.at(opens)
    # An account's number depends on which others the log holds, so it is kept out of the marks.
    whose: list[str] = [name for name in ("currency", "account") if name in rows]
    for name in whose:
        rows = picked(rows, order_by(rounds.of_row, rows[name].astype(np.int64)))
    prints = fingerprints({name: each for name, each in rows.items() if name not in whose})
    rank = rounds.of_row << 32 | rows["bet"]
    place = rows.get("seat", rows.get("account") if own_hands else None)
    if place is not None:
        rank |= place.astype(np.int64) << 8
    if not (rank[1:] > rank[:-1]).all():
        order = order_by(rank, prints.view(np.int64))
        rows, rank, prints = picked(rows, order), rank.take(order), prints.take(order)

    seats = RowGroups.at(starts_of(rank >> 8)) if place is not None else rounds
    hands = seats if own_hands else rounds
    if tickets:
        hands = RowGroups.at(np.ones(len(rank), bool))
    deal, conflicting = {}, np.zeros(len(rounds.firsts), bool)
    for name in rows.keys() & {"player", "dealer", "actions"}:
        groups = rounds if name == "dealer" else hands
        fullest, differs = _fullest(rows[name], groups.firsts, groups.of_row, own_hands)
        conflicting[rounds.of_row[groups.firsts[differs]]] = True
        by_hand = fullest if groups is hands else fullest[groups.of_row[hands.firsts]]
        deal[name] = rows[name].take(by_hand, axis=0)
    if "shoe" in rows and (starts_of(rows["shoe"]) & ~opens).any():
        shoe = rounds.reduce(np.maximum, rows["shoe"])[rounds.of_row]
        conflicting |= rounds.any((rows["shoe"] != shoe) & (rows["shoe"] > 0))

    digest = hashlib.sha256()
    for name in _content(rows):
        if rows[name][:1].any() or rows[name].any():  # the first row mostly spares a search
            digest.update(name.encode())
            digest.update(rows[name].data)
    repeats = ~starts_of(rank)
    copies = repeats & ~starts_of(prints, *(rows[name] for name in whose))
    return Seating(
        rows,
        rounds,
        seats,
        hands,
        deal,
        repeats,
        copies,
        conflicting,
        digest.digest(),
        _marks(prints),
    )


@kernel
def _mix(prints: Array, words: Array) -> None:
    """Hashes a word into each row's fingerprint, by multiplying and shifting."""
    for row in range(len(prints)):
        mixed = (prints[row] ^ words[row]) * _MIX
        prints[row] = mixed ^ mixed >> np.uint64(32)


@kernel
def _fullest(
    cells: Bytes, firsts: Array, of_row: Array, may_stop_short: bool
) -> tuple[Array, Array]:
    """Each group's longest row, and whether another contradicts it. An empty row never does.

    A row that equals the one before adds nothing, and is passed over eight cells at a time.
    """
    fullest, differs = firsts.copy(), np.zeros(len(firsts), np.bool_)
    words, is_new = cells.view(np.uint64), np.zeros(len(cells), np.bool_)
    for word in range(words.shape[1]):
        for row in range(1, len(cells)):
            is_new[index(row)] |= words[index(row), word] != words[index(row - 1), word]
    for row in range(1, len(cells)):
        group = index(of_row[index(row)])
        if not is_new[index(row)] & (of_row[index(row)] == of_row[index(row - 1)]):
            continue
        for place in range(cells.shape[1]):
            new, old = cells[index(row), place], cells[index(fullest[group]), place]
            if new != old:
                short = new == NO_CARD or old == NO_CARD
                differs[group] |= not (short and (may_stop_short or place == 0))
                fullest[group] = row if old == NO_CARD else fullest[group]
            if new != old or new == NO_CARD:
                break
    return fullest, differs
