"""What the terminal and the PDF both say of a retest."""

from collections.abc import Iterator, Sequence

from reports.faults import FAULTS, title_of
from reports.results import ItemStep, Results
from reports.wording import named, plural

_MOST_FINDINGS = 2
_OUTCOMES = {"pass": "passed", "fail": "failed", "inconclusive": "inconclusive"}


def attempts(results: Results) -> list[str]:
    """The earlier ones, and then what this one took over from them."""
    earlier = [
        " ".join(
            [
                f"Attempt {number}, {each.id}: {each.verdict.upper()}.",
                *each.findings[:_MOST_FINDINGS],
            ]
        )
        for number, each in enumerate(results.earlier_attempts, 1)
    ]
    return [*earlier, *_this_attempt(results)]


def _is_current(results: Results, steps: Sequence[ItemStep]) -> bool:
    return steps[-1].attempt > len(results.earlier_attempts)


def _this_attempt(results: Results) -> Iterator[str]:
    now = [steps[-1] for steps in results.history if _is_current(results, steps)]
    if carried := [each for each in now if each.carried_over]:
        new = [
            _new_data(results, steps)
            for steps in results.history
            if _is_current(results, steps) and not steps[-1].carried_over
        ]
        yield (
            f"New data was tested for {named(new or ['no item'])}. Carried over, with the same "
            f"data as before: {plural(len(carried), 'other item')}. The client declares that the "
            "fix did not touch those, which no test can show: "
            f"\u201c{results.plan.get('carry_over')}\u201d"
        )
        faulty = {
            step.name for steps in results.history for step in steps[:-1] if _in_generator(step)
        }
        if faulty:
            yield (
                f"The earlier fault in {named(sorted(faulty))} lay in the generator or its seed. "
                "Items that were carried over may have come from that same generator."
            )
    if left := [steps[-1].name for steps in results.history if not _is_current(results, steps)]:
        yield f"This verdict does not cover what was only in earlier attempts: {named(left)}."
    failures = 1 + sum(each.verdict == "fail" for each in results.earlier_attempts)
    most = results.plan.get("profile", {}).get("retest", {}).get("most", failures)
    if results.verdict == "fail" and failures > most and not results.monitor:
        yield (
            "The profile allows no further retest. What is resubmitted must be a new submission, "
            "with new data for every item."
        )
    for number, each in enumerate(results.earlier_attempts, 1):
        if not each.remembers_retest:
            yield (
                f"The folder of attempt {number} could not record this retest, so other retests of "
                "it are not ruled out."
            )


def _new_data(results: Results, steps: Sequence[ItemStep]) -> str:
    """The item, and the file that now stands for it if that has another name."""
    name, was = steps[-1].name, steps[-2].name if steps[1:] else steps[-1].name
    path = next((e.file.path for e in results.data_sets if e.name == name and e.file), name)
    now = path if name == was else name
    return was if now == was else f"{was} (from {now})"


def _in_generator(step: ItemStep) -> bool:
    return any(FAULTS[kind].in_generator for kind in step.faults if kind in FAULTS)


def history_rows(results: Results) -> list[tuple[str, str, str]]:
    """Each item, its past, and today's verdict. Those that were only carried over come last."""

    def row(steps: Sequence[ItemStep]) -> tuple[str, str, str]:
        name, today = (
            steps[-1].name,
            steps[-1].verdict if _is_current(results, steps) else "left out",
        )
        return name, " ".join(_step(each, name, each is steps[0]) for each in steps), today

    return list(map(row, sorted(results.history, key=lambda steps: steps[-1].carried_over)))


def _step(step: ItemStep, name: str, first: bool) -> str:
    data = "" if first else "carried over, " if step.carried_over else "new data, "
    called = "" if step.name == name else f", as {step.name}"
    faults = (
        f" ({', '.join(title_of(kind).lower() for kind in step.faults)})" if step.faults else ""
    )
    return f"Attempt {step.attempt}{called}: {data}{_OUTCOMES[step.verdict]}{faults}."
