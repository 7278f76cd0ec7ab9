"""Known answers: figures from elsewhere, beside what this installation gives."""

import hashlib
import json
import tomllib
from collections import defaultdict
from importlib.resources import files
from typing import Any

import numpy as np

from certify.jobs.selftest.cases.tables import known_edges
from games.loading import shipped_table
from games.registry import compile_table
from reports.validation import Answer
from reports.wording import plural
from rng.battery import Tally
from rng.raw import Words, batteries, nist_sequences
from rng.stream import GENERATORS

_NIST_BITS = 10**6
_NIST_TOLERANCE = 1e-6


def _answers() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("answers.toml").read_text("utf-8"))


def generator_vectors() -> list[Answer]:
    found = []
    for name, vector in _answers()["generators"].items():
        theirs = vector["bytes"]
        ours = GENERATORS[name].source(bytes.fromhex(vector["key"]))(len(theirs) // 2).tobytes()
        found.append(
            Answer(
                group="generator",
                name=f"{name}, {plural(len(ours), 'byte')}",
                source=vector["source"],
                expected=theirs,
                found=ours.hex(),
                ok=ours.hex() == theirs,
            )
        )
    return found


def house_edges() -> list[Answer]:
    found = []
    for known in known_edges():
        model = compile_table(shipped_table(known.table, known.settings))
        game = ", ".join([known.table, *(f"{k} = {v}" for k, v in known.settings.items())])
        exact = {each.bet: model.exact(each).house_edge for each in model.settlements}
        for bet, theirs in known.percent.items():
            ours = f"{float(100 * exact[bet]):.4f}"
            found.append(
                Answer(
                    group="house-edge",
                    name=f"{game}: {bet}",
                    source="Enumerated apart from certify",
                    expected=f"{theirs}%",
                    found=f"{ours}%",
                    ok=ours == theirs,
                )
            )
    return found


def nist_p_values() -> list[Answer]:
    """A row for each test shows the one of its p-values that is furthest from STS's."""
    sts = json.loads(files(__package__).joinpath("nist.json").read_text("utf-8"))["e"]
    data = bits_of_e(_NIST_BITS).to_bytes(_NIST_BITS // 8, "big")
    if hashlib.sha256(data).hexdigest() != sts["sha256"]:
        raise ArithmeticError("the bits of e are not those that STS was given")
    (battery,) = batteries(Words(len(data), 8), "nist")
    total: Tally = {}
    for piece in battery.pieces():
        rows = np.frombuffer(data, np.uint8, piece.count, piece.start).copy()
        total = battery.merge(total, piece, battery.tally(piece, rows))
    sequences = nist_sequences([battery], [total])
    assert sequences is not None
    names, (p_values,) = sequences
    by_name, pairs = dict(zip(names, p_values, strict=True)), defaultdict(list)
    for name, theirs in sts["p_values"].items():
        pairs[name.split()[0]].append((theirs, by_name[name]))
    found = []
    for test, both in pairs.items():
        theirs, ours = max(both, key=lambda pair: abs(pair[0] - pair[1]))
        found.append(
            Answer(
                group="nist",
                name=f"{test}, {plural(len(both), 'p-value')}",
                source="NIST STS 2.1.2, on a million bits of e",
                expected=f"{theirs:.6f}",
                found=f"{ours:.6f}",
                ok=all(abs(a - b) <= _NIST_TOLERANCE for a, b in both),
            )
        )
    return found


def bits_of_e(count: int) -> int:
    """The first `count`, from the sum of 1/k! by binary splitting.

    >>> bin(bits_of_e(12))
    '0b101011011111'
    """

    def series(low: int, high: int) -> tuple[int, int]:
        if high - low == 1:
            return 1, high
        (p, q), (r, s) = series(low, (low + high) // 2), series((low + high) // 2, high)
        return p * s + r, q * s

    # Each term gains at least as many bits as the logarithm of its number, less 1.5.
    terms = 32 + count // max(1, count.bit_length() - 6)
    above, below = series(0, terms)
    return ((above + below) << count - 2) // below


CHECKS = (generator_vectors, nist_p_values, house_edges)
