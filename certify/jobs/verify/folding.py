"""Cards that are numbered through a whole shoe, tested as the 52 cards of a deck.

A fair shuffle of the numbered cards folds into a fair shuffle of the decks, so no honest shoe is
accused. What needs the numbers still reads them: the check that none comes twice, and the
searches for the generator.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from certify.errors import InputError
from certify.inputs.data import RowFile
from certify.jobs.examine.assembly import draws_needed, draws_sample
from certify.jobs.examine.sample import Sample, View
from certify.pipeline.declaration import Declaration
from certify.profiles import Minimum
from games.cards import DECK
from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally, merged
from rng.outcomes import OutcomeBattery
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.shape import Shape
from rng.stats.result import Result

_MOST_DECKS = 16


@dataclass(frozen=True)
class FoldedRows:
    numbered: RowFile
    decks: int
    by_deck: bool
    """Whether the numbers go through one deck and then the next."""

    def read(self, start: int, count: int) -> Array:
        rows = self.numbered.read(start, count)
        return (rows % DECK if self.by_deck else rows // self.decks).astype(np.uint8)


@dataclass(frozen=True)
class NumberedCards:
    """A battery with no tests and one fact. Card 5 twice and card 57 never is a sound shoe once it
    is folded, but no shuffle can give it."""

    design: Design

    def planned(self) -> dict[str, str | None]:
        return {}

    def pieces(self) -> Iterator[Piece]:
        return OutcomeBattery(self.design).pieces()

    def tally(self, piece: Piece, rows: Array) -> Tally:
        twice = np.flatnonzero(Block(self.design, piece.start, rows).most_copies > 1)
        first = piece.start + twice[0] if len(twice) else self.design.count
        return {"twice": np.array(len(twice)), "first twice": np.array(first)}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return merged(total, tally, {"first twice": np.minimum})

    def results(self, total: Tally) -> list[Result]:
        return []

    def facts(self, total: Tally) -> list[Flaw]:
        if not (twice := int(total["twice"])):
            return []
        row = int(total["first twice"]) + 1
        message = (
            f"Draw {row:,} holds a numbered card twice, and the shoe has only one of each. Such "
            f"draws: {twice:,} of {self.design.count:,}."
        )
        return [Flaw("impossible-draw", message, row)]

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        return []


def decks_in(size: int) -> int | None:
    """
    >>> decks_in(312), decks_in(52), decks_in(80)
    (6, None, None)
    """
    return size // DECK if DECK < size <= _MOST_DECKS * DECK and size % DECK == 0 else None


def folded_design(design: Design) -> Design:
    return replace(design, shape=Shape(DECK, design.shape.per_draw, design.shape.size // DECK))


def folded_sample(
    name: str,
    rows: View,
    design: Design,
    labels: Labels,
    declared: Declaration,
    minimum: Minimum,
    **reading: Any,
) -> Sample:
    """`rows`, `design` and `labels` are those of the numbered cards."""
    span = f"{labels.value(0)}..{labels.value(design.shape.size - 1)}"
    if (decks := decks_in(design.shape.size)) is None or labels.names:
        raise InputError(
            f"{name}: --fold is for cards numbered through 2 to {_MOST_DECKS} decks of 52, as with "
            f"--range 0..311. The values here are {span}."
        )
    if declared.decks not in (None, decks):
        raise InputError(f"{name}: {span} is {decks} decks, not {declared.decks}. Correct --decks.")
    if design.unordered:
        raise InputError(
            f"{name}: its draws are sorted, so they cannot be folded. Leave out --fold."
        )
    by_deck, low = declared.fold == "deck-after-deck", labels.low
    step = DECK if by_deck else 1
    how = (
        f"{span} into 52 cards, {(declared.fold or '').replace('-', ' ')}: {low}, {low + step} and "
        f"so on up to {low + step * (decks - 1)} count as card {low}"
    )
    own: dict[str, Any] = reading | {"details": [*reading["details"], ("Folded", how)]}
    cards = View(FoldedRows(rows, decks, by_deck))
    sample = draws_sample(name, cards, folded_design(design), labels, minimum, **own)
    searches = draws_sample(name, rows, design, labels, minimum, **reading).batteries[1:]
    limit = (
        f"{name}: the shoe's {design.shape.size:,} numbered cards were folded into 52. The order "
        f"among the {decks} copies of each card was not tested."
    )
    return replace(
        sample,
        batteries=[sample.batteries[0], *searches, (NumberedCards(design), rows)],
        not_covered=[limit, *sample.not_covered],
    )


def with_advice_to_fold(sample: Sample, minimum: Minimum) -> Sample:
    """Where a shoe of numbered cards has too few shuffles."""
    design = sample.design
    if not (sample.shortfalls and (needed := needed_if_folded(design, minimum))):
        return sample
    return replace(sample, shortfalls=[f"{sample.shortfalls[0]} {advice_to_fold(needed)}"])


def needed_if_folded(design: Design, minimum: Minimum) -> int | None:
    """None unless these may be numbered cards, and folding them would ask for less."""
    if design.shape.copies != 1 or not decks_in(design.shape.size):
        return None
    needed = draws_needed(folded_design(design), minimum)
    return needed if needed < draws_needed(design, minimum) else None


def advice_to_fold(needed: int) -> str:
    return (
        f"If these are cards numbered through a shoe, {needed:,} are enough with --fold "
        "deck-after-deck or --fold copy-after-copy."
    )


def impossible_once(flaws: list[Flaw]) -> list[Flaw]:
    """A card too many, once folded, is a numbered card twice. That account comes last."""
    impossible = [flaw for flaw in flaws if flaw.kind == "impossible-draw"]
    return [flaw for flaw in flaws if flaw not in impossible[:-1]]
