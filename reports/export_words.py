"""What the terminal and the PDF both say of an export of several tables."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, localcontext
from typing import Any

from reports.audit import AuditResult, MoneyTotal
from reports.audit_words import amount
from reports.results import Results
from reports.sentences import WORST_FIRST, own_verdicts
from reports.wording import percent, plural, printable

TABLE_HEADER = ("Table", "Game", "Rounds", "Staked", "RTP", "Expected", "Verdict")
_DIGITS = 60


def worst_first(results: Results) -> list[AuditResult]:
    """And then by name, with Table 9 before Table 10."""
    verdicts = own_verdicts(results)

    def place(audit: AuditResult) -> tuple[int, str]:
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), audit.name.casefold())
        return WORST_FIRST.index(verdicts[audit.name]), padded

    return sorted(results.audits, key=place)


def table_rows(results: Results, audits: Sequence[AuditResult]) -> list[tuple[str, ...]]:
    verdicts = own_verdicts(results)
    return [_table_row(each, verdicts[each.name]) for each in audits]


def _table_row(audit: AuditResult, verdict: str) -> tuple[str, ...]:
    """Its money is that of the currency with the most bets."""
    total, figures = audit.money[0], ["-", "-", "-"]
    if total.bets:
        figures[0] = amount(total.staked, total.currency) + (
            ", and more" if audit.money[1:] else ""
        )
    if total.settled:
        figures[1:] = percent(total.settled.rtp), percent(total.settled.expected)
    return printable(audit.name), audit.title, f"{audit.rounds:,}", *figures, verdict


def export_facts(results: Results) -> Iterator[tuple[str, str]]:
    audits = results.audits
    rows, rounds = sum(each.rows for each in audits), sum(each.rounds for each in audits)
    yield "Holds", f"{plural(rows, 'row')} in {plural(rounds, 'round')}"
    verdict_of = own_verdicts(results)
    verdicts = Counter(verdict_of[each.name] for each in worst_first(results))
    counts = ", ".join(
        f"{count:,} {verdict.replace('fails', 'fail')}" for verdict, count in verdicts.items()
    )
    yield "Tables", f"{len(audits):,}, each also judged by itself: {counts}"
    if times := [time for each in audits for time in each.period or ()]:
        yield "Period", f"{min(times):%Y-%m-%d} to {max(times):%Y-%m-%d} (UTC)"
    by_currency = defaultdict[str, list[MoneyTotal]](list)
    for total in (total for each in audits for total in each.money if total.bets):
        by_currency[total.currency or ""].append(total)
    for currency, own in sorted(by_currency.items()):
        staked, paid = exact_sum([e.staked for e in own]), exact_sum([e.paid for e in own])
        name = f"Money, {printable(currency)}" if currency else "Money"
        yield name, f"{amount(staked)} staked, {amount(paid)} paid"


def exact_sum(amounts: Sequence[str]) -> str:
    """
    >>> exact_sum(["1.50", "0.125"])
    '1.625'
    """
    with localcontext(prec=_DIGITS):
        return f"{sum(map(Decimal, amounts), Decimal()):f}"


def layout_rows(layout: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each key of a plan's layout, with its value."""
    for key, value in layout.items():
        if isinstance(value, Mapping):
            yield from layout_rows(value, f"{prefix}{key}.")
        else:
            yield printable(prefix + key), printable(_in_words(value))


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, value)) or "(left out)"
    if isinstance(value, Mapping) and "always" in value:
        return f"always {value['always']}"
    if isinstance(value, Mapping):  # where a column comes from
        pattern = f", by the pattern {value['pattern']}" if value.get("pattern") else ""
        return " or else ".join(value["column"]) + pattern
    return value if isinstance(value, str) and value else json.dumps(value)
