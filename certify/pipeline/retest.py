"""What a retest must hold: each item that failed, in the same shape, and as much of it.

The items go into the retest's plan. So a replay judges it in the same way, and an item that has not
yet passed is handed on to the next attempt.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, TypeVar

from certify.errors import InputError
from certify.pipeline.attempts import attempts_up_to, refuse_reuse, short_name
from certify.pipeline.plans import (
    AuditPlan,
    BatchPlan,
    EnginePlan,
    Item,
    JudgedPlan,
    PlannedTable,
    VerifyPlan,
    read_plan,
    table_document,
)
from certify.profiles import Profile
from certify.verdict import Part
from games.table import Table
from reports.data_sets import Reading
from reports.results import Results
from reports.tables import BetResult

_Plan = TypeVar("_Plan", bound=JudgedPlan)
_SOURCE = "source bytes"
_LEAST_SHARE = 0.9
"""Of the data that failed. Less could miss the fault, and two logs are never quite as long."""
_NOT_RULES = {"format", "name", "title", "assumed", "declared", "bets"}
_NOT_RULES |= {"min_stake", "max_stake", "money_unit", "rounding"}
_PROFILE_WORDING = {"title", "source", "checked_by", "checked_on", "clauses"}
_MOST_MISSED = 20
"""So many of the mean gaps between values may lie beyond the last value that was seen."""


def table_item(planned: PlannedTable, bets: Sequence[str] = ()) -> Item:
    table = planned.table
    return Item(name=table.name, shape=_rules(table), size=planned.rounds, bets=list(bets))


def engine_item(plan: EnginePlan) -> Item:
    return Item(name=plan.table.name, shape=_rules(plan.table), size=plan.rounds)


def source_item(size: int) -> Item:
    return Item(name=_SOURCE, shape={"kind": "a vendor's bytes, by --source"}, size=size)


def log_item(name: str, table: Table, rows: int, columns: Sequence[str]) -> Item:
    return Item(name=name, shape=_rules(table), size=rows, columns=list(columns))


def data_item(reading: Reading, plan: VerifyPlan) -> Item:
    shape: dict[str, Any] = {"kind": "counts" if reading.counts_only else reading.kind}
    if reading.kind == "raw":
        shape |= {"bits": reading.bits, "battery": plan.battery, **vars(plan.nist)}
    else:
        shape |= {
            "range": "..".join(reading.range or ()),
            "per_draw": reading.per_draw,
            "replacement": reading.decks is None,
            "decks": reading.decks,
            "sorted": reading.unordered,
            "weights": _chances(reading.weights) if reading.weights else None,
        }
        shape |= {"values": ", ".join(reading.values)} if reading.values else {}
        if how := dict(reading.details).get("Folded"):
            shape["fold"] = how
    return Item(name=reading.name, shape=shape, size=reading.count)


def _rules(table: Table) -> dict[str, Any]:
    ignored = _NOT_RULES | table.PAY_KEYS
    return {key: value for key, value in table_document(table).items() if key not in ignored}


def _chances(weights: Sequence[float]) -> str:
    """
    >>> _chances([1, 3]) == _chances([25, 75]) == "0.25, 0.75"
    True
    """
    total = sum(weights)
    return ", ".join(f"{weight / total:.9g}" for weight in weights)


def as_retest(plan: _Plan, items: Sequence[Item], earlier: Results) -> _Plan:
    """Raises InputError unless a job with this plan and these items may follow `earlier`."""
    before = read_plan(earlier.kind, earlier.plan)
    if fault := _rule_broken(earlier, before, plan):
        raise InputError(f"--retest-of {earlier.id}: {fault}")
    if isinstance(plan, BatchPlan) and plan.source:
        refuse_reuse(attempts_up_to(earlier), {plan.source.checksums["sha256"]}, "the source")
    if isinstance(plan, AuditPlan):
        refuse_reuse(attempts_up_to(earlier), {log.sha256 for log in plan.logs}, "the log")
    free, held = list(items), []
    outstanding, sound = _outstanding(earlier, before), set[str]()
    if isinstance(plan, VerifyPlan) and plan.carry_over:
        names = {each.name for each in earlier.parts} - {each.name for each in outstanding}
        sound = set(map(short_name, names))
    # The items that are hardest to match choose first.
    for failed in sorted(outstanding, key=lambda item: (item.slack, -item.size)):
        if earlier.audits and failed.name not in (item.name for item in items):
            raise InputError(f"--retest-of {earlier.id}: the export has no table {failed.name}")
        fitting = [item for item in free if not _differences(failed, item)]
        fitting = [item for item in fitting if item.name == failed.name or not earlier.audits]
        # Or new data for a sound item would clear the one that failed.
        fitting = [
            item
            for item in fitting
            if short_name(item.name) not in sound - {short_name(failed.name)}
        ]
        if not fitting:
            raise InputError(f"--retest-of {earlier.id}: {_missing(failed, free)}")
        match = max(fitting, key=lambda item: (_likeness(item.name, failed.name), item.size))
        free.remove(match)
        held.append(
            _changed(failed, name=match.name, earlier_name=failed.name, size_now=match.size)
        )
    return plan.model_copy(update={"retest_of": earlier.id, "retest_items": tuple(held)})


def _likeness(name: str, other: str) -> tuple[bool, bool]:
    return name == other, short_name(name) == short_name(other)


def unsettled(earlier: Results, plan: JudgedPlan) -> set[str]:
    """The names of the items that need new data. `plan` is that of `earlier`."""
    return {item.name for item in _outstanding(earlier, plan)}


def _changed(item: Item, **changes: Any) -> Item:
    return item.model_copy(update=changes)


def as_retested(part: Part, plan: JudgedPlan, bets: Sequence[BetResult]) -> Part:
    """With a shortfall for each reason why it does not clear the item that failed."""
    item = next((each for each in plan.retest_items if each.name == part.name), None)
    if item is None:
        return part
    ran = {test.id for test in part.tests if test.log_p is not None}
    not_run = {test.id: test.reason for test in part.tests if test.id not in ran}
    played = {bet.bet for bet in bets if bet.game == part.name and bet.observed}
    reasons = [
        f"the {test} test failed before, and was not run now: {not_run[test]}"
        for test in sorted(not_run.keys() & item.tests)
    ]
    reasons += [
        f"the {bet} bet failed before, and was not played now"
        for bet in sorted({*item.bets} - played)
    ]
    if item.size_now < _LEAST_SHARE * item.size:
        reasons.append(
            f"the attempt that failed had more data: {item.size:,} against "
            f"{item.size_now:,} now. A retest needs at least {_LEAST_SHARE:.0%} as much"
        )
    # More tests in a job loosen each one's threshold, so clean items could carry this one through.
    if part.rejects_alone(plan.profile.level):
        reasons.append("a retested item must pass when judged by itself, and this one does not")
    return replace(part, shortfalls=[*part.shortfalls, *(f"{part.name}: {r}." for r in reasons)])


def _rule_broken(earlier: Results, before: JudgedPlan, plan: JudgedPlan) -> str | None:
    """The rule is the one that stood when the first attempt was made."""
    attempts = attempts_up_to(earlier)
    if before.kind != plan.kind:
        return f"that was `certify {before.kind}`, and this is `certify {plan.kind}`"
    games = [each.game for each in plan.all_games.values()] if isinstance(plan, AuditPlan) else []
    if earlier.audit and earlier.audit.game not in games:
        return f"that was an audit of {earlier.audit.game}"
    if dropped := sorted({*before.profile.plugin_tests} - {*plan.profile.plugin_tests}):
        return f"a retest must run the same plug-in tests. Add --test {dropped[0]}"
    if (
        isinstance(before, VerifyPlan)
        and before.seed_search
        and not plan.document().get("seed_search")
    ):
        return "a retest must search as many seeds. Add --seed-search"
    if runs := _restarts_lacking(earlier, plan):
        return (
            "its restarts showed a weak seed, so a retest must restart the program as often. "
            f"Collect the new data with `certify collect --restarts {runs}`."
        )
    if not _same_policy(before.profile, plan.profile):
        return f"a retest must use the same profile, {earlier.standard.name}"
    if sum(attempt.verdict == "fail" for attempt in attempts) > plan.profile.retest.most:
        return f"the profile allows no more. {earlier.standard.retest_rule}"
    if isinstance(plan, BatchPlan) and plan.seed in {each.seed for each in attempts} - {None}:
        return "the same seed would deal the same rounds. Choose another."
    return None


def _restarts_lacking(earlier: Results, plan: JudgedPlan) -> int | None:
    """The runs of an earlier collection that the retest does not match, if any restarts failed.
    One run's output looks sound whatever its seed, so new data alone cannot clear that fault."""
    failed = {finding.part for finding in earlier.findings}
    if not any(record.part_name in failed for record in earlier.collected):
        return None
    collected = plan.collected if isinstance(plan, VerifyPlan | AuditPlan) else ()
    before, now = (
        sorted((len(record.starts) for record in records), reverse=True)
        for records in (earlier.collected, collected)
    )
    return next((old for old, new in zip_longest(before, now, fillvalue=0) if new < old), None)


def _same_policy(old: Profile, new: Profile) -> bool:
    """A later certify may correct a shipped profile's clauses, or require more tests."""
    settings = old.model_fields_set - _PROFILE_WORDING - {"required", "plugin_tests"}
    same = all(getattr(old, key) == getattr(new, key) for key in settings)
    return same and {*old.required} <= {*new.required}


def _outstanding(earlier: Results, plan: JudgedPlan) -> list[Item]:
    """What failed in this attempt, and what failed before it and has not passed since."""
    if earlier.verdict == "pass":
        return []
    not_passed = {part.name for part in earlier.parts if part.verdict != "pass"}
    before = {item.name: item for item in plan.retest_items if item.name in not_passed}
    failed = {finding.part for finding in earlier.findings}
    failed |= {test.part for test in earlier.tests if test.status == "fail"}
    recorded = "retest_items" in plan.model_fields_set
    if not recorded and any(attempt.verdict == "fail" for attempt in earlier.earlier_attempts):
        failed |= not_passed  # an older certify did not record which item it retested
    now = {item.name: item for item in _failed_items(earlier, plan, failed)}
    for name in now.keys() & before.keys():
        old, new = before[name], now[name]
        now[name] = _changed(
            new,
            shape=old.shape | new.shape,
            size=max(old.size, new.size),
            bets=sorted({*old.bets, *new.bets}),
            tests=sorted({*old.tests, *new.tests}),
        )
    return list((before | now).values())


def _failed_items(earlier: Results, plan: JudgedPlan, failed: set[str]) -> Iterator[Item]:
    items = _items_of(earlier, plan)
    # A fault that lies in no one item, such as in a batch's generator, is a fault of them all.
    shared = failed - {item.name for item, _ in items}
    if _SOURCE in failed:
        shared.add(_SOURCE)
    for item, table in items:
        parts = {item.name, *shared}
        if item.name == _SOURCE and earlier.batch:
            parts |= failed  # our own generator cannot clear a vendor's
        if not parts & failed:
            continue
        rejected = [t for t in earlier.tests if t.status == "fail" and t.part in parts]
        bets = {f.bet for f in earlier.findings if f.bet and f.part == item.name}
        bets &= {bet.bet for bet in earlier.bets_of(item.name)}
        item = _changed(item, bets=sorted(bets), tests=sorted({test.id for test in rejected}))
        if not rejected and earlier.kind != "verify":
            # No statistic failed, and the cure for a wrong figure may be another rule.
            fixed = {"game", *table.EQUIPMENT_KEYS} if table else item.shape.keys()
            kept = {key: value for key, value in item.shape.items() if key in fixed}
            item = _changed(item, shape=kept, size=0 if earlier.batch else item.size)
        yield item


def _items_of(earlier: Results, plan: JudgedPlan) -> list[tuple[Item, Table | None]]:
    """Each with its table, if it has one."""
    items: list[tuple[Item, Table | None]] = []
    if isinstance(plan, AuditPlan):
        for log in earlier.logs:
            table = plan.table_of(log.name)
            items.append((log_item(log.name, table, log.rows, log.columns), table))
    elif isinstance(plan, BatchPlan):
        items += [(table_item(planned), planned.table) for planned in plan.tables]
        if plan.source:
            items.append((source_item(plan.source.size), None))
    elif isinstance(plan, EnginePlan):
        items.append((engine_item(plan), plan.table))
    elif isinstance(plan, VerifyPlan):
        for stored in earlier.data_sets:
            reading = _migrated(stored, earlier.shortfalls)
            items.append((_changed(data_item(reading, plan), slack=_slack(reading)), None))
    return items


def _migrated(reading: Reading, shortfalls: Sequence[str]) -> Reading:
    """certify 0.1 and 0.2 stored the weights, and whether a range was inferred, only in words."""
    if "range_inferred" in reading.model_fields_set:
        return reading
    own = [text for text in shortfalls if text.startswith(f"{reading.name}: ")]
    weights = dict(reading.details).get("Weights")
    return reading.model_copy(
        update={
            "range_inferred": any("was read off the data" in text for text in own),
            "weights": weights and [float(weight) for weight in weights.split(", ")],
        }
    )


def _slack(reading: Reading) -> int:
    if not reading.range_inferred or reading.range is None:
        return 0
    low, high = map(int, reading.range)
    return 1 + _MOST_MISSED * (high - low) // (reading.count * (reading.per_draw or 1))


def _differences(failed: Item, item: Item) -> list[str]:
    changed = [key for key, value in failed.shape.items() if item.shape.get(key) != value]
    if failed.slack and _widens(failed, item):
        changed = [key for key in changed if key != "range"]
    if failed.shape.get("sorted"):  # draws in their true order get more tests, not fewer
        changed = [key for key in changed if key != "sorted"]
    found = [
        f"its {key} is {_spelt(item.shape.get(key))}, not {_spelt(failed.shape[key])}"
        for key in changed
    ]
    found += [f"it has no {name} column" for name in failed.columns if name not in item.columns]
    if item.bets:
        found += [f"it has no {bet} bet" for bet in failed.bets if bet not in item.bets]
    return found


def _widens(failed: Item, item: Item) -> bool:
    try:
        low, high = map(int, failed.shape["range"].split(".."))
        new_low, new_high = map(int, item.shape.get("range", "").split(".."))
    except ValueError:  # cards or raw words
        return False
    return 0 <= low - new_low <= failed.slack and 0 <= new_high - high <= failed.slack


def _spelt(value: object) -> str:
    text = str(value).lower() if value is None or isinstance(value, bool) else str(value)
    return text if len(text) <= 60 else f"{text[:60]}..."


def _missing(failed: Item, free: Sequence[Item]) -> str:
    words = f"{failed.name} failed, and a retest must hold it in the same shape."
    if not free:
        return f"{words} Nothing is left in this job to stand for it."
    nearest = min(free, key=lambda item: len(_differences(failed, item)))
    if not _differences(failed, nearest):
        return f"{words} {nearest.name} cannot stand for it, because it has another item's name."
    return f"{words} The nearest here is {nearest.name}, but {_differences(failed, nearest)[0]}."
