import math

import pytest

from certify.profiles import load_profile
from certify.verdict import Part, judge
from reports.results import Finding
from rng.stats.result import Result

PROFILE = load_profile("gli-19")


def part(name, *p_values, **more):
    tests = [Result("rtp", 10, None if p is None else math.log(p), reason="few") for p in p_values]
    return Part(name, tests, lambda rejected: [Finding(kind="k", message="m", part=name)], **more)


def test_a_small_p_value_among_many_is_no_failure():
    assert judge([part("a", 0.001, *[0.5] * 19)], PROFILE).verdict == "pass"


def test_a_rejection_fails_even_with_too_little_data():
    judged = judge([part("a", 0.0004, *[0.5] * 19, shortfalls=["more"])], PROFILE)
    assert (judged.verdict, judged.tests[0].status, len(judged.findings)) == ("fail", "fail", 1)
    assert math.isclose(judged.tests[0].adjusted_p_value, 0.008)


def test_a_part_that_others_dilute_is_flagged():
    judged = judge([part("bad", 0.001), part("clean", *[0.5] * 99)], PROFILE)
    assert judged.verdict == "pass"
    assert [(p.verdict, p.fails_only_alone) for p in judged.parts] == [
        ("fail", True),
        ("pass", False),
    ]


def test_a_required_test_that_did_not_run_never_counts_as_passed():
    judged = judge([part("a", 0.5, None)], PROFILE)
    assert (judged.verdict, judged.tests[1].status) == ("inconclusive", "not-run")


def test_our_own_generator_supports_no_clause_about_a_vendors():
    statuses = {c.id: c.status for c in judge([part("a", 0.5)], PROFILE).clauses}
    assert set(statuses.values()) == {"not-assessed"}


@pytest.mark.parametrize(
    ("name", "level", "floor"),
    [
        ("gli-19", 0.01, 0.75),
        ("ukgc", 0.01, None),
        ("nigc", 0.01, None),
        ("pennsylvania", 0.05, None),
        ("malta", 0.01, 0.85),
    ],
)
def test_each_shipped_profile_has_its_standards_figures(name, level, floor):
    profile = load_profile(name)
    assert (profile.level, profile.rtp_floor) == (level, floor)
    assert {clause.status for clause in judge([], profile).clauses} == {"not-assessed"}


def test_a_users_own_profile_sets_the_level_and_the_clauses(tmp_path):
    (tmp_path / "ours.toml").write_text(
        'title = "T"\nsource = "S"\nlevel = 0.1\n[[clauses]]\nid = "1"\nrequirement = "R"\n'
        'basis = "read"\nabout = "game"\ntests = ["rt*"]'
    )
    profile = load_profile(str(tmp_path / "ours.toml"))
    assert [judge([part("a", p)], profile).clauses[0].status for p in (0.09, 0.11)] == [
        "not-met",
        "met",
    ]


def statuses(failing, **more):
    ids = ("chi-square", "serial-pairs")
    tests = [Result(test, 10, math.log(1e-9 if test in failing else 0.5)) for test in ids]
    judged = judge([Part("a", tests, lambda rejected: [], **more)], PROFILE)
    return [each.status for each in judged.clauses if each.id in ("3.2.3", "3.2.4")]


def test_biased_values_are_not_called_dependent():
    vendors = {"kind": "draws", "vendors_generator": True}
    assert statuses({"chi-square", "serial-pairs"}, **vendors) == ["not-met", "not-assessed"]
    assert statuses({"serial-pairs"}, **vendors) == ["met", "not-met"]


def test_a_log_can_refute_a_clause_on_the_generator_but_never_meet_it():
    assert statuses({"chi-square"}, kind="log") == ["not-met", "not-assessed"]
    assert statuses(set(), kind="log") == ["not-assessed", "not-assessed"]
