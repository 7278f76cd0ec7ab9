"""Gathers a log's tests and facts into its part of the verdict."""

import functools
import math
from collections.abc import Collection, Iterator
from dataclasses import replace

from certify.catalogue import records_with
from certify.jobs.audit import coverage, explanations, partial
from certify.jobs.audit.deal.tests import deal_tests
from certify.jobs.audit.rtp.luck import findings as luck
from certify.jobs.audit.rtp.tests import jackpot_tests, refunded_bets_test, rtp_tests
from certify.jobs.audit.rtp.turnover import Breakdown
from certify.jobs.audit.rtp.windows import window_tests, windows_of
from certify.jobs.audit.settling.rulebook import Cause
from certify.jobs.audit.totals import LogTotals
from certify.jobs.further_counts import further_tests
from certify.jobs.table_facts import doubts_of_estimate, table_facts
from certify.profiles import Profile
from certify.verdict import Part, family_size
from reports.results import Finding
from reports.wording import plural
from rng.stats.holm import holm
from rng.stats.result import Result

_MISPAID = " Wrong payouts count in this test, and even one of them can fail it."
_CUT_CARD_SHIFT = 5e-4
"""With one deck, a cut card lowers the log of a p-value by under a third of this for each round."""
_UNKNOWN_ORDER = "the log does not show the order of the rounds"
_PART_DEALS = "some void rounds show only a part of their deal"


class LogTests:
    """Every statistical test of one log."""

    def __init__(self, totals: LogTotals, profile: Profile, tables: int) -> None:
        """`tables` is how many are judged together."""
        self._totals, self._profile, self._battery = totals, profile, totals.battery
        self._tables, setup = tables, totals.setup
        self._model = model = totals.model
        self.windows = {
            currency: windows_of(
                totals.settled[currency], totals.reader.channels, setup.money.band_shift(currency)
            )
            for currency in totals.currencies
        }
        steps, counted = model.log.steps, totals.joins.counted
        self._own = [
            *(
                deal_tests(model, totals.deal, totals.counts.hidden, setup.by_shoe)
                if setup.has_deal
                else ()
            ),
            *(further_tests(counted, steps.laws(counted), model.estimate) if steps else ()),
            *jackpot_tests(model, totals.counts.lines),
            *self._of_returns(),
        ]
        blank = coverage.blank_columns(totals)
        self.luck = [test for test in totals.luck if test.result.id not in blank]
        self._refunds = [luck.refund_test(totals.refunded_luck)] if totals.refunded_luck else []
        tests = [*self._own, *(test.result for test in (*self.luck, *self._refunds))]
        tests += [Result(test, 0, reason=reason) for test, reason in blank.items()]
        tests += self._battery.tests if self._battery else ()
        self._log_level = math.log(profile.level / max(1, family_size(tests)))
        self._doubted = self._of_unknown_order(tests)
        self._biased = self._of_part_deals(tests)
        reasons = dict.fromkeys(self._doubted, _UNKNOWN_ORDER)
        reasons |= dict.fromkeys(self._biased, _PART_DEALS)
        self._tests = [
            Result(test.id, test.sample_size, reason=reasons[id(test)], about=test.about)
            if id(test) in reasons
            else test
            for test in tests
        ]

    def _of_unknown_order(self, tests: list[Result]) -> set[int]:
        """The tests whose rejection may come only from not knowing the order of the rounds. Such a
        log neither fails nor passes.

        How many rounds share a time depends on their results when players leave after a win, and
        that can look like dependence. And a cut card lets more rounds be dealt from some shoes than
        from others, which shifts the cards' frequencies slightly.
        """
        records = records_with(self._profile.plugin_tests)
        rejected = [test for test in tests if (test.log_p or 0) <= self._log_level]
        if not self._model.table.shares_shoes:
            unknown = coverage.order_is_unknown(self._totals)
            return {id(test) for test in rejected if unknown and records[test.id].reads_order}
        if self._totals.setup.by_shoe and not self._totals.deal.unordered:
            return set()
        slight = _CUT_CARD_SHIFT / (self._model.log.draw.copies or 1) ** 2
        return {
            id(test)
            for test in rejected
            if records[test.id].shifted_by_cut_card
            and -(test.log_p or 0) < slight * test.sample_size
        }

    def _of_part_deals(self, tests: list[Result]) -> set[int]:
        """The tests of refunds whose rejection may come only from rounds that were voided part way.

        Those cannot be settled, and they are the longer rounds, so the others are no fair sample.
        Leaving them out lowers a p-value by at most the number of ways to choose them.
        """
        counts, records = self._totals.counts, records_with(self._profile.plugin_tests)
        left_out = counts.void_part_way
        # Each void hand has a bet, so this is no fewer than the ways to choose among the hands.
        log_ways = math.lgamma(counts.barred + left_out + 1) - math.lgamma(counts.barred + 1)
        log_ways -= math.lgamma(left_out + 1)
        return {
            id(test)
            for test in tests
            if self._log_level - log_ways < (test.log_p or 0) <= self._log_level
            and records[test.id].topic == "refunds"
        }

    def _of_returns(self) -> Iterator[Result]:
        totals, names = self._totals, self._totals.reader.currencies
        for currency in totals.currencies:
            book, refunded = totals.settled[currency], totals.refunded[currency]
            tests = list(rtp_tests(self._model, book))
            if refunded[Breakdown.DAY]:
                tests.append(refunded_bets_test(refunded))
            tests += window_tests(self.windows[currency])
            for test in tests:
                about = f"{test.about or 'all bets'} in {names[currency]}"
                yield replace(test, about=about) if len(names) > 1 else test

    def victims(self) -> dict[int, str]:
        """The accounts whose luck fails, by number, with what the report calls them."""
        ran = [test for test in self._tests if test.log_p is not None]
        adjusted = dict(zip(map(id, ran), holm([test.log_p or 0 for test in ran]), strict=True))
        return {
            group.account: group.name
            for test in (*(each for each in self.luck if each.selective), *self._refunds)
            if adjusted.get(id(test.result), 0) <= math.log(self._profile.level / self._tables)
            for group in test.failing_alone(self._log_level)
            if group.account is not None
        }

    def _explain(self, mispaid: bool, rejected: list[Result]) -> list[Finding]:
        failed, name = set(map(id, rejected)), self._model.table.name
        lucky = [test for test in self.luck if id(test.result) in failed]
        found = list(luck.explain(lucky, name, self._log_level))
        if mispaid:
            found = [each.model_copy(update={"message": each.message + _MISPAID}) for each in found]
        found += [luck.explain_refunds(t, name) for t in self._refunds if id(t.result) in failed]
        own = [test for test in self._own if id(test) in failed]
        for finding in explanations.explain(self._model, own, self._totals.counts.rounds):
            same = next((each for each in found if each.kind == finding.kind), None)
            if same and same.kind != "selective-rigging":
                found.remove(same)
                joined = f"{same.message} {finding.message}"
                finding = finding.model_copy(update={"message": joined})
            found.append(finding)
        named = {finding.kind for finding in found}
        others = self._battery.explain(rejected) if self._battery else []
        return self._with_doubt(found + [each for each in others if each.kind not in named])

    def _with_doubt(self, findings: list[Finding]) -> list[Finding]:
        """Rounds that break a rule are not tested, and those that are left are no fair sample."""
        counts = self._totals.counts
        left_out = counts.rounds - counts.void - int(self._totals.deal.counts.sum())
        if (
            not (self._totals.setup.has_deal and self._totals.faults)
            or left_out <= math.sqrt(counts.rounds) / 2
        ):
            return findings
        doubt = (
            f" The tests had to leave out {plural(left_out, 'round')}, and that alone can cause "
            "this. Clear up the other findings first."
        )
        return [each.model_copy(update={"message": each.message + doubt}) for each in findings]

    def part(self, faults: list[Finding], waived: Collection[Cause]) -> Part:
        model, totals, minimum = self._model, self._totals, self._profile.minimum
        rounds = totals.counts.rounds - totals.counts.void
        shortfalls = [*doubts_of_estimate(model, self._profile), *partial.shortfalls(totals)]
        if (missing := minimum.log_rounds - rounds) > 0:
            shortfalls.append(
                f"{model.table.name}: {plural(rounds, 'round')} played. A pass needs "
                f"{minimum.log_rounds:,}, which is {missing:,} more."
            )
        if self._doubted:
            shortfalls.append(
                f"{model.table.name}: a test rejects, but an honest game could cause that where "
                f"{_UNKNOWN_ORDER}. Ask for exact times or ids that count up, and for shoes' ids."
            )
        if self._biased:
            shortfalls.append(
                f"{model.table.name}: a test of void bets rejects, but an honest game could cause "
                f"that where {_PART_DEALS}. Ask why each round was voided, and for its whole deal."
            )
        of_table, shown = table_facts(model, self._profile)
        checked = coverage.kinds_checked(totals.setup)
        if not coverage.follows_contributions(totals, waived):
            checked.discard("jackpot-mismatch")
        return Part(
            model.table.name,
            self._tests,
            functools.partial(self._explain, any(each.kind == "wrong-payout" for each in faults)),
            [*faults, *of_table],
            frozenset({*checked, *shown}),
            shortfalls,
            kind="log",
            not_covered=[
                *coverage.not_covered(totals, waived),
                *(self._battery.not_covered if self._battery else ()),
            ],
            shown=shown,
        )
