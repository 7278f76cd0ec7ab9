"""Columns and data sets that depend on each other, a range for each column, and rare prizes."""

import json

import numpy as np
import pytest

import certify
from certify.jobs import verify as verifying
from certify.jobs.examine import dependence
from certify.jobs.selftest import tampering
from certify.jobs.selftest.trials import DrawsFile, judged_trial
from rng.shape import Shape
from tests.batteries import honest_draws
from tests.seeds import unguessed_rng

pytestmark = pytest.mark.slow

REELS, RANGES = [63, 71, 87], "0..62,1..71,0..86"


def write(path, rows, header=""):
    np.savetxt(path, rows, "%d", ",", header=header, comments="")
    return path


def reels(folder, locked=False):
    floats = unguessed_rng(51).random((5000, 3))
    if locked:
        floats[:, 2] = floats[:, 0]
    return write(folder / "reels.csv", (floats * REELS).astype(int) + np.array([0, 1, 0]), "a,b,c")


def submission(folder, *sets):
    tables = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in s.items()) for s in sets)
    (folder / "sent.toml").write_text("".join(f"[[data]]\n{table}" for table in tables))
    return folder / "sent.toml"


@pytest.fixture
def verify(tmp_path, monkeypatch):
    """Gives the results, and keeps what the job's parts say that they do not cover."""
    part_of = verifying.part_of

    def spied(examined):
        part = part_of(examined)
        run.not_covered += part.not_covered
        return part

    def run(files, **flags):
        run.not_covered, run.out = [], tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        return certify.verify(files, out=run.out, report=False, **flags).results

    monkeypatch.setattr(verifying, "part_of", spied)
    return run


def test_reels_that_share_a_number_fail_by_name_and_replay(verify, tmp_path):
    results = verify(path := reels(tmp_path, locked=True), range=RANGES)
    assert [part.verdict for part in results.parts] == ["fail", "inconclusive", "fail"]
    assert {finding.kind for finding in results.findings} == {"dependence"}
    assert results.findings[0].message.startswith("a and c depend on each other")
    assert certify.replay(verify.out, inputs=[path]).differences == []


def test_a_range_for_each_column_is_a_data_set_for_each(verify, tmp_path):
    path, spans = reels(tmp_path), RANGES.split(",")
    each = (
        {"file": path.name, "columns": [c], "range": r} for c, r in zip("abc", spans, strict=True)
    )
    apart = verify(submission(tmp_path, *each))
    assert (apart.verdict, apart.findings) == ("inconclusive", [])
    assert verify(path, range=[(0, 62), "1..71", (0, 86)]).digest == apart.digest
    listed = verify(submission(tmp_path, {"file": path.name, "name": "Slot", "range": spans}))
    assert (listed.digest, listed.data_sets[1].name) == (apart.digest, "Slot: b")


def test_the_flag_may_be_repeated_in_a_dry_run(cli):
    done = cli("verify", "--dry-run", "--range=0..62", "--range=0..1999")
    assert (done.returncode, "That is 2,000,000 rows" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"columns": ["a", "b", "c"]}, f"as in --range {RANGES}"),
        ({"range": "0..62,1..71", "columns": ["a", "b", "c"]}, "2 ranges, but the rows hold 3"),
        ({"range": "0..62,1..70,0..86"}, r"line \d+: 71 is outside --range 1..70.* under b"),
        ({"range": "0..62,1..71,0..85"}, r"line \d+: 86 is outside --range 0..85"),
        ({"range": RANGES, "no_replacement": True}, "Write a submission file"),
        ({"range": RANGES, "per_draw": 2}, "Leave out --per-draw"),
        ({"range": "0..62,"}, "write LO..HI"),
    ],
)
def test_ranges_that_do_not_fit_are_asked_about(verify, tmp_path, flags, words):
    with pytest.raises(certify.InputError, match=words):
        verify(reels(tmp_path), **flags)


def test_a_column_that_lacks_a_declared_value_fails(verify, tmp_path):
    (finding,) = verify(reels(tmp_path), range="0..63,1..71,0..86").findings
    assert (finding.kind, finding.part[-3:]) == ("missing-value", ": a")


def test_a_column_declared_twice_is_refused_and_one_left_out_is_named(verify, tmp_path):
    one = {"file": reels(tmp_path).name, "range": "0..62", "columns": ["a"]}
    with pytest.raises(certify.InputError, match="both read a of"):
        verify(submission(tmp_path, one, one | {"columns": ["1"]}))
    verify(submission(tmp_path, one, one | {"columns": ["c"], "range": "0..86"}))
    assert any(each.endswith("were not tested: b.") for each in verify.not_covered)


def test_a_bonus_ball_from_the_same_drum_is_not_compared_and_the_report_says_so(verify, tmp_path):
    write(tmp_path / "lotto.csv", honest_draws(np.random.default_rng(52), Shape(9, 7, 1), 4000))
    drum = {"file": "lotto.csv", "range": "0..8"}
    main = drum | {"positions": "1..6", "no_replacement": True}
    results = verify(submission(tmp_path, main, drum | {"positions": "7"}))
    assert results.findings == []
    assert [test.status for test in results.tests if test.id == "stream-coverage"] == [
        "not-run"
    ] * 2
    assert any("may share a shoe" in each for each in verify.not_covered)


def test_data_sets_beyond_a_group_are_said_not_to_be_compared(verify, tmp_path, monkeypatch):
    monkeypatch.setattr(dependence, "MOST_COLUMNS", 2)
    results = verify(reels(tmp_path, locked=True), range=RANGES)
    assert sum(test.id == "stream-coverage" for test in results.tests) == 3
    assert any("only within 2 groups" in each for each in verify.not_covered)


def test_one_stream_cut_into_rows_of_two_lengths_is_found_in_a_sample(
    verify, tmp_path, monkeypatch
):
    monkeypatch.setattr(dependence, "_MOST_ROWS", 1600)
    floats = np.random.default_rng(53).random(9000)
    dice = (floats * 6).astype(int)
    dice[:1000] = np.random.default_rng(54).integers(6, size=1000)
    write(tmp_path / "dice", dice.reshape(-1, 3))
    write(tmp_path / "wheel", (floats * 37).astype(int))
    sets = {"file": "dice", "range": "0..5"}, {"file": "wheel", "range": "0..36"}
    assert "(value by value)" in verify(submission(tmp_path, *sets)).findings[0].message
    assert any("only 1,600 of 3,000 rows" in each for each in verify.not_covered)


def test_a_repeat_is_found_across_shapes_and_honest_twins_are_clean(verify, tmp_path):
    random = np.random.default_rng(55)
    long, short = (honest_draws(random, Shape(1000, k, 1), 50) for k in (60, 20))
    paths = [write(tmp_path / "long", long), write(tmp_path / "short", short)]
    assert verify(paths, range="0..999", no_replacement=True).findings == []
    short[7] = long[30, :20]
    write(paths[1], short)
    (finding,) = verify(paths, range="0..999", no_replacement=True).findings
    assert (finding.kind, finding.line) == ("repeated-block", 8)
    assert finding.message == f"Values 141-160 repeat 1,801-1,820 of {paths[0]} exactly."


def test_a_batchs_own_samples_are_not_compared_with_each_other(tmp_path):
    job = certify.run(
        games=["roulette", "sic-bo"], rounds=2000, seed="s", out=tmp_path, report=False
    )
    subjects = {test.subject for test in job.results.tests if test.id.startswith("stream-")}
    assert subjects == {"range of 6, 3 a draw: its columns"}


@pytest.mark.parametrize(("weights", "asked"), [((1, 999), "1,000,000"), ((9999, 1), "10,000,000")])
def test_a_rare_prize_needs_only_its_thousand_hits(weights, asked):
    (item,) = certify.verify([], dry_run=True, range="0..1", weights=weights).items
    assert item.facts[0][1].startswith(f"{asked} values")
    assert not any(item.tests.values())


@pytest.mark.parametrize(
    ("tamper", "verdict"),
    [
        (np.copy, "pass"),
        (tampering.prize_withheld, "fail"),
        (tampering.prize_halved, "fail"),
        (tampering.prize_evenly_spaced, "fail"),
        (tampering.looped, "fail"),
    ],
)
def test_a_rare_prize_passes_unless_it_is_rigged(tamper, verdict):
    trial = DrawsFile(Shape(2), weights=(1, 999), tamper=tamper)
    assert judged_trial(trial, "rare", 10**6).verdict == verdict
