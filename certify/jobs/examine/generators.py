"""What page one says of the generators behind outcomes: which are ruled out, and which are not."""

from collections import Counter
from collections.abc import Iterator, Sequence

from certify.jobs.examine.sample import Sample
from certify.jobs.examine.seeds import predictor_of
from certify.verdict import Part
from reports.wording import named
from rng.predict.outcomes import MODULAR_SUMS, SCALED_BITS, OutcomePredictor
from rng.predict.seeds import SEED_SEARCH, SeedsToTry

_RULED_OUT = (
    "Java's Random, Perl's rand, the GNU C library's rand(), C++'s default_random_engine and "
    "mt19937 with uniform_int_distribution, Python's random() and Node's Math.random()"
)
_HIDDEN = (
    "Generators whose scaling hides their bits, such as Python's randint and shuffle, NumPy's, "
    "Ruby's, PHP's and Java's SplittableRandom. Only a seed can show those."
)
_SEARCHES = {MODULAR_SUMS.id, SCALED_BITS.id, SEED_SEARCH.id}


def rules_out(predictor: OutcomePredictor) -> bool:
    """Whether every generator that we list is found in so much data of this shape. A narrow range
    shows too little of each call, and in a wide one a program drops and redraws too many."""
    shape, size = predictor.shape, predictor.shape.size
    if predictor.shuffled:
        is_deck = shape.per_draw == shape.pool == size and size in range(32, 101, 2)
        return is_deck and predictor.count >= 42_000
    least = 100_000 if size >= 32 else 300_000
    return 6 <= size <= 1024 and predictor.count * shape.per_draw >= least


def generator_limits(
    samples: Sequence[Sample], parts: Sequence[Part], tried: Sequence[SeedsToTry]
) -> Iterator[str]:
    """Nothing is said of a data set whose generator was found."""
    sharing, searched = Counter(each.source for each in samples), list[SeedsToTry]()
    cleared, others, unsearched = list[str](), list[str](), list[str]()
    for sample, part, seeds in zip(samples, parts, tried, strict=True):
        own = {test.id: test.log_p for test in part.tests if test.id in _SEARCHES}
        if any(own.values()) or not (found := predictor_of(sample)):
            continue
        is_column = sample.source and sharing[sample.source] > 1
        (cleared if rules_out(found[0]) and not is_column else others).append(sample.name)
        searched += [seeds] if SEED_SEARCH.id in own else []
        unsearched += [] if SEED_SEARCH.id in own else [sample.name]
    if cleared:
        scope = f" for {named(cleared)}" if samples[1:] else ""
        yield (
            f"Generators that we did not rule out. We ruled out these{scope}: {_RULED_OUT}. That "
            "holds if the data shows every call that the program made, and any deck began in a "
            "usual order."
        )
    if others:
        yield (
            f"Which generator gave {named(others) if samples[1:] else 'the outcomes'}. We found "
            "none, but can rule out none in data of this shape and length."
        )
    if searched:
        least = min(searched, key=lambda each: each.far_back)
        but = f" None was tried for {named(unsearched)}." if unsearched else ""
        yield (
            f"{_HIDDEN} We tried {least.in_words()}. That works only if the data starts where the "
            f"program did and shows every call, which a hand from a shuffled deck does not.{but}"
        )
    elif unsearched:
        yield f"{_HIDDEN} No seed was tried."
