"""What the terminal and the PDF both say of a job."""

from reports.results import Results
from reports.wording import plural


def tests_run(results: Results) -> int:
    return sum(test.status != "not-run" for test in results.tests)


def confidence(results: Results) -> str:
    return f"{100 - 100 * results.standard.level:g}%"


def headline(results: Results) -> str:
    """The reason for the verdict, in a sentence."""
    tests = plural(tests_run(results), "test")
    if results.verdict == "inconclusive":
        return f"No fault was found in {tests}, but that is not enough to pass."
    if results.verdict == "pass":
        return f"No fault was found in {tests}, judged together at {confidence(results)}."
    failed = sum(test.status == "fail" for test in results.tests)
    outcome = f"{failed:,} of {tests} failed" if failed else "no statistical test failed"
    return f"{plural(len(results.findings), 'finding')}; {outcome}."


def lone_failures(results: Results) -> list[str]:
    return [
        f"{part.name} would fail if it were the only item in this report, though not among all "
        f"{len(results.parts)}. An honest item does so up to {100 * results.standard.level:g}% "
        "of the time. Test it again on more data."
        for part in results.parts
        if part.fails_only_alone
    ]


def own_verdict(results: Results, name: str) -> str:
    part = next(part for part in results.parts if part.name == name)
    return "fails alone" if part.fails_only_alone else part.verdict
