import ctypes
import hashlib
import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

import certify
from certify.jobs.examine import collisions, stretches
from certify.scratch.files import Scratch
from rng.outcomes import OutcomeBattery
from rng.outcomes.design import Design
from rng.shape import Shape
from rng.stream import FLAWED, open_stream
from tests import dealers
from tests.batteries import honest_draws, total_of
from tests.reference import ROOT
from tests.seeds import unguessed_rng

pytestmark = pytest.mark.slow

SAMPLES = ROOT.parent / "shared" / "samples"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the public samples are absent")
WHEEL, PICK_3, DECK = Shape(37), Shape(10, 3), Shape(52, 52, 1)


@pytest.fixture
def verify(tmp_path):
    """Takes paths, bytes, or arrays of draws to write as text."""

    def run(*contents, **flags):
        paths = []
        for content in contents:
            paths.append(tmp_path / f"file{len(list(tmp_path.iterdir()))}")
            if isinstance(content, bytes):
                paths[-1].write_bytes(content)
            elif isinstance(content, np.ndarray):
                lines = (
                    " ".join(map(str, row)) for row in content.reshape(len(content), -1).tolist()
                )
                paths[-1].write_text("\n".join(lines))
            else:
                paths[-1] = content
        out = tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        return certify.verify(paths, **{"out": out, "report": False} | flags).results

    return run


def honest(shape, count, **design):
    return honest_draws(unguessed_rng(31), shape, count, **design).astype(np.int64)


def drawn(generator, shape, count):
    return open_stream(generator, "s", "t", 0).draws(shape, count)


def declared(shape):
    return {"range": (0, shape.size - 1), "decks": shape.copies}


def found(results):
    return results.verdict, [finding.kind for finding in results.findings]


def p_of(results, test):
    return next(each for each in results.tests if each.id == test)


@needs_samples
def test_real_spins(verify):
    short = verify(SAMPLES / "bitcasino-1", range="0..36")
    test = p_of(short, "chi-square")
    assert (round(test.statistic, 2), round(test.p_value, 2)) == (30.12, 0.74)
    assert found(short) == ("inconclusive", [])
    repeated = verify(SAMPLES / "betfair-live-1", range="0..36")
    test = p_of(repeated, "chi-square")
    assert (round(test.statistic, 2), round(test.p_value, 2)) == (27.68, 0.84)
    assert found(repeated) == ("fail", ["repeated-block"])
    assert "501-512 repeat 489-500" in repeated.findings[0].message


@needs_samples
def test_real_keno_is_not_too_even(verify):
    results = verify(
        SAMPLES / "keno_202010.csv", columns="boule*", range="1..70", no_replacement=True
    )
    assert (results.data_sets[0].count, round(p_of(results, "chi-square").p_value, 2)) == (
        130,
        0.86,
    )
    assert found(results) == ("inconclusive", [])


@needs_samples
def test_real_powerball_changed_its_range(verify):
    path = SAMPLES / "Lottery_Powerball_Winning_Numbers__Beginning_2010.csv"
    flags = {"columns": "Winning Numbers", "positions": "1..5", "order_by": "Draw Date"}
    flags |= {"range": "1..69", "no_replacement": True}
    results = verify(path, **flags)
    assert f"{p_of(results, 'chi-square').p_value:.0e}" == "9e-14"
    assert found(results) == ("fail", ["range-change"])
    assert "60-69" in results.findings[0].message
    header, *lines = path.read_text().splitlines()
    since = [line for line in lines if line[6:10] + line[:5] >= "201510/07"]
    later = verify("\n".join([header, *since]).encode(), **flags)
    assert (round(p_of(later, "chi-square").p_value, 2), later.verdict) == (0.16, "inconclusive")


def no_eights_or_nines_in_the_last_position():
    rows = honest(PICK_3, 3000)
    rows[:, 2] = honest(Shape(8), 3000).ravel()
    return rows


def draws_that_come_again():
    rows = honest_draws(np.random.default_rng(31), Shape(41, 5, 1), 300, unordered=True)
    rows[[207, 231, 260, 288, 295]] = rows[[200, 228, 255, 280, 290]]
    return rows


def test_a_link_between_two_positions_points_to_no_generator(verify):
    rows = honest(Shape(100, 5), 4000)
    rows[:, 3] = (rows[:, 1] + 7) % 100
    results = verify(rows, **declared(Shape(100, 5)))
    messages = {each.kind: each.message for each in results.findings}
    assert "position 2" in messages["dependence"]
    assert "congruential" not in messages["predictable"]


def a_fifth_value_that_is_the_sum_of_two():
    rows = honest(Shape(100, 5), 2000)
    rows[:, 4] = (rows[:, 0] + rows[:, 2]) % 100
    return rows


@pytest.mark.parametrize(
    ("rows", "shape", "kinds", "words"),
    [
        (
            lambda: drawn("poker-1999", DECK, 52_000),
            DECK,
            ["biased-shuffle", "repeated-block"],
            "51 in position 52",
        ),
        (lambda: drawn("off-by-one", PICK_3, 100), PICK_3, ["missing-value"], "9 never came up"),
        (no_eights_or_nines_in_the_last_position, PICK_3, ["missing-value"], "8-9 in position 3"),
        (draws_that_come_again, Shape(41, 5, 1), ["repeated-block"], "5 repeats of whole draws"),
        (
            a_fifth_value_that_is_the_sum_of_two,
            Shape(100, 5),
            ["predictable", "dependence"],
            "x[n] - x[n-2] - x[n-4]",
        ),
        (lambda: drawn("no-repeats", PICK_3, 100), PICK_3, ["no-repeats"], "No draw holds"),
        (
            lambda: drawn("modulo", WHEEL, 200_000),
            WHEEL,
            ["modulo-bias"],
            "0-33 come up 1.2% too often. They occur 7/6 as often as 34-36, "
            "as when a byte is taken modulo 37",
        ),
        (
            lambda: drawn("modulo", Shape(3 * 10**9), 9000),
            Shape(3 * 10**9),
            ["modulo-bias"],
            "twice",
        ),
        (lambda: drawn("sattolo", DECK, 2000), DECK, ["biased-shuffle"], "Sattolo"),
        (lambda: drawn("naive-shuffle", DECK, 30_000), DECK, ["biased-shuffle"], "with any card"),
        (
            lambda: np.arange(5000) % 37,
            WHEEL,
            ["too-even", "repeated-block"],
            "evenly",
        ),
        (lambda: np.array([[3, 9, 3]]), Shape(10, 3, 1), ["impossible-draw"], "Draw 1 holds"),
    ],
)
def test_each_failure_on_record_is_named(verify, rows, shape, kinds, words):
    results = verify(rows(), **declared(shape))
    assert found(results) == ("fail", kinds)
    assert words in results.findings[0].message


def test_one_permutation_can_fail_on_its_trend_but_never_pass(verify):
    # Mixed about as poorly as the draft lottery of 1970, whose rank correlation was -0.226.
    noise = np.random.default_rng(32).normal(size=366)
    tilted = (np.argsort(np.argsort(noise - np.linspace(0, n / 500, 366))) + 1 for n in range(999))
    ranks = next(each for each in tilted if np.corrcoef(each, range(366))[0, 1] <= -0.226)
    assert found(verify(ranks, range="1..366", no_replacement=True)) == ("fail", ["trend"])
    fair = honest(Shape(366, 366, 1), 1) + 1
    assert found(verify(fair, range="1..366", no_replacement=True)) == ("inconclusive", [])


@pytest.mark.parametrize(
    ("shape", "enough", "design"),
    [
        (WHEEL, 1_000_000, {}),
        (PICK_3, 333_334, {}),
        (Shape(41, 5, 1), 200_000, {"unordered": True}),
        (DECK, 52_000, {}),
        (Shape(3), 1_000_000, {"weights": (1, 10, 89)}),
    ],
)
def test_honest_data_passes_and_one_draw_less_is_inconclusive(verify, shape, enough, design):
    rows, flags = (
        honest(shape, enough, **design),
        declared(shape) | {"weights": design.get("weights")},
    )
    results = verify(rows, **flags, report=True)
    assert found(results) == ("pass", [])
    assert {c.id: c.status for c in results.clauses}["3.2.2"] == "met"
    assert results.data_sets[0].unordered == ("unordered" in design)
    assert verify(rows[:-1], **flags).shortfalls[0].endswith("which is 1 more.")


def test_a_range_read_off_the_data_never_passes(verify):
    results = verify(honest(Shape(9), 1_000_000))
    assert (results.verdict, "--range" in results.shortfalls[0]) == ("inconclusive", True)
    assert found(verify(honest(Shape(49, 6, 1), 2000))) == ("inconclusive", [])


def test_cards_and_floats_and_huge_numbers_need_no_special_care(verify):
    decks = "\n".join(" ".join(map(dealers.card_name, row)) for row in drawn("sattolo", DECK, 2000))
    assert found(verify(decks.encode())) == ("fail", ["biased-shuffle"])
    floats = "\n".join(f"{u:.6f}" for u in np.random.default_rng(33).random(1_000_000))
    assert found(verify(floats.encode())) == ("pass", [])
    wide = np.random.default_rng(34).bytes(25 * 5000)
    numbers = "\n".join(str(int.from_bytes(wide[at : at + 25])) for at in range(0, len(wide), 25))
    assert found(verify(numbers.encode(), range=(0, 2**200 - 1), report=True)) == (
        "inconclusive",
        [],
    )
    assert verify(numbers.encode(), range=(0, 2**200 + 2**197)).verdict == "fail"


@pytest.mark.parametrize("most_anchors", [1 << 22, 500])
def test_files_that_repeat_each_other_are_caught(verify, monkeypatch, most_anchors):
    monkeypatch.setattr(stretches, "_MOST_ANCHORS", most_anchors)
    rows = honest(WHEEL, 30_000)
    first, second = rows[:15_000], rows[15_000:].copy()
    second[4000:5000] = first[700:1700]
    second[[3999, 5000]] = (first[[699, 1700]] + 1) % 37
    results = verify(first, second, range="0..36")
    assert [part.verdict for part in results.parts] == ["inconclusive", "fail"]
    (finding,) = results.findings
    assert f"4,001-5,000 repeat 701-1,700 of {results.parts[0].name}" in finding.message
    assert (finding.position, finding.line) == (4001, 4001)
    assert p_of(results, "repeated-stretches").p_value == 1


def test_equal_fingerprints_are_counted_across_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(collisions, "_KEYS_PER_PART", 100)
    keys = np.random.default_rng(35).integers(900, size=3000).astype(np.uint64) * np.uint64(
        2**54 + 7
    )
    scratch = Scratch(str(tmp_path))
    pieces = [collisions.StoredKeys.of(np.sort(block), scratch) for block in np.split(keys, 5)]
    parts = list(map(collisions.count_collisions, collisions.parts_of(pieces)))
    assert len(parts) > 10
    equal = np.equal.outer(keys, keys)
    assert sum(parts).tolist() == [3000 - len(set(keys.tolist())), (equal.sum() - 3000) // 2]


def test_a_submission_gives_each_file_its_own_shape_and_checksum(cli, tmp_path):
    np.savetxt(tmp_path / "spins.txt", honest(WHEEL, 500), fmt="%d")
    np.savetxt(tmp_path / "lotto.csv", honest(Shape(49, 6, 1), 500) + 1, fmt="%d", delimiter=";")
    checksum = hashlib.md5((tmp_path / "spins.txt").read_bytes()).hexdigest()
    text = f"""
        [[data]]
        file = "spins.txt"
        range = "0..36"
        md5 = "{checksum.upper()}"
        [[data]]
        file = "lotto.csv"
        name = "Lotto"
        range = "1..49"
        no_replacement = true
    """
    (tmp_path / "sent.toml").write_text(text)
    done = cli("verify", "sent.toml", "--json")
    sets = json.loads(done.stdout)["data_sets"]
    assert [(s["name"], s["per_draw"], s["decks"]) for s in sets] == [
        ("spins.txt", 1, None),
        ("Lotto", 6, 1),
    ]
    assert done.returncode == 3
    (tmp_path / "sent.toml").write_text(text.replace(checksum.upper(), "0" * 32))
    done = cli("verify", "sent.toml", "--out", "refused")
    assert (done.returncode, checksum in done.stderr) == (2, True)
    assert not (tmp_path / "refused").exists()


def test_a_dry_run_says_how_it_would_go_and_writes_nothing(cli, tmp_path):
    np.savetxt(tmp_path / "spins.txt", honest(WHEEL, 300), fmt="%d")
    done = cli("verify", "spins.txt", "--range", "0..36", "--dry-run")
    assert (done.returncode, "300 values: 0..36" in done.stdout) == (0, True)
    assert "poker: needs 600 draws" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["spins.txt"]
    assert "12,000,000 bytes" in cli("verify", "--dry-run").stdout
    assert "52,000 shuffles" in cli("verify", "--dry-run", "--range=1..52", "--decks=1").stdout


def test_a_batch_plays_on_a_vendors_bytes_and_uses_none_twice(cli, tmp_path):
    import pyarrow.parquet as pq

    data = np.random.default_rng(36).bytes(400_000)
    (tmp_path / "raw.bin").write_bytes(data)
    flags = ["--game=roulette", "--game=sic-bo", "--source=raw.bin", "--no-report"]
    done = cli("run", *flags, "--out=played", "--json")
    rounds = json.loads(done.stdout)["tables"][0]["rounds"]
    assert (49_000 < rounds < 50_000, f"can feed {rounds:,} rounds" in done.stderr) == (True, True)

    def scaled(start, size):
        products = np.frombuffer(data[start:], "<u2").astype(int) * size
        return (products >> 16)[products % 65_536 >= 65_536 % size]

    def deals(game):
        return b"".join(
            pq.read_table(tmp_path / f"played/outcomes/game={game}")["deal"].to_pylist()
        )

    assert list(deals("roulette")) == scaled(0, 37)[:rounds].tolist()
    start = 2 * (rounds + rounds // 128 + 64)
    assert list(deals("sic-bo")) == (scaled(start, 6)[: 3 * rounds] + 1).tolist()
    for more in (["--rounds", rounds + 1], ["--seed=s"]):
        assert cli("run", *flags, *more).returncode == 2


def test_a_batch_tests_its_own_generator(tmp_path):
    results = certify.run(games=["roulette"], generator="modulo", seed="s", out=tmp_path).results
    assert ("range of 37", "modulo-bias") in [(f.part, f.kind) for f in results.findings]
    assert {c.status for c in results.clauses if c.id.startswith("3.")} == {"not-assessed"}


def raw(generator, size=12_000_000):
    return open_stream(generator, "s", "t", 0).read(size).tobytes()


@pytest.mark.parametrize("generator", ["aes-256-ctr", "chacha20", "pcg64dxsm"])
def test_twelve_megabytes_of_a_good_generator_pass_but_prove_no_strength(verify, generator):
    results = verify(raw(generator))
    assert found(results) == ("pass", [])
    assert {c.id: c.status for c in results.clauses}["3.3.1, 3.3.2"] == "not-assessed"


@pytest.mark.parametrize(
    ("generator", "flags"),
    [
        ("mt19937", {}),
        ("xorshift128+", {}),
        ("java", {}),
        ("minstd", {"range": "1..2147483646"}),
        ("glibc", {"range": "0..2147483647"}),
        ("msvc", {"bits": 16, "range": "0..32767"}),
    ],
)
def test_the_generators_that_other_batteries_miss_are_predicted(verify, generator, flags):
    results = verify(raw(generator, 1_000_000), **flags)
    assert "predictable" in found(results)[1]
    assert {c.id: c.status for c in results.clauses}["3.3.1, 3.3.2"] == "not-met"


def test_pythons_own_floats_are_predicted(verify):
    twister = random.Random(1)
    results = verify("\n".join(repr(twister.random()) for _ in range(45_000)).encode())
    assert (found(results), "MT19937" in results.findings[0].message) == (
        ("fail", ["predictable"]),
        True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs the GNU C library")
def test_the_c_librarys_own_output_is_predicted(verify):
    libc = ctypes.CDLL(None)
    libc.srandom(7)
    assert found(verify(np.array([libc.random() for _ in range(5000)]))) == (
        "fail",
        ["predictable"],
    )


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_nodes_own_dice_are_predicted(verify):
    script = (
        "console.log(Array.from({length: 45000}, () => 1 + Math.floor(6 * Math.random())).join())"
    )
    dice = subprocess.check_output(["node", "--random-seed=7", "-e", script])
    assert found(verify(dice, range="1..6")) == ("fail", ["predictable"])


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (bytes(200_000), "stuck-bit"),
        (np.arange(50_000, dtype="<u4").tobytes(), "predictable"),
        (raw("aes-256-ctr", 1001) * 200, "repeated-block"),
    ],
    ids=["zeros", "counter", "one block"],
)
def test_degenerate_bytes_get_a_named_failure(verify, data, kind):
    verdict, kinds = found(verify(data, report=True))
    assert (verdict, kind in kinds) == ("fail", True)


def test_a_kilobyte_is_inconclusive_and_says_what_each_test_needs(verify):
    results = verify(raw("aes-256-ctr", 1026), report=True)
    assert found(results) == ("inconclusive", [])
    assert all("need" in test.reason for test in results.tests if test.status == "not-run")
    assert any("2 bytes" in note for note in results.data_sets[0].notes)


def test_nist_alone_gives_sts_figures_for_text_and_packed_bits_alike(verify, tmp_path):
    data = raw("chacha20", 250_000)
    text = "".join(f"{byte:08b}" for byte in data).encode()
    packed = verify(data, battery="nist", out=tmp_path / "nist", report=True)
    written = verify(text, battery="nist")
    assert np.shape(packed.data_sets[0].nist.p_values) == (2, 188)
    assert (packed.digest, packed.data_sets[0].nist) == (written.digest, written.data_sets[0].nist)
    assert {test.id.partition("-")[0] for test in packed.tests} == {"nist"}
    assert "PROPORTION" in (tmp_path / "nist/finalAnalysisReport.txt").read_text()


def test_the_deep_battery_adds_to_the_standard_one_and_replays(verify, tmp_path):
    path = tmp_path / "words.bin"
    path.write_bytes(raw("chacha20", 1_100_000))
    standard, deep = verify(path), verify(path, battery="deep", out=tmp_path / "deep", report=True)
    p_values = {(test.id, test.subject): test.p_value for test in deep.tests}
    assert all(p_values.pop((test.id, test.subject)) == test.p_value for test in standard.tests)
    assert {test for test, _ in p_values} == {"deep-birthdays", "deep-collisions", "deep-repeats"}
    assert None not in p_values.values()
    assert deep.plan["battery"] == "deep"
    assert certify.replay(tmp_path / "deep", inputs=path).differences == []
    assert "deep-birthdays" in str(certify.verify(path, battery="deep", dry_run=True))
    with pytest.raises(certify.InputError, match="holds draws, but --battery deep is for raw bits"):
        verify(np.arange(100) % 6, range="0..5", battery="deep")


@pytest.mark.parametrize("generator", FLAWED)
def test_every_rejection_of_a_flawed_generator_is_explained(generator):
    for shape, count in ((WHEEL, 100_000), (PICK_3, 5000), (Shape(49, 6, 1), 5000), (DECK, 3000)):
        battery = OutcomeBattery(Design(shape, count))
        total = total_of(battery, drawn(generator, shape, count))
        rejected = [test for test in battery.results(total) if (test.log_p or 0) < -9]
        assert not rejected or battery.explain(total, rejected)[0].message.endswith(".")


def floats_as(form, values):
    return "\n".join(form.format(value) for value in values.tolist()).encode()


def test_coarse_floats_fail_but_single_precision_and_short_printing_do_not(verify):
    random = np.random.default_rng(37)
    coarse = floats_as("{!r}", random.integers(32_768, size=20_000) / 32_768)
    assert found(verify(coarse)) == ("fail", ["missing-value"])
    for form, values in (
        ("{!r}", random.random(200_000, np.float32)),
        ("{:.5g}", random.random(200_000)),
    ):
        assert found(verify(floats_as(form, values))) == ("inconclusive", [])


def test_a_layout_that_would_wrongly_fail_is_asked_about(verify):
    hands = "\n".join(" ".join(map(dealers.card_name, row)) for row in honest(Shape(52, 5), 2000))
    balls = honest(Shape(49, 7, 1), 500)
    balls[:, :6].sort(axis=1)
    for content, flags, words in (
        (hands.encode(), {}, "--decks N, or --with-replacement"),
        (balls, {"range": "0..48", "no_replacement": True}, "--positions 1..6"),
        (floats_as("{:.3g}", np.random.default_rng(38).random(2000)), {}, "3 significant digits"),
    ):
        with pytest.raises(certify.InputError, match=words):
            verify(content, **flags)
    assert found(verify(hands.encode(), with_replacement=True)) == ("inconclusive", [])
    assert found(verify(honest(Shape(6, 2), 25, unordered=True), range="0..5")) == (
        "inconclusive",
        [],
    )
    assert (
        verify(b"0,1\n1,0\n" * 9, range="0..1", no_replacement=True).data_sets[0].summary
        == "18 shuffles of 0..1"
    )


def test_neither_equal_weights_nor_playing_on_it_hides_a_predictable_generator(verify, tmp_path):
    twister = random.Random(2)
    dice = np.array([int(6 * twister.random()) for _ in range(45_000)])
    assert found(verify(dice, range="0..5", weights=[2] * 6)) == (
        "fail",
        ["predictable", "weak-seed"],
    )
    (tmp_path / "raw.bin").write_bytes(twister.randbytes(200_000))
    job = certify.run(games="roulette", source=tmp_path / "raw.bin", out=tmp_path / "played")
    assert found(job.results) == ("fail", ["predictable"])
