"""What a method of prediction returns when it succeeds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Proof:
    method: str
    """What was found, as a sentence without its full stop."""
    fitted: int
    """The method saw only so many leading values."""
    predicted: int
    """It then got so many later ones right, and none wrong."""
    what: str
    log_chance: float
    """Of doing so by luck, allowing for the search."""
