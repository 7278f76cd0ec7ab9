"""A table's own pay rules: they add bets, and change when a game's bets pay."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from games.bets import LOSE, Bet, Line
from games.documents import DocumentError, choices, misspelt
from games.facts import any_of, spell_value
from games.model import Model
from games.table import PayRule


def with_pay_rules(model: Model) -> Model:
    """Raises DocumentError, which names the key."""
    if not model.table.pay_rules:
        return model
    bets, ruled = {bet.name: bet for bet in model.bets}, set()
    for name, rules in model.table.pay_rules.items():
        bet = _bet_named(model, name)
        if bet.name in ruled:
            raise DocumentError(f"pay_rules.{name} and pay_rules.{bet.name} are the same bet")
        ruled.add(bet.name)
        for place, rule in enumerate(rules):
            _check(model, rule, _where(name, place))
        bets[bet.name] = _ruled(model, bet, rules)
    return replace(model, bets=list(bets.values()))


def condition_in_words(model: Model, rule: PayRule) -> str:
    facts = {fact.name: fact for fact in model.facts}
    parts = [facts[name].in_words(values) for name, values in rule.when.items()]
    return any_of(parts, "and") if parts else "any other round"


def check_every_rule_can_hold(model: Model) -> None:
    """Of a model that has its pay rules. This needs its theory."""
    if not model.table.pay_rules:
        return
    offered = {settlement.bet for settlement in model.settlements}
    for name, rules in model.table.pay_rules.items():
        bet = model.bets_by_name[name]
        if bet.name not in offered:
            if f"pay_rules.{name}" in model.table.assumed:  # they came with a shipped variant
                continue
            raise DocumentError(f"pay_rules.{name}: the table's bets leave it out. Add it there.")
        assert bet.ruled
        left = possible = [o for o, ways in model.theory.ways.items() if ways and bet.ruled(o)]
        for place, rule in enumerate(rules):
            holds = _test_of(model, rule)
            if not any(map(holds, left)):
                cause = f"no round is such that {condition_in_words(model, rule)}"
                if any(map(holds, possible)):
                    cause = "the lines before it take all of its rounds. Put it first"
                raise DocumentError(f"{_where(name, place)} can never hold: {cause}.")
            left = [outcome for outcome in left if not holds(outcome)]


def _where(bet: str, place: int) -> str:
    return f"pay_rules.{bet}, line {place + 1}"


def _bet_named(model: Model, name: str) -> Bet:
    """The game's own bet, or else a new one that always loses."""
    known = model.bets_by_name
    if not model.facts:
        raise DocumentError(f"pay_rules: the game {model.table.game} has no facts to test")
    if bet := known.get(name):
        if not bet.ruled:
            raise DocumentError(
                f"pay_rules.{name}: this bet cannot have pay rules, since its return hangs on more "
                "than the deal. Change its pays, or give the rules to a side bet of another name."
            )
        return bet
    if family := [each for each in known if each.startswith(f"{name}:")]:
        raise DocumentError(f"pay_rules.{name}: name one bet of that kind, such as {family[0]}")
    if kin := [each for each in known if each.startswith(f"{name.partition(':')[0]}:")]:
        raise DocumentError(f"pay_rules.{name}: the table has no such bet. {choices(name, kin)}")
    if meant := misspelt(name, known):
        raise DocumentError(
            f"pay_rules.{name}: did you mean {meant}? A new bet needs a name that is less like it."
        )
    return Bet(name, lambda outcome: LOSE)


def _check(model: Model, rule: PayRule, where: str) -> None:
    facts = {fact.name: fact for fact in model.facts}
    for name, values in rule.when.items():
        if name not in facts:
            raise DocumentError(f"{where}: unknown fact {name}. {choices(name, facts)}")
        known = list(map(spell_value, facts[name].values))
        for value in map(spell_value, values):
            if value not in known:
                raise DocumentError(
                    f"{where}: {name} is never {value}. Choose from {', '.join(known)}."
                )


def _test_of(model: Model, rule: PayRule) -> Callable[[Any], bool]:
    tests = [
        (fact.of, {*map(spell_value, rule.when[fact.name])})
        for fact in model.facts
        if fact.name in rule.when
    ]
    return lambda outcome: all(spell_value(of(outcome)) in values for of, values in tests)


def _ruled(model: Model, bet: Bet, rules: Sequence[PayRule]) -> Bet:
    lines: dict[str, Line] = {}
    tried = []
    for rule in rules:
        name = condition_in_words(model, rule)
        tried.append((_test_of(model, rule), lines.setdefault(name, Line(name, rule.pays))))

    def settle(outcome: Any) -> Line | None:
        assert bet.ruled
        if (usual := bet.settle(outcome)) is None or not bet.ruled(outcome):
            return usual
        return next((line for holds, line in tried if holds(outcome)), usual)

    return replace(bet, settle=settle)
