"""The self-test's cases of batches."""

from functools import partial

from certify.jobs.selftest.cases.case import Defect, Honest, both, long, pass_needs
from certify.jobs.selftest.trials import Batch
from games.registry import GAMES


def honest() -> list[Honest]:
    cut = Batch(("blackjack",), {"seats": 3, "cut_card": 312})
    return [
        Honest("seven tables and the generator", Batch(tuple(GAMES), sampled=True), 5000, False),
        long("seven tables", Batch(tuple(GAMES))),
        *both("blackjack, 3 seats and a cut card", cut, 5000),
    ]


def defects() -> list[Defect]:
    def case(name: str, trial: Batch, *findings: str) -> Defect:
        wrong = ("rtp-mismatch", "frequency-mismatch", "impossible-draw")
        return Defect(name, trial, findings or wrong, 100, 10 * pass_needs(trial))

    # Both tables need the same rounds in a shoe, since the runs tests pair shoe with shoe.
    baccarat = partial(Batch, ("baccarat",), {"rounds_per_shoe": 30})
    blackjack = partial(Batch, ("blackjack",), {"rounds_per_shoe": 8})
    takes, declared = {"dealer_blackjack_takes": "original"}, {"declared.banker.rtp": "99.1%"}
    return [
        case("baccarat: Banker never draws on 6", baccarat({"banker_draws.6": []})),
        case("baccarat: 4 decks, not 8", baccarat({"decks": 4})),
        case("baccarat: a wrong declared RTP", Batch(("baccarat",), declared), "declared-mismatch"),
        case("baccarat: a tie pays 5", Batch(("baccarat",), {"pays.tie": 5}), "rtp-below-minimum"),
        case("blackjack: stands on soft 17", blackjack({"hit_soft_17": False})),
        case("blackjack: 6 decks, not 8", blackjack({"decks": 6})),
        case("blackjack: doubles are handed back", blackjack(takes)),
        case("roulette: a byte modulo 37", Batch(("roulette",), generator="modulo")),
        case("Sic Bo: dice never repeat", Batch(("sic-bo",), generator="no-repeats")),
        case("Three Card Poker: Sattolo", Batch(("three-card-poker",), generator="sattolo")),
        case("Stud: swaps with any card", Batch(("caribbean-stud",), generator="naive-shuffle")),
    ]
