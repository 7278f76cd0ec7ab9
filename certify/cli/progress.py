"""Progress on standard error: a bar on a terminal, and an occasional line elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from certify.cli.exits import tell
from reports.wording import compact, printable

_SECONDS_BETWEEN_LINES, _SECONDS_TO_JUDGE = 10, 2
_BETWEEN_MARKS, _STEADY = 1.02, 1.25
_NOTE = "Note:"
"""A stage that begins so stays on the screen."""
_UNITS = {"Playing": "rounds", "Forcing": "rounds", "Collecting": "bytes", "Reading": "bytes"}


class _Pace:
    """A stage's first step may have waited for the compiler, so the clock starts after it. Later
    steps may wait too, so the time left is given only while the latest half of the work has gone
    about as fast as the whole."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._stage = clock, ""
        self._marks: list[tuple[int, float]] = []
        """How much was done, and when."""

    def describe(self, stage: str, done: int, total: int) -> str:
        if stage != self._stage:
            self._stage, self._marks = stage, []
        if not done:
            return ""
        now, unit = self._clock(), _UNITS.get(stage.partition(" ")[0], "blocks")
        if not self._marks or done > self._marks[-1][0] * _BETWEEN_MARKS:
            self._marks.append((done, now))
        so_far = f"{done / total:.0%}" if total else f"{compact(done)} {unit}"
        (first, since), *_ = self._marks
        half, then = max(mark for mark in self._marks if mark[0] <= max(first, (first + done) / 2))
        if now - since < _SECONDS_TO_JUDGE or done <= first or now == then:
            return so_far
        rate, whole = (done - half) / (now - then), (done - first) / (now - since)
        is_steady = total and half > first and max(rate / whole, whole / rate) < _STEADY
        left = (
            f", {timedelta(seconds=round(max(0, total - done) / rate))} left" if is_steady else ""
        )
        return f"{so_far}, {compact(rate)} {unit}/s{left}"


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    pace = _Pace()
    if not sys.stderr.isatty():
        last = time.monotonic()

        def line(stage: str, done: int, total: int) -> None:
            nonlocal last
            text = pace.describe(stage, done, total)
            if stage.startswith(_NOTE):
                tell(printable(stage))
            elif text and time.monotonic() - last > _SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                tell(printable(f"{stage}: {text}"))

        yield line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    columns = (
        SpinnerColumn(),
        BarColumn(bar_width=24),
        # Text comes last, so that nothing moves when its length changes.
        TextColumn("{task.description}", markup=False),
        TextColumn("{task.fields[pace]}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting (a first run also compiles)", total=None, pace="")

        def update(stage: str, done: int, total: int) -> None:
            nonlocal task
            if stage.startswith(_NOTE):
                bar.console.print(printable(stage), markup=False, emoji=False, highlight=False)
                return
            if bar.tasks[0].description != printable(stage):
                bar.remove_task(task)
                task = bar.add_task(printable(stage), total=total or None, pace="")
            bar.update(task, completed=done, pace=pace.describe(stage, done, total))

        yield update
