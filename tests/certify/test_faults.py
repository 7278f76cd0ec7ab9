"""Real processes on loopback, lost in the middle of a job."""

import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
import psutil
import pytest

import certify
from certify import cluster as dask_cluster
from tests import clusters
from tests.certificates import self_signed
from tests.reference import ROOT

pytestmark = pytest.mark.slow

ROUNDS, BLOCKS = 120_000_000, 12
TABLE = 'game = "roulette"\nbets = ["red"]'
# The generator's own tests are not what is on trial here, so their sample is kept small.
PROFILE = (
    'title = "T"\nsource = "S"\nminimum = { raw_bits = 1000, values = 1000, hits_per_value = 1 }'
)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    (folder / "wheel.toml").write_text(TABLE)
    (folder / "small.toml").write_text(PROFILE)
    return {"tables": [folder / "wheel.toml"], "profile": folder / "small.toml", "report": False}


@pytest.fixture(scope="module")
def undisturbed(job, tmp_path_factory):
    out = tmp_path_factory.mktemp("quiet")
    return certify.run(**job, rounds=ROUNDS, seed="faults", store="summary", out=out).results


@pytest.fixture
def client(job, tmp_path):
    with ExitStack() as running:

        def start(*flags):
            command = [
                sys.executable,
                "-m",
                "certify",
                "run",
                "--table",
                job["tables"][0],
                "--json",
            ]
            command += ["--profile", job["profile"], f"--rounds={ROUNDS}", "--seed=faults"]
            command += ["--no-report", "--out", tmp_path / "out", *flags]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            # A shell starts background jobs deaf to Ctrl-C, and their children inherit that.
            before = signal.signal(signal.SIGINT, signal.default_int_handler)
            started = running.enter_context(subprocess.Popen(command, **pipes))
            signal.signal(signal.SIGINT, before)
            running.callback(started.kill)
            return started

        yield start
    shutil.rmtree(tmp_path / "out", ignore_errors=True)


def finished_blocks(tmp_path):
    return sorted(tmp_path.glob("out/tallies/wheel/*.npz"))


def wait_for_some(tmp_path):
    clusters.wait_for(lambda: len(finished_blocks(tmp_path)) >= 2)


def assert_same(started, undisturbed):
    out, err = started.communicate(timeout=240)
    assert started.returncode == 0, err
    results = json.loads(out)
    assert results["digest"] == undisturbed.digest
    assert [test["p_value"] for test in results["tests"]] == [t.p_value for t in undisturbed.tests]


def assert_unfinished(tmp_path):
    assert len(finished_blocks(tmp_path)) < BLOCKS
    with pytest.raises(certify.InputError, match="unfinished"):
        certify.report(tmp_path / "out")


def test_a_worker_is_killed_and_another_joins(client, undisturbed, tmp_path):
    with clusters.scheduler(tmp_path) as scheduler, clusters.worker(scheduler.address) as first:
        clusters.wait_for_workers(scheduler.address, 1)
        started = client("--scheduler", scheduler.address)
        wait_for_some(tmp_path)
        first.kill()
        assert_unfinished(tmp_path)
        with clusters.worker(scheduler.address):
            assert_same(started, undisturbed)
    assert not list(tmp_path.glob("out/outcomes/*/.*"))


def test_the_client_is_killed_and_resumes_past_damage(client, undisturbed, tmp_path, job):
    started = client("--workers=1")
    clusters.wait_for(lambda: len(finished_blocks(tmp_path)) >= 3)
    started.send_signal(signal.SIGSTOP)
    with pytest.raises(certify.InputError, match="running now"):
        certify.run(**job, rounds=ROUNDS, out=tmp_path / "out", resume=True)
    started.kill()
    started.wait()
    assert_unfinished(tmp_path)
    with pytest.raises(certify.InputError, match=r"tables\.1\.rounds was 120000000, and is now 5"):
        certify.run(**job, rounds=5, out=tmp_path / "out", resume=True)

    parts = sorted(tmp_path.glob("out/outcomes/*/*.parquet"))
    untouched = parts[2].stat().st_mtime_ns
    finished_blocks(tmp_path)[0].write_bytes(b"torn")
    with parts[1].open("r+b") as part:
        part.seek(5_000_000)
        part.write(b"rot")
    assert_same(client("--resume"), undisturbed)
    assert parts[2].stat().st_mtime_ns == untouched
    assert certify.replay(tmp_path / "out").differences == []


def test_ctrl_c_says_how_to_go_on_and_leaves_no_process(client, undisturbed, tmp_path):
    started = client("--workers=1", "--store=summary")
    wait_for_some(tmp_path)
    family = psutil.Process(started.pid).children(recursive=True)
    started.send_signal(signal.SIGINT)
    said = started.communicate(timeout=60)[1]
    assert (started.returncode, "--resume" in said, "Traceback" in said) == (130, True, False)
    assert not any(each.is_running() for each in family)
    assert_same(client("--resume", "--store=summary"), undisturbed)


def test_the_scheduler_is_restarted(client, undisturbed, tmp_path):
    with clusters.scheduler(tmp_path) as scheduler, clusters.worker(scheduler.address):
        clusters.wait_for_workers(scheduler.address, 1)
        started = client("--scheduler", scheduler.address, "--store=summary")
        wait_for_some(tmp_path)
        scheduler.kill()
        said = started.communicate(timeout=120)[1]
    assert (started.returncode, "cluster was lost" in said, "Traceback" in said) == (
        4,
        True,
        False,
    ), said
    assert_unfinished(tmp_path)
    with clusters.scheduler(tmp_path) as scheduler, clusters.worker(scheduler.address):
        clusters.wait_for_workers(scheduler.address, 1)
        assert_same(
            client("--scheduler", scheduler.address, "--store=summary", "--resume"), undisturbed
        )


@contextmanager
def small_disk(folder):
    """Yields whether this user may mount one."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=900m", "tmpfs", folder]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="fills a disk in ways that need Linux")
def test_the_disk_fills(client, undisturbed, tmp_path):
    with small_disk(tmp_path / "out") as mounted:
        started = client("--workers=1")
        wait_for_some(tmp_path)
        filler = tmp_path / "out/filler"
        if mounted:
            with suppress(OSError), filler.open("wb", buffering=0) as file:
                while file.write(bytes(1 << 24)):
                    pass
        else:
            resource.prlimit(started.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        said = started.communicate(timeout=120)[1]
        assert (started.returncode, "--resume" in said, "Traceback" in said) == (4, True, False)
        filler.unlink(missing_ok=True)
        assert_unfinished(tmp_path)
        assert_same(client("--resume"), undisturbed)


def test_a_job_and_a_vendors_file_go_over_tls(client, undisturbed, tmp_path, monkeypatch):
    self_signed(tmp_path, "cluster")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "True")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", str(tmp_path / "cluster.pem"))
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        monkeypatch.setenv(
            f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT", str(tmp_path / "cluster.pem")
        )
        monkeypatch.setenv(
            f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY", str(tmp_path / "cluster.key")
        )
    np.savetxt(tmp_path / "dice.txt", np.random.default_rng(51).integers(6, size=30_000), "%d")
    local = certify.verify(
        tmp_path / "dice.txt", range="0..5", out=tmp_path / "local", report=False, workers=1
    )
    with (
        clusters.scheduler(tmp_path, "--protocol=tls") as scheduler,
        clusters.worker(scheduler.address),
    ):
        assert scheduler.address.startswith("tls://127.0.0.1:")
        assert_same(client("--scheduler", scheduler.address, "--store=summary"), undisturbed)
        replay = [
            "replay",
            local.folder,
            "--input",
            tmp_path / "dice.txt",
            "--scheduler",
            scheduler.address,
        ]
        assert subprocess.check_output([sys.executable, "-m", "certify", *replay]).startswith(
            b"MATCHES"
        )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def minio(port, folder):
    if not shutil.which("minio"):
        pytest.skip("needs MinIO")
    flags = ["--address", f"127.0.0.1:{port}", "--certs-dir", folder / "certs"]
    return ["minio", "server", *flags, folder / "objects"]


def moto(port, folder):
    return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]


@pytest.mark.parametrize("server", [minio, moto])
def test_inputs_and_output_on_an_s3_server(job, tmp_path, monkeypatch, server):
    import s3fs

    port, secret = free_port(), "never-to-be-recorded"
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "lab",
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "MINIO_ROOT_USER": "lab",
        "MINIO_ROOT_PASSWORD": secret,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()  # of the other server's address
    with (
        clusters.process(*server(port, tmp_path)),
        clusters.scheduler(tmp_path) as scheduler,
        clusters.worker(scheduler.address),
    ):
        clusters.wait_for(lambda: listens(port))
        clusters.wait_for_workers(scheduler.address, 1)
        store = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
        store.mkdir("lab")
        batch = job | {"rounds": 10_000_100, "seed": "s3"}
        remote = certify.run(
            **batch | {"report": True}, out="s3://lab/batch", scheduler=scheduler.address
        )
        assert remote.results.digest == certify.run(**batch, out=tmp_path / "local").results.digest
        assert certify.replay("s3://lab/batch").differences == []
        with pytest.raises(certify.InputError, match="in use"):
            certify.run(**batch, out="s3://lab/batch")
        store.pipe("lab/dice.txt", b"1 2 3 4 5 6 6 1")
        files = certify.verify("s3://lab/dice.txt", range="1..6", out="s3://lab/files").results
        assert files.data_sets[0].count == 8
        assert not any(secret.encode() in store.cat(path) for path in store.find("lab"))
        assert not store.exists("lab/batch/.lock")


def test_a_lease_keeps_a_second_job_out_until_its_holder_is_gone(monkeypatch):
    import fsspec

    from certify import locks

    monkeypatch.setattr(locks, "_BEAT", 0.2)
    store = fsspec.filesystem("memory")
    with (
        locks.lease(store, "/leased"),
        pytest.raises(locks.HeldError),
        locks.lease(store, "/leased"),
    ):
        pass
    store.pipe_file("/leased/.lock", b"a job that was killed")
    with locks.lease(store, "/leased") as lost:
        store.pipe_file("/leased/.lock", b"a job that took over")
        assert lost.wait(30)


def test_a_late_worker_of_another_version_is_named(client, tmp_path, monkeypatch):
    other = tmp_path / "other"
    for package in ("certify", "games", "rng", "reports"):
        shutil.copytree(ROOT / package, other / package)
    (other / "certify/patched.py").write_text("PATCHED = True")
    with clusters.scheduler(tmp_path) as scheduler, clusters.worker(scheduler.address) as first:
        clusters.wait_for_workers(scheduler.address, 1)
        started = client("--scheduler", scheduler.address, "--store=summary")
        wait_for_some(tmp_path)
        first.kill()
        monkeypatch.chdir(other)
        port = free_port()
        with clusters.worker(scheduler.address, f"--worker-port={port}"):
            said = started.communicate(timeout=120)[1]
    assert (started.returncode, f"worker tcp://127.0.0.1:{port} has certify" in said) == (4, True)


def test_a_worker_that_cannot_reach_the_storage_is_named(job, tmp_path):
    with clusters.scheduler(tmp_path) as scheduler, clusters.worker(scheduler.address):
        clusters.wait_for_workers(scheduler.address, 1)
        with pytest.raises(certify.JobError, match=r"worker tcp://127\.0\.0\.1:\d+ cannot reach"):
            certify.run(**job, rounds=10, out="memory://only/here", scheduler=scheduler.address)


def test_no_scheduler_and_no_workers_are_errors_not_hangs(job, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_PATIENCE", 2)
    with pytest.raises(certify.JobError, match="no scheduler answered"):
        certify.run(**job, out=tmp_path / "a", scheduler=f"tcp://127.0.0.1:{free_port()}")
    with (
        clusters.scheduler(tmp_path) as scheduler,
        pytest.raises(certify.JobError, match="no workers"),
    ):
        certify.run(**job, out=tmp_path / "a", scheduler=scheduler.address)
    assert not (tmp_path / "a").exists()


def test_resuming_takes_the_recorded_seed_and_changes_no_finished_result(job, tmp_path):
    first = certify.run(**job, rounds=1000, out=tmp_path, resume=True)
    stored = (tmp_path / "results.json").read_bytes()
    assert certify.run(**job, rounds=1000, out=tmp_path, resume=True).results == first.results
    assert (tmp_path / "results.json").read_bytes() == stored


def test_a_verify_job_resumes_only_on_the_same_file(tmp_path):
    (tmp_path / "raw.bin").write_bytes(np.random.default_rng(52).bytes(300_000))
    flags = {"out": tmp_path / "out", "report": False, "resume": True}
    first = certify.verify(tmp_path / "raw.bin", **flags).results
    (tmp_path / "out/results.json").unlink()
    assert certify.verify(tmp_path / "raw.bin", **flags).results.tests == first.tests
    os.truncate(tmp_path / "raw.bin", 200_000)
    with pytest.raises(certify.InputError, match="sha256"):
        certify.verify(tmp_path / "raw.bin", **flags)
