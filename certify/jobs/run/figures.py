"""What a batch observed, beside theory, for the results document."""

import math
from collections.abc import Iterator

from certify.jobs.job import band_of
from certify.jobs.run.tally import TableTotal
from certify.jobs.table_rules import rules_of
from certify.jobs.theory import exact_figures, listed_counts, score_frequencies
from games.bets import Settlement
from games.model import Model
from games.odds import Figures
from games.progressive import Ledger
from games.wins import BandedFigures
from reports.tables import BetResult, Convergence, JackpotLedger, Observed, TableResult
from rng.arrays import Counts
from rng.stats.frequency import share_interval

_POWER = 0.95


def detectable(level: float, family: int) -> float:
    """In standard errors. A single fault has to pass Holm's first threshold."""
    return band_of(level / max(1, family)) + band_of(2 * (1 - _POWER))


def _played(settlement: Settlement, counts: Counts) -> Figures:
    return Figures(settlement.lines, settlement.per_line(counts))


def bet_results(total: TableTotal, level: float, family: int) -> Iterator[BetResult]:
    model = total.model
    for settlement in model.settlements:
        exact, theory = model.exact(settlement), exact_figures(model, settlement)
        for seat, series in enumerate(total.tested):
            seen, whole = (_played(settlement, c) for c in (series.counts, total.all_rounds[seat]))
            if wins := model.own_wins:
                seen = BandedFigures(seen.lines, seen.counts, total.wins.figures(wins))
            observed = _observed(model, exact, seen, level, family) if seen.total else None
            if total.ledger and model.jackpot_on(settlement):
                observed = _paid(total.ledger, seat, exact, seen)
            show_whole = model.table.has_cut_card and whole.total
            yield theory.model_copy(
                update={
                    "seat": seat + 1 if len(total.tested) > 1 else None,
                    "observed": observed,
                    "all_rounds_rtp": float(whole.rtp) if show_whole else None,
                }
            )


def _paid(ledger: Ledger, seat: int, exact: Figures, seen: Figures) -> Observed:
    rtp = ledger.prizes[seat] * ledger.seats / ledger.stakes
    return Observed(
        rounds=seen.total,
        counts=listed_counts(exact, seen),
        rtp=rtp,
        house_edge=1 - rtp,
        hit_rate=float(seen.hit_rate),
    )


def _ledger(ledger: Ledger) -> JackpotLedger:
    return JackpotLedger(
        seed=ledger.terms.seed,
        top_ups=ledger.top_ups,
        stakes=ledger.stakes,
        prizes=sum(ledger.prizes),
        house=ledger.house,
        meter=ledger.meter,
        reserve=ledger.reserve,
    )


def _error(model: Model, exact: Figures, rounds: int) -> float:
    """The standard error of the gap between an observed RTP and theory's."""
    doubt = 1 + rounds / model.estimate.rounds if model.estimate else 1
    return exact.rtp_sd / math.sqrt(rounds / doubt)


def _observed(model: Model, exact: Figures, seen: Figures, level: float, family: int) -> Observed:
    rtp, error = float(seen.rtp), _error(model, exact, seen.total)
    interval = max(0.0, rtp - band_of(level) * error), rtp + band_of(level) * error
    if len(seen.lines) == 2:
        win, loss = (float(line.returned) for line in seen.lines)
        low, high = share_interval(seen.counts[0], seen.total, level)
        interval = loss + low * (win - loss), loss + high * (win - loss)
    return Observed(
        rounds=seen.total,
        counts=listed_counts(exact, seen),
        rtp=rtp,
        rtp_interval=interval,
        house_edge=float(seen.house_edge),
        sd=seen.sd,
        hit_rate=float(seen.hit_rate),
        z=float(seen.rtp - exact.rtp) / error if error else 0.0,
        detectable_error=detectable(level, family) * error,
    )


def table_result(total: TableTotal, level: float) -> TableResult:
    model, counts = total.model, total.tested[0].counts
    return TableResult(
        **dict(rules_of(model)),
        rounds=total.rounds,
        tested_rounds=int(counts.sum()),
        seats=len(total.tested),
        digest=total.digest.hex(),
        band=band_of(level),
        frequencies=score_frequencies(
            model, counts, model.probabilities, level, show_impossible=True
        ),
        convergence=_convergence(total, level),
        ledger=_ledger(total.ledger) if total.ledger else None,
    )


def _convergence(total: TableTotal, level: float) -> Convergence | None:
    main = total.model.settlements[0]
    exact = total.model.exact(main)
    points = [_played(main, counts) for counts in (*total.milestones, total.tested[0].counts)]
    points = [point for point in points if point.total]
    if not points or total.model.jackpot_on(main):
        return None
    rtps = [float(point.rtp) for point in points]
    if wins := total.model.own_wins:
        sums = zip([*total.wins.milestones, total.wins.credits], points, strict=True)
        rtps = [won / point.total / wins.stake for won, point in sums]
    return Convergence(
        bet=main.bet,
        exact=float(exact.rtp),
        rounds=[point.total for point in points],
        rtp=rtps,
        margin=[band_of(level) * _error(total.model, exact, point.total) for point in points],
    )
