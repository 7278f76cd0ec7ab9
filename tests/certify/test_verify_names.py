"""verify --values: outcomes that have names. And rows that --where leaves out."""

import subprocess

import numpy as np
import pytest
from scipy import stats

import certify

COLOURS = ["red", "black", "green"]


def written(path, names, chances, count=3000):
    draws = np.random.default_rng(7).choice(len(names), count, p=np.divide(chances, sum(chances)))
    path.write_text("".join(f"{names[draw]}\n" for draw in draws))
    return np.bincount(draws, minlength=len(names))


def text_of(report, *flags):
    return " ".join(subprocess.check_output(["pdftotext", *flags, report, "-"], text=True).split())


def test_the_results_use_the_names(tmp_path):
    counts = written(tmp_path / "in.txt", COLOURS, [7, 7, 2])
    results = certify.verify(
        tmp_path / "in.txt", values=COLOURS, weights=[7, 7, 1], out=tmp_path / "out", report=False
    ).results
    (data,) = results.data_sets
    assert data.summary == "3,000 values: {red, black, green}, weighted"
    assert (data.range, data.values, data.frequencies.labels) == (("red", "green"), *[COLOURS] * 2)
    assert f"Furthest out is green, with {counts[2]} hits" in results.findings[0].message
    ours = next(test for test in results.tests if test.id == "chi-square")
    assert ours.statistic == pytest.approx(stats.chisquare(counts, [1400, 1400, 200]).statistic)


def test_neighbouring_names_are_listed_and_stay_text_in_the_pdf(tmp_path):
    names = ["*bold* _or_ not", "#pagebreak $x$", "<b>a very long name for a prize</b>", "@no", "z"]
    written(tmp_path / "in.txt", names, [1, 0, 0, 0, 1])
    job = certify.verify(tmp_path / "in.txt", values=names, out=tmp_path / "out")
    assert job.results.data_sets[0].frequencies.labels == names
    assert f"{', '.join(names[1:4])} never came up" in text_of(job.report, "-l", "1")
    assert certify.replay(job.folder, inputs=[tmp_path / "in.txt"]).differences == []


def test_counts_take_names_too(tmp_path):
    (tmp_path / "in.csv").write_text("colour,count\ngreen,400\nred,1310\nblack,1290\n")
    flags = {"values": COLOURS, "weights": [7, 7, 1], "out": tmp_path / "out", "report": False}
    results = certify.verify(tmp_path / "in.csv", counts=True, **flags).results
    assert "green is too common" in results.findings[0].message


@pytest.mark.parametrize("counts", [False, True])
def test_a_request_to_a_vendor_uses_the_names(counts):
    preview = certify.verify([], values="red, black,green", counts=counts, dry_run=True)
    assert dict(preview.items[0].facts)["Holds"].endswith("1,000,000 values: {red, black, green}")


def test_rows_that_were_left_out_reach_page_one(tmp_path):
    faces = np.random.default_rng(8).integers(1, 7, 900)
    rows = "".join(f"{'test' if i < 123 else 'live'},{face}\n" for i, face in enumerate(faces))
    (tmp_path / "in.csv").write_text(f"kind,face\n{rows}")
    job = certify.verify(
        tmp_path / "in.csv", range="1..6", where=["kind=live"], out=tmp_path / "out"
    )
    (sentence,) = [each for each in job.results.not_covered if " 123 " in each]
    assert sentence.rpartition(" 123 ")[2] in text_of(job.report, "-l", "1")
