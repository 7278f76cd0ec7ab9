"""The charts of a report."""

from collections.abc import Sequence
from dataclasses import replace

from reports.data_sets import HeatMap
from reports.pdf.blocks import Block
from reports.pdf.plot import Axis, Plot, categories, deviations, linear, logarithmic
from reports.tables import BetResult, Convergence, Frequencies
from reports.wording import sentence_case, short_percent


def counts(frequencies: Frequencies) -> Block:
    x = categories(sentence_case(frequencies.title), frequencies.labels)
    plot = Plot(x, linear("Count", [0, *frequencies.observed, *frequencies.expected]))
    plot.add("bars", enumerate(frequencies.observed)).add("dashes", enumerate(frequencies.expected))
    return plot.block("Observed against expected", "Bars are observed counts. Dashes are theory.")


def count_deviations(frequencies: Frequencies, band: float, confidence: str) -> Block:
    rows = zip(frequencies.observed, frequencies.expected, frequencies.high, strict=True)
    zs = [band * (seen - mean) / (high - mean) if high > mean else 0 for seen, mean, high in rows]
    x = categories(sentence_case(frequencies.title), frequencies.labels)
    plot, due = deviations(x, zs, band), frequencies.expected
    if 0 < max(due) <= 1.001 * min(due):  # one band then serves all, and a percentage says more
        margin = frequencies.high[0] / due[0] - 1
        shares = [seen / due[0] - 1 for seen in frequencies.observed]
        plot = deviations(x, shares, margin, "Too often or too seldom", _signed_percent)
    return plot.block(
        "The same counts, magnified",
        f"An honest count falls in the band {confidence} of the time. Crosses lie outside.",
    )


def _signed_percent(share: float) -> str:
    return f"{100 * share:+g}%" if share else "0"


def funnel(path: Convergence, confidence: str) -> Block:
    # The funnel's wide mouth would flatten all that follows, so three decades are shown.
    points = zip(map(float, path.rounds), path.rtp, path.margin, strict=True)
    shown = [point for point in points if point[0] >= path.rounds[-1] / 1000]
    if len(shown) == 1:
        shown.insert(0, (shown[0][0] / 2, *shown[0][1:]))
    rounds, rtp, margin = zip(*shown, strict=True)
    lows, highs = ([path.exact + side * each for each in margin] for side in (-1, 1))
    y = linear("Return to player", [*lows, *highs, *rtp], short_percent)
    plot = Plot(logarithmic("Rounds", rounds[0], rounds[-1]), y)
    plot.band(rounds, lows, highs).level("dashed", path.exact)
    return plot.add("line", zip(rounds, rtp, strict=True)).block(
        f"RTP of {path.bet} as rounds add up",
        f"At any one point, an honest RTP is in the funnel {confidence} of the time.",
    )


def bet_deviations(bets: Sequence[BetResult], band: float, confidence: str) -> Block:
    scored = [(bet.bet, bet.observed.z) for bet in bets if bet.observed]
    names = [name for name, z in scored if z is not None]
    zs = [z for _, z in scored if z is not None]
    x = Axis("Bets, in the order listed", -0.6, len(zs) - 0.4, [])
    if 0 < len(zs) <= 3:
        x = categories("Bet", names)
    return deviations(x, zs, band).block(
        "Each bet's RTP against theory",
        f"An honest bet falls in the band {confidence} of the time. Crosses lie outside.",
    )


def heat_map(table: HeatMap, title: str, rows: str) -> Block:
    x, y = categories("Value", table.column_labels), categories(rows, table.row_labels)
    y = replace(y, ticks=list(enumerate(table.row_labels))[:: 1 + len(table.row_labels) // 9])
    # Only what stands out is inked, so that an honest table is nearly blank.
    cells = [(c, r, z) for r, row in enumerate(table.z) for c, z in enumerate(row) if abs(z) >= 2]
    return (
        Plot(x, y)
        .squares(cells, 6)
        .block(
            title,
            "Filled: too often. Hollow: too seldom. A mark starts at 2 standard errors, "
            "where one honest "
            "cell in twenty lies, and is largest from 6.",
            tall=True,
        )
    )


def p_value_spread(log10_ps: Sequence[float]) -> Block:
    ps = sorted(10**log for log in log10_ps)
    share = linear("Rank among the tests", [0, 1], lambda n: f"{n:.0%}")
    plot = Plot(share, linear("p-value", [0, 1], "{:g}".format)).add("dashed", [(0, 0), (1, 1)])
    step = 1 + len(ps) // 200
    plot.add("dots", [((i + 0.5) / len(ps), p) for i, p in enumerate(ps)][::step])
    return plot.block(
        "Spread of the p-values",
        "Honest data lies near or above the dashed line. A flaw drags points to the floor.",
    )


def over_time(zs: Sequence[float], band: float, confidence: str) -> Block:
    ticks = [(share * len(zs) - 0.5, f"{share:.0%}") for share in (0, 0.25, 0.5, 0.75, 1)]
    x = Axis("Way through the data", -0.6, len(zs) - 0.4, ticks)
    return deviations(x, zs, band).block(
        "The mean value, part by part",
        f"An honest part falls in the band {confidence} of the time. Crosses lie outside.",
    )
