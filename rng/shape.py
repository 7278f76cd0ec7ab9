"""What one draw looks like: a spin, a throw of dice, a lottery draw or a shuffled shoe."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    """`per_draw` values from 0 to `size` - 1.

    With `copies`, they are dealt without replacement from a shoe that holds each value that many
    times. Without, each value is drawn afresh.
    """

    size: int
    per_draw: int = 1
    copies: int | None = None

    def __post_init__(self) -> None:
        if self.size < 2:
            raise ValueError("a range needs at least two values")
        if self.per_draw < 1:
            raise ValueError("a draw needs at least one value")
        if self.copies is not None and self.per_draw > self.pool:
            raise ValueError(
                f"{self.per_draw} values cannot be drawn from {self.pool} without replacement"
            )

    @property
    def pool(self) -> int:
        """How many things the first value is chosen among."""
        return self.size * (self.copies or 1)
