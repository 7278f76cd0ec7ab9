"""What a retest must hold: each item that failed, in the same shape, and as much of it.

The items go into the retest's plan. So a replay judges it in the same way, and an item that has not
yet passed is handed on to the next attempt.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from certify.errors import InputError
from certify.profiles import Profile
from certify.verdict import Part
from reports.data_sets import Reading
from reports.results import Attempt, Results
from reports.tables import BetResult
from rng.stats.holm import holm

ITEMS = "retest_items"
"""Their key in a plan."""
_SOURCE = "source bytes"
_LEAST_SHARE = 0.9
"""Of the data that failed. Less could miss the fault, and two logs are never quite as long."""
_EQUIPMENT = {"game", "decks"}
_NOT_RULES = {"format", "name", "title", "assumed", "declared", "bets", "rounds", "pays"}
_NOT_RULES |= {"jackpot", "dragon_tiger_tie_loses"}
_NOT_RULES |= {"min_stake", "max_stake", "money_unit", "rounding"}
_PROFILE_WORDING = {"title", "source", "clauses"}
_RANGE_WAS_GUESSED = "was read off the data"
_MOST_MISSED = 20
"""So many of the mean gaps between values may lie beyond the last value that was seen."""


@dataclass(frozen=True)
class Item:
    """A table, data set or log of a job."""

    name: str
    shape: dict[str, Any]
    size: int
    """Rounds, words, draws, rows or bytes."""
    columns: list[str] = field(default_factory=list)
    bets: list[str] = field(default_factory=list)
    """Those that a table offers, or those that failed."""
    tests: list[str] = field(default_factory=list)
    """Those that failed."""
    slack: int = 0
    """Where a range was read off the data: how far beyond each end the true range may go."""


def table_item(table: Mapping[str, Any], bets: Sequence[str] = ()) -> Item:
    """From a table as a plan holds it."""
    return Item(table["name"], _rules(table), table["rounds"], bets=list(bets))


def source_item(size: int) -> Item:
    return Item(_SOURCE, {"kind": "a vendor's bytes, by --source"}, size)


def log_item(table: Mapping[str, Any], rows: int, columns: Sequence[str]) -> Item:
    return Item(table["name"], _rules(table), rows, list(columns))


def data_item(reading: Reading, plan: Mapping[str, Any]) -> Item:
    shape: dict[str, Any] = {"kind": reading.kind}
    if reading.kind == "raw":
        shape |= {"bits": reading.bits, "battery": plan["battery"], **plan["nist"]}
    else:
        shape |= {
            "range": "..".join(reading.range or ()),
            "per_draw": reading.per_draw,
            "replacement": reading.decks is None,
            "decks": reading.decks,
            "sorted": reading.unordered,
            "weights": _chances(dict(reading.details).get("Weights")),
        }
    return Item(reading.name, shape, reading.count)


def _rules(table: Mapping[str, Any]) -> dict[str, Any]:
    return {"game": table["game"]} | {k: v for k, v in table.items() if k not in _NOT_RULES}


def _chances(weights: str | None) -> str | None:
    """
    >>> _chances("1, 3") == _chances("25, 75") == "0.25, 0.75"
    True
    """
    if weights is None:
        return None
    numbers = [float(weight) for weight in weights.split(", ")]
    total = sum(numbers)
    return ", ".join(f"{number / total:.9g}" for number in numbers)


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


def plan_retest(earlier: Results, plan: Mapping[str, Any], items: Sequence[Item]) -> dict[str, Any]:
    """What a retest adds to its plan. Raises InputError unless a job with this plan and these items
    may follow `earlier`."""
    if fault := _rule_broken(earlier, plan):
        raise InputError(f"--retest-of {earlier.id}: {fault}")
    free, held = list(items), []
    # The items that are hardest to match choose first.
    for failed in sorted(_outstanding(earlier), key=lambda item: (item.slack, -item.size)):
        fitting = [item for item in free if not _differences(failed, item)]
        if not fitting:
            raise InputError(f"--retest-of {earlier.id}: {_missing(failed, free)}")
        match = max(fitting, key=lambda item: (item.name == failed.name, item.size))
        free.remove(match)
        held.append(asdict(replace(failed, name=match.name)) | {"size_now": match.size})
    return {"retest_of": earlier.id, ITEMS: held}


def as_retested(
    part: Part, plan: Mapping[str, Any], profile: Profile, bets: Sequence[BetResult]
) -> Part:
    """With a shortfall for each reason why it does not clear the item that failed."""
    item = next((each for each in plan.get(ITEMS, ()) if each["name"] == part.name), None)
    if item is None:
        return part
    ran = {test.id for test in part.tests if test.log_p is not None}
    not_run = {test.id: test.reason for test in part.tests if test.id not in ran}
    played = {bet.bet for bet in bets if bet.game == part.name and bet.observed}
    reasons = [
        f"the {test} test failed before, and was not run now: {not_run[test]}"
        for test in sorted(not_run.keys() & item["tests"])
    ]
    reasons += [
        f"the {bet} bet failed before, and was not played now"
        for bet in sorted({*item["bets"]} - played)
    ]
    if item["size_now"] < _LEAST_SHARE * item["size"]:
        reasons.append(
            f"the attempt that failed had more data: {item['size']:,} against "
            f"{item['size_now']:,} now. A retest needs at least {_LEAST_SHARE:.0%} as much"
        )
    # More tests in a job loosen each one's threshold, so clean items could carry this one through.
    alone = holm([test.log_p for test in part.tests if test.log_p is not None])
    if min(alone, default=0) <= math.log(profile.level):
        reasons.append("a retested item must pass when judged by itself, and this one does not")
    return replace(part, shortfalls=[*part.shortfalls, *(f"{part.name}: {r}." for r in reasons)])


def _rule_broken(earlier: Results, plan: Mapping[str, Any]) -> str | None:
    """The rule is the one that stood when the first attempt was made."""
    attempts, profile = attempts_up_to(earlier), plan["profile"]
    if earlier.kind != plan["kind"]:
        return f"that was `certify {earlier.kind}`, and this is `certify {plan['kind']}`"
    if earlier.audit and earlier.audit.game != plan["table"]["game"]:
        return f"that was an audit of {earlier.audit.game}"
    if not _same_policy(earlier.plan["profile"], profile):
        return f"a retest must use the same profile, {earlier.standard.name}"
    if sum(attempt.verdict == "fail" for attempt in attempts) > profile["retest"]["most"]:
        return f"the profile allows no more. {earlier.standard.retest_rule}"
    if plan.get("seed") is not None and plan["seed"] in (attempt.seed for attempt in attempts):
        return "the same seed would deal the same rounds. Choose another."
    return None


def _same_policy(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """A later certify may correct a shipped profile's clauses, or require more tests."""
    settings = old.keys() - _PROFILE_WORDING - {"required"}
    return all(old[key] == new.get(key) for key in settings) and (
        {*old["required"]} <= {*new["required"]}
    )


def _outstanding(earlier: Results) -> list[Item]:
    """What failed in this attempt, and what failed before it and has not passed since."""
    if earlier.verdict == "pass":
        return []
    unsettled = {part.name for part in earlier.parts if part.verdict != "pass"}
    before = {
        entry["name"]: Item(**{key: value for key, value in entry.items() if key != "size_now"})
        for entry in earlier.plan.get(ITEMS, ())
        if entry["name"] in unsettled
    }
    failed = {finding.part for finding in earlier.findings}
    failed |= {test.part for test in earlier.tests if test.status == "fail"}
    if ITEMS not in earlier.plan and any(a.verdict == "fail" for a in earlier.earlier_attempts):
        failed |= unsettled  # an older certify did not record which item it retested
    now = {item.name: item for item in _failed_items(earlier, failed)}
    for name in now.keys() & before.keys():
        old, new = before[name], now[name]
        now[name] = replace(
            new,
            shape=old.shape | new.shape,
            size=max(old.size, new.size),
            bets=sorted({*old.bets, *new.bets}),
            tests=sorted({*old.tests, *new.tests}),
        )
    return list((before | now).values())


def _failed_items(earlier: Results, failed: set[str]) -> Iterator[Item]:
    items = _items_of(earlier)
    # A fault that lies in no one item, such as in a batch's generator, is a fault of them all.
    shared = failed - {item.name for item in items}
    if _SOURCE in failed:
        shared.add(_SOURCE)
    for item in items:
        parts = {item.name, *shared}
        if item.name == _SOURCE and earlier.batch:
            parts |= failed  # our own generator cannot clear a vendor's
        if not parts & failed:
            continue
        rejected = [t for t in earlier.tests if t.status == "fail" and t.part in parts]
        bets = {f.bet for f in earlier.findings if f.bet and f.part == item.name}
        bets &= {bet.bet for bet in earlier.bets_of(item.name)}
        item = replace(item, bets=sorted(bets), tests=sorted({test.id for test in rejected}))
        if not rejected and earlier.kind != "verify":
            # No statistic failed, and the cure for a wrong figure may be another rule.
            kept = {key: value for key, value in item.shape.items() if key in {"kind", *_EQUIPMENT}}
            item = replace(item, shape=kept, size=item.size if earlier.audit else 0)
        yield item


def _items_of(earlier: Results) -> list[Item]:
    plan = earlier.plan
    if earlier.audit:
        return [log_item(plan["table"], earlier.audit.rows, earlier.audit.columns)]
    if earlier.batch:
        source = [source_item(earlier.batch.source.size)] if earlier.batch.source else []
        return [*map(table_item, plan["tables"]), *source]
    return [
        replace(data_item(each, plan), slack=_slack(each, earlier.shortfalls))
        for each in earlier.data_sets
    ]


def _slack(reading: Reading, shortfalls: Sequence[str]) -> int:
    guessed = any(s.startswith(f"{reading.name}: ") and _RANGE_WAS_GUESSED in s for s in shortfalls)
    if not guessed or reading.range is None:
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
    return f"{words} The nearest here is {nearest.name}, but {_differences(failed, nearest)[0]}."
