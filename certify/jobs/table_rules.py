"""A table's rules, as the results document holds them: by key, and in words."""

from collections.abc import Iterator

from games.documents import flatten
from games.facts import any_of
from games.model import Model
from games.pay_rules import condition_in_words
from games.table import Table
from games.wording import Pay, Statement, money_rules, to_one
from reports.par_sheet import ParSheet
from reports.tables import PayText, RulesInWords, RuleText, Setting, StrategyChart, TableRules

_NOT_RULES = {"format", "game", "name", "title", "assumed", "declared"}
_LONGEST_VALUE = 2000


def rules_of(model: Model) -> TableRules:
    table, wins = model.table, model.own_wins
    rules = flatten(table.model_dump(mode="json", exclude=_NOT_RULES, exclude_defaults=True))
    if model.plugin:  # no page of ours states the usual values of its keys
        own = type(table).model_fields.keys() - Table.model_fields.keys()
        rules = flatten(table.model_dump(mode="json", include=own, exclude_none=True)) | rules
    settings = [
        Setting(key=key, value=_brief(_spell(value)), assumed=key in table.assumed)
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
        in_words=_in_words(model),
        strategy=model.theory.strategy_text,
        charts=[StrategyChart.model_validate(vars(chart)) for chart in model.theory.charts],
        par_sheet=ParSheet.model_validate(wins.par_sheet(wins.law)) if wins else None,
    )


def _spell(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key} = {_spell(each)}' for key, each in value.items())}}}"
    if isinstance(value, list):
        return " ".join(map(_spell, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _brief(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else "(too long to show here: see the plan)"


def _in_words(model: Model) -> RulesInWords | None:
    if not model.wording:
        return None
    own, assumed = model.wording(), set(model.table.assumed)
    offered = {name for each in model.settlements for name in (each.bet, each.family)}
    withdrawn = {name for bet in model.bets for name in (bet.name, bet.name.partition(":")[0])}
    withdrawn -= offered
    # A bet's pay rules are tried first, so they stand before its other rows.
    rows = [row for row in (*_pay_rules(model), *own.pays) if row.bet not in withdrawn]
    order = {bet: at for at, bet in enumerate(dict.fromkeys(r.bet for r in (*own.pays, *rows)))}
    return RulesInWords(
        rules=[
            RuleText(text=rule.text, assumed=not assumed.isdisjoint(rule.keys))
            for rule in (*own.rules, *money_rules(model.table), *_order_of_rows(model.table))
        ],
        pays=[
            PayText(bet=bet, result=result, pays=pays, assumed=not assumed.isdisjoint(keys))
            for bet, result, pays, keys in sorted(rows, key=lambda row: order[row.bet])
        ],
    )


def _order_of_rows(table: Table) -> Iterator[Statement]:
    if bets := list(filter(table.offers, table.pay_rules or ())):
        yield Statement(
            f"A bet on {any_of(bets)} is paid by the first of its rows below that holds."
        )


def _pay_rules(model: Model) -> Iterator[Pay]:
    for bet, rules in (model.table.pay_rules or {}).items():
        for rule in rules:
            words = condition_in_words(model, rule)
            yield Pay(model.bets_by_name[bet].name, words, to_one(rule.pays), (f"pay_rules.{bet}",))
