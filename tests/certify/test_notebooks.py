"""What a prompt and a notebook show of the API's results."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

import certify

NAME = "<img src=x onerror=alert(1)> & $x$.txt"
TAGS = {"div", "p", "b", "ul", "li", "table", "tr", "th", "td"}


@pytest.fixture
def dice(tmp_path):
    (tmp_path / NAME).write_text("1\n2\n3\n4\n5\n" * 100)
    return tmp_path / NAME


def shown(thing):
    page = ElementTree.fromstring(thing._repr_html_())
    assert {element.tag for element in page.iter()} <= TAGS
    return " ".join(page.itertext())


def test_a_job_shows_its_verdict_and_its_findings(dice, tmp_path):
    job = certify.verify(dice, range="1..6", out=tmp_path / "<i>", report=False)
    assert repr(job).startswith(f"<Job FAIL: {len(job.results.findings)} findings (missing-value")
    assert repr(job).endswith(f"in {job.folder}>")
    text = shown(replace(job, report="<b>/report.pdf"))
    messages = [finding.message for finding in job.results.findings]
    for words in ("FAIL", NAME, job.folder, "<b>/report.pdf", *messages, *job.results.not_covered):
        assert words in text


def test_a_job_with_too_little_data_shows_what_it_needs(tmp_path):
    (tmp_path / "few.txt").write_text("1 2 3 4 5 6 6 1")
    job = certify.verify(tmp_path / "few.txt", range="1..6", out=tmp_path / "out", report=False)
    assert repr(job) == f"<Job INCONCLUSIVE: 0 findings, in {job.folder}>"
    assert job.results.shortfalls[0] in shown(job)


def test_a_preview_is_short(dice):
    preview = certify.verify(dice, range="1..6", dry_run=True)
    assert len(repr(preview)) < 100
    assert all(words in shown(preview) for words in (NAME, "chi-square", preview.notes[0]))


def test_a_replay_is_short(dice, tmp_path):
    job = certify.verify(dice, range="1..6", out=tmp_path / "out", report=False)
    replay = certify.replay(job.folder, inputs=[dice])
    assert repr(replay) == "<Replay MATCHES: The evidence checks out. Verdict: FAIL.>"
    changed = replay.model_copy(update={"differences": [NAME] * 500})
    assert repr(changed) == "<Replay DIFFERS: The evidence does not check out: 500 differences.>"
    assert all(words in shown(changed) for words in (NAME, "And 480 more."))
