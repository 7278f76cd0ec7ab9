"""The docs' own code, run as written."""

import fnmatch
import json
import re
from typing import get_args

import duckdb
import jsonschema
import pyarrow.parquet as pq
import pytest

import certify
from certify.catalogue import own_records
from reports.results import Results
from rng.catalogue import records_in
from rng.raw.diehard.battery import TESTS as DIEHARD
from rng.record import StatisticalTest, Topic
from tests.reference import DATA, ROOT


def code_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


def test_the_stream_can_be_rebuilt_from_its_page(tmp_path):
    (code,) = code_in("docs/stream.md", "python")
    assert not re.search(r"import (certify|games|rng|reports)", code)
    page = {}
    exec(code, page)
    games = ["baccarat", "roulette", "sic-bo"]
    certify.run(games=games, rounds=10_000_100, seed="demo", out=tmp_path, report=False)

    def deals(game, block):
        part = tmp_path / f"outcomes/game={game}/part-{block:06}.parquet"
        return pq.read_table(part, columns=["deal"])["deal"][:100].to_pylist()

    for block in (0, 1):
        below = page["stream"]("demo", "roulette", block)
        assert deals("roulette", block) == [bytes([below(37)]) for _ in range(100)]
        below = page["stream"]("demo", "sic-bo", block)
        assert deals("sic-bo", block) == [bytes(below(6) + 1 for _ in range(3)) for _ in range(100)]
        below, rounds = page["stream"]("demo", "baccarat", block), deals("baccarat", block)
        for shoe in (rounds[:60], rounds[60:]):
            dealt = b"".join(shoe).replace(b"\xff", b"")
            assert bytes(page["shuffle"](below, decks=8, depth=360)).startswith(dealt)


def test_the_duckdb_query_recomputes_every_rtp(tmp_path, monkeypatch):
    results = certify.run(rounds=50_000, seed="docs", out=tmp_path, report=False).results
    monkeypatch.chdir(tmp_path)
    (query,) = code_in("docs/output.md", "sql")
    theirs = {(game, bet): rtp for game, bet, rtp in duckdb.sql(query).fetchall()}
    ours = {(bet.game, bet.bet): bet.observed.rtp for bet in results.bets if not bet.jackpot}
    assert theirs == pytest.approx(ours, rel=1e-9)


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code_in("docs/batches.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("pass")


def test_the_published_schema_is_current_and_fits_real_results():
    schema = json.loads((ROOT / "docs/results.schema.json").read_text())
    assert schema == Results.model_json_schema(mode="serialization")
    stored = list(DATA.glob("stored/*/results.json"))
    assert stored
    for results in stored:
        jsonschema.validate(json.loads(results.read_text()), schema)


def rows_in(page):
    """The cells of each row of the page's tables."""
    lines = (ROOT / page).read_text(encoding="utf-8").splitlines()
    return [line[2:-2].split(" | ") for line in lines if line.startswith("| `")]


def names_in(cell):
    return re.findall(r"`([^`]+)`", cell)


def test_the_table_of_topics_holds_every_test():
    rows = {names_in(row[0])[0]: names_in(row[-1]) for row in rows_in("docs/methods.md")[::-1]}
    for topic in get_args(Topic):
        ours = [test.id for test in own_records().values() if test.topic == topic]
        assert all(any(fnmatch.fnmatchcase(test, each) for each in rows[topic]) for test in ours)
        for pattern in rows[topic]:
            assert {
                own_records()[test].topic for test in fnmatch.filter(own_records(), pattern)
            } == {topic}


@pytest.mark.parametrize(
    ("page", "packages"),
    [
        ("docs/outcome-tests.md", ["rng.outcomes", "rng.predict", "certify.jobs.examine"]),
        ("docs/raw-tests.md", ["rng.raw"]),
    ],
)
def test_each_test_has_a_row_on_its_page(page, packages):
    records = [test for package in packages for test in records_in(package, StatisticalTest)]
    listed = {name for row in rows_in(page) for name in names_in(row[0])}
    assert {test.id for test in records if not test.only_marks_a_gap} <= listed


def test_the_raw_tests_need_what_their_page_says():
    needs = {names_in(row[0])[0]: row[-1] for row in rows_in("docs/raw-tests.md")[::-1]}
    for test in records_in("rng.raw", StatisticalTest):
        if test.id not in ("too-even", "nist-spread", "diehard-spread"):  # these follow others
            assert (
                re.findall(r"\d+(?:,\d{3})*", needs[test.id])[:1]
                == (re.findall(r"\d+(?:,\d{3})*", test.least_data)[:1])
            )
    assert [f"{test.least:,}" for test in DIEHARD] == [needs[test.id] for test in DIEHARD]


def test_the_files_that_the_architecture_page_names_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").replace("GAME", "sicbo")
    paths = re.findall(r"`((?:certify|games|rng|reports)/[\w/.]*)`", page)
    assert len(paths) > 50
    assert [path for path in paths if not (ROOT / path).exists()] == []
