"""The arguments that the jobs share, and the context that they set up."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from certify.api.locations import Location
from certify.details import read_details
from certify.errors import InputError, JobError, is_storage_error
from certify.execution import Executor, Scheduler, connect
from certify.folder import PLAN, Folder
from certify.issuing import issue_first_report
from certify.jobs.job import Job
from certify.pipeline.attempts import EarlierAttempt
from certify.pipeline.context import JobContext
from certify.pipeline.plans import Item, JudgedPlan
from certify.pipeline.progress import Progress, quiet
from certify.pipeline.retest import as_retest
from certify.pipeline.stores import FolderStore, check_same_job
from certify.scratch.workspace import Workspace, workspace_for
from certify.stored import stored_results
from reports.details import Details
from reports.results import Results
from rng.plugins import PluginError


@dataclass(frozen=True, kw_only=True)
class JobOptions:
    """`certify.run` says what each of these means."""

    out: Location | None
    report: bool
    details: Location | None = None
    resume: bool
    retest_of: Location | None = None
    workers: int | None
    scheduler: "Scheduler | None"
    progress: Progress | None
    scratch: Location | None = None
    given: Mapping[str, Any] = field(default_factory=dict)
    """By name: the inputs that are objects."""

    @cached_property
    def folder(self) -> Folder:
        return Folder.at(self.out)

    def plan_to_resume(self) -> dict[str, Any] | None:
        """None unless there is a job to go on with. One killed before it began just starts."""
        if not self.resume:
            return None
        if self.out is None:
            raise InputError("--resume needs --out, the folder of the job to go on with")
        if PLAN not in self.folder.names():
            return None
        with suppress(ValueError):
            if isinstance(plan := json.loads(self.folder.read(PLAN)), dict):
                return plan
        raise InputError(f"{self.folder.path(PLAN)} is damaged, so its job cannot be resumed")

    def workspace(self, executor: Executor | None = None) -> AbstractContextManager[Workspace]:
        """Without an executor, it is for a dry run."""
        scratch = None if self.scratch is None else Folder.at(self.scratch).url
        return workspace_for(executor, scratch, self.folder.url, self.given)

    @cached_property
    def earlier(self) -> EarlierAttempt | None:
        if self.retest_of is None:
            return None
        folder = Folder.at(self.retest_of)
        return EarlierAttempt(stored_results(folder)[0], folder)

    def check_files(self) -> Details | None:
        """Returns the details, if they were given."""
        if not (resuming := self.plan_to_resume() is not None):
            self.folder.check_unused()
        if self.earlier:
            self.earlier.refuse_if_retested(self.folder if resuming else None)
        return None if self.details is None else read_details(self.details)

    def check(self) -> None:
        """For a dry run: what the job would check before it reads any data."""
        self.check_files()
        self.folder.check_writable()
        if (self.workers, self.scheduler) != (None, None):
            with connect(self.workers, self.scheduler):
                pass

    def check_plan(self, plan: JudgedPlan, items: Sequence[Item]) -> None:
        """For a dry run: what the job would check once it has its plan."""
        if self.earlier:
            plan = as_retest(plan, items, self.earlier.results)
        if self.plan_to_resume() is not None:
            check_same_job(self.folder, plan.document())

    @contextmanager
    def context(
        self, planned_details: Details | None = None, is_small: bool = False
    ) -> Iterator[JobContext]:
        """`planned_details` come from a plan file. The `details` argument overrides them."""
        details = self.check_files() or planned_details or Details()
        resuming = self.plan_to_resume() is not None
        with ExitStack() as stack:
            executor = stack.enter_context(connect(self.workers, self.scheduler, is_small))
            workspace = stack.enter_context(self.workspace(executor))
            store = stack.enter_context(
                closing(FolderStore(self.folder, workspace.scratch.url, resuming, details))
            )
            stack.callback(executor.drop_tasks)
            try:
                yield JobContext(
                    executor, store, workspace, self.progress or quiet, details, self.earlier
                )
            except PluginError as error:
                raise (JobError if store.begun else InputError)(str(error)) from error
            except KeyboardInterrupt as interrupt:
                interrupt.add_note(f"interrupted.{_how_to_go_on(store)}")
                raise
            except Exception as error:
                if not (isinstance(error, OSError | JobError) or is_storage_error(error)):
                    raise
                raise JobError(f"{str(error).rstrip('.')}.{_how_to_go_on(store)}") from error

    def finished(self, results: Results) -> Job:
        """Makes the report. The results are stored by now, so a fault here loses no work."""
        if not self.report:
            return Job(results, self.folder.url, None)
        if not self.folder.holds("report.pdf"):
            (self.progress or quiet)("Writing the report", 0, 0)
            issue_first_report(self.folder, results)
        return Job(results, self.folder.url, self.folder.path("report.pdf"))


def _how_to_go_on(store: FolderStore) -> str:
    if not store.begun:
        return ""
    return f" Finished blocks are kept: repeat the command with --resume --out {store.folder.url}"
