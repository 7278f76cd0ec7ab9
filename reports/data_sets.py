"""The parts of the results document that describe sets of raw words or draws."""

from typing import Literal

from pydantic import Field

from reports.record import Record
from reports.tables import Frequencies


class FileFacts(Record):
    path: str
    size: int
    checksums: dict[str, str]
    declared_checksums: list[str] = Field([], description="Those in the submission file; all match")


class Delivery(Record):
    """What came with a data set's file. A replay takes this as stored, since it finds the data by
    content. The job's first data set holds `left_out` and `gaps` for them all."""

    checksum_lists: list[str] = Field([], description="Those that name the file; all match")
    left_out: list[str] = Field([], description="Files of the vendor's that no data set reads")
    gaps: list[str] = Field([], description="What the checksum lists leave open, in sentences")


class Reading(Record):
    """How a data set was understood."""

    name: str
    kind: Literal["raw", "draws"]
    summary: str
    count: int = Field(description="Words, or draws")
    bits: int | None = None
    range: tuple[str, str] | None = Field(None, description="As text, since it may pass 2^64")
    per_draw: int | None = None
    decks: int | None = Field(None, description="Without replacement: copies of each value")
    unordered: bool = False
    weights: list[float] | None = Field(None, description="Of each value, where they differ")
    range_inferred: bool = Field(False, description="Whether the range was read off the data")
    values: list[str] | None = Field(None, description="The outcomes' names, if they were given")
    counts_only: bool = Field(False, description="Whether it holds only how often each value came")
    file: FileFacts | None = Field(description="None for the output of a batch's own generator")
    delivery: Delivery | None = None
    details: list[tuple[str, str]]
    notes: list[str]


class HeatMap(Record):
    """Standard errors from expectation, by position and value."""

    row_labels: list[str]
    column_labels: list[str]
    z: list[list[float]]


class NistRow(Record):
    test: str
    about: str | None
    bins: list[int]
    uniformity: float | None
    passed: int
    sequences: int
    uniformity_flagged: bool
    proportion_flagged: bool


class NistResult(Record):
    """As NIST's STS 2.1.2 computes them, for comparison. The verdict does not use them."""

    names: list[str]
    p_values: list[list[float | None]] = Field(description="By sequence and name")
    summary: list[NistRow]


class DataSetResult(Reading):
    digest: str
    band: float
    frequencies: Frequencies | None = None
    by_position: HeatMap | None = None
    by_predecessor: HeatMap | None = Field(
        None, description="By the value before and the value. Only if some pair stands out"
    )
    over_time: list[float] | None = Field(
        None, description="Standard errors of the mean value, in equal parts of the data"
    )
    ent: dict[str, float] | None = None
    nist: NistResult | None = None


class Outlook(Record):
    """What a job would do with one table or data set."""

    name: str
    facts: list[tuple[str, str]]
    tests: dict[str, str | None] = Field({}, description="Each with the reason if it cannot run")


class Preview(Record):
    """What `--dry-run` prints."""

    items: list[Outlook]
    notes: list[str] = []

    def __repr__(self) -> str:
        from reports.notebook import preview_line  # which imports this module

        return preview_line(self)

    def _repr_html_(self) -> str:
        from reports.notebook import preview_html

        return preview_html(self)
