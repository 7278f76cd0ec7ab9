"""What a job works with: an executor for its blocks, a store for their tallies, and its history."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from certify.interrupts import stop_if_interrupted
from certify.pipeline.blocks import BlockId, BlockWork, Counted, Task
from certify.pipeline.conclusion import Circumstances, Conclusion, results_of
from certify.pipeline.plans import Item, JudgedPlan
from certify.pipeline.progress import Progress, now, quiet
from certify.pipeline.retest import as_retest, attempts_up_to, refuse_reuse
from certify.pipeline.stores import Store
from reports.details import Details
from reports.results import Attempt, Results

if TYPE_CHECKING:
    from certify.execution import Executor

_Plan = TypeVar("_Plan", bound=JudgedPlan)


@dataclass(frozen=True)
class JobContext:
    """A job calls `begin`, then `tallies` for each of its stages, and then `finish`."""

    executor: "Executor"
    store: Store
    scratch: Path
    """A temporary folder on this machine."""
    progress: Progress = quiet
    details: Details = field(default_factory=Details)
    retest_of: Results | None = None
    started: datetime = field(default_factory=now)

    @property
    def earlier_attempts(self) -> list[Attempt]:
        return attempts_up_to(self.retest_of) if self.retest_of else []

    def begin(self, plan: _Plan, items: Sequence[Item]) -> _Plan:
        """Returns the plan to judge by. In a retest, `items` must hold whatever failed."""
        if self.retest_of:
            plan = as_retest(plan, items, self.retest_of)
        if plan.plugins:
            self.executor.require_plugins(plan.plugins)
        return self.store.begin(plan)

    def tallies(
        self,
        work: BlockWork[Counted],
        tasks: Iterable[Task],
        *,
        together: Iterator[int] | None = None,
        complete: Callable[[Counted], Counted] = lambda tally: tally,
    ) -> Iterator[Counted]:
        """Each task's tally, in order. It comes from the store, or else from a worker.

        `together` keeps giving how many tasks go to a worker as one. `complete` adds what only the
        client knows, once the tallies before have been taken and before this one is kept.
        """
        blocks: deque[BlockId] = deque()

        def with_kept() -> Iterator[tuple[Any, ...]]:
            for block, arguments in tasks:
                blocks.append(block)
                yield self.store.kept(block), *arguments

        pending, sizes = with_kept(), together or repeat(1)
        lots = iter(lambda: list(islice(pending, next(sizes))), [])
        calls = ((len(lot[0]), *chain(*lot)) for lot in lots)
        for tally in map(complete, chain.from_iterable(self.executor.map(work.do, calls))):
            self.store.keep(blocks.popleft(), tally)
            yield tally

    def finish(self, plan: JudgedPlan, conclusion: Conclusion) -> Results:
        stop_if_interrupted()
        earlier = self.earlier_attempts
        refuse_reuse(earlier, {conclusion.digest.hex(), *conclusion.marks}, "the data")
        circumstances = Circumstances(self.started, now(), self.details, earlier)
        return self.store.finish(results_of(plan, conclusion, circumstances), conclusion.files)
