"""What the openings of a program's runs show of its seed."""

import math
from collections import defaultdict
from collections.abc import Sequence

from certify.verdict import Part
from reports.faults import FAULTS
from reports.programs import Collection, Start
from reports.results import Finding

WEAK_SEED = "weak-seed"
_MISSED = 0.05


def seeding_part(record: Collection) -> Part:
    name, starts = record.part_name, record.starts
    words = _weakness(starts) if starts else None
    action = FAULTS[WEAK_SEED].remedy.format("the output")
    facts = [Finding(kind=WEAK_SEED, part=name, message=words, action=action)] if words else []
    gap = "How the program is seeded. It was started only once: collect it with --restarts."
    if starts:
        pool = math.comb(len(starts), 2) / -math.log(_MISSED)
        gap = (
            "A seed from a clock finer than a second, or from a pool of over about "
            f"{max(1, pool):,.0f} seeds. {len(starts):,} runs could miss those. A repeated seed "
            "would also be hidden by a field that changes at random from row to row for another "
            "reason, such as a latency. UUIDs, counters and times hide nothing."
        )
    return Part(
        name,
        [],
        lambda rejected: [],
        facts,
        vendors_generator=bool(facts),
        kind="restarts",
        not_covered=[] if facts else [gap],
    )


def _weakness(starts: Sequence[Start]) -> str | None:
    by_opening = defaultdict[str, list[Start]](list)
    for start in starts:
        by_opening[start.opening].append(start)
    if not (alike := [group for group in by_opening.values() if len(group) > 1]):
        return None

    def in_one_second(group: Sequence[Start]) -> bool:
        """A run takes its seed between its start and its first output."""
        latest = max(int(each.started.timestamp()) for each in group)
        return latest <= min(int(each.first_output.timestamp()) for each in group)

    runs, seconds = len(starts), set[int]()
    for start in starts:
        seconds.update(
            range(int(start.started.timestamp()), int(start.first_output.timestamp()) + 1)
        )
    if len(by_opening) == 1:
        cause = "fixed, or comes from the clock" if in_one_second(starts) else "fixed"
        return (
            f"All {runs:,} runs of the program began with the same output, so its seed is {cause}."
        )
    repeats = f"Of {runs:,} runs of the program, only {len(by_opening):,} began differently."
    if all(map(in_one_second, alike)) and len(by_opening) <= len(seconds):
        return f"{repeats} Runs in the same second were alike, so its seed comes from the clock."
    pool = math.comb(runs, 2) / sum(math.comb(len(group), 2) for group in alike)
    pool = max(pool, len(by_opening))
    clock = ", or a clock" if all(map(in_one_second, alike)) else ""
    return f"{repeats} So its seed comes from a small pool, of roughly {pool:,.0f}{clock}."
