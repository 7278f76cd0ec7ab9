"""A PAR sheet as tables. The terminal, the PDF and the workbook all show these."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from reports.par_sheet import Award, ParSheet
from reports.wording import percent

Style = Literal["percent", "whole", "decimal", "chance", "odds"]
_LONGEST_FRACTION = 80


class Number(NamedTuple):
    value: float | None
    style: Style

    def __str__(self) -> str:
        """
        >>> [str(Number(value, "odds")) for value in (2.1596, 89.407, 1234567.8, None)]
        ['2.16', '89.41', '1,234,568', '-']
        """
        if self.value is None:
            return "-"
        if self.style == "percent":
            return percent(round(self.value, 9) + 0.0, 4)
        odds = ",.2f" if self.value < 1000 else ",.0f"
        formats = {"whole": ",", "decimal": ",.4f", "chance": ".4e", "odds": odds}
        return format(self.value, formats[self.style])


Cell = str | Number


class ParTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[Sequence[Cell]]
    note: str = ""

    @property
    def texts(self) -> list[list[str]]:
        return [list(map(str, row)) for row in self.rows]

    @property
    def align(self) -> str:
        return "".join("r" if isinstance(cell, Number) else "l" for cell in self.rows[0])


def _share(value: float | None) -> Number:
    return Number(value, "percent")


def _odds(chance: float) -> Number:
    return Number(1 / chance if chance else None, "odds")


def method_in_words(sheet: ParSheet) -> str:
    if estimate := sheet.estimate:
        seldom = ", ".join(estimate.seldom_drawn)
        wider = (
            f" They allow for prizes that came too seldom to be measured: {seldom}."
            if seldom
            else ""
        )
        return (
            f"Every figure is an estimate, from {estimate.rounds:,} simulated rounds. The "
            f"intervals hold the true figure {100 * estimate.confidence:g}% of the time.{wider}"
        )
    text = "Every combination of stops was counted."
    if sheet.method == "computed":
        return f"{text} The figures are right to about nine digits."
    short = len(sheet.rtp_fraction or "") <= _LONGEST_FRACTION
    fraction = sheet.rtp_fraction if short else "the fraction in the attached results"
    return f"{text} The RTP is exactly {fraction}."


def par_tables(sheet: ParSheet) -> list[ParTable]:
    tables = [
        _summary(sheet),
        _features(sheet),
        _shares(sheet),
        *_combinations(sheet),
        _sizes(sheet),
        _bands(sheet),
        *_strips(sheet),
    ]
    mark = " (estimates)" if sheet.estimate else ""
    return [
        each if each.title.startswith("Symbols") else each._replace(title=each.title + mark)
        for each in tables
        if each.rows
    ]


def _summary(sheet: ParSheet) -> ParTable:
    def interval(name: str, style: Style) -> str:
        ends = getattr(sheet.estimate, name, ())
        return f"Interval: {' to '.join(str(Number(e, style)) for e in ends)}" if ends else ""

    def award(title: str, won: Award) -> tuple[Cell, ...]:
        odds = f"1 in {_odds(won.chance)} rounds" if won.chance else "never drawn"
        return title, Number(won.credits, "whole"), f"Credits, for {won.name}: {odds}"

    rows: list[Sequence[Cell]] = [("RTP", _share(sheet.rtp), interval("rtp", "percent"))]
    for other in sheet.other_rtps:
        rows.append(
            (f"RTP {other.name}", _share(other.rtp), "" if other.on_offer else "Not on offer")
        )
    rows.append(
        ("SD of a round", Number(sheet.sd, "decimal"), interval("sd", "decimal") or "In stakes")
    )
    for each in sheet.volatility:
        rows.append((f"Volatility index at {each.level:.0%}", Number(each.index, "decimal"), ""))
    if sheet.hit_rate is not None:
        words = interval("hit_rate", "percent") or f"1 base spin in {_odds(sheet.hit_rate)} pays"
        rows.append(("Hit rate", _share(sheet.hit_rate), words))
    if sheet.hit_or_feature_rate != sheet.hit_rate:
        words = "With those that only start a feature"
        rows.append(("Hit or feature rate", _share(sheet.hit_or_feature_rate), words))
    rows.append(("Stake", Number(sheet.stake, "whole"), "Credits"))
    if sheet.cycle:
        rows.append(("Cycle", Number(sheet.cycle, "whole"), "Combinations of stops"))
    rows.append(award("Top award", sheet.top_award))
    if sheet.largest_win:
        rows.append(award("Largest base win", sheet.largest_win))
    return ParTable("Summary", ("Figure", "Value", "Note"), rows, method_in_words(sheet))


def _features(sheet: ParSheet) -> ParTable:
    header = "Feature", "1 round in", "Mean spins", "Mean win, in stakes", "RTP"
    rows: list[Sequence[Cell]] = [
        (
            each.name,
            _odds(each.chance),
            Number(each.spins, "decimal"),
            Number(each.rtp / each.chance, "decimal"),
            _share(each.rtp),
        )
        for each in sheet.features
    ]
    return ParTable("Features", header, rows)


def _shares(sheet: ParSheet) -> ParTable:
    parts = [(each.source, each.base, each.features) for each in sheet.shares]
    parts.append(
        ("Total", sum(e.base for e in sheet.shares), sum(e.features for e in sheet.shares))
    )
    rows: list[Sequence[Cell]] = [
        (name, _share(a), _share(b), _share(a + b)) for name, a, b in parts
    ]
    if not sheet.features:
        return ParTable("RTP by symbol", ("Source", "RTP"), [row[:2] for row in rows])
    return ParTable("RTP by symbol and feature", ("Source", "Base game", "Features", "RTP"), rows)


def _combinations(sheet: ParSheet) -> Iterator[ParTable]:
    for free, title in ((False, "Base game hits"), (True, "Free spin hits")):
        own = [each for each in sheet.combinations if each.in_free_spins == free]
        columns: dict[str, list[Cell]] = {
            "Symbol": [each.source for each in own],
            "Count": [Number(each.count, "whole") for each in own],
            "Pays": [Number(each.credits, "whole") for each in own],
            "Hits in a cycle": [Number(each.hits, "whole") for each in own],
            "Hits a spin": [Number(each.chance, "chance") for each in own],
            "1 spin in": [_odds(each.chance) for each in own],
            "RTP": [_share(each.rtp) for each in own],
        }
        shown = {name: cells for name, cells in columns.items() if {*map(str, cells)} != {"-"}}
        note = "A hit is one line, way or group. Pays are credits, before any multiplier."
        yield ParTable(title, list(shown), list(zip(*shown.values(), strict=True)), note)


def _sizes(sheet: ParSheet) -> ParTable:
    rows: list[Sequence[Cell]] = [
        (each.name, Number(each.chance, "chance"), _odds(each.chance), _share(each.rtp))
        for each in sheet.sizes
    ]
    return ParTable("Wins by size", ("Win of a round", "Probability", "1 round in", "RTP"), rows)


def _bands(sheet: ParSheet) -> ParTable:
    rows: list[Sequence[Cell]] = [
        (Number(each.rounds, "whole"), _share(each.low), _share(each.high)) for each in sheet.bands
    ]
    note = "The RTP, less and plus the volatility index at 95% over the root of the rounds."
    return ParTable("RTP by rounds", ("Rounds", "From", "To"), rows, note)


def _strips(sheet: ParSheet) -> Iterator[ParTable]:
    for free, title in ((False, "Symbols on the reels"), (True, "Symbols in free spins")):
        if own := [(e.symbol, e.counts) for e in sheet.strips if e.in_free_spins == free]:
            own.append(("Total", [*map(sum, zip(*(counts for _, counts in own), strict=True))]))
            header = "Symbol", *(f"Reel {n}" for n in range(1, len(own[0][1]) + 1))
            rows: list[Sequence[Cell]] = [(s, *(Number(n, "whole") for n in ns)) for s, ns in own]
            yield ParTable(title, header, rows)
