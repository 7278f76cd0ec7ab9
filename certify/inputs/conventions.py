"""Cells with two readings, such as 01/02/2024 and 1,234. The rest of their file decides."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from certify.inputs.faults import Fault


@dataclass
class Convention:
    """What one span shows of the way in which its file is written: way 0 or way 1."""

    given: int | None = None
    shown: set[int] = field(default_factory=set)
    unclear: Fault | None = None
    """The first cell that fits both ways, and differs by them."""
    waiting: bool = False
    """Whether that came before any cell that shows the way. The span must then be read again."""

    def way_for(self, unclear: Fault) -> int | None:
        if self.given is not None:
            return self.given
        self.unclear = self.unclear or unclear
        self.waiting |= len(self.shown) != 1
        return None if self.waiting else min(self.shown)


def settled(spans: Sequence[tuple[int, Convention]]) -> int | None:
    """The way of the whole file, where it matters. Each span comes with its first line."""
    shown = set().union(*(each.shown for _, each in spans))
    unclear = next((each.unclear.below(line) for line, each in spans if each.unclear), None)
    if unclear and len(shown) != 1:
        raise unclear
    return min(shown) if unclear else next((each.given for _, each in spans), None)
