"""The attempts at one submission: each item's history, and which ones have been retested."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from pydantic import ValidationError

from certify.errors import InputError
from certify.folder import Folder
from certify.pipeline.plans import JudgedPlan, VerifyPlan
from reports.record import Record
from reports.results import Attempt, Finding, ItemStep, PartVerdict, Results, Verdict

RETESTED = "retested.json"


def attempts_up_to(results: Results) -> list[Attempt]:
    own = Attempt(
        id=results.id,
        verdict=results.verdict,
        finished=results.finished,
        digest=results.digest,
        seed=results.batch.seed if results.batch else None,
        marks=results.marks,
        findings=[f"{finding.part}: {finding.message}" for finding in results.findings],
    )
    return [*results.earlier_attempts, own]


def refuse_reuse(attempts: Sequence[Attempt], marks: set[str], what: str) -> None:
    for attempt in attempts:
        if marks & {attempt.digest, *attempt.marks}:
            raise InputError(
                f"--retest-of: {what} overlaps that of attempt {attempt.id}. A retest needs new "
                "data."
            )


def short_name(name: str) -> str:
    """What is left of an item's name when it comes in another folder, archive or file.

    >>> short_name("vendor.zip/reels/3.txt"), short_name("v2/reels.csv: reel3")
    ('3.txt', 'reel3')
    """
    return PurePath(name.rpartition(": ")[2]).name


def history_after(
    earlier: Results, plan: JudgedPlan, parts: Sequence[PartVerdict], findings: Sequence[Finding]
) -> list[list[ItemStep]]:
    """This attempt's items come first. Those that it leaves out follow."""
    number = len(earlier.earlier_attempts) + 1
    own = earlier.history or [[step] for step in _steps(number, earlier.parts, earlier.findings)]
    before = {steps[-1].name: steps for steps in own if steps[-1].attempt == number}
    carried = plan.carried if isinstance(plan, VerifyPlan) else {}
    was = carried | {item.name: item.earlier_name for item in plan.retest_items}
    now = _steps(number + 1, parts, findings)
    past = {name: before.pop(old, []) for name, old in was.items() if old}
    by_file_name = {short_name(name): name for name in before}
    for name in (step.name for step in now if step.name not in past):
        past[name] = before.pop(
            name if name in before else by_file_name.get(short_name(name), ""), []
        )
    history = [
        [*past[step.name], step.model_copy(update={"carried_over": step.name in carried})]
        for step in now
    ]
    return [*history, *before.values(), *(steps for steps in own if steps[-1].attempt < number)]


def _steps(
    attempt: int, parts: Sequence[PartVerdict], findings: Sequence[Finding]
) -> list[ItemStep]:
    kinds: dict[str, list[str]] = {}
    for finding in findings:
        kinds.setdefault(finding.part, []).append(finding.kind)
    return [
        ItemStep(
            attempt=attempt,
            name=part.name,
            verdict="pass" if part.fails_only_alone else part.verdict,
            faults=list(dict.fromkeys(kinds.get(part.name, ()))),
        )
        for part in parts
    ]


class RetestRecord(Record):
    """Left in the folder of the attempt that was retested."""

    format: Literal[1] = 1
    id: str
    digest: str
    verdict: Verdict
    folder: str


@dataclass(frozen=True)
class EarlierAttempt:
    """Once something has failed, each attempt can be followed by only one. Otherwise a client could
    send new data until some of it passed, and the report would show just two attempts."""

    results: Results
    folder: Folder

    @property
    def _is_limited(self) -> bool:
        return any(each.verdict == "fail" for each in attempts_up_to(self.results))

    def _record(self) -> RetestRecord | None:
        if not (self._is_limited and self.folder.holds(RETESTED)):
            return None
        try:
            return RetestRecord.model_validate_json(self.folder.read(RETESTED))
        except ValidationError:
            raise InputError(
                f"{self.folder.path(RETESTED)} is damaged, or from a newer version"
            ) from None

    def _refusal(self, record: RetestRecord) -> InputError:
        return InputError(
            f"--retest-of {self.results.id}: it has been retested already, by {record.id}, whose "
            f"verdict was {record.verdict.upper()}. Name the latest attempt: {record.folder}"
        )

    def refuse_if_retested(self, resumed: Folder | None) -> None:
        if (record := self._record()) and Folder(record.folder) != resumed:
            raise self._refusal(record)

    def remember(self, results: Results, folder: Folder) -> Results:
        """Call it before the results are stored, so that no verdict is seen and not recorded."""
        if (known := self._record()) and (known.folder, known.digest) != (
            folder.url,
            results.digest,
        ):
            raise self._refusal(known)
        if not self._is_limited:
            return results
        record = RetestRecord(
            id=results.id, digest=results.digest, verdict=results.verdict, folder=folder.url
        )
        try:
            self.folder.write(RETESTED, record.to_json().encode())
        except OSError as error:
            warnings.warn(
                f"{self.folder.url} cannot be written ({error.strerror or error}), so it cannot "
                "record this retest. The report says so.",
                stacklevel=2,
            )
            *others, last = results.earlier_attempts
            last = last.model_copy(update={"remembers_retest": False})
            return results.model_copy(update={"earlier_attempts": [*others, last]})
        return results
