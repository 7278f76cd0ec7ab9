"""A self-test in words and rows, for the terminal and the PDF alike."""

from typing import NamedTuple

from reports.validation import FalseAlarms, Validation
from reports.wording import percent, plural

_ENOUGH_SEEDS = 1000


class TableRows(NamedTuple):
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    align: str
    marked: list[int]


def headline(results: Validation) -> str:
    part = " Only part of the self-test was run." if results.only else ""
    if results.verdict == "fail":
        return f"This installation failed {plural(len(faults(results)), 'check')}.{part}"
    return f"This installation gave the known answers, and behaved as its method claims.{part}"


def overview(results: Validation) -> list[tuple[str, str]]:
    answers, alarms, tails = results.answers, results.false_alarms, results.tails
    facts = [("Known answers", f"{sum(each.ok for each in answers)} of {len(answers)} match")]
    if alarms:
        failed, seeds = sum(each.failed for each in alarms), sum(each.seeds for each in alarms)
        rate = f"{failed:,} in {plural(seeds, 'honest verdict')}, or {percent(failed / seeds)}"
        if failed > results.level * seeds and all(each.ok for each in alarms):
            rate += ", which chance explains"
        facts += [
            ("False alarms", f"{rate}; at most {100 * results.level:g}% is promised"),
            ("Far tails", f"{sum(not t.ok for t in tails)} of {len(tails)} tests seen too heavy"),
        ]
    if power := results.power:
        facts.append(
            ("Planted defects", f"{sum(each.ok for each in power)} of {len(power)} caught")
        )
    return facts


def _too_many_alarms(alarms: FalseAlarms) -> str:
    sentence = (
        f"{alarms.job}, {alarms.source}: {alarms.failed:,} of {alarms.seeds:,} honest samples of "
        f"{plural(alarms.size, alarms.unit)} failed."
    )
    if alarms.misjudged:
        sentence += f" {alarms.misjudged:,} got a verdict that chance cannot explain."
    return sentence


def faults(results: Validation) -> list[str]:
    return [
        *(
            f"{each.name}: found {each.found}, where {each.expected} is known."
            for each in results.answers
            if not each.ok
        ),
        *(_too_many_alarms(each) for each in results.false_alarms if not each.ok),
        *(
            f"{each.test} rejects more often than it claims."
            for each in results.tails
            if not each.ok
        ),
        *(f"{test} rejected none of the bad sources." for test in results.silent_tests),
        *(
            f"{each.job}, {each.defect}: not caught in {plural(each.largest_allowed, each.unit)}."
            for each in results.power
            if not each.ok
        ),
    ]


def cautions(results: Validation) -> list[str]:
    notes = [
        f"{each.job}, {each.defect}: it took {plural(each.size, each.unit)} to catch this, and "
        f"{each.pass_needs:,} can pass."
        for each in results.power
        if each.size and each.size > each.pass_needs
    ]
    if results.untried_tests and not results.only:
        notes.append(
            f"No honest source was put to these tests: {', '.join(results.untried_tests)}."
        )
    if any(each.seeds < _ENOUGH_SEEDS for each in results.false_alarms):
        notes.append(
            "With so few seeds, only a gross excess of false alarms would show, the far tails are "
            "barely sampled, and a defect may be caught early by luck. The thorough form "
            "(--thorough) measures these."
        )
    return notes


def alarm_rows(results: Validation) -> TableRows:
    rows: list[tuple[str, ...]] = [
        (
            each.job,
            each.source,
            plural(each.size, each.unit),
            f"{each.failed:,} of {each.seeds:,}",
            percent(each.failed / each.seeds, 1),
            " to ".join(percent(end, 1) for end in each.interval),
            f"{100 * results.level:g}%",
        )
        for each in results.false_alarms
    ]
    header = ("Job", "Honest source", "Sample", "Failed", "Rate")
    header_end = (f"{results.confidence:.0%} interval", "Promised")
    marked = [at for at, each in enumerate(results.false_alarms) if not each.ok]
    return TableRows((*header, *header_end), rows, "lwrrrrr", marked)


def power_rows(results: Validation) -> TableRows:
    rows: list[tuple[str, ...]] = [
        (
            each.job,
            each.defect,
            plural(each.size, each.unit) if each.size else "not caught",
            each.finding or "-",
        )
        for each in results.power
    ]
    marked = [at for at, each in enumerate(results.power) if not each.ok]
    return TableRows(("Job", "Defect", "Caught in", "Finding"), rows, "lwrl", marked)
