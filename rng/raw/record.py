"""What the records of the tests of raw output have in common."""

from dataclasses import dataclass

from rng.record import StatisticalTest, Topic


@dataclass(frozen=True, kw_only=True, eq=False)
class RawTest(StatisticalTest):
    topic: Topic = "bits"
    flaw: str = "dependence"
    symptom: str
    """What a rejection says about the data, as a sentence without its full stop."""
