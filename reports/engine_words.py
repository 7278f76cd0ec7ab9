"""What the terminal and the PDF both say of an engine."""

from collections.abc import Iterable, Sequence

from reports.audit_words import ROUNDINGS
from reports.engine import EngineError, EngineFault, EngineResult, RtpEffect, RuleCoverage
from reports.wording import plural

COVERAGE, FINDINGS = "coverage.csv", "findings.csv"
RULE_HEADER = ("Rule", "Cases", "Reached", "With a wrong round")
_MOST_EFFECTS, _LONGEST_REQUEST, _LAST_ERRORS = 3, 300, 300


def engine_headline(verdict: str, findings: int, engine: EngineResult) -> str:
    rounds = plural(engine.forced_rounds + engine.random_rounds, "round")
    if engine.error:
        return f"The engine broke down after {rounds}, so the test was not finished."
    if verdict == "fail":
        found, wrong = plural(findings, "finding"), engine.wrong_rounds
        if not wrong:
            return f"{found} about the table itself. The engine got all {rounds} right."
        return f"{found}; the engine got {wrong:,} of {rounds} wrong."
    cases = plural(cases_reached(engine)[0], "case")
    if verdict == "pass":
        return f"The engine dealt and paid all {rounds} by the rules, in {cases} that cover them."
    return f"The engine got all {rounds} right, but some rules were not reached."


def cases_reached(engine: EngineResult) -> tuple[int, int]:
    """How many were reached, and how many there are."""
    return sum(rule.reached for rule in engine.rules), sum(rule.cases for rule in engine.rules)


def engine_facts(engine: EngineResult) -> list[tuple[str, str]]:
    reached, cases = cases_reached(engine)
    facts = [
        ("Table", engine.title),
        ("Command", engine.program.command_line),
        (
            "Rounds",
            f"{engine.forced_rounds:,} chosen to cover the rules and {engine.random_rounds:,} at "
            f"random, with {plural(engine.payouts, 'payout')}",
        ),
        ("Coverage", f"{reached:,} of {cases:,} cases, in {plural(len(engine.rules), 'rule')}"),
    ]
    if engine.stakes:
        facts.append(("Stakes", " to ".join(engine.stakes)))
    if engine.rounding:
        how = ROUNDINGS.get(engine.rounding, "never").rstrip(",").capitalize()
        why = "as declared" if engine.rounding_declared else "as the payouts show"
        facts.append(("Rounding", f"{how}, {why}"))
    return facts


def rule_rows(rules: Iterable[RuleCoverage]) -> list[tuple[str, ...]]:
    return [(e.title, f"{e.cases:,}", f"{e.reached:,}", f"{e.wrong:,}") for e in rules]


def points(change: float) -> str:
    """
    >>> points(0.0123456), points(-2.5e-9)
    ('+1.235', '-2.5e-07')
    """
    return f"{100 * change:+.4g}"


def effects_in_words(effects: Sequence[RtpEffect], most: int | None = _MOST_EFFECTS) -> str:
    named = [f"{each.bet} {points(each.change)}" for each in effects[:most]]
    more = [f"and {len(effects) - len(named)} more"] if len(effects) > len(named) else []
    return ", ".join(named + more)


def fault_message(engine: EngineResult, fault: EngineFault) -> str:
    least = "at least " if engine.examined_rounds < engine.wrong_rounds else ""
    words = [f"{fault.summary} ({least}{plural(fault.rounds, 'round')})."]
    words.append(f"The simplest is {fault.note}.")
    if fault.recurs is False:
        words.append("Sent again, that round came out right, so the fault hangs on something else.")
    if fault.effects:
        words.append(f"Effect on RTP, in percentage points: {effects_in_words(fault.effects)}.")
    return " ".join(words)


def error_message(error: EngineError) -> str:
    sent, errors = error.request, " ".join(error.standard_error.split())
    sent = f"{sent[:_LONGEST_REQUEST]}..." if len(sent) > _LONGEST_REQUEST else sent
    errors = f"...{errors[-_LAST_ERRORS:]}" if len(errors) > _LAST_ERRORS else errors
    return (
        f"In round {error.round:,}, the engine {error.summary}. The cause may lie in its adapter. "
        f"Sent: {sent} Came back: {error.reply or 'nothing.'} "
        f"Standard error: {errors or 'nothing.'}"
    )
