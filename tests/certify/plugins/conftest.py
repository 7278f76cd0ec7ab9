import shutil
import subprocess
import sys
from importlib import invalidate_caches

import pytest

from certify.installed import REGISTRIES
from games.registry import compile_table
from tests.reference import ROOT


def forget_plugins():
    """As a new process would start."""
    for name in [name for name in sys.modules if name.startswith(("example_plugin", "lab_"))]:
        del sys.modules[name]
    for registry in REGISTRIES.values():
        vars(registry).pop("offered", None)
        registry._loaded.clear()
    compile_table.cache_clear()
    invalidate_caches()


@pytest.fixture(scope="session")
def example_as_installed(tmp_path_factory):
    target = tmp_path_factory.mktemp("installed")
    flags = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    install = [sys.executable, "-m", "pip", "install", *flags, "--target", target]
    subprocess.run([*install, ROOT / "examples/plugin"], check=True)
    return target


class Site:
    """A folder of installed packages."""

    def __init__(self, path, example):
        self.path, self._example = path, example

    def install_example(self):
        shutil.copytree(self._example, self.path, dirs_exist_ok=True)
        forget_plugins()

    def edit(self, file, old, new):
        path = self.path / "example_plugin" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        forget_plugins()

    def install(self, package, kind, name, code):
        """The module's THING is the plug-in."""
        (self.path / f"{package}.py").write_text(code)
        (info := self.path / f"{package}-2.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 2.0\n")
        (info / "entry_points.txt").write_text(f"[certify.{kind}s]\n{name} = {package}:THING\n")
        forget_plugins()

    def uninstall_all(self):
        shutil.rmtree(self.path)
        self.path.mkdir()
        forget_plugins()


@pytest.fixture
def site(example_as_installed, tmp_path, monkeypatch):
    (path := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.chdir(tmp_path)
    yield Site(path, example_as_installed)
    forget_plugins()


@pytest.fixture
def example(site):
    site.install_example()
    return site
