"""A slot's PAR sheet in the report, with its charts."""

import math
from collections.abc import Iterator

from reports.par_sheet import ParSheet
from reports.par_tables import ParTable, par_tables
from reports.pdf import blocks
from reports.pdf.blocks import Block
from reports.pdf.plot import Axis, Plot, categories, linear, logarithmic
from reports.tables import TableRules
from reports.wording import compact, short_percent

_RAREST_CHARTED, _MOST_SOURCES, _LETTERS_ACROSS = 1e-9, 14, 120


def par_sheet(table: TableRules, title: str) -> Iterator[Block]:
    if not (sheet := table.par_sheet):
        return
    summary, *others = par_tables(sheet)
    yield blocks.heading(f"{title}: PAR sheet{', estimated' if sheet.estimate else ''}")
    yield from _table(summary)
    yield blocks.columns(_wins_by_size(sheet), _band(sheet))
    yield _shares(sheet)
    for each in others:
        yield from _table(each)


def _table(table: ParTable) -> Iterator[Block]:
    yield blocks.label(table.title)
    align = "lrw" if table.align == "lrl" else table.align.replace("l", "w")
    yield blocks.table(table.header, table.texts, align)
    if table.note:
        yield blocks.note(table.note)


def _wins_by_size(sheet: ParSheet) -> Block:
    sizes = [each for each in sheet.sizes if each.chance >= _RAREST_CHARTED]
    powers = [math.log10(each.chance) for each in sizes]
    low = math.floor(min(powers) - 0.3)
    ticks = [(n - low, compact(10**-n)) for n in range(0, low - 1, -1 - -low // 7)]
    x = categories("Win of a round, in stakes", [each.label for each in sizes])
    plot = Plot(x, Axis("One round in", 0, -low, ticks))
    return plot.add("bars", enumerate(power - low for power in powers)).block(
        "Wins by size", "How often a round wins so much. The scale is logarithmic."
    )


def _band(sheet: ParSheet) -> Block:
    first, last = sheet.bands[0], sheet.bands[-1]
    rounds = [first.rounds * (last.rounds / first.rounds) ** (n / 40) for n in range(41)]
    margins = [(first.high - sheet.rtp) * math.sqrt(first.rounds / n) for n in rounds]
    lows, highs = ([max(0, sheet.rtp + side * e) for e in margins] for side in (-1, 1))
    y = linear("Return to player", [*lows, *highs], short_percent)
    plot = Plot(logarithmic("Rounds", first.rounds, last.rounds), y)
    return (
        plot.band(rounds, lows, highs)
        .level("dashed", sheet.rtp)
        .block("RTP by number of rounds", "An honest game is in the band about 95% of the time.")
    )


def _shares(sheet: ParSheet) -> Block:
    parts = {each.source: each.base for each in sheet.shares if each.base > 0}
    if not parts:  # a bought feature
        parts = {each.source: each.features for each in sheet.shares if each.features > 0}
    elif sheet.features:
        parts |= {each.name: each.rtp for each in sheet.features}
    ranked = sorted(parts.items(), key=lambda part: -part[1])
    if len(ranked) > _MOST_SOURCES:
        rest = sum(share for _, share in ranked[_MOST_SOURCES - 1 :])
        ranked[_MOST_SOURCES - 1 :] = [("Others", rest)]
    names, shares = zip(*ranked, strict=True)
    most = _LETTERS_ACROSS // len(names)
    short = [name.removesuffix(" (scatter)") for name in names]
    short = [name if len(name) <= most + 1 else f"{name[:most]}\u2026" for name in short]
    x = Axis("Symbol or feature", -0.6, len(names) - 0.4, list(enumerate(short)))
    plot = Plot(x, linear("Points of RTP", [0, *shares], short_percent)).add(
        "bars", enumerate(shares)
    )
    return plot.block(
        "Share of RTP by symbol and feature",
        "A feature's bar holds all that is won in it. The bars are before any cap.",
    )
