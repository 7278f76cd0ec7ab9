"""How a job tells the time, and how far it has got."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and how much there is (0 if unknown)."""


def quiet(stage: str, done: int, total: int) -> None:
    """Progress that nobody asked to see."""


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
