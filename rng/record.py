"""The record of a statistical test: all that reports, profiles and replay need to know of it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from rng.battery import Flaw
from rng.stats.result import Result

Topic: TypeAlias = Literal[
    "distribution", "independence", "coverage", "bits", "prediction", "outcomes", "rtp", "refunds"
]
"""What a test examines. A profile's clause selects its tests by this. See docs/methods.md."""

OUR_OWN = "Our own design"
"""The source of a test that follows no publication."""


@dataclass(frozen=True, kw_only=True, eq=False)
class StatisticalTest:
    """Define each one as a constant, in the module that computes it. The catalogue finds it there.

    A battery that runs its tests from a table extends this class with a tally and a judge.
    """

    id: str
    version: int = 1
    """The method version that added the test, or last changed its p-values."""
    description: str
    """What it does, in words for a regulator."""
    source: str
    topic: Topic
    flaw: str
    """The kind of finding that a rejection points to, unless a diagnosis finds a likelier one."""
    least_data: str
    """The data that it needs, in words."""
    suite: str | None = None
    """The name by which a report lists the many tests of a published suite together."""
    only_marks_a_gap: bool = False
    """It is never run. Its row in the results marks data that the tests of its topic left out."""

    # The rest matters only in an audit.
    reads_order: bool = False
    """An honest game can fail it, if the log does not show the order of the rounds."""
    shifted_by_cut_card: bool = False
    """A cut card shifts its counts slightly, if the log's shoes cannot be followed."""
    version_with_choices: int = 1
    """The method version that last changed it for the games in which players make choices."""

    def flaw_shown_by(self, result: Result) -> Flaw:
        """The finding for a rejection that no diagnosis explains better."""
        message = f"The {self.id} test rejects the data"
        if result.about:
            message += f" ({result.about})"
        if result.statistic is not None:
            message += f": its statistic is {result.statistic:,.6g}"
            if result.expected is not None:
                message += f", where honest data gives about {result.expected:,.6g}"
        return Flaw(self.flaw, f"{message}. What the test does: {self.description}")
