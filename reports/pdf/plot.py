"""Charts as shapes on a unit square. They differ by form, so they need no colour."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from reports.pdf.blocks import Block
from reports.wording import compact

Point = tuple[float, float]

_MOST_LABEL_LETTERS = 50
_SHORTEST_LABEL = 7


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    logarithmic: bool = False

    def place(self, value: float) -> float:
        low, high = self.low, self.high
        if self.logarithmic:
            value, low, high = math.log(value), math.log(low), math.log(high)
        return round(min(1.0, max(0.0, (value - low) / (high - low))), 4)


def linear(title: str, values: Iterable[float], spell: Callable[[float], str] = compact) -> Axis:
    """An axis that holds `values`, with ticks on round numbers."""
    low, *_, high = sorted([*values] * 2)
    span = high - low or abs(high) or 1
    power = 10 ** math.floor(math.log10(span / 5))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= span / 5)
    first, last = math.floor(low / step), max(math.ceil(high / step), math.floor(low / step) + 1)
    ticks = [(n * step, spell(n * step).replace("-", "\u2212")) for n in range(first, last + 1)]
    return Axis(title, first * step, last * step, ticks)


def logarithmic(title: str, low: float, high: float) -> Axis:
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    ticks = [(10.0**n, compact(10**n)) for n in powers[:: 1 + len(powers) // 8]]
    return Axis(title, low, high, ticks, logarithmic=True)


def shortened(labels: Sequence[str]) -> list[str]:
    """So that a few long labels all fit on an axis."""
    most = max(_SHORTEST_LABEL, _MOST_LABEL_LETTERS // len(labels) - 1)
    return [label if len(label) <= most else f"{label[: most - 1]}\u2026" for label in labels]


def categories(title: str, labels: Sequence[str]) -> Axis:
    """Places 0, 1, 2..., of which as many are labelled as fit, the last among them."""
    every = math.ceil(len(labels) * (1 + max(map(len, labels))) / _MOST_LABEL_LETTERS)
    ticks = list(enumerate(labels))[::every]
    if len(ticks) > 1:
        ticks[-1] = len(labels) - 1, labels[-1]
    return Axis(title, -0.6, len(labels) - 0.4, ticks)


class Plot:
    def __init__(self, x: Axis, y: Axis) -> None:
        self._x, self._y = x, y
        self._layers: list[dict[str, Any]] = []

    def add(self, kind: str, points: Iterable[Point]) -> "Plot":
        """`kind` is band, line, dashed, dots, crosses, bars or dashes."""
        placed = [(self._x.place(x), self._y.place(y)) for x, y in points]
        self._layers.append({"kind": kind, "points": placed, "floor": self._y.place(0)})
        return self

    def squares(self, cells: Sequence[tuple[int, int, float]], fullest: float) -> "Plot":
        """A mark in each cell of a grid, sized by its value and hollow if that is below 0."""
        self.add("squares", [(x, y) for x, y, _ in cells])
        self._layers[-1] |= {
            "sizes": [round(max(-1, min(1, value / fullest)), 2) for *_, value in cells],
            "cell": [0.85 / (axis.high - axis.low) for axis in (self._x, self._y)],
        }
        return self

    def level(self, kind: str, y: float) -> "Plot":
        return self.add(kind, [(self._x.low, y), (self._x.high, y)])

    def band(self, xs: Sequence[float], lows: Sequence[float], highs: Sequence[float]) -> "Plot":
        outline = [*zip(xs, lows, strict=True), *reversed([*zip(xs, highs, strict=True)])]
        return self.add("band", outline)

    def block(self, title: str, caption: str, tall: bool = False) -> Block:
        def axis(of: Axis) -> dict[str, Any]:
            return {"title": of.title, "ticks": [(of.place(at), text) for at, text in of.ticks]}

        return {
            "kind": "chart",
            "title": title,
            "caption": caption,
            "height": 170 if tall else 92,
            "x": axis(self._x),
            "y": axis(self._y),
            "layers": self._layers,
        }


def deviations(
    x: Axis,
    zs: Sequence[float],
    band: float,
    unit: str = "Standard errors from theory",
    spell: Callable[[float], str] = compact,
) -> Plot:
    """Distances from theory, as dots inside the band and crosses outside it."""
    plot = Plot(x, linear(unit, [*zs, -1.4 * band, 1.4 * band], spell))
    plot.band([x.low, x.high], [-band] * 2, [band] * 2).level("dashed", 0)
    plot.add("dots", [(i, z) for i, z in enumerate(zs) if abs(z) <= band])
    return plot.add("crosses", [(i, z) for i, z in enumerate(zs) if abs(z) > band])
