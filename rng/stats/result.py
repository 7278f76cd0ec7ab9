"""What a test returns."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    id: str
    sample_size: int
    log_p: float | None = None
    """The natural logarithm, so that a gross failure does not round to zero. None if not run."""
    statistic: float | None = None
    degrees: float | None = None
    expected: float | None = None
    """The statistic's mean under the null hypothesis."""
    reason: str | None = None
    """Why the test was not run."""
    about: str | None = None
    """Which bet, value or lag, where a test runs on several."""

    def __post_init__(self) -> None:
        if self.log_p is not None and not -math.inf < self.log_p <= 0:
            raise ArithmeticError(f"{self.id} gave a p-value of exp({self.log_p})")

    @property
    def p_value(self) -> float:
        if self.log_p is None:
            raise ValueError(f"{self.id} was not run: {self.reason}")
        return math.exp(self.log_p)


def too_few(test: str, have: int, need: float, unit: str) -> Result:
    return Result(test, have, reason=f"needs {math.ceil(need):,} {unit}, has {have:,}")
