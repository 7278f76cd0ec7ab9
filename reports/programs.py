"""What the results document says of a client's program, and of data collected from one."""

import shlex
from datetime import datetime
from typing import Literal

from pydantic import Field

from reports.data_sets import FileFacts
from reports.record import Record


class Program(Record):
    command: list[str] = Field(description="As it was given. It is never started from a record")
    files: list[FileFacts] = Field(description="The executable first")

    @property
    def command_line(self) -> str:
        return shlex.join(self.command)


class Start(Record):
    """One run of a program."""

    started: datetime
    first_output: datetime
    opening: str = Field(description="The SHA-256 of the part of its output that is compared")


class Collection(Record):
    """How `certify collect` made a file. It is stored beside that file."""

    format: Literal[1] = 1
    certify: str = Field(description="The version")
    program: Program
    machine: str
    started: datetime
    finished: datetime
    output: FileFacts
    lines: int | None = Field(description="None if it was collected by bytes")
    starts: list[Start] = Field([], description="With restarts: every run. The first gave the file")

    @property
    def part_name(self) -> str:
        """What a job calls these restarts in its findings."""
        return f"restarts of {self.output.path}"

    @property
    def different_openings(self) -> int:
        return len({start.opening for start in self.starts})
