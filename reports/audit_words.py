"""What the terminal and the PDF both say of an audit."""

from collections.abc import Iterator
from decimal import Decimal

from reports.audit import AuditResult, FaultGroup, LuckGroup, MoneyTotal, RoundingFacts, Window
from reports.wording import percent, plural, printable

ROUNDINGS = {
    "down": "down",
    "up": "up",
    "half-up": "to the nearest, halves up,",
    "half-down": "to the nearest, halves down,",
    "half-even": "to the nearest, halves to even,",
}


def amount(text: str, currency: str | None = None) -> str:
    return f"{Decimal(text):,f} {printable(currency or '')}".rstrip()


def rounding_in_words(rounding: RoundingFacts, currency: str | None = None) -> str:
    if not rounding.payouts:
        return f"No payout needed rounding to units of {rounding.unit}."
    if rounding.rule == "none":
        return f"{plural(rounding.payouts, 'payout')} finer than {rounding.unit}, paid exactly."
    gainer = "the house" if rounding.to_players.startswith("-") else "players"
    return (
        f"Rounded {ROUNDINGS[rounding.rule]} in units of {rounding.unit}, "
        f"{'as declared' if rounding.declared else 'as the payouts show'}. Over "
        f"{plural(rounding.payouts, 'payout')}, that moved "
        f"{amount(rounding.to_players.lstrip('-'), currency)} to {gainer}."
    )


def audit_facts(audit: AuditResult) -> list[tuple[str, str]]:
    void = f", {audit.void_rounds:,} of them void" if audit.void_rounds else ""
    one_each = audit.rows == sum(total.bets for total in audit.money) or not audit.money
    rows = plural(audit.rows, "bet" if one_each else "row")
    facts = [("Holds", f"{rows} in {plural(audit.rounds, 'round')}{void}")]
    if audit.period:
        facts.append(("Period", f"{audit.period[0]:%Y-%m-%d} to {audit.period[1]:%Y-%m-%d} (UTC)"))
    elif audit.daily:
        facts.append(("Period", f"{audit.daily[0].name} to {audit.daily[-1].name} (UTC)"))
    sheet = audit.par_sheet
    for total in (each for each in audit.money if each.bets):
        facts += _money_facts(total, "the estimate" if sheet and sheet.estimate else "theory")
    if not audit.money and (whole := audit.overall):  # results of method version 1
        facts.append(("Money", f"{amount(whole.staked)} staked, {amount(whole.paid)} paid"))
        facts.append(("RTP", _rtp_in_words(whole, "best play" if audit.with_choices else "theory")))
    currency = audit.money[0].currency if audit.money else None
    if not (audit.settled_again and any(total.bets for total in audit.money)) and audit.money:
        return facts
    label = f"Rounding, {printable(currency)}" if currency and audit.money[1:] else "Rounding"
    return [*facts, (label, rounding_in_words(audit.rounding, currency))]


def _rtp_in_words(window: Window, source: str) -> str:
    return (
        f"{percent(window.rtp)}; {source} gives {percent(window.expected)}, with a tolerance of "
        f"{percent(window.low)} to {percent(window.high)}"
    )


def _money_facts(total: MoneyTotal, theory: str) -> Iterator[tuple[str, str]]:
    suffix = f", {printable(total.currency)}" if total.currency else ""
    yield f"Money{suffix}", f"{amount(total.staked)} staked, {amount(total.paid)} paid"
    if not total.settled:
        return
    if total.best_play is None:
        words = _rtp_in_words(total.settled, theory)
    else:
        words = _rtp_in_words(total.settled, "the players' own play")
        words += f". Best play gives {percent(total.best_play)}"
    if total.outside_rtp:
        words += (
            f". This leaves out {plural(total.outside_rtp, 'bet')}: void, handed back, misdealt or "
            "on a jackpot"
        )
    yield f"RTP{suffix}", words


def harm_in_words(group: FaultGroup, text: str) -> str:
    """`text` is what the group overpaid or underpaid."""
    return amount(text, group.currency) if group.harm_known else "unknown"


def dates_in_words(group: LuckGroup) -> str:
    if not (group.first and group.last):
        return ""
    form = "%Y-%m-%d" if (group.last - group.first).days > 2 else "%Y-%m-%d %H:%M"
    first, last = group.first.strftime(form), group.last.strftime(form)
    return first if first == last else f"{first} to {last}"


def refunds_in_words(group: LuckGroup) -> str:
    dates = dates_in_words(group)
    sums = [
        f"{amount(each.luck.lstrip('-'), each.currency)} "
        f"{'less' if each.luck.startswith('-') else 'more'} than expected on "
        f"{amount(each.staked, each.currency)} staked"
        for each in group.money
    ]
    return (
        f"For {printable(group.name)}, those of {plural(group.rounds, 'round')}"
        f"{f' ({dates}, UTC)' if dates else ''} would have returned {'; '.join(sums)}."
    )


def luck_in_words(group: LuckGroup, lucky: bool) -> str:
    """`lucky` is the way in which the group failed. A few large stakes can turn its money."""
    claim = f"The return is too {'high' if lucky else 'low'} for {printable(group.name)}"
    if any(each.luck.startswith("-") == lucky for each in group.money):
        claim += ", when every round is given the same weight"
    return f"{claim}. {_money_in_words(group)}"


def signs_in_words(group: LuckGroup, excess: float) -> str:
    """`excess` is of the rounds won less the rounds lost, over its mean."""
    how, way = ("often", "more") if excess > 0 else ("seldom", "fewer")
    return (
        f"Rounds end in a win too {how} for {printable(group.name)}: the rounds won, less the "
        f"rounds lost, are {abs(excess):,.0f} {way} than expected. {_money_in_words(group)}"
    )


def main_bet_in_words(group: LuckGroup, z: float) -> str:
    how, way = ("much", "above") if z > 0 else ("little", "below")
    return (
        f"The main bet returns too {how} for {printable(group.name)}: its luck is {abs(z):.1f} "
        f"standard deviations {way} zero. A round's main bet is the one with the least variance. "
        f"{_money_in_words(group, ', on all bets together')}"
    )


def _money_in_words(group: LuckGroup, scope: str = "") -> str:
    dates, sums = dates_in_words(group), []
    for each in group.money:
        way = "less" if each.luck.startswith("-") else "more"
        sums.append(
            f"{amount(each.paid, each.currency)} was paid on {amount(each.staked, each.currency)} "
            f"staked, which is {amount(each.luck.lstrip('-'), each.currency)} {way} than expected"
        )
    when = f" ({dates}, UTC)" if dates else ""
    return f"In {plural(group.rounds, 'round')}{when}{scope}, {'; '.join(sums)}."


def out_of_tolerance(audit: AuditResult) -> Iterator[str]:
    """Why an RTP that is shown outside its tolerance did not fail the log."""
    totals = [(each.currency, each.settled, each.rounding) for each in audit.money]
    for currency, window, rounding in totals or [(None, audit.overall, audit.rounding.to_players)]:
        # A perfect hedge has a tolerance of no width, and floats may then miss it.
        if not window or window.low - 1e-9 <= window.rtp <= window.high + 1e-9:
            continue
        if not audit.money and audit.with_choices:
            why = "That is for best play, and the return of these bets was not tested"
        elif window.low <= window.rtp - float(rounding) / float(window.staked) <= window.high:
            why = f"The rounding of payouts moved it there, by {amount(rounding, currency)}"
        else:
            why = (
                "The tolerance is for this one figure alone, and honest logs sometimes miss it. "
                "The verdict allows for the number of tests, and among them this is within chance"
            )
        where = f" in {printable(currency)}" if currency else ""
        yield f"The RTP{where} of {percent(window.rtp)} is outside its tolerance. {why}."


def terminal_facts(audit: AuditResult, folder: str) -> list[tuple[str, str]]:
    facts = [*(("Log", file.path) for file in audit.files), *audit_facts(audit)]
    facts += [("Note", note) for note in audit.notes]
    if audit.faults:
        facts.append(("At fault", f"{folder}/{audit.fault_files[-1]}"))
    return facts


def variant_in_words(group: FaultGroup) -> str:
    """With a space before it, or else empty."""
    if not group.variant:
        return ""
    return (
        f" A table with {group.variant} would explain this. If the players were shown that rule, "
        "put it in the table and audit again."
    )
