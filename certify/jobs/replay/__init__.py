"""Doing a job again, and comparing its evidence with what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Comparison:
    """What a replay has found so far."""

    differences: list[str] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    verdicts_today: list[str] = field(default_factory=list)

    def record(self, faults: Sequence[str], checked: str) -> None:
        """`checked` is listed only if there is no fault."""
        self.differences += faults
        if not faults:
            self.checked.append(checked)

    def expect(self, holds: bool, fault: str, checked: str) -> None:
        self.record([] if holds else [fault], checked)
