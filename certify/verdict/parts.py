"""One table, data set or log: before the verdict, and after it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from reports.results import Finding, TestResult
from rng.stats.holm import holm
from rng.stats.result import Result


@dataclass(frozen=True)
class Part:
    """All that was learnt of one table or data set."""

    name: str
    tests: Sequence[Result]
    explain: Callable[[list[Result]], list[Finding]]
    """Says in words what the tests that rejected have in common."""
    facts: Sequence[Finding] = ()
    """Broken rules. Each fails the job by itself."""
    checked: frozenset[str] = frozenset()
    """The kinds of fact that were looked for."""
    shortfalls: list[str] = field(default_factory=list)
    vendors_generator: bool = False
    """Only a vendor's own output says anything about a vendor's generator."""
    kind: Literal["table", "raw", "draws", "log", "record", "engine", "restarts"] = "table"
    not_covered: Sequence[str] = ()
    """What this evidence leaves unchecked, as sentences that stand beside the verdict."""
    shown: Mapping[str, str] = field(default_factory=dict)
    """For some of `checked`: what holds if none was found, in a sentence."""
    counts_only: bool = False
    """Counts show no order, so they can refute a clause but never meet one."""

    def rejects_alone(self, level: float) -> bool:
        """Whether a test would reject, if this part's tests were the whole family."""
        adjusted = holm([test.log_p for test in self.tests if test.log_p is not None])
        return min(adjusted, default=0) <= math.log(level)


@dataclass(frozen=True)
class Judged:
    part: Part
    tests: list[TestResult]
    findings: list[Finding]
    shortfalls: list[str]

    @property
    def failed(self) -> bool:
        return bool(self.part.facts) or any(test.status == "fail" for test in self.tests)
