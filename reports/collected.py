"""What `certify collect` hands back."""

from reports.programs import Collection
from reports.record import Record
from reports.results import Finding


class Collected(Record):
    record: Collection
    record_path: str
    findings: list[Finding]
    not_covered: list[str]
