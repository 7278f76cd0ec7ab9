"""What the failed tests of a log mean, in words."""

from certify.jobs.audit.days import drift_began
from certify.jobs.audit.deal.cards import LOG_CARDS, LOG_RANKS
from certify.jobs.audit.deal.tests import OUTCOME_DRIFT
from certify.jobs.audit.rtp.tests import JACKPOT_HITS, REFUNDED_BETS
from certify.jobs.audit.rtp.windows import WINDOW_TESTS
from certify.jobs.explanations import of_results, unevenness, worst
from games.model import Model
from reports.results import Finding
from reports.wording import percent
from rng.stats.result import Result
from rng.stats.sums import RTP

_WINDOWS = {**{test.id: test.where for test in WINDOW_TESTS}, RTP.id: "of {}"}


def explain(model: Model, rejected: list[Result], rounds: int) -> list[Finding]:
    messages: dict[str, str] = {}
    if found := worst(rejected, *_WINDOWS) or worst(rejected, OUTCOME_DRIFT.id):
        test, others = found
        began = f" The drift began about {day}." if (day := drift_began(rejected, rounds)) else ""
        messages["rtp-drift"] = f"{_drift(model, test)}{began}{others}"
    if found := worst(rejected, LOG_CARDS.id, LOG_RANKS.id):
        test, others = found
        messages[LOG_CARDS.flaw] = (
            f"Cards do not come up as a fair shuffle would deal them. For '{test.about}', "
            f"{unevenness(test)}.{others}"
        )
    voids = model.log.steps.of_refunds if model.log.steps else None
    of_voids = [test for test in rejected if voids and (test.about or "").startswith(voids)]
    messages |= of_results([test for test in rejected if test not in of_voids])
    for text in of_results(of_voids).values():
        messages[REFUNDED_BETS.flaw] = (
            f"Rounds were not voided by chance. {text.partition('. ')[2]}"
        )
    if found := worst(rejected, JACKPOT_HITS.id):
        test, others = found
        messages[JACKPOT_HITS.flaw] = (
            f"Of {test.sample_size:,} hands with a jackpot bet, {test.statistic:,.0f} ended "
            f"as '{test.about}', where about {test.expected:,.0f} are expected.{others}"
        )
    if found := worst(rejected, REFUNDED_BETS.id):
        messages[REFUNDED_BETS.flaw] = (
            "Bets that were voided or handed back were not picked by chance. They would have "
            f"returned {percent(found[0].statistic or 0)} of their stakes, where theory gives "
            f"{percent(found[0].expected or 0)}."
        )
    return [Finding(kind=k, part=model.table.name, message=text) for k, text in messages.items()]


def _drift(model: Model, test: Result) -> str:
    if test.id == OUTCOME_DRIFT.id:
        return (
            f"The count of '{test.about}' is {test.statistic:,.0f}, where about "
            f"{test.expected:,.0f} is expected."
        )
    source = "the players' own play" if model.log.chosen else "theory"
    return (
        f"The RTP {_WINDOWS[test.id].format(test.about)} was "
        f"{percent(test.statistic or 0)}, where {source} gives {percent(test.expected or 0)}."
    )
