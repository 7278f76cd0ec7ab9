"""What a regulator reads: page one, a chart for each fault, and a report of bounded length."""

import io
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

import certify
from certify.catalogue import own_records
from certify.issuing import Edition, first_issue
from reports.details import Details
from reports.faults import FAULTS
from reports.pdf.faults import charts_of
from reports.terminal import summary
from tests import labs
from tests.pdfs import text_of
from tests.reference import DATA, ROOT
from tests.seeds import unguessed_rng

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """Each kind of job, at fault."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("jobs"))
        patch.setenv("PYTHONPATH", str(ROOT))
        labs.set_up(folder)
        sticky = unguessed_rng(1).integers(10, size=50_000)
        sticky[1:][(sticky[:-1] == 3) & (sticky[1:] == 4)] = 5
        sticky[1:][(sticky[:-1] == 6) & (sticky[1:] == 5)] = 4
        hands = unguessed_rng(2).permuted(np.tile(np.arange(52), (2000, 1)), axis=1)[:, :5]
        hands[700, 1] = hands[700, 0]
        log = (ROOT / "examples/baccarat-log.csv").read_text()
        Path("log.csv").write_text(re.sub(r",0(\.00)?$", ",7.00", log, count=3, flags=re.M))
        engine = [sys.executable, "-m", "tests.engines", "sic-bo", "fault=double-loses-on-triple"]
        table = {"pays.straight": 20, "declared.red.rtp": "98%"}
        small = {"profile": "small.toml"}
        yield {
            "pairs": certify.verify(sticky, range="0..9", **small),
            "hands": certify.verify(hands, range="0..51", no_replacement=True, **small),
            "table": certify.run(games="roulette", settings=table, rounds=2000, seed="s", **small),
            "log": certify.audit("log.csv", game="baccarat", **small),
            "engine": certify.engine(engine, game="sic-bo", rounds=200, seed="s", **small),
        }


@pytest.mark.parametrize(
    ("job", "size", "remedy"),
    [
        ("pairs", "For example, after ", "Fix the generator, or the code that draws from it"),
        ("hands", "Draw 701", "Find and fix the cause of those draws"),
        ("table", "returns 56.76%, under the minimum of 75%", "Raise the pays"),
        ("log", "overpaid", "Fix the payouts to follow the rules, and resubmit a new log"),
        ("engine", "paid too little", "and resubmit the engine"),
    ],
)
def test_page_one_gives_the_size_and_the_remedy_and_a_chart_follows(jobs, job, size, remedy):
    results, page = jobs[job].results, text_of(jobs[job].report, 1)
    for words in ("FAIL", size, remedy, "Not covered", "evidence, not an approval"):
        assert words in page
    assert all(finding.action for finding in results.findings)
    whole = text_of(jobs[job].report)
    for part in {finding.part for finding in results.findings}:
        assert (pairs := charts_of(results, part))
        assert all(chart["title"] in whole for pair in pairs for chart in pair["blocks"])
    kinds = "|".join(kind for kind in FAULTS if "-" in kind and kind not in own_records())
    assert re.findall(rf"\b(?:{kinds}|closed_at|m(?:in|ax)_stake)\b", whole) == []


def test_a_failure_of_order_is_charted_pair_by_pair(jobs):
    z = np.array(jobs["pairs"].results.data_sets[0].by_predecessor.z)
    assert {(3, 4), (6, 5)} == {*map(tuple, np.argwhere(z < -15).tolist())}
    assert "What follows what" in text_of(jobs["pairs"].report)


def test_every_kind_of_finding_has_words_and_a_remedy():
    documented = {
        kind
        for page in ("verify", "audit", "output", "engine")
        for table in re.findall(r"\| Kind.*?\n\n", (ROOT / f"docs/{page}.md").read_text(), re.S)
        for cell in re.findall(r"^\| (`.*?) \|", table, re.M)
        for kind in re.findall("`(.*?)`", cell)
    }
    assert len(documented) > 25
    assert documented | {test.flaw for test in own_records().values()} <= FAULTS.keys()


def many(results, count, failing):
    """The results of so many files like this one, of which the first few failed as it did."""
    (data,), copies = results.data_sets, [f"wheel-{n}.txt" for n in range(count)]
    failed, passed = copies[:failing], {"status": "pass"}

    def like(record, **changes):
        return record.model_copy(update=changes)

    return like(
        results,
        data_sets=[like(data, name=name) for name in copies],
        parts=[
            like(results.parts[0], name=n, verdict="fail" if n in failed else "pass")
            for n in copies
        ],
        findings=[like(each, part=name) for name in failed for each in results.findings],
        tests=[
            like(test, part=name, subject=name, **({} if name in failed else passed))
            for name in copies
            for test in results.tests
        ],
    )


@pytest.mark.parametrize("failing", [1, 1000])
def test_a_report_on_a_thousand_files_is_short(jobs, failing):
    results = many(jobs["pairs"].results, 1000, failing)
    documents = [results.to_json().encode()]
    pdf = io.BytesIO(Edition.of(documents, first_issue(documents, Details(), results.finished)).pdf)
    assert len(PdfReader(pdf).pages) < 50
    assert re.search("wheel-0.txt.*To do.*evidence, not an approval", text_of(pdf, 1))
    assert len(summary(results, "folder", None).splitlines()) < 80


def test_the_demo_has_under_twenty_pages_and_its_annex_has_every_test(tmp_path):
    job = certify.run(seed="demo", store="summary", out=tmp_path)
    assert len(PdfReader(job.report).pages) < 20
    annexed = certify.report(tmp_path, annex=True)
    ran = sum(test.status == "pass" for test in job.results.tests)
    assert (Path(annexed).name, text_of(annexed).count("1.000 pass") > 0.9 * ran) == (
        "report-r2.pdf",
        True,
    )
    assert all(bet.bet in text_of(annexed) for bet in job.results.bets[::40])


def test_results_that_hold_no_remedy_are_given_one(tmp_path):
    assert "To do:" in text_of(certify.report(DATA / "stored/audit-1", out=tmp_path), 1)
