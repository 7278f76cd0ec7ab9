"""What the terminal and the PDF both say of a job."""

from reports.results import Results
from reports.wording import percent, plural
from reports.tables import BetResult, TableResult

_MOST_CAUTIONS = 5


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


def cautions(results: Results) -> list[str]:
    """What fails nothing, but should be looked into."""
    generous = {(bet.game, bet.bet): bet.rtp for bet in results.bets if bet.rtp > 1}
    return [
        *_lone_failures(results),
        *(
            f"{game}: {bet} returns {percent(rtp)}, so the house loses on it. Check its pay."
            for (game, bet), rtp in list(generous.items())[:_MOST_CAUTIONS]
        ),
    ]


def main_bet(results: Results, table: TableResult) -> tuple[str, BetResult]:
    bet = results.bets_of(table.name)[0]
    return bet.bet + f", seat 1 of {table.seats}" * (table.seats > 1), bet


def _lone_failures(results: Results) -> list[str]:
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
