"""What the terminal and the PDF both say of an audit."""

from decimal import Decimal

from reports.audit import AuditResult, RoundingFacts
from reports.wording import percent, plural

_RULES = {
    "down": "down",
    "up": "up",
    "half-up": "to the nearest, halves up,",
    "half-down": "to the nearest, halves down,",
    "half-even": "to the nearest, halves to even,",
}


def amount(text: str) -> str:
    return f"{Decimal(text):,f}"


def rounding_in_words(rounding: RoundingFacts) -> str:
    if not rounding.payouts:
        return f"No payout was rounded to {rounding.unit}."
    if rounding.rule == "none":
        return f"{plural(rounding.payouts, 'payout')} finer than {rounding.unit}, paid exactly."
    gainer = "the house" if rounding.to_players.startswith("-") else "players"
    return (
        f"Rounded {_RULES[rounding.rule]} in units of {rounding.unit}, "
        f"{'as declared' if rounding.declared else 'as the payouts show'}. Over "
        f"{plural(rounding.payouts, 'payout')}, that moved "
        f"{amount(rounding.to_players.lstrip('-'))} to {gainer}."
    )


def audit_facts(audit: AuditResult) -> list[tuple[str, str]]:
    void = f", {audit.void_rounds:,} of them void" * bool(audit.void_rounds)
    facts = [("Holds", f"{plural(audit.rows, 'bet')} in {plural(audit.rounds, 'round')}{void}")]
    if audit.daily:
        facts.append(("Period", f"{audit.daily[0].name} to {audit.daily[-1].name} (UTC)"))
    if whole := audit.overall:
        theory = "best play gives" if audit.with_choices else "theory gives"
        facts += [
            ("Money", f"{amount(whole.staked)} staked, {amount(whole.paid)} paid"),
            (
                "RTP",
                f"{percent(whole.rtp)}; {theory} {percent(whole.expected)}, with a tolerance of "
                f"{percent(whole.low)} to {percent(whole.high)}",
            ),
        ]
    return [*facts, ("Rounding", rounding_in_words(audit.rounding))]


def terminal_facts(audit: AuditResult, folder: str) -> list[tuple[str, str]]:
    facts = [*(("Log", file.path) for file in audit.files), *audit_facts(audit)]
    facts += [("Note", note) for note in audit.notes]
    return facts + [("At fault", f"{folder}/{audit.fault_files[-1]}")] * bool(audit.faults)
