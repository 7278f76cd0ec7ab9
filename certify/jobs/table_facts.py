"""What a table's rules and pays show by themselves, before any round is played."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from certify.profiles import Profile
from games.bets import Settlement
from games.model import Model
from games.numbers import spell_amount
from games.odds import Figures
from games.wins import WinLaw
from reports.results import Finding, Measure
from reports.wording import DECLARED, percent

_CLOSE_ESTIMATE = Fraction(1, 100)
"""How far a declared SD or hit rate may be from one that theory gives only closely."""


def table_facts(model: Model, profile: Profile) -> tuple[list[Finding], dict[str, str]]:
    """What is wrong with the table itself. And by kind of fact that was looked for, what holds if
    none was found."""
    facts = [*_under_floor(model, profile), *_misdeclared(model)]
    facts += _rare_top_awards(model, profile)
    shown = {}
    if profile.top_award_odds and not _top_award_unmeasured(model):
        odds = f"{profile.top_award_odds:,}"
        shown["rare-top-award"] = f"Each bet's top award comes at least once in {odds} rounds."
    if profile.rtp_floor and not _doubts_of_floor(model, profile):
        shown["rtp-below-minimum"] = f"Every bet returns at least {100 * profile.rtp_floor:g}%."
        if model.jackpot:
            shown["rtp-below-minimum"] += f" {_jackpot_returns(model)}"
    if model.table.declared:
        shown["declared-mismatch"] = "The declared figures agree with theory."
    return facts, shown


def table_caveats(models: Sequence[Model]) -> Iterator[str]:
    """What a verdict on these tables does not cover."""
    if assumed := [each.table.name for each in models if each.table.assumed]:
        yield (
            f"Whether the rules and pays that we assumed for {', '.join(assumed)} are the "
            "vendor's. The report marks them."
        )
    for model in models:
        yield from model.own_wins.not_covered if model.own_wins else ()
        if model.estimate and (seldom := ", ".join(model.estimate.seldom_drawn)):
            yield f"What these prizes add to the RTP. The estimate hardly met them: {seldom}."
        if model.jackpot:
            yield f"A jackpot at its lowest. {_jackpot_returns(model)}"
        if (cap := model.table.cap) and model.table.max_stake is None:
            yield (
                f"The RTP of {model.table.name} at large stakes. It caps payouts at "
                f"{spell_amount(cap)} but sets no greatest stake, so its figures hold only for "
                "stakes that the cap cannot touch."
            )


def capped_figures(model: Model, settlement: Settlement) -> Figures | None:
    """At the greatest stake, where the table caps payouts. Hands are played as without the cap."""
    table = model.table
    if not (table.cap and table.max_stake) or model.jackpot_on(settlement):
        return None
    return model.exact(settlement).capped(table.cap / table.max_stake, table.max_win is None)


def over_100_percent(model: Model) -> Iterator[Finding]:
    """No standard forbids such a bet, but it is often a slip in the table."""
    for settlement in model.settlements:
        if (rtp := model.exact(settlement).rtp) > 1:
            yield Finding(
                kind="rtp-above-100",
                part=model.table.name,
                bet=settlement.bet,
                message=f"{settlement.bet} returns {percent(float(rtp), 4)}, so the house loses "
                "on it. Check its pays.",
            )


def _jackpot_returns(model: Model) -> str:
    terms = model.jackpot
    assert terms
    long_run, at_seed = (float(terms.return_at(each)) for each in (terms.average_meter, terms.seed))
    return (
        f"The jackpot of {model.table.name} is judged at its long-run return of "
        f"{percent(long_run, 0)}. At its seed it returns {percent(at_seed, 0)}."
    )


def _under_floor(model: Model, profile: Profile) -> Iterator[Finding]:
    floor = Fraction(str(profile.rtp_floor or 0))
    for settlement in model.settlements:
        rtp, where = model.exact(settlement).rtp, ""
        if rtp >= floor and (capped := capped_figures(model, settlement)):
            rtp, where = capped.rtp, " at the greatest stake, after the cap on payouts"
        if wins := model.own_wins:
            _, rtp, where = min(_ways_to_play(wins.law), key=lambda way: way.interval[1])
        if rtp < floor and not _doubts_of_floor(model, profile):
            # Enough digits that the two figures do not print alike.
            digits = next((n for n in (2, 4, 8) if round(rtp, n + 2) < floor), 14)
            yield Finding(
                kind="rtp-below-minimum",
                part=model.table.name,
                bet=settlement.bet,
                message=f"{settlement.bet} returns {percent(float(rtp), digits)}{where}, "
                f"under the minimum of {float(100 * floor):g}%.",
                measure=Measure(
                    what=f"RTP of {settlement.bet}, in percent",
                    found=float(100 * rtp),
                    due=float(100 * floor),
                    due_is="Minimum",
                ),
            )


class _WayToPlay(NamedTuple):
    interval: tuple[float | Fraction, float | Fraction]
    rtp: Fraction
    words: str


def _ways_to_play(law: WinLaw) -> Iterator[_WayToPlay]:
    for name, rtp in {"rtp": law.rtp, **law.other_rtps}.items():
        words = ("" if name == "rtp" else f" {name}") + (" (an estimate)" if law.estimate else "")
        yield _WayToPlay(law.estimate.intervals[name] if law.estimate else (rtp, rtp), rtp, words)


def _top_award_unmeasured(model: Model) -> bool:
    wins, estimate = model.own_wins, model.estimate
    return bool(wins and estimate and not wins.law.top_award[1])


def doubts_of_estimate(model: Model, profile: Profile) -> list[str]:
    """What an estimate is too rough to settle."""
    doubts = _doubts_of_floor(model, profile)
    if profile.top_award_odds and _top_award_unmeasured(model):
        doubts.append(
            f"{model.table.name}: the estimate never drew the top award, so its odds and its share "
            "of the RTP are unknown. It needs more rounds."
        )
    return doubts


def _doubts_of_floor(model: Model, profile: Profile) -> list[str]:
    """Where an estimate is too rough to say on which side of the floor the RTP lies."""
    floor, wins = profile.rtp_floor or 0, model.own_wins
    ways = list(_ways_to_play(wins.law)) if wins and model.estimate else []
    if not ways or not min(e.interval[0] for e in ways) < floor <= min(e.interval[1] for e in ways):
        return []
    return [
        f"{model.table.name}: the estimate cannot tell whether the RTP reaches {100 * floor:g}%. "
        "It needs more rounds."
    ]


def _rare_top_awards(model: Model, profile: Profile) -> Iterator[Finding]:
    for settlement in model.settlements:
        exact, name = model.exact(settlement), settlement.bet
        possible = [(line, n) for line, n in zip(exact.lines, exact.counts, strict=True) if n]
        ways = sum(n for line, n in possible if line.net == possible[0][0].net)
        if model.own_wins:
            award, chance = model.own_wins.law.top_award
            ways, name = max(1, round(chance * exact.total)), f"{name}, {award},"
        if _top_award_unmeasured(model):
            continue
        odds = round(Fraction(exact.total, ways)) if model.own_wins else exact.total // ways
        if profile.top_award_odds and ways * profile.top_award_odds < exact.total:
            yield Finding(
                kind="rare-top-award",
                part=model.table.name,
                bet=settlement.bet,
                message=f"The top award of {name} comes once in {odds:,} "
                f"rounds, more rarely than once in {profile.top_award_odds:,}. Its odds must be "
                "shown to players.",
                measure=Measure(
                    what=f"Rounds for each top award of {settlement.bet}",
                    found=min(odds, 10**300),
                    due=profile.top_award_odds,
                    due_is="Limit",
                ),
            )


def _misdeclared(model: Model) -> Iterator[Finding]:
    for settlement in model.settlements:
        declared = model.table.declared.get(settlement.bet)
        for key, claim in declared or ():
            if claim is None:
                continue
            truths, slack = (
                _truths(model, settlement, key),
                Fraction(1, 2) / 10 ** _places(key, claim),
            )
            if any(low - slack <= Fraction(claim) <= high + slack for low, high in truths):
                continue
            ends = map(float, dict.fromkeys(truths[0]))
            digits = max(4, _places(key, claim))
            scale, unit = (1, "") if key == "sd" else (100, ", in percent")
            given = (f"{e:.{digits}f}" if key == "sd" else percent(e, digits) for e in ends)
            yield Finding(
                kind="declared-mismatch",
                part=model.table.name,
                bet=settlement.bet,
                message=f"The declared {DECLARED[key]} of {settlement.bet} is "
                f"{f'{claim:f}' if key == 'sd' else f'{claim.scaleb(2):f}%'}, but the rules and "
                f"pays give {'an estimate of ' if model.estimate else ''}{' to '.join(given)}.",
                measure=Measure(
                    what=f"Declared {DECLARED[key]} of {settlement.bet}{unit}",
                    found=scale * float(claim),
                    due=float(scale * sum(truths[0]) / 2),
                    due_is="Theory",
                ),
            )


def _truths(model: Model, settlement: Settlement, key: str) -> list[tuple[Fraction, Fraction]]:
    """The ranges in which a true claim can lie. A hit may or may not take in a feature's start."""
    exact, terms = model.exact(settlement), model.jackpot_on(settlement)
    values = [Fraction(terms.sd if terms and key == "sd" else getattr(exact, key))]
    if key == "hit_rate" and model.own_wins:
        values.append(model.own_wins.law.any_hit_rate)
    margin = Fraction(0)
    if model.estimate:
        low, high = map(Fraction, model.estimate.intervals["rtp" if key == "house_edge" else key])
        low, high = (1 - high, 1 - low) if key == "house_edge" else (low, high)
        return [(low + value - values[0], high + value - values[0]) for value in values]
    if key in ("sd", "hit_rate") and model.estimated_outcomes(settlement).any():
        margin = values[0] * _CLOSE_ESTIMATE
    return [(value - margin, value + margin) for value in values]


def _places(key: str, claim: Decimal) -> int:
    """A share of 1 or 0 is read as a whole percentage, not as anything that rounds to it."""
    return max(0 if key == "sd" else 2, -int(claim.as_tuple().exponent))
