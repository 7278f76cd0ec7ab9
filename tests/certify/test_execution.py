import psutil
import pytest

import certify
from certify.execution import connect
from tests import clusters

pytestmark = pytest.mark.slow


def test_any_cluster_gives_the_same_digest_p_values_and_ledger(tmp_path):
    def batch(name, **where):
        results = certify.run(
            games=["baccarat", "roulette", "caribbean-stud"],
            settings={"caribbean-stud.seats": 2},
            rounds=10_500_000,
            seed="anywhere",
            store="summary",
            report=False,
            out=tmp_path / name,
            **where,
        ).results
        return results.digest, results.tests, results.bets, results.tables

    one = batch("one", workers=1)
    assert batch("two", workers=2) == one
    with (
        clusters.scheduler(tmp_path) as scheduler,
        clusters.worker(scheduler.address),
        clusters.worker(scheduler.address),
    ):
        clusters.wait_for_workers(scheduler.address, 2)
        assert batch("stock", scheduler=scheduler.address) == one


def test_the_embedded_cluster_listens_on_loopback_only():
    with connect(2, None):
        sockets = psutil.Process().net_connections("inet")
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_tasks_are_submitted_in_a_bounded_window_and_come_back_in_order():
    drawn = []

    def tasks():
        for number in range(200):
            drawn.append(number)
            yield (-number,)

    with connect(2, None) as cluster:
        for expected, result in enumerate(cluster.map(abs, tasks())):
            assert result == expected
            assert len(drawn) - expected < 20
    assert len(drawn) == 200


def test_a_task_s_error_is_raised_and_nothing_is_held_after_it():
    with connect(2, None) as cluster:
        results = cluster.map(int, [("1",), ("one",), ("2",), ("3",)])
        assert next(results) == 1
        with pytest.raises(ValueError, match="'one'"):
            next(results)
        cluster.drop_tasks()
        clusters.wait_for(lambda: not cluster._client.who_has())


def test_blocks_sent_together_give_the_same_result(tmp_path, monkeypatch, tables_only):
    def played(name):
        job = {"games": ["roulette", "sic-bo"], "rounds": 21_000_000, "seed": "together"}
        return certify.run(**job, store="summary", out=tmp_path / name, report=False, workers=1)

    singly = played("singly").results
    monkeypatch.setattr("certify.jobs.run.sizes._LOTS_A_THREAD", 1)
    together = played("together").results
    assert (together.digest, together.tests) == (singly.digest, singly.tests)
