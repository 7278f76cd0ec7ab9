"""Which values make a draw impossible, and where they stand in the file."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from certify.jobs.examine.sample import View
from rng.battery import Flaw
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels

_MOST_VALUES, _MOST_PLACES = 3, 10

LineOf = Callable[[int, int], int | None]
"""Takes a draw and a position in it, both from 0."""


def with_values(
    flaws: list[Flaw], rows: View, design: Design, labels: Labels, line_of: LineOf
) -> list[Flaw]:
    def named(flaw: Flaw) -> Flaw:
        if flaw.kind != "impossible-draw" or not flaw.position:
            return flaw
        row = flaw.position - 1
        culprits = _culprits(rows, design, row)
        told = [
            f"{labels.value(value)} is {_where(places, [line_of(row, p) for p in places], design)}"
            for value, places in culprits[:_MOST_VALUES]
        ]
        if more := len(culprits) - len(told):
            told.append(f"and {more:,} more of its values cannot be right")
        return replace(flaw, message=f"{flaw.message} In draw {row + 1:,}, {'; '.join(told)}.")

    return list(map(named, flaws))


def _culprits(rows: View, design: Design, row: int) -> list[tuple[int, list[int]]]:
    """Each value that the draw cannot hold so often, with its positions."""
    places = defaultdict(list)
    for place, value in enumerate(rows.read(row, 1)[0].tolist()):
        limbs = value if isinstance(value, list) else [value]
        places[sum(limb << 64 * n for n, limb in enumerate(limbs))].append(place)
    if weights := design.weights:
        return [(value, at) for value, at in places.items() if not weights[value]]
    return [(value, at) for value, at in places.items() if len(at) > (design.shape.copies or 1)]


def _where(places: Sequence[int], lines: Sequence[int | None], design: Design) -> str:
    known = [line for line in dict.fromkeys(lines) if line is not None]
    words = [f"on {_numbered('line', known)}"] if known else []
    if len(known) < len(places) and design.shape.per_draw > 1:
        words.append(f"in {_numbered('position', [place + 1 for place in places])}")
    return ", ".join(words) or "the value"


def _numbered(noun: str, numbers: Sequence[int]) -> str:
    """
    >>> _numbered("line", [7]), _numbered("line", [2, 31, 141])
    ('line 7', 'lines 2, 31 and 141')
    """
    *first, last = (str(number) for number in numbers[:_MOST_PLACES])
    if len(numbers) > _MOST_PLACES:
        first, last = [*first, last], f"{len(numbers) - _MOST_PLACES:,} more"
    return f"{noun}s {', '.join(first)} and {last}" if first else f"{noun} {last}"
