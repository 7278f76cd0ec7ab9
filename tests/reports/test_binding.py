"""One certificate for a generator's files, a table's theory, its engine and its log."""

import shutil
import sys

import pytest

import certify
from reports.binding import clauses_across, disagreements, not_covered
from reports.details import Details
from reports.results import Results
from tests import labs, logs
from tests.pdfs import text_of
from tests.reference import DATA, ROOT
from tests.seeds import unguessed_rng


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("jobs"))
        patch.setenv("PYTHONPATH", str(ROOT))
        patch.setattr("certify.jobs.run.own_output", lambda plan, scratch: [])
        labs.set_up(folder)
        small, wheel = {"profile": "small.toml", "report": False}, {"range": "0..36"}
        rows = [
            {
                "round": n,
                "result": pocket,
                "bet": "straight-7",
                "stake": 1,
                "payout": 36 * (pocket == 7),
            }
            for n, pocket in enumerate(unguessed_rng(1).integers(37, size=600))
        ]
        logs.write(folder / "log.csv", rows)
        engine, spins = (
            [sys.executable, "-m", "tests.engines", "roulette"],
            unguessed_rng(2).integers,
        )
        batch = {"games": "roulette", "rounds": 5000, "seed": "bound", **small}
        yield {
            "files": certify.verify(spins(37, size=50_000), **wheel, **small),
            "theory": certify.run(**batch),
            "engine": certify.engine(engine, game="roulette", rounds=200, seed="bound", **small),
            "log": certify.audit("log.csv", game="roulette", **small),
            "biased": certify.verify(spins(64, size=50_000) % 37, **wheel, **small),
            "short": certify.verify(spins(37, size=500), **wheel, **small),
            "other table": certify.run(**batch, settings={"pays.straight": 34}),
        }


def statuses(jobs, *names):
    (clauses,) = clauses_across([jobs[name].results for name in names]).values()
    return {each.id: each.status for each in clauses}


def test_one_table_of_clauses_spans_all_four(jobs, tmp_path):
    folders = [jobs[name].folder for name in ("files", "theory", "engine", "log")]
    report = certify.report(folders, out=tmp_path, details="lab.toml")
    page, whole = text_of(report, 1), text_of(report)
    assert "No fault was found in any of the 4 parts" in page
    assert "at most 3% of the time" in page  # the engine's test has no false alarms
    assert whole.count("Scaling and shuffling are unbiased met Part 1") == 1
    assert whole.count("Scaling and shuffling are unbiased") == 1
    # The engine's test closes the first gap. Nothing closes the second.
    assert ("vendor's game software" in page, "can be predicted" in page) == (False, True)
    assert ("do not agree" in page, "Part 1: The client supplied this data" in page) == (
        False,
        True,
    )


def test_one_part_cannot_meet_a_clause_that_another_refutes_or_doubts(jobs):
    assert statuses(jobs, "theory", "engine")["3.2.3"] == "not-assessed"
    assert statuses(jobs, "theory", "files")["3.2.3"] == "met"
    assert statuses(jobs, "files", "biased")["3.2.3"] == "not-met"
    assert statuses(jobs, "files", "short")["3.2.3"] == "not-assessed"


def test_page_one_has_the_fault_of_any_part_and_its_remedy(jobs, tmp_path):
    page = text_of(certify.report([jobs["theory"].folder, jobs["biased"].folder], out=tmp_path), 1)
    for words in ("FAIL", "Part 2 of 2 failed", "0-26 come up 16% too often", "Fix the scaling"):
        assert words in page


def test_page_one_says_if_the_engine_was_tested_on_another_table(jobs, tmp_path):
    assert (
        disagreements([jobs[name].results for name in ("theory", "engine", "log")], Details()) == []
    )
    page = text_of(
        certify.report([jobs[n].folder for n in ("other table", "engine")], out=tmp_path), 1
    )
    assert "pays: straight is 34 in one, and 35 in the other" in page
    assert "vendor's game software" in page


@pytest.mark.parametrize("issued", [True, False])
def test_results_that_were_edited_are_not_bound(jobs, tmp_path, issued):
    edited = shutil.copytree(jobs["biased"].folder, tmp_path / "edited")
    change = '"verdict": "fail"', '"verdict": "pass"'
    if issued:
        certify.report(edited)
        change = '"level": 0.01', '"level": 0.05'
    (edited / "results.json").write_text((edited / "results.json").read_text().replace(*change))
    with pytest.raises(certify.InputError, match=r"results\.json has been changed"):
        certify.report([edited, jobs["theory"].folder], out=tmp_path / "bound")


def test_other_clients_and_rival_retests_do_not_go_unsaid(jobs, tmp_path):
    retests = [
        certify.verify(
            unguessed_rng(seed).integers(37, size=50_000),
            range="0..36",
            retest_of=shutil.copytree(jobs["biased"].folder, tmp_path / f"copy-{seed}"),
            **{"profile": "small.toml", "details": "lab.toml", "report": False},
        ).results
        for seed in (3, 4)
    ]
    client, rivals = disagreements(retests, Details(client={"name": "Other"}))
    assert ("Other and Client" in client, "separate retests of one attempt" in rivals) == (
        True,
        True,
    )
    assert disagreements([jobs["biased"].results, retests[0]], Details()) == []


def stored(name):
    return Results.model_validate_json((DATA / "stored" / name / "results.json").read_bytes())


def bound_clause(clause, *parts):
    # The samples were judged under different titles, and a table of clauses is for one title.
    alike = [each.model_copy(update={"standard": parts[0].standard}) for each in parts]
    (clauses,) = clauses_across(alike).values()
    return next(each for each in clauses if each.id == clause)


@pytest.mark.parametrize(
    ("meets", "doubts", "clause", "words"),
    [
        ("verify-6", "verify-1", "3.2.3", "Too little data"),
        ("verify-6", "verify-3", "3.2.3", "counts cannot show"),
        ("verify-6", "verify-5", "3.2.4", "The frequencies are wrong"),
        ("batch-4", "engine-1", "4.7.1", "could hide this"),
    ],
)
def test_a_doubt_in_stored_results_keeps_a_clause_from_being_met(meets, doubts, clause, words):
    assert bound_clause(clause, stored(meets)).status == "met"
    found = bound_clause(clause, stored(meets), stored(doubts))
    assert (found.status, words in found.evidence) == ("not-assessed", True)


def test_rules_that_an_engine_did_not_reach_keep_a_clause_from_being_met():
    """No stored sample has this doubt, so its words as they are stored stand here."""
    engine, words = stored("engine-1"), {"evidence": "Some rules were not reached."}
    clauses = [each.model_copy(update=words) for each in engine.clauses]
    found = bound_clause("4.7.1", stored("batch-4"), engine.model_copy(update={"clauses": clauses}))
    assert found.status == "not-assessed"


def test_the_stored_part_that_looked_for_a_fault_gives_the_evidence():
    found = bound_clause("3.2.5", stored("batch-4"), stored("verify-6"))
    assert found.evidence.startswith("Part 2: Nothing was found against it")


def test_a_gap_in_stored_results_is_closed_by_another_part():
    def left_open(words, *parts):
        return any(words in each for each in not_covered(parts))

    engine, batch, draws = stored("engine-1"), stored("batch-4"), stored("verify-6")
    same_table = batch.model_copy(update={"tables": [engine.engine]})
    raw = draws.model_copy(update={"data_sets": batch.data_sets[:1], "not_covered": []})
    scaling = ["How the vendor scales this output to a game's outcomes. Ask for those too."]
    for words, part, other in (
        ("how it scales and shuffles", engine, draws),
        ("vendor's game software", same_table, engine),
        ("can be predicted", draws, raw),
        ("scales this output", raw.model_copy(update={"not_covered": scaling}), draws),
    ):
        assert (left_open(words, part), left_open(words, part, other)) == (True, False)
    counts = [each.model_copy(update={"counts_only": True}) for each in draws.data_sets]
    assert left_open("how it scales", engine, draws.model_copy(update={"data_sets": counts}))
