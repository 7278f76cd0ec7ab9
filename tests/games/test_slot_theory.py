"""A slot's theory and engine, against the reference games and a plain evaluator."""

import json
import math
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

from certify.jobs.run.blocks import deal_rounds
from games.loading import build_table, read_table, shipped_table
from games.registry import compile_table
from games.slots.estimate import needs_estimate
from rng.shape import Shape
from rng.stream import open_stream
from tests import slot_dealer as dealer
from tests import slot_logs
from tests.reference import ROOT
from tests.slot_games import MECHANICS, random_game

pytestmark = pytest.mark.slow

REFERENCE = ROOT.parent / "shared/reference/slots"
QUICK = ("twenty-lines", "doubling-wild", "expanding-symbol", "expanding-wild", "ways")
GAMES = [(seed, each) for each in MECHANICS for seed in range(2)]


def model_of(game, **settings):
    return compile_table(build_table({"name": "random", **game}, "random", settings))


def below_of(stream):
    """As docs/stream.md says: Lemire's method on words of 16 bits, or of 32 for a wide range."""
    words = (w for _ in iter(int, 1) for w in stream.draws(Shape(1 << 16), 4096).ravel().tolist())

    def below(bound):
        size = 1 << (16 if bound <= 1 << 16 else 32)
        while True:
            word = next(words) + (next(words) << 16 if size > 1 << 16 else 0)
            value, rest = divmod(word * bound, size)
            if rest >= size % bound:
                return value

    return below


def wins_of(model, rounds):
    chunks = deal_rounds(model.make_engine({}), open_stream("aes-256-ctr", "s", "t", 0), rounds)
    return np.concatenate([chunk.wins for chunk in chunks])


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference games are kept elsewhere")
@pytest.mark.parametrize("name", [*QUICK, "weighted-stepper", "cascade", "anywhere"])
def test_a_reference_game_has_its_published_figures(name):
    known = json.loads((REFERENCE / "figures.json").read_text())[name]
    law = compile_table(read_table(REFERENCE / f"{name}.toml")).own_wins.law
    assert (law.is_fraction, law.rtp) == (True, Fraction(known["rtp_fraction"]))
    assert law.sd == pytest.approx(known["sd"], rel=1e-12)
    assert float(100 * law.hit_rate) == pytest.approx(known["hit_pct"], rel=1e-12)


@pytest.mark.parametrize(("seed", "mechanics"), GAMES, ids=str)
def test_theory_agrees_with_brute_force(seed, mechanics):
    game = random_game(seed, *mechanics)
    model, plain = model_of(game, estimate_rounds=400_000), dealer.brute_force(game)
    law, sd = model.own_wins.law, math.sqrt(plain["variance"])
    if needs_estimate(model.table):
        for name, truth in (("rtp", plain["rtp"]), ("sd", sd), ("hit_rate", plain["hit_rate"])):
            low, high = law.estimate.intervals[name]
            assert low <= (truth or 0) <= high
        return
    if law.is_fraction and isinstance(plain["rtp"], Fraction):
        assert law.rtp == plain["rtp"]
    assert (float(law.rtp), law.sd) == pytest.approx((float(plain["rtp"]), sd), rel=1e-8)
    assert law.hit_rate == (plain["hit_rate"] or 0)
    wins = law.credits / dealer.stake(game)
    moments = float(plain["rtp"]), float(plain["variance"] + plain["rtp"] ** 2)
    assert (law.chances @ wins, law.chances @ wins**2) == pytest.approx(moments, rel=1e-6)
    sheet = model.own_wins.par_sheet(law)
    shares = sum(each["base"] + each["features"] for each in sheet["shares"])
    assert shares == pytest.approx(float(plain["rtp"]), rel=1e-7)


@pytest.mark.parametrize(("seed", "mechanics"), GAMES, ids=str)
def test_the_engine_plays_the_plain_dealers_rounds(seed, mechanics):
    game = random_game(seed, *mechanics)
    below = below_of(open_stream("aes-256-ctr", "s", "t", 0))
    assert wins_of(model_of(game), 500).tolist() == [
        dealer.play_round(game, below) for _ in range(500)
    ]


@pytest.mark.parametrize("mechanics", MECHANICS, ids=str)
def test_the_engines_wins_have_theorys_distribution(mechanics):
    model = model_of(random_game(0, *mechanics), estimate_rounds=400_000)
    law = model.own_wins.law
    rounds = 4000 if law.estimate else 200_000
    expected, seen = rounds * law.chances, Counter(wins_of(model, rounds).tolist())
    counts, thick = np.array([seen[each] for each in law.credits.tolist()]), expected >= 20
    counts, expected = (np.append(e[thick], rounds - e[thick].sum()) for e in (counts, expected))
    assert law.estimate or set(seen) <= set(law.credits.tolist())
    assert stats.chisquare(counts[expected > 1e-6], expected[expected > 1e-6]).pvalue > 1e-4


@pytest.mark.parametrize("name", ["slot", "ways-slot", "cascade-slot"])
def test_a_shipped_slot_plays_the_plain_dealers_rounds(name):
    game, below = slot_logs.shipped(name), below_of(open_stream("aes-256-ctr", "s", "t", 0))
    ours = wins_of(compile_table(shipped_table(name)), 3000).tolist()
    assert ours == [dealer.play_round(game, below) for _ in range(3000)]


def test_how_the_rounds_are_asked_for_changes_none_of_them():
    model, stream = compile_table(shipped_table("slot")), open_stream("aes-256-ctr", "s", "t", 0)
    engine = model.make_engine({})
    cut = np.concatenate([engine(stream, rounds).wins for rounds in [1, 2, 3, 5, 40] * 200])
    assert cut.tolist() == wins_of(model, len(cut)).tolist()


def test_the_shipped_line_slot_returns_what_one_line_and_its_scatters_give():
    game = slot_logs.shipped("slot")
    cycle, one_line = math.prod(map(len, game["reels"])), {**game, "lines": [[0] * 5], "rows": 1}
    spin = further = Fraction(0)
    for line in product(*(Counter(strip).items() for strip in game["reels"])):
        wins = dealer.line_wins(one_line, [[symbol] for symbol, _ in line], None)
        spin += Fraction(sum(paid for paid, _ in wins) * math.prod(n for _, n in line), cycle)
    (star,) = game["scatters"]
    stars = [
        Counter((strip * 2)[stop : stop + 3].count("star") for stop in range(len(strip))).items()
        for strip in game["reels"]
    ]
    for shown in product(*stars):
        count, chance = sum(n for n, _ in shown), Fraction(math.prod(n for _, n in shown), cycle)
        spin += chance * dealer.by_count(star["pays"], count)
        further += chance * dealer.by_count(star["free_spins"], count)
    law = compile_table(shipped_table("slot")).own_wins.law
    assert law.rtp == spin + further * 2 * spin / (1 - further)
    assert law.other_rtps == {"with the feature bought": 10 * 2 * spin / (1 - further) / 18}
    assert f"{float(100 - 100 * law.rtp):.4f}" == "5.9116"


def test_a_count_that_was_kept_under_another_cap_is_not_short_of_lines():
    game = {
        "game": "slot",
        "rows": 2,
        "cost": 2,
        "pays_by": "lines",
        "lines": [[0, 0], [1, 1]],
        "reels": [["A", "B", "B"]] * 2,
        "weights": [[1, 2, 3]] * 2,
        "pays": {"A": {"2": 4}},
    }
    # One line alone costs 1 credit, so it is shown only under a cap that is a whole number.
    laws = [model_of(game, max_win=cap).own_wins.law for cap in ("2.5", 3)]
    assert [law.rtp for law in laws] == [Fraction(4 * (1 * 1 + 3 * 3), 2 * 36)] * 2
