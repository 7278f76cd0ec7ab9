"""What the battery for draws leaves unchecked in a data set of some shape and size."""

from collections.abc import Iterator

from rng.outcomes import lags
from rng.outcomes.design import Design
from rng.outcomes.positions import MOST_POSITIONS
from rng.outcomes.waits import MOST_TRACKED


def not_covered(design: Design, floats: bool, related: bool) -> Iterator[str]:
    """Sentences for page one. They name no data set, so that each is printed once. `related`
    says whether the values are searched for whole-number relations."""
    if design.unordered:
        yield (
            "Sorted draws hide the order of drawing. Most tests of sequence read only their middle "
            "value, and they were not searched for a predictable generator."
        )
    elif design.weights:
        yield (
            "Weighted draws were not searched for a predictable generator. Prizes dealt from a "
            "large fixed pool could also go unseen."
        )
    if design.has_positions and design.shape.per_draw > MOST_POSITIONS:
        yield f"Only the first {MOST_POSITIONS} positions of a draw were tested one by one."
    matched = design.has_positions and not design.replaced
    if design.values > lags.MOST_READ or (matched and design.count > lags.draws_matched(design)):
        yield "Dependence between values that lie far apart was sought only at the start of a file."
    if related:
        yield "Whole-number relations among values were sought only at the start of a file."
    if floats:
        yield "Floats were counted by their leading digits only."
    elif design.shift or (design.weights and design.shape.size > MOST_TRACKED):
        yield "In a very large range, rigging that touches only a few values could go unseen."
