"""What the failed tests of a log mean, in words."""

from certify.jobs.audit.days import drift_began
from certify.jobs.explanations import of_results, worst
from games.model import Model
from reports.results import Finding
from reports.wording import percent
from rng.stats.result import Result

_WINDOWS = {
    "rtp-since": "from {} to the end of the log",
    "rtp-rolling": "in the 30 days to {}",
    "rtp-daily": "on {}",
    "rtp-by-stake": "on stakes of {}",
    "rtp-by-channel": "in the channel {}",
    "rtp": "of {}",
}


def explain(model: Model, rejected: list[Result], rounds: int) -> list[Finding]:
    messages: dict[str, str] = {}
    if found := worst(rejected, *_WINDOWS) or worst(rejected, "outcome-drift"):
        test, others = found
        began = f" The drift began about {day}." if (day := drift_began(rejected, rounds)) else ""
        messages["rtp-drift"] = f"{_drift(model, test)}{began}{others}"
    if found := worst(rejected, "log-cards", "log-ranks"):
        test, others = found
        messages["biased-shuffle"] = (
            f"Cards do not come up as a fair shuffle would deal them. For '{test.about}', the "
            f"chi-square is {test.statistic:,.0f}, where about {test.expected:,.0f} is "
            f"expected.{others}"
        )
    messages |= of_results(rejected)
    if found := worst(rejected, "jackpot-hits"):
        test, others = found
        messages["selective-rigging"] = (
            f"Of {test.sample_size:,} hands with a jackpot bet, {test.statistic:,.0f} ended "
            f"as '{test.about}', where about {test.expected:,.0f} are expected.{others}"
        )
    if found := worst(rejected, "refunded-bets"):
        messages["selective-refund"] = (
            "Bets that were voided or handed back were not picked by chance. They would have "
            f"returned {percent(found[0].statistic or 0)} of their stakes, where theory gives "
            f"{percent(found[0].expected or 0)}."
        )
    return [Finding(kind=k, part=model.table.name, message=text) for k, text in messages.items()]


def _drift(model: Model, test: Result) -> str:
    if test.id == "outcome-drift":
        return (
            f"The count of '{test.about}' is {test.statistic:,.0f}, where about "
            f"{test.expected:,.0f} is expected."
        )
    source = "the players' own play" if model.log.chosen else "theory"
    return (
        f"The RTP {_WINDOWS[test.id].format(test.about)} was "
        f"{percent(test.statistic or 0)}, where {source} gives {percent(test.expected or 0)}."
    )
