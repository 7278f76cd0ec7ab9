"""The spread between parts of the file, in the tests of bytes, pairs, gaps and weights.

Those tests score each part of a block while they have its counts. This judges their scores.
"""

from rng.battery import Flaw, Tally
from rng.raw.parts import spread_flaw
from rng.raw.whole.frequencies import BYTE_FREQUENCY, BYTE_PAIRS
from rng.raw.whole.record import LEAST_BITS_FOR_SPREAD, WordTest
from rng.raw.whole.succession import HAMMING_WEIGHTS, WORD_GAPS
from rng.raw.words import Words
from rng.stats.result import Result
from rng.stats.spread import judge_spread

_SCORED = {test.id: test for test in (BYTE_PAIRS, WORD_GAPS, HAMMING_WEIGHTS, BYTE_FREQUENCY)}


def _judge(words: Words, total: Tally) -> list[Result]:
    """One result for each test whose parts were scored. See `judge_spread`."""
    return [judge_spread(total[f"{test} spread"]).result(WORD_SPREAD.id, test) for test in _SCORED]


def word_spread_flaw(total: Tally, rejected: Result) -> Flaw:
    test = _SCORED[rejected.about or ""]
    return spread_flaw(judge_spread(total[f"{test.id} spread"]), test.id, test.symptom)


WORD_SPREAD = WordTest(
    id="word-spread",
    version=2,
    description="Repeats the tests of bytes, pairs, gaps and weights on each part of the file, "
    "and checks that the parts vary as much as chance makes them, and no more.",
    source="Our own design, on Fisher's sum (Statistical Methods for Research Workers, 1932)",
    least_data="2 MiB",
    symptom="The parts of the file vary too much or too little",
    least_bits=lambda words: LEAST_BITS_FOR_SPREAD,
    tally=lambda block: {},
    judge=_judge,
)
