"""Starts a program again and again, and hashes how each run opens."""

import hashlib
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from certify.errors import JobError
from certify.jobs.collect.output import Amount, output_of
from certify.pipeline.progress import Progress
from certify.programs.running import Launch
from reports.programs import Start

_TOGETHER = 4
_LINES, _BYTES, _LEAST_LINES, _LEAST_BYTES, _LEAST_TEXT = 256, 4096, 32, 32, 1024
_TEXT = re.compile(rb"[^\x00-\x08\x0e-\x1a]*")
_TIME = re.compile(
    rb"\d{4}-\d\d-\d\d[T ]?|\d\d?[./]\d\d?[./]\d{4}|(?<![\d:])\d\d?:\d\d:\d\d([.,]\d+)?(?![\d:])"
)
_LONG_ID = re.compile(
    rb"(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<![\d.])1\d{9}(\d{3}){0,3}\b(\.\d+)?"
)
_FIELDS_OF_A_LOG = 4


class Opening:
    """Of a run that starts now."""

    def __init__(self, amount: Amount) -> None:
        self.amount = self._left = Amount(_LINES if amount.in_lines else _BYTES, amount.in_lines)
        self._started = self._first_output = datetime.now(UTC)
        self._output = b""

    def take(self, piece: bytes) -> None:
        if not self._output:
            self._first_output = datetime.now(UTC)
        if self._left.count:
            kept, self._left = self._left.cut(piece)
            self._output += kept

    def start(self) -> Start:
        opening = hashlib.sha256(_comparable(self._output, self._started)).hexdigest()
        return Start(started=self._started, first_output=self._first_output, opening=opening)


def _comparable(output: bytes, started: datetime) -> bytes:
    """Less what differs between runs whatever the seed: a banner, and a log's times and ids."""
    lines, is_text = output.split(b"\n")[:-1], _TEXT.fullmatch(output)
    if len(lines) < _LEAST_LINES and len(output) < (_LEAST_TEXT if is_text else _LEAST_BYTES):
        raise JobError(
            f"a run gave only {len(output):,} bytes, and two so short could match by chance. "
            f"--restarts needs {_LEAST_LINES} lines from each run, or {_LEAST_TEXT:,} bytes."
        )
    if not is_text or len(lines) < _LEAST_LINES:
        return output

    def blanked(found: re.Match[bytes]) -> bytes:
        """A long number is a time only if it counts the seconds up to about now."""
        is_id = b"-" in found[0] or abs(int(found[0][:10]) - started.timestamp()) < 86_400
        return b"" if is_id else found[0]

    # Times of varying width would move the end of a fixed number of bytes, so lines are counted.
    kept = (_TIME.sub(b"", line) for line in lines[_LEAST_LINES // 4 : _kept_lines(len(lines))])
    return b"\n".join(
        _LONG_ID.sub(blanked, line)
        if len(re.findall(rb"[,;\t|]", line)) >= _FIELDS_OF_A_LOG
        else line
        for line in kept
    )


def _kept_lines(count: int) -> int:
    """A power of two."""
    return 1 << count.bit_length() - 1


def restarted(launch: Launch, amount: Amount, runs: int, progress: Progress) -> list[Start]:
    """Several run at once, and the first of those just after the clock's second has turned. It ends
    in a later second, so that a seed from the clock can be told from a fixed one."""

    def run(_: int) -> Start:
        opening = Opening(amount)
        for piece in output_of(launch, opening.amount, amount._replace(count=0)):
            opening.take(piece)
        return opening.start()

    starts: list[Start] = []
    with ThreadPoolExecutor(_TOGETHER) as pool:
        while len(starts) < runs:
            progress("Restarting", len(starts), runs)
            if not starts:
                time.sleep(1 - time.time() % 1)
            starts += pool.map(run, range(min(_TOGETHER, runs - len(starts))))
    if runs > 1:
        time.sleep(1 - time.time() % 1)
    return starts
