"""Independent programs' opinions of a signed PDF."""

import shutil
import subprocess

import pytest


def needs(*programs):
    absent = [each for each in programs if not shutil.which(each)]
    return pytest.mark.skipif(bool(absent), reason=f"needs {', '.join(absent)}")


def output_of(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout


def pdfsig_accepts(path):
    said = output_of("pdfsig", "-nocert", path)
    return "Signature is Valid" in said and "Total document signed" in said


def verapdf_faults(*paths):
    """As PDF/A-3b and as PDF/UA-1."""
    said = [output_of("verapdf", "-f", f, "--format", "text", *paths) for f in ("3b", "ua1")]
    lines = "".join(said).splitlines()
    assert len(lines) == 2 * len(paths)
    return [line for line in lines if not line.startswith("PASS")]
