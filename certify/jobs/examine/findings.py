"""From a data set's tallies to its part in the verdict."""

from collections.abc import Iterable
from dataclasses import replace

from certify.jobs.examine import Examined
from certify.jobs.examine.plugin_tests import PluginBattery
from certify.verdict import Part
from reports.results import Finding
from rng import raw
from rng.battery import Flaw
from rng.stats.result import Result

_LOOKED_FOR_IN_DRAWS = frozenset({"impossible-draw", "missing-value", "range-change"})
_LOOKED_FOR_IN_COUNTS = frozenset({"missing-value"})
_LONG_REPEAT = 100


def part_of(examined: Examined) -> Part:
    sample = examined.sample
    batteries = [
        (battery, total, battery.results(total))
        for (battery, _), total in zip(sample.batteries, examined.totals, strict=True)
    ]
    tests = [test for *_, results in batteries for test in results]
    compared = examined.compared

    def located(flaws: Iterable[Flaw]) -> list[Finding]:
        findings = []
        for flaw in sample.advise(list(flaws)):
            row = flaw.position - 1 if flaw.position else None
            key = None if row is None else sample.key_of(row)
            findings.append(
                Finding(
                    kind=flaw.kind,
                    message=flaw.message
                    + (f" Draw {flaw.position:,} is that of {key}." if key else ""),
                    part=sample.name,
                    position=flaw.position,
                    generator=flaw.generator,
                    line=None if row is None else sample.line_of(row),
                )
            )
        return findings

    def explain(rejected: list[Result]) -> list[Finding]:
        failed = set(map(id, rejected))
        flaws: list[Flaw] = []
        of_positions: list[Flaw] = []
        of_plugins: list[Flaw] = []  # we cannot tell what these follow from, so all are kept
        for battery, total, results in batteries:
            if own := [test for test in results if id(test) in failed]:
                kept = of_plugins if isinstance(battery, PluginBattery) else flaws
                kept += battery.explain(total, own)
            if battery is sample.form:
                flaws += (of_positions := _strongest(compared.columns, failed))
        if sample.reading.kind == "draws":
            flaws = _predictable_once(_dependence_once(flaws))
        repeats = [each for each in examined.stretches if id(each[0]) in failed]
        stretch, repeat = min(repeats, key=lambda each: each[0].log_p or 0, default=(None, None))
        # That values depend on each other is worth saying only if nothing says how. A short repeat
        # is more often a sign of dependence than its cause.
        found = [repeat] if repeat else []
        long = [*found] if stretch and (stretch.statistic or 0) >= _LONG_REPEAT else []
        if named := [flaw for flaw in flaws if flaw.kind != "dependence"] + long:
            flaws = [flaw for flaw in named if flaw not in found]
            # A relation that fits no generator may lie among the positions of a draw.
            if not long and any(f.kind == "predictable" and not f.generator for f in named):
                flaws += [flaw for flaw in of_positions if flaw not in flaws]
        elif len(rejected) < 4:
            flaws = [] if found else flaws
        counted = next((flaw for flaw in flaws if found and flaw.kind == found[0].kind), None)
        if counted:
            flaws.remove(counted)
            found = [replace(found[0], message=f"{found[0].message} {counted.message}")]
        return located([*flaws, *found, *_strongest(compared.others, failed), *of_plugins])

    looked_for = _LOOKED_FOR_IN_COUNTS if sample.reading.counts_only else _LOOKED_FOR_IN_DRAWS
    limits = [*raw.not_covered([battery for battery, *_ in batteries])]
    limits += [*sample.not_covered, *compared.not_covered]
    return Part(
        sample.name,
        [*tests, *(test for test, _ in examined.stretches), *compared.tests],
        explain,
        located(flaw for battery, total, _ in batteries for flaw in battery.facts(total)),
        looked_for if sample.reading.kind == "draws" else frozenset(),
        sample.shortfalls,
        vendors_generator=sample.reading.file is not None,
        kind=sample.reading.kind,
        not_covered=limits if sample.reading.file else [],
        counts_only=sample.reading.counts_only,
    )


def _strongest(outcomes: list[tuple[Result, Flaw]], failed: set[int]) -> list[Flaw]:
    """The flaw behind the strongest of these tests that rejected, if any did."""
    rejected = [each for each in outcomes if id(each[0]) in failed]
    return [flaw for _, flaw in sorted(rejected, key=lambda each: each[0].log_p or 0)[:1]]


def _predictable_once(flaws: list[Flaw]) -> list[Flaw]:
    """The first proof that names the generator, or else the first."""
    proofs = [flaw for flaw in flaws if flaw.kind == "predictable"]
    best = max(proofs, key=lambda flaw: flaw.generator is not None, default=None)
    return [flaw for flaw in flaws if flaw is best or flaw not in proofs]


def _dependence_once(flaws: list[Flaw]) -> list[Flaw]:
    """The accounts come from the most general to the most exact, so the last one is kept."""
    accounts = [flaw for flaw in flaws if flaw.kind == "dependence"]
    return [*(flaw for flaw in flaws if flaw.kind != "dependence"), *accounts[-1:]]
