"""What the report says of a batch's tables."""

from collections.abc import Iterator, Sequence

from reports import sentences
from reports.pdf import blocks, charts
from reports.pdf.blocks import Block
from reports.pdf.faults import failed_tests, faults_of
from reports.pdf.listing import about, table_of_tests
from reports.pdf.par_sheet import par_sheet
from reports.pdf.rules import rules_and_pays
from reports.results import Results
from reports.tables import BetResult, JackpotLedger, TableResult
from reports.wording import DECLARED, money, percent, plural

_MOST_BETS_IN_PLACE = 24
_MOST_IN_FULL = 2


def overview(results: Results) -> Iterator[Block]:
    rows = []
    for table in results.tables:
        bets = results.bets_of(table.name)
        name, main = sentences.main_bet(results, table)
        rows.append(
            (
                _name(table),
                f"{table.rounds:,}",
                str(len(bets) // table.seats),
                name,
                sentences.theory_rtp(main, 3),
                percent(main.observed.rtp, 3) if main.observed else "-",
                sentences.own_verdict(results, table.name),
            )
        )
    due = sentences.rtp_heading(results.bets)
    header = ("Table", "Rounds", "Bets", "Main bet", due, "Observed RTP", "Verdict")
    yield blocks.verdict_table(header, rows, "wrrlrrl")
    yield blocks.note(
        "Return to player (RTP) is the money paid back as a share of all money staked. The exact "
        "figure is counted from the rules; the observed one differs from it by chance."
    )


def _name(table: TableResult) -> str:
    return table.title if table.name == table.game else f"{table.title} ({table.name})"


def section(results: Results, table: TableResult) -> Iterator[Block]:
    bets, tests = results.bets_of(table.name), results.tests_of(table.name)
    yield blocks.heading(_name(table))
    yield blocks.paragraph(
        f"{plural(table.rounds, 'round')}, {plural(len(bets) // table.seats, 'bet')}, "
        f"{plural(len(tests), 'test')}. {_sampling(table)}",
        lead=f"{sentences.own_verdict(results, table.name).capitalize()}.",
        sticky=True,
    )
    shown = _charts(results, table)
    yield from faults_of(results, table.name, shown if _in_full(results, table) else shown[-2:])
    yield blocks.label("Return to player")
    if len(bets) <= _MOST_BETS_IN_PLACE:
        yield from _bet_table(results, bets)
    else:
        first_of_kind = {bet.bet.partition(":")[0]: bet for bet in reversed(bets)}
        yield from _bet_table(results, [bet for bet in bets if bet in first_of_kind.values()])
        yield blocks.note(f"One bet of each kind. The attached results have all {len(bets)}.")
    if table.ledger:
        yield from _ledger(table.ledger)
    yield from failed_tests(results, table.name)
    yield from rules_and_pays(table)
    yield from par_sheet(table, _name(table))


def _in_full(results: Results, table: TableResult) -> bool:
    few = len(results.tables) <= _MOST_IN_FULL
    return few or sentences.own_verdict(results, table.name).startswith("fail")


def _charts(results: Results, table: TableResult) -> list[Block]:
    """Two of the counts, and then two of the return, if it is judged."""
    confidence = sentences.confidence(results)
    shown = [
        charts.counts(table.frequencies),
        charts.count_deviations(table.frequencies, table.band, confidence),
    ]
    if table.convergence:
        shown += [charts.funnel(table.convergence, confidence)]
        shown += [charts.bet_deviations(results.bets_of(table.name), table.band, confidence)]
    return shown


def _sampling(table: TableResult) -> str:
    text = ""
    if table.seats > 1:
        text += (
            f"Each of the {table.seats} seats is tested by itself; the charts of counts and of "
            "rounds show the first. "
        )
    if table.tested_rounds < table.rounds:
        text += (
            f"A cut card shifts the odds of later rounds, so only the {table.tested_rounds:,} "
            "opening rounds of the shoes are held against theory."
        )
    return text


def _bet_table(results: Results, bets: Sequence[BetResult]) -> Iterator[Block]:
    confidence = sentences.confidence(results)
    faulty = {(finding.part, finding.bet) for finding in results.findings}
    faulty |= {(t.part, about(t)) for t in results.tests if (t.id, t.status) == ("rtp", "fail")}
    marked = [
        i
        for i, bet in enumerate(bets)
        if faulty & {(bet.game, bet.bet), (bet.game, f"seat {bet.seat}, {bet.bet}")}
    ]
    estimates = any(bet.all_rounds_rtp is not None for bet in bets)
    rows = []
    for bet in bets:
        row = [bet.bet + (f", seat {bet.seat}" if bet.seat else "")]
        row += [percent(bet.house_edge, 4), f"{bet.sd:.3f}", sentences.theory_rtp(bet, 4)]
        seen = bet.observed
        row.append(percent(seen.rtp, 4) if seen else "-")
        if seen and seen.rtp_interval and seen.detectable_error is not None:
            low, high = (percent(end, 3) for end in seen.rtp_interval)
            row += [f"{low} to {high}", percent(seen.detectable_error, 3)]
        else:
            row += ["-"] * 2
        if estimates:
            row.append("-" if bet.all_rounds_rtp is None else percent(bet.all_rounds_rtp, 4))
        rows.append(row)
    header = ["Bet", "House edge", "SD", sentences.rtp_heading(bets), "Observed"]
    header += [f"{confidence} interval", "Detectable"]
    note = (
        "Detectable: the smallest error in RTP that this many rounds would catch 95 times in 100."
    )
    if estimates:
        header.append("All rounds")
        note += " All rounds: an estimate that takes in the rounds near the cut card."
    yield blocks.table(header, rows, "w" + "r" * (len(header) - 1), marked)
    yield blocks.note(note)
    for bet in {bet.bet: bet for bet in bets}.values():
        if bet.note:
            yield blocks.note(f"{bet.bet}: {bet.note}")
        for what, claim in bet.declared.items():
            yield blocks.note(f"{bet.bet}: the vendor declares the {DECLARED[what]} as {claim}.")


def _ledger(ledger: JackpotLedger) -> Iterator[Block]:
    yield blocks.label("Jackpot ledger")
    yield blocks.table(
        ("Money in", "", "Paid or held", ""),
        [
            ("Stakes", money(ledger.stakes), "Prizes", money(ledger.prizes)),
            ("Seed", money(ledger.seed), "House's share", money(ledger.house)),
            ("Added by the house", money(ledger.top_ups), "Meter", money(ledger.meter)),
            ("", "", "Reserve", money(ledger.reserve)),
            (
                "Total",
                money(ledger.stakes + ledger.seed + ledger.top_ups),
                "Total",
                money(ledger.prizes + ledger.house + ledger.meter + ledger.reserve),
            ),
        ],
        "wrwr",
    )


def annex(results: Results, table: TableResult) -> Iterator[Block]:
    if not _in_full(results, table):
        yield blocks.heading(f"{_name(table)}: counts", 2)
        yield from blocks.in_pairs(_charts(results, table)[:2])
    if len(bets := results.bets_of(table.name)) > _MOST_BETS_IN_PLACE:
        yield blocks.heading(f"{_name(table)}: every bet", 2)
        yield from _bet_table(results, bets)
    yield blocks.heading(f"{_name(table)}: every test", 2)
    yield from table_of_tests(results.tests_of(table.name))
