"""What several jobs say together, when one certificate binds them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from reports.details import Details
from reports.results import ClauseResult, Results, Verdict
from reports.sentences import WORST_FIRST
from reports.tables import TableRules
from reports.wording import named

# Stored results hold these only as sentences, so a bound report knows them by their words. If you
# reword one, go on recognising the old words: tests/reports/test_binding.py binds stored results.

# How a sentence on a gap begins, if another job can close that gap.
NO_SOFTWARE = "Any vendor's game software"
NO_RAW_OUTPUT = "Whether the generator can be predicted"
NO_OUTCOMES = "How the vendor scales this output to a game's outcomes"
NO_GENERATOR = "The vendor's generator, and how it scales and shuffles"

# How the evidence begins where a job found no fault, but can never meet the clause.
NOTHING_FOUND = "Nothing was found"

# Why a job that bears on a clause could not assess it. No other job can then meet it.
UPSET = "The frequencies are wrong, which upsets these tests too."
NOT_REACHED, TOO_LITTLE = "Some rules were not reached.", "Too little data to pass."
HIDDEN = "The data failed in other ways, which could hide this."
ONLY_COUNTS = f"{NOTHING_FOUND} against it, but counts cannot show the order of the draws."
_DOUBTS = {UPSET, NOT_REACHED, TOO_LITTLE, HIDDEN, ONLY_COUNTS}
_NOT_RULES = ("name", "title", "assumed", "declared", "seats")


def worst_verdict(jobs: Sequence[Results]) -> Verdict:
    return min((each.verdict for each in jobs), key=WORST_FIRST.index)


def parts_named(numbers: Sequence[int]) -> str:
    return f"Part{'s' if numbers[1:] else ''} {named(list(map(str, numbers)), len(numbers))}"


def clauses_across(jobs: Sequence[Results]) -> dict[str, list[ClauseResult]]:
    """By the standard's title. One job can meet a clause, if none refutes or doubts it."""
    found: dict[tuple[str, str, str], list[tuple[int, ClauseResult]]] = {}
    for number, results in enumerate(jobs, 1):
        for clause in () if results.monitor else results.clauses:
            key = results.standard.title, clause.id, clause.requirement
            found.setdefault(key, []).append((number, clause))
    joined: dict[str, list[ClauseResult]] = {}
    for (title, *_), own in found.items():
        deciding = (
            [each for each in own if each[1].status == "not-met"]
            or [each for each in own if each[1].evidence in _DOUBTS]
            or [each for each in own if each[1].status == "met"]
            or [each for each in own if each[1].evidence.startswith(NOTHING_FOUND)]
            or own
        )
        by_evidence: dict[str, list[int]] = {}
        for number, clause in deciding:
            by_evidence.setdefault(clause.evidence, []).append(number)
        evidence = " ".join(
            f"{parts_named(numbers)}: {words}" for words, numbers in by_evidence.items()
        )
        joined.setdefault(title, []).append(
            deciding[0][1].model_copy(update={"evidence": evidence})
        )
    return joined


class _BoundTable(NamedTuple):
    part: int
    job: str
    table: TableRules

    @property
    def rules(self) -> dict[str, str]:
        settings = (e for e in self.table.settings if e.key.partition(".")[0] not in _NOT_RULES)
        return {each.key: each.value for each in settings}


def _tables(jobs: Sequence[Results]) -> list[_BoundTable]:
    return [
        _BoundTable(number, results.kind, table)
        for number, results in enumerate(jobs, 1)
        for table in results.all_tables
    ]


def disagreements(jobs: Sequence[Results], details: Details) -> list[str]:
    """Where jobs that are meant to speak of one product speak of different ones."""
    return list(
        dict.fromkeys(
            [*_other_tables(_tables(jobs)), *_other_parties(jobs, details), *_rival_retests(jobs)]
        )
    )


def _other_tables(tables: Sequence[_BoundTable]) -> Iterator[str]:
    by_part: dict[int, list[_BoundTable]] = {}
    for each in tables:
        by_part.setdefault(each.part, []).append(each)
    for first, second in combinations(by_part.values(), 2):
        if first[0].job == second[0].job:
            continue
        parts = parts_named([first[0].part, second[0].part])
        pairs = [(a, b) for a in first for b in second if a.table.game == b.table.game]
        if not pairs:
            yield f"{parts} tested different games, so neither supports the other."
        for game in dict.fromkeys(a.table.game for a, _ in pairs):
            own = [(a, b) for a, b in pairs if a.table.game == game]
            if all(a.rules != b.rules for a, b in own):
                a, b = own[0]
                key = next(k for k in a.rules | b.rules if a.rules.get(k) != b.rules.get(k))
                values = (each.rules.get(key, "not set") for each in (a, b))
                yield (
                    f"{parts} tested {a.table.title} under different rules, so neither supports "
                    f"the other. For example, {key.replace('_', ' ').replace('.', ': ')} is "
                    f"{' in one, and '.join(values)} in the other."
                )


def _other_parties(jobs: Sequence[Results], certificate: Details) -> Iterator[str]:
    every = [each.without_placeholders() for each in (certificate, *(e.details for e in jobs))]
    for what, values in {
        "clients": [each.client.name for each in every],
        "products": [each.product.name for each in every],
        "versions of the product": [each.product.version for each in every],
    }.items():
        if len(given := [*dict.fromkeys(filter(None, values))]) > 1:
            yield f"This report and its parts name different {what}: {named(given)}."


def _rival_retests(jobs: Sequence[Results]) -> Iterator[str]:
    for (first, one), (second, other) in combinations(enumerate(jobs, 1), 2):
        ids = [{job.id, *(each.id for each in job.earlier_attempts)} for job in (one, other)]
        if ids[0] & ids[1] and one.id not in ids[1] and other.id not in ids[0]:
            yield (
                f"{parts_named([first, second])} are separate retests of one attempt, which the "
                "rule for retests does not allow."
            )


def not_covered(jobs: Sequence[Results]) -> list[str]:
    """What each job leaves open, less what another one tested."""
    verified = [data for each in jobs if each.kind == "verify" for data in each.data_sets]
    # Counts show nothing of the order of outcomes, so they close no gap.
    kinds, tables = {data.kind for data in verified if not data.counts_only}, _tables(jobs)
    engines = [each.rules for each in tables if each.job == "engine"]
    settled = [NO_RAW_OUTPUT] if "raw" in kinds else []
    settled += [NO_OUTCOMES, NO_GENERATOR] if "draws" in kinds else []
    if all(each.rules in engines for each in tables if each.job == "run"):
        settled.append(NO_SOFTWARE)
    left: dict[str, list[int]] = {}
    for number, results in enumerate(jobs, 1):
        for sentence in results.not_covered:
            if not sentence.startswith(tuple(settled)):
                left.setdefault(sentence, []).append(number)
    joins = ["Whether the game draws its outcomes from the generator whose output was tested."]
    return [
        *(joins if verified and tables else ()),
        *(f"{parts_named(numbers)}: {sentence}" for sentence, numbers in left.items()),
    ]
