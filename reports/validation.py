"""The document that `certify selftest` writes."""

from datetime import datetime
from typing import Literal

from pydantic import Field, computed_field

from reports.details import Details
from reports.record import Record

VALIDATION = "validation.json"
TAIL_LEVELS = (1e-2, 1e-3, 1e-4, 1e-5)


class Answer(Record):
    group: Literal["generator", "nist", "house-edge"]
    name: str
    source: str
    expected: str
    found: str
    ok: bool


class FalseAlarms(Record):
    job: str
    source: str
    size: int
    unit: str
    seeds: int
    failed: int
    interval: tuple[float, float] = Field(description="Of the rate, by Clopper and Pearson")
    findings: dict[str, int] = Field(description="By kind: the verdicts that gave it")
    misjudged: int = Field(description="Verdicts that were wrong in a way that chance cannot be")
    ok: bool = Field(description="False for those, or a rate significantly above the level")


class Tail(Record):
    test: str
    verdicts: int
    counts: list[int] = Field(description="Verdicts with a p-value at or under 1e-2, ..., 1e-5")
    least: float
    rejections: int = Field(description="Bad sources that it rejected")
    ok: bool = Field(description="False if a count is significantly high, for any one source too")


class Catch(Record):
    job: str
    defect: str
    unit: str
    size: int | None = Field(description="The smallest that was caught on every seed")
    pass_needs: int
    largest_allowed: int
    finding: str | None
    example: str | None
    ok: bool


class Validation(Record):
    schema_version: Literal[1] = Field(1, alias="schema")
    build: str
    method_version: int
    versions: dict[str, str]
    machine: str
    started: datetime
    finished: datetime
    command: str
    seed: str
    only: list[str]
    level: float = Field(description="The promised rate of false alarms")
    confidence: float
    defect_seeds: int
    answers: list[Answer]
    false_alarms: list[FalseAlarms]
    tails: list[Tail]
    untried_tests: list[str] = Field([], description="Those that no honest source was put to")
    power: list[Catch]
    details: Details = Details()

    @property
    def silent_tests(self) -> list[str]:
        """Those that rejected no bad source. A partial run tries too few to tell."""
        return [each.test for each in self.tails if not (each.rejections or self.only)]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Literal["pass", "fail"]:
        groups = (self.answers, self.false_alarms, self.tails, self.power)
        sound = all(row.ok for group in groups for row in group) and not self.silent_tests
        return "pass" if sound else "fail"
