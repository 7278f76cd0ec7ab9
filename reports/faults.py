"""Each kind of finding in plain words, and what the client must do about it."""

from collections.abc import Sequence
from typing import NamedTuple

from reports.results import Finding, Results
from reports.wording import named


class FaultKind(NamedTuple):
    title: str
    remedy: str
    """The braces stand for the item."""
    in_generator: bool = False
    """Whether its cause lies in the generator itself, which other data sets may share."""


_AGAIN = "and resubmit {}."
_REPAIR = f"Repair or replace the generator, {_AGAIN}"
FAULTS = {
    "missing-value": FaultKind(
        "Values that never come up", f"Fix the scaling so that every value can occur, {_AGAIN}"
    ),
    "modulo-bias": FaultKind(
        "Biased scaling",
        f"Fix the scaling, so that it drops the words that do not divide evenly, {_AGAIN}",
    ),
    "uneven-frequency": FaultKind(
        "Uneven frequencies", f"Fix the scaling, or correct the declared weights, {_AGAIN}"
    ),
    "frequency-mismatch": FaultKind(
        "Results at the wrong odds", f"Fix how the outcomes are drawn, {_AGAIN}"
    ),
    "range-change": FaultKind(
        "A range that changes", "Confirm the range, and resubmit {} with one range throughout."
    ),
    "trend": FaultKind(
        "Odds that drift", f"Find and remove what changes the odds along the data, {_AGAIN}"
    ),
    "too-even": FaultKind(
        "Counts that are too even", f"Remove whatever evens out the results, {_AGAIN}"
    ),
    "biased-shuffle": FaultKind(
        "A biased shuffle", f"Fix the shuffle so that every order is equally likely, {_AGAIN}"
    ),
    "impossible-draw": FaultKind(
        "Draws that the rules do not allow", f"Find and fix the cause of those draws, {_AGAIN}"
    ),
    "no-repeats": FaultKind(
        "Too few repeats", f"Remove whatever keeps values from coming again, {_AGAIN}"
    ),
    "repeated-block": FaultKind(
        "Repeated output",
        f"Make sure that no seed, state or file is used twice, {_AGAIN}",
        in_generator=True,
    ),
    "dependence": FaultKind(
        "Outcomes that depend on each other",
        f"Fix the generator, or the code that draws from it, {_AGAIN}",
    ),
    "stuck-bit": FaultKind("Bits that never change", _REPAIR, in_generator=True),
    "biased-bits": FaultKind("Biased bits", _REPAIR, in_generator=True),
    "predictable": FaultKind(
        "Predictable output",
        f"Change to a cryptographically strong generator, {_AGAIN}",
        in_generator=True,
    ),
    "weak-seed": FaultKind(
        "A seed that can be found",
        f"Seed a strong generator from the operating system's, {_AGAIN}",
        in_generator=True,
    ),
    "rtp-below-minimum": FaultKind("A return under the minimum", f"Raise the pays, {_AGAIN}"),
    "rare-top-award": FaultKind(
        "A top award that is too rare",
        "Show players the odds of the top award of {}, or make it likelier.",
    ),
    "declared-mismatch": FaultKind(
        "A wrong declared figure", f"Correct the declared figure or the pays, {_AGAIN}"
    ),
    "rtp-mismatch": FaultKind(
        "A return that differs from theory", f"Fix how the outcomes are drawn, {_AGAIN}"
    ),
    "rtp-drift": FaultKind(
        "A return that differs from theory",
        f"Find what changed the return in those rounds, fix it, {_AGAIN}",
    ),
    "selective-rigging": FaultKind(
        "Odds that differ between bets or players",
        f"Make the outcomes independent of who bets and how much, {_AGAIN}",
    ),
    "selective-refund": FaultKind(
        "Refunds that depend on the result",
        f"Stop voiding bets by their outcome, settle the bets affected, {_AGAIN}",
    ),
    "wrong-payout": FaultKind("Wrong payouts", f"Fix the payouts to follow the rules, {_AGAIN}"),
    "wrong-draw": FaultKind("Dealing against the rules", f"Fix the dealing, {_AGAIN}"),
    "over-limit": FaultKind("Bets outside the limits", f"Enforce the table's limits, {_AGAIN}"),
    "late-bet": FaultKind("Late bets", f"Refuse bets once betting has closed, {_AGAIN}"),
    "duplicate-round": FaultKind(
        "Rounds that conflict or repeat", f"Log each round once, with one deal, {_AGAIN}"
    ),
    "unbalanced-transactions": FaultKind(
        "Transactions that do not balance", f"Reconcile the debits and credits, {_AGAIN}"
    ),
    "wrong-strategy": FaultKind(
        "Hands played badly for absent players", f"Play those hands by basic strategy, {_AGAIN}"
    ),
    "jackpot-mismatch": FaultKind(
        "Errors in the jackpot", f"Correct the jackpot's meter and prizes, {_AGAIN}"
    ),
    "engine-error": FaultKind("The engine broke down", f"Fix the engine or its adapter, {_AGAIN}"),
}
_OF_A_PLUGIN = f"Find and fix the cause, {_AGAIN}"
_OF_A_TABLE = {"rtp-below-minimum", "rare-top-award", "declared-mismatch"}
# In a batch our own code scales and deals, so a failed test can only accuse the generator.
_OF_A_BATCH = "Repair or replace the generator that drove the batch, and test {} again."
_OF_A_RECORD = "Find what changed the return of {}, and audit that period's log in full."


def title_of(kind: str) -> str:
    return FAULTS[kind].title if kind in FAULTS else kind.replace("-", " ").capitalize()


def action_for(kind: str, items: str, job: str) -> str:
    """`job` is the results' kind."""
    remedy = FAULTS[kind].remedy if kind in FAULTS else _OF_A_PLUGIN
    if job == "run" and kind not in _OF_A_TABLE:
        remedy = _OF_A_BATCH
    elif job == "monitor":
        remedy = _OF_A_RECORD
    elif job == "audit" and kind not in _OF_A_TABLE:
        items = f"a new log of {items}"
    elif job == "engine" and kind not in _OF_A_TABLE:
        items = "the engine"
    return remedy.format(items)


def action_of(results: Results, finding: Finding) -> str:
    """Results of an earlier version hold none."""
    return finding.action or action_for(finding.kind, finding.part, results.kind)


class FaultInBrief(NamedTuple):
    """One finding, or several of one kind, as a summary gives them."""

    title: str
    words: str
    action: str


def faults_in_brief(results: Results, most: int) -> list[FaultInBrief]:
    """One for each finding if there are at most so many, and else one for each kind."""
    if len(results.findings) <= most:
        return [_in_brief(results, [each]) for each in results.findings]
    by_kind: dict[str, list[Finding]] = {}
    for each in results.findings:
        by_kind.setdefault(each.kind, []).append(each)
    return [_in_brief(results, own) for own in by_kind.values()]


def _in_brief(results: Results, findings: Sequence[Finding]) -> FaultInBrief:
    first, items = findings[0], list(dict.fromkeys(each.part for each in findings))
    title, words = f"{named(items)}: {title_of(first.kind)}", first.message
    if findings[1:]:
        example = f" In {first.part}:" if items[1:] else " The first:"
        words = f"There are {len(findings):,} such findings.{example} {words}"
    if items[1:]:
        return FaultInBrief(title, words, action_for(first.kind, "each of them", results.kind))
    return FaultInBrief(title, words, action_of(results, first))
