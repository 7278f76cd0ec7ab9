"""Each statistical test has one record, and everything else reads it."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pytest

import certify
from certify import catalogue
from certify.errors import InputError, JobError
from certify.profiles import load_profile
from certify.verdict import Part, judge
from rng.outcomes import counts
from rng.stats.result import Result
from tests.pdfs import text_of
from tests.reference import DATA, ROOT
from tests.seeds import unguessed_rng

pytestmark = pytest.mark.slow

WITH_ONE_MORE_FILE = """
import importlib.util, json, sys

# As if the file lay in rng/outcomes/. A copy of the package would compile every kernel again.
spec = importlib.util.find_spec("rng.outcomes")
spec.submodule_search_locations.append("added")
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])

import certify

certify.verify("loaded.txt", range="1..6", out="after")
replay = certify.replay("before", inputs="dice.txt")
selftest = certify.selftest(only="three dice", seeds=1, report=False).results
tails = [tail.test for tail in selftest.tails]
print(json.dumps({"differences": replay.differences, "notes": replay.notes, "tails": tails}))
"""


def write_dice(name, count=9000, seed=1, chances=None):
    np.savetxt(name, unguessed_rng(seed).choice(6, count, p=chances) + 1, "%d")


def test_a_new_test_is_one_file(cli, monkeypatch):
    write_dice("dice.txt")
    write_dice("loaded.txt", chances=[0.25, *[0.15] * 5])
    certify.verify("dice.txt", range="1..6", out="before")
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/methods.md").read_text(), re.S)
    Path("added").mkdir()
    Path("added/lowest.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    seen = json.loads(subprocess.check_output([sys.executable, "-c", WITH_ONE_MORE_FILE]))

    results = json.loads(Path("after/results.json").read_text())
    (row,) = [test for test in results["tests"] if test["id"] == "lowest-first"]
    ones = Path("loaded.txt").read_text().count("1")
    assert (row["status"], row["statistic"], row["method"]) == ("fail", ones, 5)
    assert results["method_version"] == 5
    assert "Counts the draws that start with the lowest value" in text_of("after/report.pdf")
    assert [c["id"] for c in results["clauses"] if "lowest-first" in c["evidence"]] == ["3.2.3"]
    assert any("The lowest-first test rejects" in each["message"] for each in results["findings"])
    assert "lowest-first" in seen["tails"]
    assert seen["differences"] == []
    assert "We have since added these tests: lowest-first." in seen["notes"]


def test_the_records_give_the_released_method_versions():
    assert catalogue.method_version() == 4
    stored = [json.loads(path.read_text()) for path in DATA.glob("stored/*/results.json")]
    released = {
        t["id"]: t["method"] for r in stored if r["method_version"] == 2 for t in r["tests"]
    }
    assert set(released.values()) == {1, 2}
    corrected = {test: 4 for test in released if test.startswith(("luck-by-", "refunded-groups"))}
    today = {test: catalogue.own_records()[test].version for test in released}
    assert today == released | corrected


def test_two_tests_cannot_share_an_id(monkeypatch):
    monkeypatch.setattr(counts, "TREND", replace(counts.TREND, id="drift"))
    with pytest.raises(ValueError, match="two different tests have the id drift"):
        catalogue.own_records.__wrapped__()


PREDICTION = "linear-complexity lcg-recovery lagged-recurrence word-prediction"
PREDICTION += " modular-sums scaled-bits seed-search"


@pytest.mark.parametrize(
    ("profile", "clause", "patterns", "but_not"),
    [
        (
            "gli-19",
            "3.2.3",
            "chi-square value-frequency low-bits middle-bits position-* card-by-position "
            "adjacent-cards fixed-points cycles repeats-within-draw",
            "",
        ),
        (
            "gli-19",
            "3.2.4",
            "runs* serial-* overlaps gaps poker drift trend too-even repeated-stretches duplicates "
            "interplay-correlation linear-relation stream-* nist-* diehard-* bit-frequency byte-* "
            "word-* hamming-weights",
            "word-prediction",
        ),
        ("gli-19", "3.3.1, 3.3.2", PREDICTION, ""),
        ("nigc", "547.14(b)", "*", PREDICTION),
        ("nigc", "547.14(c)", PREDICTION, ""),
        ("ukgc", "Live RTP", "rtp* running-rtp luck-by-* outcome-drift", ""),
    ],
)
def test_topics_select_the_tests_that_the_released_profiles_named(
    profile, clause, patterns, but_not
):
    def refutes(test):
        part = Part("a", [Result(test, 10, -50.0)], lambda rejected: [], kind="log")
        found = {each.id: each for each in judge([part], standard).clauses}[clause]
        return found.status == "not-met"

    standard = load_profile(profile)
    without_assumptions = [each.model_copy(update={"assumes": ()}) for each in standard.clauses]
    standard = standard.model_copy(update={"clauses": without_assumptions})
    released = [test for test, each in catalogue.own_records().items() if each.version <= 2]
    named = {test for test in released if any(fnmatchcase(test, p) for p in patterns.split())}
    assert set(filter(refutes, released)) == named - set(but_not.split())


def test_results_without_descriptions_get_todays_and_their_report_still_replays(
    tmp_path, monkeypatch
):
    pdf = certify.report(DATA / "stored/verify-1", out=tmp_path)
    assert "Counts the values that each draw shares" in text_of(pdf)
    records = catalogue.own_records()
    monkeypatch.setitem(records, "overlaps", replace(records["overlaps"], description="Other."))
    replay = certify.replay(pdf, inputs=DATA / "stored/verify-1.txt")
    assert replay.differences == []
    assert any("byte for byte" in line for line in replay.checked)


def test_a_changed_description_is_a_difference(cli):
    write_dice("dice.txt")
    certify.verify("dice.txt", range="1..6", out="out", report=False)
    path = Path("out/results.json")
    path.write_text(path.read_text().replace("Counts the values that each draw", "Proves that"))
    (difference,) = certify.replay("out", inputs="dice.txt").differences
    assert "description" in difference


def test_commands_that_run_no_test_load_none(cli):
    certify.run(games="roulette", rounds=100, out="out", report=False)
    for words in (["--help"], ["theory", "roulette"], ["report", "out"]):
        command = [sys.executable, "-X", "importtime", "-m", "certify", *words]
        imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "certify.cli" in imported
        assert not re.search(r"rng\.(outcomes|raw|predict)|certify\.jobs\.audit", imported)


PLUGINS = """
from dataclasses import replace
from scipy.stats import binomtest
from rng.plugin_tests import PluginTest

ZEROS = PluginTest(
    description="Counts the zeros.",
    tally=lambda rows, shape: {"keys": (rows[:, 0] == 0).sum(), "rows": len(rows)},
    judge=lambda t, shape: binomtest(int(t["keys"]), int(t["rows"]), 1 / shape.size).pvalue,
    topic="distribution",
)
HUNGRY = replace(ZEROS, least_rows=10**9)
CARDS = replace(ZEROS, applies=lambda shape: shape.size == 52)
NAN = replace(ZEROS, judge=lambda total, shape: float("nan"))
"""
LENIENT = 'title = "t"\nsource = "s"\n[minimum]\nvalues = 1\nhits_per_value = 1\n'


@pytest.fixture
def plugins(cli, monkeypatch):
    """Installs a package of tests, for this test only."""
    Path("site/lab-1.0.dist-info").mkdir(parents=True)
    Path("site/lab_of_records.py").write_text(PLUGINS)
    Path("site/lab-1.0.dist-info/METADATA").write_text("Name: lab\nVersion: 1.0\n")
    names = {"zeros": "ZEROS", "hungry": "HUNGRY", "cards": "CARDS", "nan": "NAN"}
    names |= {"rtp-daily": "ZEROS", "broken": "ABSENT"}
    entries = "".join(f"{name} = lab_of_records:{thing}\n" for name, thing in names.items())
    Path("site/lab-1.0.dist-info/entry_points.txt").write_text(f"[certify.tests]\n{entries}")
    monkeypatch.syspath_prepend(Path("site").absolute())
    monkeypatch.setattr(catalogue.TESTS, "_loaded", {})
    vars(catalogue.TESTS).pop("offered", None)
    Path("lenient.toml").write_text(LENIENT)
    write_dice("dice.txt")
    yield
    vars(catalogue.TESTS).pop("offered", None)
    sys.modules.pop("lab_of_records", None)


def verified(file="dice.txt", **more):
    return certify.verify(file, range="1..6", profile="lenient.toml", report=False, **more)


def test_a_plugin_test_runs_only_when_asked_for(plugins):
    assert "zeros" not in {test.id for test in verified().results.tests}
    job = verified(tests=["zeros"])
    assert job.results.verdict == "pass"
    assert job.results.plan["profile"]["plugin_tests"] == ["zeros"]
    assert "Counts the zeros." in [method.description for method in job.results.methods]
    assert certify.replay(job.folder, inputs="dice.txt").differences == []
    assert verified(tests=["zeros"], dry_run=True).items[0].tests["zeros"] is None


@pytest.mark.parametrize(
    ("test", "more", "words"),
    [
        ("hungry", {}, "needs 1,000,000,000"),
        ("cards", {}, "no data that it applies to"),
        ("zeros", {"weights": [100, 100, 100, 100, 100, 101]}, "these are weighted"),
    ],
)
def test_a_plugin_test_that_could_not_run_prevents_a_pass(plugins, test, more, words):
    results = verified(tests=[test], **more).results
    assert results.verdict == "inconclusive"
    assert words in results.shortfalls[0]


@pytest.mark.parametrize(
    ("test", "error", "words"),
    [
        ("rtp-daily", InputError, "certify has a test of that name"),
        ("runs", InputError, "one of certify's own tests"),
        ("zero", InputError, "unknown plug-in test"),
        ("broken", InputError, "cannot be loaded"),
        ("nan", JobError, "must give a p-value from 0 to 1"),
    ],
)
def test_an_unusable_plugin_test_gives_no_verdict(plugins, test, error, words):
    with pytest.raises(error, match=words):
        verified(tests=[test])


def test_a_retest_must_keep_its_plugin_tests(plugins):
    write_dice("loaded.txt", seed=2, chances=[0.25, *[0.15] * 5])
    first = verified("loaded.txt", tests=["zeros"])
    assert any("The zeros test rejects" in each.message for each in first.results.findings)
    with pytest.raises(InputError, match="Add --test zeros"):
        verified(retest_of=first.folder)
    assert verified(retest_of=first.folder, tests=["zeros"]).results.verdict == "pass"


def test_a_plugin_test_reads_a_batchs_samples_and_a_logs_results(plugins, cli):
    done = cli("run", "--game=roulette", "--rounds=2000", "--seed=s", "--test=zeros", "--json")
    parts = [test["part"] for test in json.loads(done.stdout)["tests"] if test["id"] == "zeros"]
    assert (len(parts), parts[0]) == (2, "raw output")
    rows = [f"{n},{n % 2 * 2},red,5,0" for n in range(200)]
    Path("log.csv").write_text("\n".join(["round,result,bet,stake,payout", *rows]))
    done = cli("audit", "log.csv", "--game=roulette", "--test=zeros", "--json")
    (row,) = [test for test in json.loads(done.stdout)["tests"] if test["id"] == "zeros"]
    assert (row["status"], row["sample_size"]) == ("fail", 200)
