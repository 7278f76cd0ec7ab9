"""Tables of tests, for any kind of job."""

from collections.abc import Iterator, Sequence

from reports.pdf import blocks
from reports.pdf.blocks import Block
from reports.results import TestResult
from reports.wording import figure, p_value


def about(test: TestResult) -> str:
    return test.subject.removeprefix(test.part).removeprefix(": ")


def table_of_tests(tests: Sequence[TestResult]) -> Iterator[Block]:
    ran = [test for test in tests if test.status != "not-run"]
    if ran:
        yield blocks.table(
            ("Test", "Of", "Sample", "Statistic", "Expected", "p", "Adjusted p", "Result"),
            [
                (
                    test.id,
                    about(test),
                    f"{test.sample_size:,}",
                    figure(test.statistic),
                    figure(test.expected),
                    p_value(test.log10_p),
                    p_value(test.log10_adjusted_p),
                    "FAIL" if test.status == "fail" else "pass",
                )
                for test in ran
            ],
            "lwrrrrrl",
            marked=[i for i, test in enumerate(ran) if test.status == "fail"],
        )
    if skipped := [test for test in tests if test.status == "not-run"]:
        rows = [(test.id, about(test), test.reason or "") for test in skipped]
        yield blocks.table(("Not run", "Of", "Why"), rows, "llw")
