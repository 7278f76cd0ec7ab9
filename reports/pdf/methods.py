"""What each test does, in a regulator's words."""

from reports.pdf.audit_methods import AUDIT_METHODS
from reports.pdf.raw_methods import RAW_METHODS

METHODS = {
    "chi-square": "Compares how often each outcome came up with its exact probability. Outcomes "
    "too rare to count alone are pooled.",
    "too-even": "The other tail of the chi-square: counts that match theory more closely than "
    "chance allows, as a counter's would. It is left out where rounds share a shoe.",
    "rtp": "Compares a bet's mean net win with its exact distribution, in both directions. The "
    "tail is exact, from a saddlepoint or a safe bound, never a normal curve.",
    "hit-count": "Compares how often one result of a bet came up with the exact binomial, so that "
    "a rare prize cannot hide in an average.",
    "runs": "Counts streaks of wins and of other results, given how many rounds won (Wald and "
    "Wolfowitz). In a shoe game, each round is compared with a round of the next shoe.",
    "runs-up-down": "Counts how often the results turn from rising to falling or back, allowing "
    "for ties.",
    "value-frequency": "Takes the single value whose count is least likely, by the exact binomial.",
    "low-bits": "A large range is counted in bins. This counts its lowest eight bits as well.",
    "middle-bits": "Counts each group of eight bits between a large range's lowest and highest.",
    "float-resolution": "Counts repeated floats, which show a source with too few values.",
    "drift": "Compares the values' frequencies in up to 16 successive parts of the data.",
    "trend": "Looks for a steady rise or fall of the values from the start of the data to its end.",
    "serial-correlation": "Takes the strongest correlation between values up to 16 places apart, "
    "or at the same position of successive draws.",
    "serial-pairs": "Compares how often each pair of successive values came up with its chance.",
    "serial-triples": "The same, for three successive values.",
    "serial-lags": "Takes the strongest correlation between values up to 8,192 places apart.",
    "serial-matches": "When a value comes again, counts how often the next 64 values are the same "
    "as last time. Any rule that ties a value to an earlier one raises that count.",
    "serial-positions": "Where two draws have the same card in one position, counts how often the "
    "draws after them agree in each position.",
    "serial-waits": "Compares the waits for each value with their exact chances, however rare the "
    "value is. It finds a prize that is evenly spaced, clustered or held back.",
    "serial-repeats": "Takes the longest stretch that repeats an earlier one, where one value is "
    "nearly every draw.",
    "serial-spread": "Cuts the data into windows of many lengths, and counts those in which "
    "values, repeats or changes stray from their mean. It finds errors that cancel over all.",
    "serial-windows": "Takes the least likely of those windows, to find a short rigged stretch.",
    "linear-relation": "Seeks a sum of small multiples of nearby values, each as a fraction of its "
    "range, that is always a whole number. It is fitted on 33 rows, and judged on the later ones.",
    "stream-pairs": "Compares each two columns, in one data set or in two, in the same row and up "
    "to 4,096 rows apart. Their ranges may differ.",
    "stream-matches": "Where two rows agree in some columns, counts how often they agree in "
    "another. It finds a column that follows from several others.",
    "stream-relation": "Seeks a whole-number relation among the values of different data sets.",
    "stream-repeats": "Takes the longest run of values that repeats one in a data set of another "
    "shape.",
    "stream-coverage": "Not a test. It marks columns or data sets that were never compared.",
    "gaps": "Compares the waits between low values with their geometric distribution.",
    "poker": "Counts how many different values there are in each group of five.",
    "coupon-collector": "Counts how long it takes, time after time, until every value has come up.",
    "repeats-within-draw": "Counts the draws that hold a value twice, where values are replaced.",
    "overlaps": "Counts the values that each draw shares with the one before.",
    "duplicates": "Counts repeats of whole draws anywhere in the data. Draws too short for that to "
    "mean anything are compared in runs of several.",
    "repeated-stretches": "Takes the longest stretch that repeats an earlier one, in the same data "
    "set or in another of the report.",
    "position-frequency": "Compares the values' frequencies between the positions of a draw.",
    "card-by-position": "Compares how often each card lands in each position of the shuffle.",
    "position-cells": "Takes the single value and position whose count is least likely.",
    "position-trend": "Looks for values that rise or fall with their position in the draw.",
    "interplay-correlation": "Takes the strongest correlation between two positions of a draw, "
    "beyond what drawing without replacement brings.",
    "position-pairs": "Where two draws have the same card in one position, counts how often they "
    "agree in each other position.",
    "adjacent-cards": "Compares how often each card follows each other card.",
    "fixed-points": "Counts the cards that a shuffle leaves where they began.",
    "cycles": "Counts the cycles into which each shuffle falls, as a permutation.",
    "linear-complexity": "Seeks a linear recurrence, of up to 50,000 terms, in each bit position. "
    "It fails only by predicting later bits without a miss. Finding none is no proof of strength.",
    "lcg-recovery": "Tries to recover the modulus, multiplier and increment of a linear "
    "congruential generator. It fails only by predicting later values without a miss.",
    "lagged-recurrence": "Seeks two earlier values whose sum or difference gives each next one. It "
    "fails only by predicting later values without a miss.",
}


def describe(test: str) -> str:
    return (AUDIT_METHODS | RAW_METHODS | METHODS).get(
        test, "From a later version, whose manual describes it."
    )
