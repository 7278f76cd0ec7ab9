"""Progress on standard error: a bar on a terminal, and an occasional line elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from certify.cli.exits import tell
from reports.wording import compact, printable

_SECONDS_BETWEEN_LINES, _SECONDS_TO_JUDGE = 10, 2
_NOTE = "Note:"
"""A stage that begins so stays on the screen."""
_UNITS = {"Playing": "rounds", "Forcing": "rounds", "Collecting": "bytes", "Reading": "bytes"}


class _Pace:
    """A stage's first step may have waited for the compiler, so the clock starts after it."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._stage = clock, ""
        self._first: tuple[float, int] | None = None

    def describe(self, stage: str, done: int, total: int) -> str:
        if stage != self._stage:
            self._stage, self._first = stage, None
        if not done:
            return ""
        since, before = self._first = self._first or (self._clock(), done)
        unit, elapsed = _UNITS.get(stage.partition(" ")[0], "blocks"), self._clock() - since
        so_far = f"{done / total:.0%}" if total else f"{compact(done)} {unit}"
        if elapsed < _SECONDS_TO_JUDGE or done <= before:
            return so_far
        rate = (done - before) / elapsed
        left = f", {timedelta(seconds=round(max(0, total - done) / rate))} left" if total else ""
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
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        TextColumn("{task.fields[pace]}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(
            "Starting (a first run also compiles, for about a minute)", total=None, pace=""
        )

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
