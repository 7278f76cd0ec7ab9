"""One revision of a report: all that its PDF depends on, besides the results."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from reports.details import Details
from reports.record import Record
from reports.results import Method


class Amendment(Record):
    date: datetime
    reason: str
    replaces: str = Field(description="The SHA-256 of the PDF before it, unsigned")


class Issue(Record):
    format: Literal[1] = 1
    reports: list[str] = Field(description="The SHA-256 of each results.json that it holds")
    details: Details
    date: datetime
    methods: list[Method] = Field([], description="For results that do not describe their tests")
    renderer: str
    annex: bool = Field(False, description="Whether every item and test is printed in full")
    amendments: list[Amendment] = []

    @property
    def revision(self) -> int:
        return 1 + len(self.amendments)


class IssuedFile(Record):
    """Stands beside the PDF."""

    issue: Issue
    sha256: str
    portable: bool = Field(description="False if it took fonts from the machine that made it")
