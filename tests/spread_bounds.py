"""Checks the bounds on one part's p-value by simulation: `python -m tests.spread_bounds`.

Each row gives how often a bound fell under a level, divided by that level: first for large
statistics, and then for small ones. Sound bounds keep every ratio under 1, but for chance.
"""

import numpy as np

from rng.raw import NistParameters
from rng.raw.bits import cut
from rng.raw.diehard import play, spacing
from rng.raw.diehard.battery import TESTS as DIEHARD
from rng.raw.nist import linearity, streaks
from rng.raw.nist.battery import TESTS as NIST
from rng.raw.nist.sequence import BitSequence
from rng.raw.parts import good_by_part, pearson_by_part, squared_deviates
from rng.raw.ranks import rank_chances
from rng.raw.whole import frequencies, succession
from rng.stats.spread import p_value_bounds

LEVELS = np.array([0.9, 0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-5])
BY_ID = {test.id: test for test in NIST}


def counted(source, parts):
    """Counts drawn straight from their laws, at the thinnest sizes and at the usual ones."""
    for tosses in (99, 100, 1000, 10**6):
        heads = source.binomial(tosses, 0.5, parts)
        yield f"{tosses} coins", squared_deviates(heads, tosses / 2, tosses / 4)
    for length, size in ((100, 20), (100, 50), (100, 100), (1000, 20), (1000, 128)):
        excess = 2 * source.binomial(size, 0.5, (parts, length // size)) - size
        score, given = BY_ID["nist-block-frequency"].score, NistParameters(length, size)
        yield f"blocks of {size} in {length}", score((excess**2).sum(axis=1) / size, given)
    laws = [
        ("longest run", streaks.longest_run_chances(128), (16, 30, 125)),
        ("longest run", streaks.longest_run_chances(6272), (49,)),
        ("longest run", streaks.longest_run_chances(10**6), (75, 100)),
        ("overlapping", streaks.match_chances(9), (15, 30, 96, 968)),
        ("overlapping 14", streaks.match_chances(14), (200, 968)),
        ("rank", rank_chances(32, 32, 3), (38, 976)),
        ("rank 32x32", rank_chances(32, 32, 4), (200,)),
        ("rank 6x8", rank_chances(6, 8, 3), (2000,)),
        ("complexity", linearity.COMPLEXITY_CHANCES, (200, 500, 2000)),
        ("birthdays", spacing.REPEAT_CHANCES, (100,)),
        ("throws", play.throw_chances(), (1480,)),
        ("squeeze", play.squeeze_chances(), (1040,)),
        ("gaps", succession.GAP_CHANCES, (4096,)),
        ("bytes", np.full(256, 1 / 256), (1300, 16384)),
    ]
    for name, chances, totals in laws:
        for total in totals:
            counts = source.multinomial(total, chances, 6 * parts // max(6, len(chances)))
            yield f"{name}, {total}", pearson_by_part(counts, chances)


def sequences(source, count):
    """The NIST statistics that have no such law, on whole sequences."""
    patterns = ["serial", "approximate-entropy"]
    walks = ["random-excursions", "random-excursions-variant"]
    for given, share, tests in [
        (NistParameters(128, 20, 2, 2, 1, 2), 1, [*patterns, "cumulative-sums"]),
        (NistParameters(128, 20, 2, 2, 1, 4), 1, ["serial"]),
        (NistParameters(1024, 20, 2, 2, 4, 7), 1, [*patterns, "dft"]),
        (NistParameters(8192, 20, 2, 2, 7, 10), 2, [*patterns, "non-overlapping-template"]),
        (NistParameters(8000, 20, 9, 2, 1, 2), 4, ["non-overlapping-template", "dft"]),
        (NistParameters(100_000), 1, walks),
        (NistParameters(387_840), 5, ["universal"]),
        (NistParameters(), 20, [*patterns, *walks, "non-overlapping-template", "universal"]),
    ]:
        length, figures = given.sequence_length, {f"nist-{test}": [] for test in tests}
        for _ in range(count // share):
            data = np.frombuffer(source.bytes(length // 8), np.uint8)
            sequence = BitSequence(cut(data, 0, length), length, given)
            for test, own in figures.items():
                own.append(BY_ID[test].measure(sequence)[2])
        for test, own in figures.items():
            yield f"{test}, {length}", BY_ID[test].score(np.array(own), given)


def stretches(source, count):
    """Diehard's parts, and those of the tests over every word."""
    rows, (weights, pairs, gaps) = {test: [] for test in DIEHARD}, ([], [], [])
    for _ in range(count):
        integers = source.integers(2**32, size=1 << 20, dtype=np.uint32)
        for test in DIEHARD:
            rows[test].append(test.by_part(integers))
        weights.append(succession.count_weights(integers.view(np.uint8), 8))
        pairs.append(frequencies.count_pairs(integers.view(np.uint8)))
        gaps.append(succession.count_gaps(integers.view(np.uint8), 8))
    for test, counts in rows.items():
        yield from ((test.id, scores) for scores in test.score(np.vstack(counts)))
    tuples, chances = np.vstack(weights), succession.weight_classes(8)[1]
    yield "7 weights", good_by_part(tuples, chances)
    yield "2 weights", good_by_part(tuples.sum(axis=(3, 4, 5, 6, 7)), chances)
    yield "byte pairs", good_by_part(np.vstack(pairs), np.full(256, 1 / 256))
    yield "word gaps", pearson_by_part(np.vstack(gaps), succession.GAP_CHANCES)


def under_levels(scores):
    """The parts with a score, and for each tail how many bounds are at or under each level."""
    bounds = [bound[np.isfinite(bound)] for bound in p_value_bounds(scores)]
    return len(bounds[0]), np.array([np.sort(b).searchsorted(LEVELS, "right") for b in bounds])


def main():
    source = np.random.default_rng(1)
    print(f"{'levels':48}", LEVELS)
    for cases in (counted(source, 500_000), sequences(source, 40_000), stretches(source, 60)):
        for name, scores in cases:
            parts, counts = under_levels(scores)
            ratios = (" ".join(f"{x:4.2f}" for x in row) for row in counts / LEVELS / max(1, parts))
            print(f"{name:40}{parts:8}", *ratios, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
