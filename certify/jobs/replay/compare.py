"""Stored figures against fresh ones. Whole numbers must be equal, and floats nearly so."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from certify.catalogue import own_records
from certify.jobs.run.tally import FRAME
from certify.pipeline import fixed_point
from reports.results import Results
from rng.battery import Tally
from rng.stats.holm import holm

TOLERANCE = 1e-6
"""Relative. Other processors and library versions round differently."""
_CIRCUMSTANCE = {"id", "started", "finished", "versions", "details", "earlier_attempts", "plan"}
_CIRCUMSTANCE |= {"method_version", "history"}
_PLACES = {"path"}
_PROSE = {"message", "evidence", "reason", "summary", "note", "notes", "details", "shortfalls"}
_PROSE |= {"strategy", "title", "key", "minimum_sample", "retest_rule", "generator_title"}
_PROSE |= {"not_covered", "methods", "in_words", "variant", "notices", "shared"}
_PROSE |= {"not_reached", "action"}
_OF_A_BREAKDOWN = {"standard_error", "message"}
_OF_NEWER_READINGS = {"weights", "range_inferred"}
_OF_BEST_PLAY = {"expected", "low", "high", "z", "rtp_interval", "sd"}
_JUDGED = {"verdict", "findings", "parts", "clauses", "shortfalls"}
_OF_THE_FAMILY = {"status", "adjusted_p_value", "log10_adjusted_p", "detectable_error"}


def tally_fault(stored: Tally | None, fresh: Tally) -> str | None:
    if stored is None:
        return "is missing or damaged"
    for name in (stored.keys() | fresh.keys()) - {FRAME, "breakdown/standard_error"}:
        old, new = stored.get(name), fresh.get(name)
        if old is None or new is None or (old.shape, old.dtype.kind) != (new.shape, new.dtype.kind):
            return f"differs in the form of its {name}"
        if new.dtype == old.dtype == fixed_point.FIXED:
            old, new = fixed_point.to_floats(old), fixed_point.to_floats(new)
        loose = new.dtype.kind == "f"
        if not (
            np.allclose(old, new, TOLERANCE, 1e-9, True) if loose else np.array_equal(old, new)
        ):
            return f"differs in its {name}"
    return None


def compare_results(stored: Results, fresh: Results) -> tuple[list[str], list[str]]:
    """Differences, and notes on what our own corrections have changed."""
    older = stored.method_version < fresh.method_version
    old = stored.model_dump(mode="json", exclude=_CIRCUMSTANCE, exclude_unset=older)
    new = fresh.model_dump(mode="json", exclude=_CIRCUMSTANCE)
    ignored, notes = set(_PLACES), []
    if not any("range_inferred" in each.model_fields_set for each in stored.data_sets):
        ignored |= _OF_NEWER_READINGS
    if stored.logs and not any("months" in each.model_fields_set for each in stored.logs):
        ignored |= {"months", "period", "table_name"}
    if stored.engine and stored.engine.error:  # a traceback holds paths and addresses
        ignored |= _OF_A_BREAKDOWN
    if not any("measure" in each.model_fields_set for each in stored.findings):
        ignored.add("measure")
    if not any("by_predecessor" in each.model_fields_set for each in stored.data_sets):
        ignored.add("by_predecessor")
    if "methods" not in stored.model_fields_set:
        ignored.add("methods")
    if older or stored.versions.get("certify") != fresh.versions["certify"]:
        ignored |= _PROSE
        notes.append(
            f"It was made by certify {stored.versions.get('certify')}, so wording is not compared."
        )
        told = {finding.message for finding in stored.findings}
        notes += [f"Found now: {f.message}" for f in fresh.findings if f.message not in told]
    then, now = ({test.id for test in each.tests} for each in (stored, fresh))
    records, with_choices = own_records().values(), any(e.with_choices for e in stored.logs)
    revised = {each.id for each in records if each.version > stored.method_version} & (then | now)
    of_choices = {each.id for each in records if each.version_with_choices > stored.method_version}
    if with_choices and of_choices:
        revised |= of_choices & (then | now)
        ignored |= _OF_BEST_PLAY
    if older and stored.logs:  # a test of order is now withheld where the order is unknown
        ran = {(test.id, test.subject) for test in stored.tests if test.status != "not-run"}
        revised |= {t.id for t in fresh.tests if t.status == "not-run" and (t.id, t.subject) in ran}
    for document in (old, new):
        kept = [test for test in document["tests"] if test["id"] not in revised]
        document["tests"] = {f"{test['id']} of {test['subject']}": test for test in kept}
        document["test count"] = len(kept)
        for log in filter(None, [document.get("audit"), *document.get("audits", [])]):
            if "luck" in log:
                log["luck"] = [group for group in log["luck"] if group["test"] not in revised]
    faults = []
    if older:
        new = _as_far_as(old, new) | {"tests": new["tests"]}
        ignored |= _JUDGED | _OF_THE_FAMILY
        faults += _unsupported_verdict(stored, fresh)
        for verb, tests in (("added", revised - then), ("corrected", revised & then)):
            notes += (
                [f"We have since {verb} these tests: {', '.join(sorted(tests))}."] if tests else []
            )
        notes.append(
            "That is no fault of the evidence. By today's methods, the verdict is "
            f"{fresh.verdict.upper()}."
        )
    if stored.plan.get("method_version") != stored.method_version:
        faults.append("results.json: its method version is not that of its plan")
    last = stored.earlier_attempts[-1].id if stored.earlier_attempts else None
    if stored.plan.get("retest_of") != last:
        faults.append("results.json: its earlier attempts are not those in its plan")
    if stored.id != f"{stored.started:%Y%m%d-%H%M%S}-{stored.digest[:8]}":
        faults.append("results.json: its id does not go with its time and digest")
    return [
        *faults,
        *(f"results.json: {each}" for each in _differences(old, new, "", ignored)),
    ], notes


def _as_far_as(old: Any, new: Any) -> Any:
    """`new`, less the keys that were added to the format after `old` was stored."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _as_far_as(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(_as_far_as, old, new))
    return new


def _unsupported_verdict(stored: Results, fresh: Results) -> list[str]:
    """Where old p-values cannot be made again, the verdict must at least follow from them, and from
    the broken rules that the replay finds."""
    logs = [test.log10_p * math.log(10) for test in stored.tests if test.log10_p is not None]
    failed = bool(stored.findings) or min(holm(logs), default=0) <= math.log(stored.standard.level)
    failed |= any(each.faults for each in stored.logs)
    failed |= bool(fresh.findings) and all(test.status != "fail" for test in fresh.tests)
    if failed == (stored.verdict == "fail"):
        return []
    return ["results.json: its verdict does not follow from its own p-values and findings"]


def _differences(old: Any, new: Any, where: str, ignored: set[str]) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            if key not in ignored:
                yield from _differences(old.get(key), new.get(key), f"{where}.{key}", ignored)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(pair[0], pair[1], f"{where}[{place}]", ignored)
    elif not _alike(old, new, where):
        yield f"{where[1:]} is {_brief(old)}, but the replay gives {_brief(new)}"


def _alike(old: Any, new: Any, where: str) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        floor = 1e-300 if where.endswith("p_value") else 1e-9
        # A far p-value magnifies the rounding of its statistic.
        slack = TOLERANCE * max(1, -math.log(new) if where.endswith("p_value") and new > 0 else 1)
        return math.isclose(old, new, rel_tol=slack, abs_tol=floor)
    return bool(old == new)


def _brief(value: Any) -> str:
    if isinstance(value, list | dict):
        return f"{len(value)} items"
    return "absent" if value is None else str(value)[:70]
