"""What the report says of a table's rules, pays and strategy."""

from collections.abc import Iterator

from reports.pdf import blocks
from reports.pdf.blocks import Block
from reports.tables import RulesInWords, Setting, TableRules
from reports.wording import sentence_case

_ASSUMED = "* Assumed, not taken from the rule sheet: check it against the vendor's own."


def rules_and_pays(table: TableRules) -> Iterator[Block]:
    yield blocks.label("Rules and pays")
    yield from _in_words(table.in_words) if table.in_words else _by_key(table.settings)
    if table.strategy:
        yield blocks.label("Strategy")
        yield blocks.paragraph(table.strategy)
    if table.charts:
        grids = [
            blocks.table(
                (chart.title, *chart.columns),
                [(hand, *plays) for hand, plays in chart.rows.items()],
                "w" + "c" * len(chart.columns),
            )
            for chart in table.charts
        ]
        yield from blocks.in_pairs(grids)
        yield blocks.note(" ".join(dict.fromkeys(chart.key for chart in table.charts)))


def _marked(text: str, assumed: bool) -> str:
    return f"{text} *" if assumed else text


def _in_words(words: RulesInWords) -> Iterator[Block]:
    yield blocks.bullets(_marked(rule.text, rule.assumed) for rule in words.rules)
    rows, before = [], None
    for row in words.pays:
        result = sentence_case(row.result)
        rows.append((row.bet if row.bet != before else "", result, _marked(row.pays, row.assumed)))
        before = row.bet
    yield blocks.table(("Bet", "Result", "Pays"), rows, "lwr")
    notes = []
    if any(" to 1" in row.pays for row in words.pays):
        notes.append("To 1: the stake is handed back as well.")
    if any(" for 1" in row.pays for row in words.pays):
        notes.append("For 1: the pay includes the stake.")
    if any(each.assumed for group in (words.rules, words.pays) for each in group):
        notes.append(_ASSUMED)
    if notes:
        yield blocks.note(" ".join(notes))


def _by_key(settings: list[Setting]) -> Iterator[Block]:
    """For a plug-in's game that has no words of its own, and for results that hold none."""
    pairs = [
        (each.key, _marked(each.value, each.assumed) + (" †" if each.derived else ""))
        for each in settings
    ]
    yield blocks.in_two_columns(pairs)
    notes = ["Pays are to 1."]
    if any(setting.assumed for setting in settings):
        notes.append(_ASSUMED)
    if any(setting.derived for setting in settings):
        notes.append("† Follows from the other rules.")
    yield blocks.note(" ".join(notes))
