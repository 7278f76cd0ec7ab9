"""What the terminal and the PDF both say of a job."""

from collections.abc import Iterable, Iterator, Sequence

from reports.audit_words import out_of_tolerance
from reports.data_sets import DataSetResult, Outlook, Reading
from reports.engine_words import engine_headline
from reports.monitor_words import ALARM, QUIET, record_cautions, record_headline
from reports.results import PartVerdict, Results
from reports.tables import BetResult, TableResult
from reports.wording import named, percent, plural, short_percent

WORST_FIRST = ("fail", "fails alone", "inconclusive", "pass")
_MOST_CAUTIONS = 5


def tests_run(results: Results) -> int:
    return sum(test.status != "not-run" for test in results.tests)


def confidence(results: Results) -> str:
    return f"{100 - 100 * results.standard.level:g}%"


def verdict_word(results: Results) -> str:
    """A running record is never finished, so it has no PASS."""
    if results.monitor:
        return ALARM if results.verdict == "fail" else QUIET.upper()
    return results.verdict.upper()


def headline(results: Results) -> str:
    """The reason for the verdict, in a sentence."""
    if results.monitor:
        return record_headline(results, results.monitor)
    if results.engine:
        return engine_headline(results.verdict, len(results.findings), results.engine)
    tests = plural(tests_run(results), "test")
    if results.verdict == "inconclusive":
        return f"No fault was found in {tests}, but that is not enough to pass."
    if results.verdict == "pass":
        return f"No fault was found in {tests}, judged together at {confidence(results)}."
    failed = sum(test.status == "fail" for test in results.tests)
    outcome = f"{failed:,} of {tests} failed" if failed else "no statistical test failed"
    faulty, items = len({each.part for each in results.findings}), len(results.parts)
    where = f", in {faulty:,} of {items:,} items" if items > 1 and results.kind != "run" else ""
    return f"{plural(len(results.findings), 'finding')}{where}; {outcome}."


def still_needed(results: Results) -> list[str]:
    """More data would not undo a failure, so for a part that failed this goes unsaid."""
    failed = tuple(f"{part.name}: " for part in results.parts if part.verdict == "fail")
    if results.verdict == "inconclusive":
        return results.shortfalls
    return [each for each in results.shortfalls if not each.startswith(failed)]


def cautions(results: Results) -> list[str]:
    """What fails nothing, but should be looked into."""
    if results.monitor:
        return list(record_cautions(results, results.monitor))
    generous = {(bet.game, bet.bet): bet.rtp for bet in results.bets if bet.rtp > 1}
    return [
        *(_outside_tolerance(results) if results.verdict != "fail" else ()),
        *_lone_failures(results),
        *(
            f"{game}: {bet} returns {percent(rtp)}, so the house loses on it. Check its pay."
            for (game, bet), rtp in list(generous.items())[:_MOST_CAUTIONS]
        ),
    ]


def declared(bet: BetResult) -> Iterator[str]:
    """Each of the vendor's figures beside ours."""
    for key, claim in bet.declared.items():
        ours = f"{bet.sd:.6f}" if key == "sd" else percent(getattr(bet, key), 6)
        kind = "estimate" if bet.estimated else "exact"
        yield f"{bet.bet}: declared {key} {claim}, {kind} {ours}"


def theory_rtp(bet: BetResult, digits: int) -> str:
    return percent(bet.rtp, digits) + (" (estimate)" if bet.estimated else "")


def rtp_heading(bets: Iterable[BetResult]) -> str:
    return "RTP in theory" if any(bet.estimated for bet in bets) else "Exact RTP"


def main_bet(results: Results, table: TableResult) -> tuple[str, BetResult]:
    bet = results.bets_of(table.name)[0]
    return f"{bet.bet}, seat 1 of {table.seats}" if table.seats > 1 else bet.bet, bet


def _outside_tolerance(results: Results) -> Iterator[str]:
    """A figure that looks wrong beside a verdict of no fault needs its reason."""
    if results.audit:
        yield from out_of_tolerance(results.audit)
    for audit in results.audits:
        yield from (f"{audit.name}: {each}" for each in out_of_tolerance(audit))
    for table in results.tables:
        name, bet = main_bet(results, table)
        interval = bet.observed.rtp_interval if bet.observed else None
        if interval and not interval[0] <= bet.rtp <= interval[1]:
            yield (
                f"{table.name}: the exact RTP of {name} is outside the {confidence(results)} "
                "interval of the observed one. That interval is for this one figure alone. Among "
                f"{plural(tests_run(results), 'test')}, it is within chance."
            )
    for data in results.data_sets:
        rows = data.nist.summary if data.nist else []
        if starred := sum(row.uniformity_flagged or row.proportion_flagged for row in rows):
            yield (
                f"{data.name}: NIST's own table stars {starred} of its {len(rows)} rows. It judges "
                "each row alone and has inexact constants, so it often stars honest data. The "
                "verdict uses corrected tests, judged together."
            )


def _lone_failures(results: Results) -> list[str]:
    """Among many items some always do, so those take one sentence."""
    lone, level = [e.name for e in results.parts if e.fails_only_alone], results.standard.level
    if not lone:
        return []
    each = "each would fail if it" if lone[1:] else "would fail if it"
    return [
        f"{named(lone)} {each} were the only item in this report, though not among all "
        f"{len(results.parts):,}. An honest item does so up to {short_percent(level)} of the "
        f"time. Test {'them' if lone[1:] else 'it'} again on more data."
    ]


def own_verdict(results: Results, name: str) -> str:
    """To look up many names, use `own_verdicts`."""
    return _own_verdict(next(each for each in results.parts if each.name == name))


def own_verdicts(results: Results) -> dict[str, str]:
    return {each.name: _own_verdict(each) for each in results.parts}


def _own_verdict(part: PartVerdict) -> str:
    return "fails alone" if part.fails_only_alone else part.verdict


def data_set_rows(results: Results, most: int) -> list[tuple[str, str, str]]:
    """Name, contents and verdict. If there are too many, a row stands for all that are alike."""
    verdicts = own_verdicts(results)
    rows = [(each.name, each.summary, verdicts[each.name]) for each in results.data_sets]
    if len(rows) <= most:
        return rows
    alike: dict[tuple[object, ...], list[DataSetResult]] = {}
    for each in sorted(results.data_sets, key=lambda e: WORST_FIRST.index(verdicts[e.name])):
        key = verdicts[each.name], each.bits, each.range, each.per_draw, each.decks
        alike.setdefault(key, []).append(each)
    groups = list(alike.values())
    if len(groups) > most:  # then by verdict alone
        joined: dict[str, list[DataSetResult]] = {}
        for own in groups:
            joined.setdefault(verdicts[own[0].name], []).extend(own)
        groups = list(joined.values())
    return [
        (named([e.name for e in own], 1), _holding(own), verdicts[own[0].name]) for own in groups
    ]


def _holding(data_sets: Sequence[Reading]) -> str:
    summaries = {each.summary for each in data_sets}
    if len(summaries) == 1:
        return f"Each: {summaries.pop()}" if data_sets[1:] else summaries.pop()
    return f"The smallest: {min(data_sets, key=lambda each: each.count).summary}"


def reading_facts(reading: Reading) -> list[tuple[str, str]]:
    facts = [
        ("Holds", reading.summary),
        *((name.capitalize(), how) for name, how in reading.details),
    ]
    if file := reading.file:
        facts.append(("Size", plural(file.size, "byte")))
        for kind, checksum in file.checksums.items():
            name = kind.upper().replace("SHA", "SHA-")
            if kind in file.declared_checksums:
                name += ", as in the submission"
            facts.append((name, checksum))
    return facts


def outlook_facts(item: Outlook) -> list[tuple[str, str]]:
    will_run = ", ".join(test for test, reason in item.tests.items() if reason is None)
    skipped = [("Not run", f"{test}: {why}") for test, why in item.tests.items() if why]
    return [*item.facts, *([("Tests", will_run)] if will_run else []), *skipped]


def ent_figures(ent: dict[str, float]) -> str:
    serial = (
        f", serial correlation {ent['serial_correlation']:.6f}"
        if "serial_correlation" in ent
        else ""
    )
    return f"entropy {ent['entropy']:.6f} bits a byte, mean {ent['mean']:.4f}{serial}"
