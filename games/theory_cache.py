"""Slow theory, kept by table and by code version. A damaged entry is worked out again."""

import hashlib
import io
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from games.odds import Chart, Theory
from games.table import Table
from rng.cache import folder_for, load, store
from rng.plugins import Plugin

_WORTH_KEEPING = 0.1
"""Seconds."""


def cached_theory(
    table: Table, outcomes: Sequence[Any], work_out: Callable[[], Theory], plugin: Plugin | None
) -> Theory:
    folder = folder_for("games")
    if folder is None:
        return work_out()
    # Only our own games vouch that some keys have no bearing on theory.
    rules = table.model_dump_json(exclude=set() if plugin else set(table.NOT_IN_THEORY))
    key = f"{type(table).__qualname__} {plugin!r} {rules}".encode()
    path = folder / f"{hashlib.sha256(key).hexdigest()[:32]}.theory"
    if (packed := load(path, key)) is not None:
        return _unpack(packed, outcomes)
    started = time.perf_counter()
    theory = work_out()
    if time.perf_counter() - started > _WORTH_KEEPING:
        store(path, key, _pack(theory, outcomes))
    return theory


def _pack(theory: Theory, outcomes: Sequence[Any]) -> bytes:
    plain = asdict(replace(theory, ways={}))
    plain["ways"] = [theory.ways.get(each, 0) for each in outcomes]
    arrays = plain.pop("strategy")
    packed = io.BytesIO()
    np.savez_compressed(packed, json=np.frombuffer(json.dumps(plain).encode(), np.uint8), **arrays)
    return packed.getvalue()


def _unpack(packed: bytes, outcomes: Sequence[Any]) -> Theory:
    arrays = dict(np.load(io.BytesIO(packed)))
    plain = json.loads(arrays.pop("json").tobytes())
    plain["ways"] = {o: ways for o, ways in zip(outcomes, plain["ways"], strict=True) if ways}
    plain["charts"] = [Chart(**chart) for chart in plain["charts"]]
    return Theory(**plain, strategy=arrays)
