"""What follows from an engine's replies."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from certify.inputs.arrow import arrow_csv, pa
from certify.jobs.engine.block import MILLIONTHS, BrokenExchange
from certify.jobs.engine.coverage import RuleCounts
from certify.jobs.engine.effect import rtp_effects
from certify.jobs.engine.exchange import STANDS, Checked
from certify.jobs.engine.faults import NamedFault
from certify.jobs.engine.parts import rows_of
from certify.jobs.engine.requests import RequestText, request_line
from certify.jobs.engine.simplest import simplest_round, still_wrong
from certify.jobs.job import hash_of
from certify.jobs.money import Money, has_limits
from certify.jobs.spreadsheets import as_spreadsheet_text
from certify.jobs.table_facts import table_caveats, table_facts
from certify.jobs.table_rules import rules_of
from certify.pipeline.conclusion import Conclusion
from certify.pipeline.plans import EnginePlan
from certify.verdict import Part
from games.model import Model
from games.table import Rounding
from reports.binding import NO_GENERATOR
from reports.engine import EngineError, EngineFault, EngineResult, RtpEffect, RuleCoverage
from reports.engine_words import COVERAGE, FINDINGS, error_message, fault_message
from reports.results import Finding
from reports.wording import plural
from rng.arrays import Counts

_RULES_FOLLOWED = (
    "The engine dealt and paid every round by the rules, in every case that they have."
)


@dataclass
class EngineTotals:
    hashes: list[bytes]
    gaps: Counts
    """As in `EngineTally`."""
    rounding: tuple[Rounding, ...] = ()
    forced: int = 0
    random: int = 0
    payouts: int = 0
    wrong_at_random: int = 0
    breakdown: BrokenExchange | None = None


def conclude(
    plan: EnginePlan,
    model: Model,
    totals: EngineTotals,
    checked: Checked,
    rules: Sequence[RuleCounts],
    faults: Sequence[NamedFault],
    again: Checked | None,
) -> Conclusion:
    """`again` has the faults' simpler forms, if they were sent."""
    requests, money, stop = checked.exchange.requests, Money.of(model.table), totals.breakdown
    stakes, dues = requests.stakes[requests.standing == STANDS], checked.dues
    chosen = checked.exchange.numbers <= totals.forced
    result = EngineResult(
        **dict(rules_of(model)),
        program=plan.program,
        seed=plan.seed,
        forced_rounds=totals.forced,
        random_rounds=totals.random,
        payouts=totals.payouts,
        wrong_rounds=int((checked.wrong & chosen).sum()) + totals.wrong_at_random,
        examined_rounds=int(checked.wrong.sum()),
        stakes=(money.spell(stakes.min()), money.spell(stakes.max())) if len(stakes) else None,
        rounding=totals.rounding[0]
        if (dues.inexact | (dues.exact % money.unit > 0)).any()
        else None,
        rounding_declared=model.table.rounding is not None,
        rules=[each.summary() for each in rules],
        faults=[_reduced(model, checked, each, again, n) for n, each in enumerate(faults)],
        measured=[
            RtpEffect(bet=bet.bet, change=gap / MILLIONTHS / staked)
            for bet, (staked, gap) in zip(model.settlements, totals.gaps.T.tolist(), strict=True)
            if gap
        ],
        error=stop
        and EngineError(
            round=stop.round,
            summary=stop.words,
            request=stop.request,
            reply=stop.reply,
            standard_error=stop.standard_error,
        ),
    )
    files = {COVERAGE: _coverage_csv(rules)}
    files |= {FINDINGS: _findings_csv(model, checked, faults)} if faults else {}
    return Conclusion(
        [_part(plan, model, result)],
        digest=hash_of(totals.hashes),
        minimum_sample="a round for every case of every rule",
        engine=result,
        files=files,
    )


def _part(plan: EnginePlan, model: Model, result: EngineResult) -> Part:
    name, (of_table, shown) = model.table.name, table_facts(model, plan.profile)
    facts = [
        Finding(
            kind=each.kind,
            part=name,
            message=fault_message(result, each),
            bet=each.bets[0] if each.bets else None,
            round=str(each.round),
        )
        for each in result.faults
    ]
    if error := result.error:
        words = error_message(error)
        facts.insert(
            0, Finding(kind="engine-error", part=name, message=words, round=str(error.round))
        )
    followed = ["wrong-draw", "wrong-payout", *(["over-limit"] if has_limits(model.table) else [])]
    shown |= dict.fromkeys(followed, _RULES_FOLLOWED)
    return Part(
        name,
        [],
        lambda rejected: [],
        [*facts, *of_table],
        frozenset(shown),
        [f"{name}: {_missed(rule)}." for rule in result.rules if rule.certain and rule.not_reached],
        kind="engine",
        not_covered=list(_not_covered(plan, model, result)),
        shown=shown,
    )


def _missed(rule: RuleCoverage) -> str:
    count = plural(rule.cases - rule.reached, "case")
    return f"no round reached {count} of '{rule.title}', such as: {rule.not_reached[0]}"


def _not_covered(plan: EnginePlan, model: Model, result: EngineResult) -> Iterator[str]:
    yield (
        f"{NO_GENERATOR}. Every deal was forced, so those need a test of the generator's output."
    )
    files = plan.program.files
    hashed = f"{len(files):,} of its files" if files[1:] else f"only {Path(files[0].path).name}"
    yield (
        "Whether the live game runs this same code, and the adapter passes its results on "
        f"unchanged. The program knew that it was being tested. We hashed {hashed}."
    )
    rare = f"less than about once in {result.random_rounds // 3:,} rounds"
    yield (
        "A fault that hangs on anything but the cases listed, such as the time, the account or "
        f"earlier rounds{f', and that shows {rare}' if result.random_rounds >= 300 else ''}."
    )
    if not has_limits(model.table):
        yield "Limits on bets. The table sets none, so no bet was sent that must be refused."
    if plan.table.seat_count > 1:
        yield f"Rounds with several players. The table has {plan.table.seat_count} seats."
    for rule in result.rules:
        if rule.not_reached and not rule.certain and not result.error:
            yield f"Cases that may be impossible: {_missed(rule)}."
    yield from model.forcing.not_covered
    of_a_batch = model.own_wins.not_covered if model.own_wins else ()
    yield from (each for each in table_caveats([model]) if each not in of_a_batch)


def _reduced(
    model: Model, checked: Checked, fault: NamedFault, again: Checked | None, number: int
) -> EngineFault:
    money, first = Money.of(model.table), simplest_round(checked, fault)[0]
    simpler = still_wrong(again, number) if again else None
    source, place = (again, simpler) if again and simpler is not None else (checked, first)
    exchange, rows = source.exchange, source.exchange.requests.bets_in(np.array([place]))
    shown = np.append(rows[source.mispaid[rows]], rows)[:1]
    (round,), used = exchange.requests.tickets_of(shown), int(exchange.used[place])

    def reply(used: int, amounts: Counts) -> str:
        payouts = [money.spell(each, comma="") for each in amounts[rows].tolist()]
        return json.dumps({"round": int(exchange.numbers[place]), "used": used, "payouts": payouts})

    words = [model.forcing.spell(round)]
    if source.misdealt[place]:
        due = " to ".join(map(str, sorted({round.least_used, round.most_used})))
        words.append(f"the rules take {due} {model.forcing.values}, and the engine took {used}")
    for row in rows[source.mispaid[rows]][:1].tolist():
        bet = model.settlements[exchange.requests.bets.values[row]].bet
        amounts = exchange.requests.stakes, source.due, exchange.payouts
        stake, due, paid = (money.spell(int(each[row])) for each in amounts)
        words.append(f"{stake} on {bet} should return {due}, and was paid {paid}")
    bets = np.unique(checked.exchange.requests.bets.values[fault.bets]).tolist()
    return EngineFault(
        kind=fault.kind,
        summary=fault.summary,
        bets=[model.settlements[each].bet for each in bets],
        rounds=len(fault.rounds),
        round=int(checked.exchange.numbers[first]),
        note="; ".join(words),
        request=request_line(model, exchange.requests, exchange.numbers, place),
        reply=reply(used, exchange.payouts),
        due=reply(round.most_used if source.misdealt[place] else used, source.due),
        recurs=simpler is not None if again else None,
        effects=list(rtp_effects(model, checked, fault)),
    )


def _coverage_csv(rules: Sequence[RuleCounts]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["rule", "case", "rounds", "wrong"])
    for rule in rules:
        names = as_spreadsheet_text(pa.array(rule.names, pa.string())).to_pylist()
        counts = zip(names, rule.rounds.tolist(), rule.wrong.tolist(), strict=True)
        writer.writerows((rule.title, *each) for each in counts)
    return text.getvalue().encode()


def _findings_csv(model: Model, checked: Checked, faults: Sequence[NamedFault]) -> bytes:
    """Each bet that was paid wrongly, and the first bet of any other round at fault."""
    requests = checked.exchange.requests
    rows, parts = rows_of(model, checked.exchange, RequestText.of(model, requests)), []
    for fault in faults:
        unpaid = np.setdiff1d(fault.rounds, requests.of_round[fault.bets])
        own = rows.take(np.union1d(fault.bets, requests.bets.starts[unpaid]))
        own = own.add_column(0, "fault", as_spreadsheet_text(pa.repeat(fault.summary, len(own))))
        parts.append(own.add_column(0, "kind", pa.repeat(fault.kind, len(own))))
    file = io.BytesIO()
    arrow_csv.write_csv(pa.concat_tables(parts), file)
    return file.getvalue()
