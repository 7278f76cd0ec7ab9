"""Gathers a log's tests and facts into its part of the verdict."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

from certify.jobs.audit import assess, coverage, monitoring
from certify.jobs.audit.battery import battery_part
from certify.jobs.audit.block import follows_shoes, shares_shoes
from certify.jobs.audit.dealing import DEPTHS, card_tests
from certify.jobs.audit.luck import findings as luck
from certify.jobs.audit.money import Money
from certify.jobs.audit.passes import Totals, channels_of
from certify.jobs.audit.rulebook import Cause
from certify.jobs.audit.sequence import Sequence
from certify.jobs.audit.tolerance import rtp_test
from certify.jobs.job import Venue, hash_of
from certify.jobs.run.table_facts import table_facts
from certify.logs.reader import LogReader
from certify.profiles import Profile
from certify.verdict import Part, family_size
from reports.results import Finding
from reports.wording import plural
from rng.stats.holm import holm
from rng.stats.result import Result

_OF_ORDER = ("runs", "serial-", "gaps", "poker", "coupon-collector", "overlaps", "duplicates")
_OF_FREQUENCY = ("log-cards", "log-ranks", "chi-square", "hit-count", "outcome-drift")
_CUT_CARD_SHIFT = 5e-4
"""With one deck, a cut card lowers the log of a p-value by under a third of this for each round."""
_UNKNOWN_ORDER = "the log does not show the order of the rounds"


class Evidence:
    """Every test of one log."""

    def __init__(
        self, reader: LogReader, totals: Totals, sequence: Sequence, profile: Profile, venue: Venue
    ) -> None:
        self._reader, self._totals, self._profile = reader, totals, profile
        self._layout = layout = sequence.layout
        self.windows = {
            currency: monitoring.windows_of(
                totals.books["settled"].get(currency, {}), channels_of(reader)
            )
            for currency in totals.currencies
        }
        self._own = [*self._of_the_deal(sequence), *self._of_returns()]
        venue.progress("Testing each group's luck", 0, 0)
        # The report does not hold the blocks' hashes, so its reader cannot try out names.
        secret = hash_of([b"accounts", *totals.hashes])
        settled, refunded = (
            list(luck.luck_tests(totals.luck[book], reader, Money.of(layout.table), secret))
            for book in ("settled", "refunded")
        )
        blank = coverage.blank_columns(reader, totals)
        self.luck = [test for test in settled if test.result.id not in blank]
        self._refunds = [luck.refund_test(refunded)] if refunded else []
        self._battery = battery_part(sequence, totals.blind, profile.minimum, venue)
        tests = [*self._own, *(test.result for test in (*self.luck, *self._refunds))]
        tests += [Result(test, 0, reason=reason) for test, reason in blank.items()]
        tests += self._battery.tests if self._battery else ()
        self._log_level = math.log(profile.level / max(1, family_size(tests)))
        self._sequence, self._doubted = sequence, self._of_unknown_order(tests, sequence)
        self._tests = [
            Result(test.id, test.sample_size, reason=_UNKNOWN_ORDER, about=test.about)
            if id(test) in self._doubted
            else test
            for test in tests
        ]

    def _of_unknown_order(self, tests: list[Result], sequence: Sequence) -> set[int]:
        """The tests whose rejection may come only from not knowing the order of the rounds. Such a
        log neither fails nor passes.

        How many rounds share a time hangs on their results when players leave after a win, and
        that can look like dependence. And a cut card lets more rounds be dealt from some shoes than
        from others, which shifts the cards' frequencies slightly.
        """
        rejected = [test for test in tests if (test.log_p or 0) <= self._log_level]
        if not shares_shoes(self._layout):
            unknown = coverage.order_is_unknown(self._totals, sequence)
            return {id(test) for test in rejected if unknown and test.id.startswith(_OF_ORDER)}
        if follows_shoes(self._layout, self._reader.columns) and not sequence.unordered:
            return set()
        slight = _CUT_CARD_SHIFT / (self._layout.referee.draw.copies or 1) ** 2
        return {
            id(test)
            for test in rejected
            if test.id in _OF_FREQUENCY and -(test.log_p or 0) < slight * test.sample_size
        }

    def _of_the_deal(self, sequence: Sequence) -> Iterator[Result]:
        layout, totals = self._layout, self._totals
        yield from assess.deal_tests(sequence, totals.blind)
        yield from monitoring.drift_tests(sequence.days, sequence.law)
        if totals.blind:
            yield from assess.showdown_tests(sequence, totals.sums["blind"])
        if "cards" in totals.sums:
            roles = layout.referee.roles[:1] if totals.blind else layout.referee.roles
            depths = DEPTHS if follows_shoes(layout, self._reader.columns) else ()
            yield from card_tests(totals.sums["cards"], [*roles, *depths])
        yield from assess.jackpot_tests(layout, totals.sums["lines"])

    def _of_returns(self) -> Iterator[Result]:
        totals, names = self._totals, self._reader.currencies
        for currency in totals.currencies:
            book, refunded = (totals.books[n].get(currency, {}) for n in ("settled", "refunded"))
            tests = list(assess.rtp_tests(self._layout, book))
            if "day" in refunded:
                tests.append(rtp_test("refunded-bets", monitoring.overall(refunded)))
            tests += monitoring.window_tests(self.windows[currency])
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
            if adjusted[id(test.result)] <= math.log(self._profile.level)
            for group in test.failing_alone(self._log_level)
            if group.account is not None
        }

    def _explain(self, rejected: list[Result]) -> list[Finding]:
        failed, name = set(map(id, rejected)), self._layout.table.name
        lucky = [test for test in self.luck if id(test.result) in failed]
        found = list(luck.explain(lucky, name, self._log_level))
        found += [luck.explain_refunds(t, name) for t in self._refunds if id(t.result) in failed]
        own = [test for test in self._own if id(test) in failed]
        for finding in assess.explain(self._layout, own, self._totals.count("rounds")):
            same = next((each for each in found if each.kind == finding.kind), None)
            if same and same.kind != "selective-rigging":
                found.remove(same)
                joined = f"{same.message} {finding.message}"
                finding = finding.model_copy(update={"message": joined})
            found.append(finding)
        named = {finding.kind for finding in found}
        others = self._battery.explain(rejected) if self._battery else []
        return found + [finding for finding in others if finding.kind not in named]

    def part(self, faults: list[Finding], waived: Collection[Cause]) -> Part:
        layout, totals, minimum = self._layout, self._totals, self._profile.minimum
        rounds, shortfalls = totals.count("rounds") - totals.count("void"), []
        if (missing := minimum.log_rounds - rounds) > 0:
            shortfalls.append(
                f"{layout.table.name}: {plural(rounds, 'round')} played. A pass needs "
                f"{minimum.log_rounds:,}, which is {missing:,} more."
            )
        if self._doubted:
            shortfalls.append(
                f"{layout.table.name}: a test rejects, but an honest game could cause that where "
                f"{_UNKNOWN_ORDER}. Ask for exact times or ids that count up, and for shoes' ids."
            )
        of_table, shown = table_facts(layout, self._profile)
        checked = coverage.kinds_checked(layout, self._reader.columns)
        if not coverage.follows_contributions(layout, totals, waived):
            checked.discard("jackpot-mismatch")
        return Part(
            layout.table.name,
            self._tests,
            self._explain,
            [*faults, *of_table],
            frozenset({*checked, *shown}),
            shortfalls,
            kind="log",
            not_covered=list(
                coverage.not_covered(layout, self._reader, totals, self._sequence, waived)
            ),
            shown=shown,
        )
