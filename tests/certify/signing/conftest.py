import shutil
from pathlib import Path

import pytest

import certify
from certify.jobs.replay import Comparison, pdfs
from reports import signature
from tests.authorities import Authority, key_usage


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("authority"))
    authority.issue("ana", "Ana Ruiz", key_usage("content_commitment"))
    return authority


@pytest.fixture(scope="session")
def issued(tmp_path_factory):
    root = tmp_path_factory.mktemp("issued")
    (root / "dice.txt").write_text("1\n2\n3\n4\n5\n5\n" * 50)
    (root / "lab.toml").write_text('lab.name = "Dice Lab"\nsignatory.name = "Dr Ana Ruiz"')
    certify.verify(root / "dice.txt", range="1..6", details=root / "lab.toml", out=root / "job")
    return root


@pytest.fixture
def sign(cli, authority, issued, tmp_path, monkeypatch):
    """Signs a copy of the job, which is in `job`."""
    shutil.copytree(issued, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("CERTIFY_PASSPHRASE", "open sesame")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda *flags, key=authority.folder / "ana.p12": cli(
        "report", "job", "--sign", key, *flags
    )


@pytest.fixture
def signed(sign):
    def pdf(*flags, **key):
        done = sign(*flags, **key)
        assert done.returncode == 0, done.stderr
        return Path(done.stdout.strip()).read_bytes()

    return pdf


@pytest.fixture
def refusal(sign):
    """The one line that it prints. It must leave nothing of the revision that it is asked for."""

    def line(*flags, **key):
        before = sorted(Path("job").iterdir())
        done = sign("--amend=Signed", *flags, **key)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
        assert sorted(Path("job").iterdir()) == before
        return done.stderr

    return line


@pytest.fixture
def check(authority):
    """What a replay finds of a PDF, with these holders' certificates as --trust."""

    def findings(pdf, *trusted):
        roots = signature.load_trust([authority.folder / f"{name}.pem" for name in trusted])
        found = Comparison()
        found.trusted = pdfs.check_pdf(pdfs.opened("report.pdf", pdf), None, roots, found)
        return found

    return findings
