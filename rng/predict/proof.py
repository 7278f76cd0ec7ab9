"""What a method of prediction returns when it succeeds, and how that is stored and told."""

import math
from dataclasses import dataclass

import numpy as np

from rng.battery import Flaw, Tally
from rng.predict.known import KnownGenerator

FAR_BEYOND_CHANCE = math.log(1e-18)
"""A weaker showing is no proof, however many readings of the data were tried."""


@dataclass(frozen=True)
class Proof:
    method: str
    """What was found, as a sentence without its full stop."""
    fitted: int
    """The method saw only so many leading values."""
    predicted: int
    """It then got so many later ones right, and none wrong."""
    what: str
    """What it predicted. With `only_a_relation`, a sentence on how that held."""
    log_chance: float
    """Of doing so by luck, allowing for the search."""
    generator: KnownGenerator | None = None
    only_a_relation: bool = False
    length: int = 0
    """Of a linear recurrence."""

    def in_words(self) -> str:
        if self.only_a_relation:
            return (
                f"{self.method}. That sum was chosen on the first {self.fitted:,} values. "
                f"{self.what}. This shows a relation: we did not predict single values."
            )
        return (
            f"{self.method}. Fitted on the first {self.fitted:,} values, it predicted the next "
            f"{self.predicted:,} {self.what}: {self.predicted:,} hits and no miss."
        )


def tally_of(test: str, proof: Proof, size: int = 0, shuffled: bool = False) -> Tally:
    """`size` is that of the outcomes' range."""
    texts = {f"{test} says": proof.in_words()}
    if generator := proof.generator:
        texts[f"{test} says"] = f"{generator.in_words(size, shuffled)} {proof.in_words()}"
        texts[f"{test} names"] = generator.name
    stored = {key: np.frombuffer(text.encode(), np.uint8) for key, text in texts.items()}
    return {test: np.array([proof.fitted, proof.predicted, proof.log_chance]), **stored}


def flaw_in(total: Tally, test: str, kind: str, position: int | None = None) -> Flaw:
    name = total[f"{test} names"].tobytes().decode() if f"{test} names" in total else None
    return Flaw(kind, total[f"{test} says"].tobytes().decode(), position, name)
