"""What a table's rules and pays show by themselves, before any round is played."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from certify.profiles import Profile
from games.bets import Settlement
from games.model import Model
from games.numbers import spell_amount
from games.odds import Figures
from reports.results import Finding
from reports.wording import percent


def table_facts(model: Model, profile: Profile) -> tuple[list[Finding], dict[str, str]]:
    """What is wrong with the table itself. And by kind of fact that was looked for, what holds if
    none was found."""
    facts = [*_under_floor(model, profile), *_misdeclared(model)]
    facts += _rare_top_awards(model, profile)
    shown = {}
    if profile.top_award_odds:
        odds = f"{profile.top_award_odds:,}"
        shown["rare-top-award"] = f"Each bet's top award comes at least once in {odds} rounds."
    if profile.rtp_floor:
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
        if model.jackpot:
            yield f"A jackpot at its lowest. {_jackpot_returns(model)}"
        if (cap := model.table.cap) and model.table.max_stake is None:
            yield (
                f"The RTP of {model.table.name} at large stakes. It caps payouts at "
                f"{spell_amount(cap)} but sets no max_stake, so its figures hold only for stakes "
                "that the cap cannot touch."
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
        if rtp < floor:
            # Enough digits that the two figures do not print alike.
            digits = next((n for n in (2, 4, 8) if round(rtp, n + 2) < floor), 14)
            yield Finding(
                kind="rtp-below-minimum",
                part=model.table.name,
                bet=settlement.bet,
                message=f"{settlement.bet} returns {percent(float(rtp), digits)}{where}, "
                f"under the minimum of {float(100 * floor):g}%.",
            )


def _rare_top_awards(model: Model, profile: Profile) -> Iterator[Finding]:
    for settlement in model.settlements:
        exact = model.exact(settlement)
        possible = [(line, n) for line, n in zip(exact.lines, exact.counts, strict=True) if n]
        ways = sum(n for line, n in possible if line.net == possible[0][0].net)
        if profile.top_award_odds and ways * profile.top_award_odds < exact.total:
            yield Finding(
                kind="rare-top-award",
                part=model.table.name,
                bet=settlement.bet,
                message=f"The top award of {settlement.bet} comes once in {exact.total // ways:,} "
                f"rounds, more rarely than once in {profile.top_award_odds:,}. Its odds must be "
                "shown to players.",
            )


def _misdeclared(model: Model) -> Iterator[Finding]:
    for settlement in model.settlements:
        if not (declared := model.table.declared.get(settlement.bet)):
            continue
        exact = model.exact(settlement)
        for what, claim, truth in (
            ("RTP", declared.rtp, exact.rtp),
            ("house edge", declared.house_edge, exact.house_edge),
        ):
            if claim is not None and abs(Fraction(claim) - truth) > Fraction(1, 2) / 10 ** _places(
                claim
            ):
                yield Finding(
                    kind="declared-mismatch",
                    part=model.table.name,
                    bet=settlement.bet,
                    message=f"The declared {what} of {settlement.bet} is {claim.scaleb(2):f}%, but "
                    f"the rules and pays give {percent(float(truth), max(4, _places(claim)))}.",
                )


def _places(claim: Decimal) -> int:
    """A claim of 1 or 0 is read as a whole percentage, not as anything that rounds to it."""
    return max(2, -int(claim.as_tuple().exponent))
