"""What the results document shows of a data set, besides its tests."""

import math
from collections.abc import Sequence

import numpy as np

from certify.jobs.examine import Examined
from certify.jobs.job import band_of
from reports.data_sets import DataSetResult, HeatMap, NistResult, NistRow
from reports.tables import Frequencies
from reports.wording import printable
from rng import raw
from rng.arrays import Array
from rng.battery import Tally
from rng.counted import CountsBattery
from rng.outcomes import OutcomeBattery
from rng.outcomes.counts import segment_scores
from rng.outcomes.positions import table_classes
from rng.outcomes.sequence import pair_table

_MOST_BARS = 100
_MOST_SQUARES = 54
_STANDS_OUT = 4.5
"""Standard errors."""


def data_set_result(examined: Examined, level: float) -> DataSetResult:
    sample, form, totals = examined.sample, examined.sample.form, examined.totals
    result = DataSetResult(
        **dict(sample.reading), digest=examined.digest.hex(), band=band_of(level)
    )
    if isinstance(form, CountsBattery):
        return result.model_copy(update={"frequencies": _frequencies(form, totals[0], result.band)})
    if isinstance(form, OutcomeBattery):
        extras = {
            "frequencies": _frequencies(form, totals[0], result.band),
            "by_position": _heat_map(form, totals[0]),
            "by_predecessor": _pair_map(form, totals[0]),
            "over_time": segment_scores(form.design, totals[0]).round(2).tolist(),
        }
        if unsorted := int(totals[0].get("unsorted", 0)):
            rows = totals[0]["first unsorted"].tolist()
            places = [
                f"line {n:,}" if (n := sample.line_of(row)) else f"draw {row + 1:,}" for row in rows
            ]
            note = f"Draws that were not sorted ({unsorted:,}): {', '.join(places)}"
            notes = [*result.notes, note + (" and more." if unsorted > len(rows) else ".")]
            result = result.model_copy(update={"notes": notes})
        return result.model_copy(update=extras)
    batteries = [battery for battery, _ in sample.batteries]
    return result.model_copy(
        update={
            "ent": raw.ent_figures(batteries, totals),
            "nist": _nist(examined),
            "frequencies": _ones(examined, result.band),
        }
    )


def _span_labels(battery: OutcomeBattery, of_cell: Array) -> list[str]:
    firsts = np.unique(of_cell, return_index=True)[1].tolist()
    labels = [battery.labels.value(battery.design.edges[cell]) for cell in firsts]
    if battery.labels.spelt_out:
        return labels
    return [f"{float(label):.2g}" if len(label) > 7 else label for label in labels]


def _frequencies(battery: OutcomeBattery, total: Tally, band: float) -> Frequencies:
    design = battery.design
    cells = len(design.chances)
    of_cell = np.arange(cells) // math.ceil(cells / _MOST_BARS)
    chances = np.bincount(of_cell, design.chances)
    expected = design.count * design.counted * chances
    margin = band * np.sqrt(expected * (1 - chances).clip(0) / design.inflation)
    title = "value" if cells <= _MOST_BARS and not design.shift else "value, in bins"
    if design.whole_shoe:
        title += ", in the first half of each shuffle"
    return Frequencies(
        title=title,
        labels=_span_labels(battery, of_cell),
        observed=np.bincount(of_cell, total["counts"]).astype(int).tolist(),
        expected=expected.tolist(),
        low=(expected - margin).tolist(),
        high=(expected + margin).tolist(),
    )


def _heat_map(battery: OutcomeBattery, total: Tally) -> HeatMap | None:
    design, table = battery.design, total.get("by position")
    if table is None or design.count < 20:
        return None
    classes = table_classes(design)
    rows, columns = (np.arange(0, n, math.ceil(n / _MOST_SQUARES)) for n in table.shape)
    counts = np.add.reduceat(np.add.reduceat(table, rows), columns, axis=1)
    heights = np.diff(rows, append=len(table))[:, None]
    chances = np.add.reduceat(classes.chances, columns)
    expected = design.count * heights * chances
    variance = expected * (1 - chances) * (1 + (heights - 1) * design.correlation)
    labels = _span_labels(battery, classes.of_cell)
    return HeatMap(
        row_labels=[str(row + 1) for row in rows.tolist()],
        column_labels=[labels[column] for column in columns.tolist()],
        z=((counts - expected) / np.sqrt(variance)).round(2).tolist(),
    )


def _pair_map(battery: OutcomeBattery, total: Tally) -> HeatMap | None:
    if "tuples of 2" not in total:
        return None
    classes, counts, expected = pair_table(battery.design, total)
    starts = np.arange(0, len(classes), math.ceil(len(classes) / _MOST_SQUARES))
    counts, expected = (
        np.add.reduceat(np.add.reduceat(each, starts), starts, axis=1)
        for each in (counts, expected)
    )
    z = (counts - expected) / np.sqrt(expected.clip(1))
    if abs(z).max() < _STANDS_OUT:
        return None
    every = _span_labels(battery, classes.of_cell)
    labels = [every[start] for start in starts.tolist()]
    return HeatMap(row_labels=labels, column_labels=labels, z=z.round(2).tolist())


def _ones(examined: Examined, band: float) -> Frequencies | None:
    """From the test of each bit."""
    battery, total = examined.sample.batteries[0][0], examined.totals[0]
    tests = [] if examined.sample.nist_only else battery.results(total)
    ones = [int(t.statistic) for t in tests if t.id == "bit-frequency" and t.statistic is not None]
    half = examined.sample.reading.count / 2
    if not ones:
        return None
    return Frequencies(
        title="bit of the word, by its count of ones",
        labels=list(map(str, range(len(ones)))),
        observed=ones,
        expected=[half] * len(ones),
        low=[half - band * math.sqrt(half / 2)] * len(ones),
        high=[half + band * math.sqrt(half / 2)] * len(ones),
    )


def _nist(examined: Examined) -> NistResult | None:
    if not examined.sample.nist_only:
        return None
    batteries = [battery for battery, _ in examined.sample.batteries]
    sequences = raw.nist_sequences(batteries, examined.totals)
    rows = raw.nist_summary(batteries, examined.totals)
    if sequences is None or rows is None:
        return None
    names, p_values = sequences
    return NistResult(
        names=names,
        p_values=np.where(np.isnan(p_values), np.array(None), p_values).tolist(),
        summary=[NistRow.model_validate(vars(row)) for row in rows],
    )


def sts_reports(examined: Sequence[Examined]) -> dict[str, bytes]:
    """For `--battery nist`: each data set's summary in STS's own layout, by file name."""
    reports = {}
    for number, each in enumerate(examined, 1):
        rows = raw.nist_summary([battery for battery, _ in each.sample.batteries], each.totals)
        name = f"finalAnalysisReport-{number}" if len(examined) > 1 else "finalAnalysisReport"
        if rows and each.sample.nist_only:
            reports[f"{name}.txt"] = raw.sts_report(rows, printable(each.sample.name)).encode()
    return reports
