"""The running record. Its rates are measured on sums that are worked out here."""

import csv
import json
import math
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import certify
from certify.jobs.monitor import conclusion_of
from certify.pipeline.plans import MonitorPlan
from certify.profiles import load_profile
from certify.verdict import judge
from tests import logs
from tests.pdfs import text_of

pytestmark = pytest.mark.slow

ROWS = logs.log("roulette", 3000, days=91)
PROFILE = load_profile("gli-19").model_copy(update={"clauses": (), "required": ()})


def audited(folder, name, rows, **more):
    path = logs.write(folder / f"{name}.csv", rows)
    more = {"game": "roulette", "report": False, "workers": 1, **more}
    folder = certify.audit(path, out=folder / name, **more).folder
    path.unlink()
    return folder


def of_month(month):
    return [row for row in ROWS if row["time"].startswith(f"2024-{month:02}")]


@pytest.fixture(scope="module")
def quarter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quarter")
    return [audited(folder, f"month-{month}", of_month(month)) for month in (1, 2, 3)]


def test_a_record_has_each_months_money_and_needs_no_log(quarter, tmp_path):
    job = certify.monitor(quarter[::-1], out=tmp_path / "record")
    (table,) = job.results.monitor.tables
    assert [each.name for each in table.months] == ["2024-01", "2024-02", "2024-03"]
    for number, month in enumerate(table.months, 1):
        assert Decimal(month.staked) == sum(Decimal(row["stake"]) for row in of_month(number))
        assert Decimal(month.paid) == sum(Decimal(row["payout"]) for row in of_month(number))
        assert month.low < month.expected == pytest.approx(36 / 37)
    assert Decimal(table.to_date[-1].paid) == sum(Decimal(row["payout"]) for row in ROWS)
    assert (job.results.verdict, job.results.monitor.notices) == ("pass", [])
    first_page = text_of(tmp_path / "record/report.pdf", last=1)
    assert "NO ALARM SO FAR" in first_page
    assert "PASS" not in first_page
    assert f"{100 * table.detectable_error:.2f}%" in first_page
    with (tmp_path / "record/record.csv").open() as file:
        assert [row["staked"] for row in csv.DictReader(file)] == [e.staked for e in table.months]


def test_a_record_replays_and_can_be_extended(quarter, tmp_path):
    first = certify.monitor(quarter[:2], out=tmp_path / "first")
    longer = certify.monitor([first.folder, *quarter[1:]], out=tmp_path / "longer", report=False)
    whole = certify.monitor(quarter, out=tmp_path / "whole", report=False)
    assert longer.results.digest == whole.results.digest
    assert certify.replay(first.report, workers=1).differences == []
    assert certify.replay(whole.folder, inputs=quarter, workers=1).differences == []
    assert certify.replay(whole.folder, inputs=quarter[1:], workers=1).differences
    document = json.loads((path := tmp_path / "whole/results.json").read_text())
    document["monitor"]["tables"][0]["months"][0]["rtp"] = 0.97
    path.write_text(json.dumps(document))
    assert certify.replay(whole.folder, workers=1).differences


def test_overlapping_audits_are_refused(quarter, tmp_path):
    late = audited(tmp_path, "late", of_month(1)[-300:] + of_month(2)[:5])
    with pytest.raises(certify.InputError, match="overlap: both cover roulette from 2024-01-"):
        certify.monitor([quarter[0], late], out=tmp_path / "record")
    assert not (tmp_path / "record").exists()


def test_changed_rules_gaps_and_failed_audits_are_on_page_one(quarter, tmp_path):
    changed = audited(tmp_path, "changed", of_month(3), settings={"zero_rule": "la-partage"})
    certify.monitor([quarter[0], changed], out=tmp_path / "record")
    text = text_of(tmp_path / "record/report.pdf", last=1)
    assert "The rules changed from 2024-03-01: zero_rule" in text
    assert "No audit has a round between 2024-01-31 and 2024-03-01" in text
    assert "But 1 audit FAILED" in text


def test_folders_that_cannot_join_a_record_are_named(tmp_path):
    timeless = audited(tmp_path, "timeless", ROWS[:50], mapping={"time": ""})
    with pytest.raises(certify.InputError, match="no settled bets with a time"):
        certify.monitor(timeless, out=tmp_path / "record")
    for name, words in (("audit-1", "no sums by month"), ("batch-1", "not the folder of an audit")):
        with pytest.raises(certify.InputError, match=words):
            certify.monitor(Path(__file__).parents[1] / "data/stored" / name)


def month_of(number, rounds, wins, stake, pay):
    """Bets of one size that pay `pay` for 1, with a chance of 0.973 / pay."""
    chance, month = 0.973 / pay, f"{2020 + number // 12}-{number % 12 + 1:02}"
    variance = rounds * chance * (1 - chance) * (pay * stake) ** 2
    reaches = (1 - chance) * pay * stake, chance * pay * stake
    return {
        "month": month,
        "currency": None,
        "rounds": rounds,
        "staked": f"{rounds * stake:f}",
        "paid": f"{wins * pay * stake:f}",
        "expected": 0.973 * rounds * stake,
        "luck": (wins * pay - 0.973 * rounds) * stake,
        "spread": [(side, reach, rounds, variance) for side, reach in enumerate(reaches)],
    }


def judged(months):
    period = [datetime(2020, 1, 1, tzinfo=UTC), datetime(2023, 1, 1, tzinfo=UTC)]
    table = {"name": "A", "title": "", "rules": "r", "period": period, "failed": False}
    audit = {"id": "", "sha256": "", "verdict": "pass", "period": period, "tables": 1}
    audits = [audit | {"sums": [table | {"months": months}]}]
    conclusion = conclusion_of(MonitorPlan(profile=PROFILE, audits=audits, rules={"r": {}}))
    return judge(conclusion.parts, PROFILE), conclusion.monitor.tables[0]


def played(rng, rtps, rounds=100_000, stake=1.0, pay=2):
    wins = rng.binomial(rounds, np.array(rtps) / pay).tolist()
    return [month_of(number, rounds, won, stake, pay) for number, won in enumerate(wins)]


def test_honest_records_of_36_months_raise_an_alarm_at_most_once_in_100():
    rng, alarms = np.random.default_rng(18), 0
    for _ in range(1000):  # an alarm in any month stands at the last
        rounds, pay = int(10 ** rng.uniform(1, 7)), int(rng.choice([2, 36, 5000]))
        months = played(rng, [0.973] * 36, rounds, 10 ** rng.uniform(-4, 5), pay)
        alarms += judged(months)[0].verdict == "fail"
    assert alarms <= 10


@pytest.mark.parametrize("shift", [-0.005, 0.005])
def test_a_drift_that_no_single_month_shows_raises_the_alarm(shift):
    months = played(np.random.default_rng(18), [0.973] * 36)
    for month in months[12:]:  # each is just 1.6 standard errors out
        month |= month_of(0, 100_000, round(50_000 * (0.973 + shift)), 1.0, 2) | {
            "month": month["month"]
        }
    judgement, table = judged(months)
    assert all(each.low < each.rtp < each.high for each in table.months[12:])
    assert all(judged([each])[0].verdict == "pass" for each in months)
    (finding,) = judgement.findings
    assert ("too low" if shift < 0 else "too high") in finding.message
    raised = [each["month"] for each in months].index(finding.message[-8:-1])
    assert [judged(months[:stop])[0].verdict for stop in (raised, raised + 1)] == ["pass", "fail"]


@pytest.mark.parametrize("pay", [2, 36])
def test_the_detectable_error_is_detected(pay):
    rng = np.random.default_rng(18)
    error = judged(played(rng, [0.973] * 12, pay=pay))[1].detectable_error
    assert 4 < error * math.sqrt(1_200_000 / (pay - 1)) < 8

    def alarms(shift):
        runs = (played(rng, [0.973 + shift] * 12, pay=pay) for _ in range(100))
        return sum(judged(months)[0].verdict == "fail" for months in runs)

    assert min(alarms(error), alarms(-error)) >= 90


def test_a_table_keeps_its_name_whether_or_not_its_export_holds_others(tmp_path):
    def at(table, month):
        return [row | {"table": table} for row in of_month(month)]

    folders = [
        audited(tmp_path, "both", at("A", 1) + at("B", 1)),
        audited(tmp_path, "only-a", at("A", 2)),
        audited(tmp_path, "only-b", at("B", 2)),
    ]
    record = certify.monitor(folders, out=tmp_path / "record", report=False).results.monitor
    assert {each.name: len(each.months) for each in record.tables} == {"A": 2, "B": 2}


def test_what_an_audit_left_out_and_a_cap_are_on_page_one(tmp_path):
    rows = [row | {"table": "AB"[row["round"] % 2], "status": ""} for row in of_month(1)]
    for row in rows:
        row |= {"status": "void", "payout": row["stake"]} if row["round"] % 10 == 0 else {}
    (layout := tmp_path / "layout.toml").write_text('[tables]\nA = "roulette"\nB = "skip"')
    more = {"layout": layout, "where": ["channel=web"], "game": None}
    capped = audited(tmp_path, "capped", of_month(2), settings={"max_payout": 10**6})
    certify.monitor([audited(tmp_path, "some", rows, **more), capped], out=tmp_path / "record")
    text = text_of(tmp_path / "record/report.pdf", last=1)
    for words in (
        "skips: B",
        "--where: channel=web",
        "stakes at A",
        "roulette: Payouts are capped",
    ):
        assert words in text
