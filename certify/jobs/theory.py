"""A table's rules and exact figures, as the results document holds them."""

from fractions import Fraction

from games.bets import Settlement
from games.documents import flatten
from games.model import Model
from games.progressive import Progressive
from games.table import Table
from reports.tables import (
    BetResult,
    JackpotTheory,
    PayLine,
    Setting,
    StrategyChart,
    TableRules,
    TheoryDocument,
)
from reports.wording import percent

_NOT_RULES = {"format", "game", "name", "title", "assumed", "declared"}
# Weights that were rounded to double precision leave a denominator far above this.
_LARGEST_TRUE_DENOMINATOR = 10**12


def theory_of(model: Model) -> TheoryDocument:
    bets = [exact_figures(model, settlement) for settlement in model.settlements]
    return TheoryDocument(table=rules_of(model), bets=bets)


def rules_of(model: Model) -> TableRules:
    table = model.table
    rules = flatten(table.model_dump(mode="json", exclude=_NOT_RULES, exclude_defaults=True))
    if model.plugin:  # no page of ours states the usual values of its keys
        own = type(table).model_fields.keys() - Table.model_fields.keys()
        rules = flatten(table.model_dump(mode="json", include=own, exclude_none=True)) | rules
    settings = [
        Setting(key=key, value=_spell(value), assumed=key in table.assumed)
        for key, value in sorted(rules.items(), key=lambda item: item[0].startswith("pays."))
    ]
    derived = [
        Setting(key=key, value=str(value), derived=True)
        for key, value in table.derived().items()
        if key not in rules
    ]
    return TableRules(
        name=table.name,
        game=table.game,
        title=table.title,
        settings=derived + settings,
        strategy=model.theory.strategy_text,
        charts=[StrategyChart.model_validate(vars(chart)) for chart in model.theory.charts],
    )


def _spell(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)


def exact_figures(model: Model, settlement: Settlement) -> BetResult:
    exact, counted = model.exact(settlement), model.theory.counted
    rational = counted or exact.house_edge.denominator < _LARGEST_TRUE_DENOMINATOR
    declared = model.table.declared.get(settlement.bet)
    terms = model.jackpot_on(settlement)
    jackpot = _jackpot(terms) if terms else None
    return BetResult(
        game=model.table.name,
        bet=settlement.bet,
        house_edge=float(exact.house_edge),
        rtp=float(exact.rtp),
        sd=terms.sd if terms else exact.sd,
        hit_rate=float(exact.hit_rate),
        expected_net=str(-exact.house_edge) if rational else None,
        ways=exact.total if counted else None,
        outcomes=[
            PayLine(
                name=line.name,
                net=str(line.net),
                staked=str(line.staked),
                probability=float(Fraction(ways, exact.total)),
                ways=ways if counted else None,
            )
            for line, ways in zip(exact.lines, exact.counts, strict=True)
            if ways
        ],
        declared=declared.model_dump(exclude_none=True) if declared else {},
        note=_jackpot_note(jackpot) if jackpot else settlement.note,
        jackpot=jackpot,
    )


def _jackpot(terms: Progressive) -> JackpotTheory:
    return JackpotTheory(
        fixed_prize_return=str(terms.fixed_return),
        return_per_meter_stake=str(terms.return_per_meter_stake),
        return_at_seed=float(terms.return_at(terms.seed)),
        break_even_meter=round(terms.meter_for(Fraction(1))) / 100,
        average_meter=round(terms.average_meter) / 100,
    )


def _jackpot_note(jackpot: JackpotTheory) -> str:
    return (
        "Its RTP is the long-run return, not counting money that the house adds, with shares of "
        f"the meter valued at its average of {jackpot.average_meter:,.2f}. It returns "
        f"{percent(jackpot.return_at_seed)} at the seed and breaks even at a meter of "
        f"{jackpot.break_even_meter:,.2f}. It is judged on hit counts, as its return takes "
        "billions of rounds to settle."
    )
