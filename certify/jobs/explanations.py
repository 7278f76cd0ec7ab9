"""Words for the failed tests that a batch and a log have in common."""

from reports.wording import plural
from rng.stats.frequency import CHI_SQUARE, HIT_COUNT, TOO_EVEN
from rng.stats.result import Result
from rng.stats.runs import RUNS, RUNS_UP_DOWN


def worst(rejected: list[Result], *ids: str) -> tuple[Result, str] | None:
    """Of the tests with these ids: the one that failed most clearly, and a word on the rest."""
    if not (tests := [test for test in rejected if test.id in ids]):
        return None
    others = f" {plural(len(tests) - 1, 'other test')} of this kind failed too."
    return min(tests, key=lambda test: test.log_p or 0), others if len(tests) > 1 else ""


def unevenness(test: Result) -> str:
    """The size of a chi-square statistic, for a reader who has not met one."""
    ratio = ((test.statistic or 0) / (test.expected or 1)) ** 0.5
    return f"the counts stray {ratio:,.1f} times as far as they would by chance"


def of_results(rejected: list[Result]) -> dict[str, str]:
    """By kind of finding."""
    messages = {}
    if found := worst(rejected, CHI_SQUARE.id, HIT_COUNT.id):
        test, others = found
        size = f"For '{test.about}', {unevenness(test)}"
        if test.id == HIT_COUNT.id:
            size = (
                f"The count for '{test.about}' is {test.statistic:,.0f}, where about "
                f"{test.expected:,.0f} is expected"
            )
        messages["frequency-mismatch"] = (
            f"Results do not come up as often as theory says. {size}.{others}"
        )
    if found := worst(rejected, RUNS.id, RUNS_UP_DOWN.id):
        test, others = found
        messages["dependence"] = (
            f"The order of results is not random: '{test.about}' has {test.statistic:,.0f} runs, "
            f"where about {test.expected:,.0f} are expected.{others}"
        )
    if worst(rejected, TOO_EVEN.id):
        messages["too-even"] = "Outcomes are spread more evenly than chance allows."
    return messages
