"""A logged round: its `result` holds every throw, as in 2-4 1-1 3-3."""

import re
from collections.abc import Sequence

from example_plugin.craps.rules import NATURALS, POINTS, Decision


def faces(cell: str) -> list[int]:
    if not re.fullmatch(r"(\d-\d *)*", cell):
        raise ValueError("is not a list of throws. Write one such as 2-4 1-1 3-3.")
    return [int(face) for face in re.findall(r"\d", cell)]


def decision_of(faces: Sequence[int]) -> Decision | None:
    """None if the round stops before it is decided, or goes on after that."""
    come_out, *later = (a + b for a, b in zip(faces[::2], faces[1::2], strict=True))
    if come_out not in POINTS:
        return None if later else Decision(come_out, come_out in NATURALS)
    deciding = [place for place, total in enumerate(later) if total in (come_out, 7)]
    return Decision(come_out, later[-1] == come_out) if deciding == [len(later) - 1] else None
