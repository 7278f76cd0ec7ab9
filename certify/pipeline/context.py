"""What a job works with: an executor for its blocks, a store for their tallies, and its history."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from itertools import chain, islice, repeat
from typing import Any, TypeVar

from certify.execution import AHEAD, Executor
from certify.interrupts import stop_if_interrupted
from certify.pipeline.attempts import EarlierAttempt, attempts_up_to, refuse_reuse
from certify.pipeline.blocks import BlockId, BlockWork, Counted, ExportBlock, Task, loaded
from certify.pipeline.conclusion import Circumstances, Conclusion, results_of
from certify.pipeline.plans import Item, JudgedPlan
from certify.pipeline.progress import Progress, now, quiet
from certify.pipeline.retest import as_retest
from certify.pipeline.stores import Store
from certify.scratch.files import Value
from certify.scratch.workspace import Workspace
from reports.details import Details
from reports.results import Attempt, Results

_MOST_TOGETHER, _TASKS_A_THREAD = 32, 4
_Plan = TypeVar("_Plan", bound=JudgedPlan)


@dataclass(frozen=True)
class JobContext:
    """A job calls `begin`, then `tallies` for each of its stages, and then `finish`."""

    executor: Executor
    store: Store
    workspace: Workspace
    progress: Progress = quiet
    details: Details = field(default_factory=Details)
    retest_of: EarlierAttempt | None = None
    started: datetime = field(default_factory=now)
    table: int | None = None
    """In an export of several: the number of the one whose blocks these are."""

    @property
    def earlier_attempts(self) -> list[Attempt]:
        return attempts_up_to(self.retest_of.results) if self.retest_of else []

    def begin(self, plan: _Plan, items: Sequence[Item]) -> _Plan:
        """Returns the plan to judge by. In a retest, `items` must hold whatever failed."""
        if self.retest_of:
            plan = as_retest(plan, items, self.retest_of.results)
        if plan.plugins:
            self.executor.require_plugins(plan.plugins)
        return self.store.begin(plan)

    def _named(self, tasks: Iterable[Task]) -> Iterator[Task]:
        return ((ExportBlock(self.table, b) if self.table else b, own) for b, own in tasks)

    def tallies(
        self,
        work: BlockWork[Counted],
        tasks: Iterable[Task],
        *,
        together: Iterator[int] | None = None,
        complete: Callable[[Counted], Counted] = lambda tally: tally,
        ahead: int = AHEAD,
        worker_stores: Callable[[BlockId], bool] = lambda block: False,
    ) -> Iterator[Counted]:
        """Each task's tally, in order. It comes from the store, or else from a worker.

        `together` keeps giving how many tasks go to a worker as one. `complete` adds what only the
        client knows, once the tallies before have been taken and before this one is kept.
        Tasks of very different lengths need more `ahead`, or workers would wait for a long one.
        `worker_stores` picks the blocks that need nothing from `complete`, and whose tallies a
        worker should store if it can reach the output folder.
        """
        blocks: deque[BlockId] = deque()

        def with_kept() -> Iterator[tuple[Any, ...]]:
            for block, arguments in self._named(tasks):
                blocks.append(block)
                keeper = self.store.keeper() if worker_stores(block) else None
                store = keeper and partial(keeper.keep_if_in_reach, block)
                yield self.store.kept(block), store, *arguments

        pending, sizes = with_kept(), together or repeat(1)
        lots = iter(lambda: list(islice(pending, next(sizes, 1))), [])
        calls = ((len(lot[0]), *chain(*lot)) for lot in lots)
        for made, is_stored in chain.from_iterable(self.executor.map(work.do, calls, ahead)):
            block, tally = blocks.popleft(), complete(made)
            if not is_stored:
                self.store.keep(block, tally)
            yield tally

    def handed_on(
        self,
        work: BlockWork[Counted],
        tasks: Iterable[Task],
        blocks: int,
        hand_on: Callable[[Counted], Value],
        readable: bool,
    ) -> Iterator[Value]:
        """For blocks whose rows are in files. Each tally is kept, and then `hand_on` puts it in the
        scratch folder, and gives the little that the client must know.

        All this is done on the workers, as far as they can reach the storage. `readable` says
        whether they can reach the rows.
        """
        if not (readable and self.workers_keep):
            sent = tasks if readable else ((block, loaded(own)) for block, own in tasks)
            return map(hand_on, self.tallies(work, sent))
        size = min(_MOST_TOGETHER, blocks // (_TASKS_A_THREAD * self.workspace.threads)) or 1
        pending = self._named(tasks)
        lots = iter(lambda: list(islice(pending, size)), [])
        calls = ((self.store.keeper(), hand_on, lot) for lot in lots)
        return chain.from_iterable(self.executor.map(work.do_and_keep, calls))

    @cached_property
    def workers_keep(self) -> bool:
        """Whether workers can write to the scratch and the output folder. Ask after `begin`."""
        if not (self.workspace.shared and (keeper := self.store.keeper())):
            return False
        if any(self.executor.ask_all(keeper.folder.out_of_reach)):
            self.workspace.say(
                f"The workers cannot reach {keeper.folder.url}, so their tallies pass through this "
                "machine. To spare it, put --out on storage that they share."
            )
            return False
        self.executor.require(keeper.folder.out_of_reach)
        return True

    def finish(self, plan: JudgedPlan, conclusion: Conclusion) -> Results:
        stop_if_interrupted()
        earlier = self.retest_of
        refuse_reuse(
            self.earlier_attempts, {conclusion.digest.hex(), *conclusion.marks}, "the data"
        )
        before = earlier.results if earlier else None
        results = results_of(
            plan, conclusion, Circumstances(self.started, now(), self.details, before)
        )
        if earlier and self.store.is_evidence:
            results = earlier.remember(results, self.store.files)
        return self.store.finish(results, conclusion.files)
