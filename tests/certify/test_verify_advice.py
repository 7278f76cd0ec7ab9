"""What verify says when a file's habits, and not its generator, may be at fault."""

import json
import re
import shlex
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import certify
from certify.jobs.verify import periods
from rng import sorted_stretches as search
from rng.outcomes.design import Design
from rng.shape import Shape
from tests.seeds import unguessed_rng

pytestmark = pytest.mark.slow

KENO = {"range": "1..80", "no_replacement": True}


@pytest.fixture
def verify(tmp_path):
    numbers = count()

    def run(content, **flags):
        path = tmp_path / "in"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        out = tmp_path / f"out{next(numbers)}"
        return certify.verify(path, **flags, out=out, report=False)

    return run


def lottery(draws, size=80, balls=5, seed=9):
    return np.random.default_rng(seed).random((draws, size)).argsort(axis=1)[:, :balls] + 1


def plain(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def csv(rows, name="draw", keys=None):
    head = ",".join([name, *(f"b{n + 1}" for n in range(rows.shape[1]))])
    pairs = zip(keys or range(1001, 1001 + len(rows)), rows, strict=True)
    return "\n".join([head, *(",".join(map(str, [key, *row])) for key, row in pairs)]) + "\n"


def weeks(number, form="%Y-%m-%d"):
    return [f"{date(2001, 1, 6) + timedelta(weeks=week):{form}}" for week in range(number)]


def part_sorted(start, stop, **shape):
    rows = lottery(1000, **shape)
    rows[start:stop].sort()
    return rows


def stretches(rows, shape):
    found = search.sorted_stretches(Design(shape, len(rows)), lambda at, n: rows[at : at + n])
    return [(each.start, each.stop) for each in found]


def conditions(message):
    """The conditions of each part that the message names."""
    parts = message[message.index("--where '") :].split("; then ")
    return [[shlex.split(each)[0] for each in re.findall("'[^']*'", part)] for part in parts]


@pytest.mark.parametrize(
    ("start", "stop", "flags"),
    [
        (0, 200, [["draw<1201"], ["draw>=1201"]]),
        (500, 506, [["draw<1501"], ["draw>=1501", "draw<1507"], ["draw>=1507"]]),
        (600, 1000, [["draw<1601"], ["draw>=1601"]]),
    ],
)
def test_a_sorted_stretch_is_named_with_its_lines_and_its_flags(verify, start, stop, flags):
    words = (
        rf"draws {start + 1} to {stop:,} \(lines {start + 2} to {stop + 1:,}\) are stored sorted"
    )
    with pytest.raises(certify.InputError, match=words) as error:
        verify(csv(part_sorted(start, stop)), **KENO)
    assert conditions(str(error.value)) == flags


def test_the_flags_hold_for_a_file_with_its_newest_draw_first(verify):
    text = csv(part_sorted(0, 200)[::-1], "date", weeks(1000)[::-1])
    with pytest.raises(certify.InputError, match="draws 801 to 1,000") as error:
        verify(text, **KENO)
    assert conditions(str(error.value)) == [[f"date{s}{weeks(201)[-1]}"] for s in ("<", ">=")]


def test_a_sorted_stretch_is_found_before_a_bonus_ball_and_with_no_columns(verify):
    rows = lottery(1000, balls=6)
    rows[300:400, :5].sort()
    with pytest.raises(certify.InputError, match=r"301 to 400 .* first 5 values.*Split the file"):
        verify(plain(rows), **KENO)


def test_a_file_that_is_mostly_sorted_is_tested_and_says_which_part(verify):
    results = verify(csv(part_sorted(0, 800)), **KENO, order_by="draw").results
    (note,) = [each for each in results.data_sets[0].notes if "stored sorted" in each]
    assert note.startswith("Only draws 1 to 800 (lines 2 to 801)")
    assert (results.verdict, conditions(note)) == ("inconclusive", [["draw<1801"], ["draw>=1801"]])


def test_each_part_of_a_sorted_file_can_be_tested_with_the_flags(verify):
    text = csv(part_sorted(400, 600))
    with pytest.raises(certify.InputError) as error:
        verify(text, **KENO)
    jobs = [verify(text, **KENO, where=where).results for where in conditions(str(error.value))]
    assert [(job.verdict, job.data_sets[0].count) for job in jobs] == [
        ("inconclusive", draws) for draws in (400, 200, 400)
    ]


@pytest.mark.parametrize("block", [35, 500, 1 << 22])
def test_stretches_are_followed_across_blocks_and_in_both_directions(monkeypatch, block):
    monkeypatch.setattr(search, "BLOCK_VALUES", block)
    rows = part_sorted(100, 300)
    rows[900:] = np.sort(rows[900:])[:, ::-1]
    rows[[99, 150, 300, 899]] = [2, 1, 5, 3, 4]
    assert stretches(rows, Shape(80, 5, 1)) == [(100, 300), (900, 1000)]


@pytest.mark.parametrize("shape", [Shape(2, 2), Shape(6, 3), Shape(10, 4), Shape(2**40, 2)])
def test_chance_runs_are_left_alone_and_long_ones_are_not(shape):
    rows = np.random.default_rng(10).integers(shape.size, size=(300_000, shape.per_draw))
    assert stretches(rows, shape) == []
    rows[5000:6000].sort()
    ((start, stop),) = stretches(rows, shape)
    assert (start, stop) == pytest.approx((5000, 6000), abs=20)


@pytest.mark.parametrize("flaw", ["scattered", "stuck draw", "stuck value", "unshuffled"])
def test_a_flawed_generator_is_not_taken_for_a_habit(verify, flaw):
    rows, flags = lottery(3000), KENO
    if flaw == "scattered":
        chosen = np.random.default_rng(11).random(3000) < 0.3
        rows[chosen] = np.sort(rows[chosen])
    elif flaw == "stuck draw":
        rows[100:300] = [3, 14, 15, 62, 65]
    elif flaw == "stuck value":
        rows, flags = np.random.default_rng(12).integers(1, 81, (3000, 5)), {"range": "1..80"}
        rows[100:300] = rows[100:300, :1]
    else:
        rows, flags = lottery(3000, 8, 8), KENO | {"range": "1..8"}
        rows[100:300].sort()
    assert verify(plain(rows), **flags).results.verdict == "fail"


def test_a_stored_job_with_a_sorted_stretch_still_replays(verify, monkeypatch, tmp_path):
    with monkeypatch.context() as earlier:
        earlier.setattr(periods, "sorted_stretches", lambda design, read: [])
        job = verify(csv(part_sorted(0, 300)), **KENO)
    replay = certify.replay(job.folder, inputs=[tmp_path / "in"])
    assert (replay.verdicts, replay.differences) == (["fail"], [])


def two_eras(widened):
    narrow, wide = lottery(400, 59), lottery(600, 69, seed=13)
    wide[[0, -1]] = [[69, 1, 2, 3, 4], [5, 6, 7, 8, 69]]
    return np.vstack([narrow, wide] if widened else [wide, narrow])


def range_change(job):
    return next(each.message for each in job.results.findings if each.kind == "range-change")


@pytest.mark.parametrize(("widened", "cut"), [(True, 400), (False, 600)])
@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d %b %Y"])
def test_a_change_of_range_names_the_flags_with_the_files_own_date(verify, widened, cut, form):
    days = weeks(1000, form)
    text = csv(two_eras(widened), "date", days)
    job = verify(text, range="1..69", no_replacement=True, order_by="date")
    assert conditions(range_change(job)) == [[f"date<{days[cut]}"], [f"date>={days[cut]}"]]


def test_each_period_can_be_tested_with_the_flags(verify):
    text, flags = csv(two_eras(True), "date", weeks(1000)), {"no_replacement": True}
    parts = conditions(range_change(verify(text, range="1..69", order_by="date", **flags)))
    for where, top, draws in zip(parts, (59, 69), (400, 600), strict=True):
        results = verify(text, range=(1, top), where=where, **flags).results
        assert (results.verdict, results.data_sets[0].count) == ("inconclusive", draws)


def test_draws_of_one_day_stay_with_the_wider_range():
    day = ["1", "2", "2", "3"].__getitem__
    assert conditions(periods.where_flags("d", day, [periods.PeriodStart(2, True)])) == [
        ["d<2"],
        ["d>=2"],
    ]
    assert conditions(periods.where_flags("d", day, [periods.PeriodStart(2, False)])) == [
        ["d<=2"],
        ["d>2"],
    ]


def test_without_keys_a_change_of_range_says_how_to_get_them(verify):
    flags = {"range": "1..69", "no_replacement": True}
    assert "again with --order-by" in range_change(verify(csv(two_eras(True)), **flags))
    assert "Split the file" in range_change(verify(plain(two_eras(True)), **flags))


@pytest.mark.parametrize(
    ("dtype", "top", "flags"),
    [
        ("u1", 15, "--bits 8 --range 0..15"),
        ("u1", 36, "--bits 8 --range 0..36"),
        ("<u2", 255, "--bits 16 --range 0..255"),
        ("<u2", 2**15 - 1, "--bits 16 --range 0..32767"),
        (">u2", 4095, "--bits 16 --endian big --range 0..4095"),
        ("<u4", 2**31 - 1, "--bits 32 --range 0..2147483647"),
        (">u4", 2**24 - 1, "--bits 32 --endian big --range 0..16777215"),
        ("<u8", 2**32 - 1, "--bits 64 --range 0..4294967295"),
        ("<u8", 2**48 - 1, "--bits 64 --range 0..281474976710655"),
    ],
)
def test_narrow_values_get_a_hint_that_works(cli, tmp_path, dtype, top, flags):
    unguessed_rng(14).integers(top + 1, size=4000).astype(dtype).tofile(tmp_path / "in")
    first = cli("verify", "in", "--no-report")
    assert first.returncode == 1
    assert f"pass {flags}." in first.stdout.replace("with the game's range. The file fits ", "")
    assert cli("verify", "in", "--no-report", *flags.split()).returncode == 3


def test_a_bit_that_is_stuck_in_the_middle_gets_no_hint(verify):
    words = np.random.default_rng(15).integers(2**32, size=4000) & ~(1 << 13)
    findings = verify(words.astype("<u4").tobytes()).results.findings
    assert findings[0].kind == "stuck-bit"
    assert not any("--bits" in finding.message for finding in findings)


ONE_DRAW = [89 if line in (31, 141) else line + 200 for line in range(1, 151)]


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        (
            plain([value] for value in ONE_DRAW),
            {"range": "1..400", "no_replacement": True},
            "In draw 1, 89 is on lines 31 and 141.",
        ),
        ("1 2 3\n4 9 4\n5 6 7\n", KENO, "In draw 2, 4 is on line 2, in positions 1 and 3."),
        (
            "1 2 2 3\n7 7 1 7\n4 1 5 6\n",
            {"range": "1..9", "decks": 2},
            "In draw 2, 7 is on line 2, in positions 1, 2 and 4.",
        ),
        ("Ah Kd 2c\n9s Qh Qh\n", {"decks": 1}, "In draw 2, Qh is on line 2, in positions 2 and 3."),
        ("1\n2\n1\n3\n2\n", {"range": "1..3", "weights": [1, 1, 0]}, "In draw 4, 3 is on line 4."),
        (
            f"5 1 9\n{2**70} 3 {2**70}\n",
            {"range": (1, 2**80), "no_replacement": True},
            f"In draw 2, {2**70} is on line 2, in positions 1 and 3.",
        ),
        (
            bytes([1, 9, 3, 5, 2, 5]),
            KENO | {"format": "binary", "bits": 8, "per_draw": 3},
            "In draw 2, 5 is in positions 1 and 3.",
        ),
    ],
    ids=["one draw", "row", "decks", "cards", "weight", "wide", "binary"],
)
def test_an_impossible_draw_names_its_value_and_lines(verify, text, flags, words):
    finding = verify(text, **flags).results.findings[0]
    assert finding.kind == "impossible-draw"
    assert finding.message.endswith(words)


@pytest.mark.parametrize("values", [2, 743, 744])
def test_draws_of_one_are_not_taken_for_shuffles(verify, values):
    text = plain(unguessed_rng(16).integers(3, size=(values, 1)))
    results = verify(text, range="0..2", per_draw=1, no_replacement=True).results
    assert (results.data_sets[0].count, results.data_sets[0].per_draw) == (values, 1)
    assert results.verdict == "inconclusive"


def test_a_stored_job_that_took_them_for_shuffles_is_replayed_as_it_was(verify, tmp_path):
    job = verify(plain(lottery(200, 3, 3).reshape(-1, 1)), range="1..3", no_replacement=True)
    stored = json.loads(Path(job.folder, "results.json").read_text())
    stored["plan"]["data"][0]["per_draw"], stored["versions"]["certify"] = 1, "0.2.0"
    Path(job.folder, "results.json").write_text(json.dumps(stored))
    Path(job.folder, "plan.json").write_text(json.dumps(stored["plan"]))
    assert certify.replay(job.folder, inputs=[tmp_path / "in"]).differences == []
