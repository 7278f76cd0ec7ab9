"""A slot's figures by simulation, where they cannot be counted.

The engine plays the rounds, on a stream that no batch can have. So the same table always gives the
same estimate, and no batch is tested against its own rounds.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from statistics import NormalDist

import numpy as np

from games.long_count import Arrays, CountBlocks, LongCount
from games.slots import counts
from games.slots.analysis import (
    FREE_SPINS,
    HOLD_AND_SPIN,
    PICK_BONUS,
    Analysis,
    FeatureFigures,
    WinChances,
)
from games.slots.counting import on_lines
from games.slots.engine import tallying_engine
from games.slots.full_scan import seconds_a_spin
from games.slots.machine import FREE, HOLD, PICK, new_state
from games.slots.outcomes import classes_for
from games.slots.pay_rows import listed_prizes
from games.slots.rules import Slot
from games.wins import Estimate
from rng.stream import DEFAULT_GENERATOR, open_stream

CONFIDENCE = 0.999
_OFTEN_ENOUGH, _BLOCK = 30, 1 << 21
_SUMMED = ("hits", "paid", "bonus_paid")


def needs_estimate(table: Slot) -> bool:
    free = table.free_rules
    grows_unbounded = free.grows_on == "win" and len(free.steps) > 1 and free.retrigger
    return table.method == "estimate" or free.sticky_wilds or grows_unbounded


def _ways_to_play(table: Slot) -> dict[str, Slot]:
    """By name. A bought round is long and varies less, so fewer of them are played."""
    tables = {"own": table} | {str(n): on_lines(table, n) for n in table.other_line_choices}
    if table.buy:
        tables["other"] = table.model_copy(update={"bought": not table.bought})
    return tables


def simulation(table: Slot) -> LongCount:
    rules = table.model_dump_json(exclude={*table.NOT_IN_THEORY})
    return LongCount(f"estimate {rules}", partial(_cut, table))


def _cut(table: Slot) -> CountBlocks:
    blocks, seconds = [], 0.0
    for name, each in _ways_to_play(table).items():
        spins = each.buy.free_spins if each.buy and each.bought else 1
        rounds, step = table.estimate_rounds // (1 if name == "own" else spins), _BLOCK // spins
        starts = enumerate(range(0, rounds, step))
        blocks += [partial(_play, name, each, n, min(step, rounds - at)) for n, at in starts]
        seconds += rounds * spins * (seconds_a_spin(table) + 5e-8)
    return CountBlocks(blocks, seconds, _join, "Estimating by simulation")


def _play(name: str, table: Slot, block: int, rounds: int) -> Arrays:
    # A table's name holds no space, so this stream is no table's.
    stream = open_stream(DEFAULT_GENERATOR, "estimate", f"estimate of {name}", block)
    play, keys = tallying_engine(table, state := new_state()), []
    events, spins = np.zeros((len(counts.EVENTS), 2), np.int64), 0
    while rounds:
        played = play(stream, rounds)
        assert played.wins is not None
        featured = played.outcomes[:, 0] >= len(classes_for(table.stake).starts)
        keys.append(2 * played.wins + featured)
        events += np.array([played.counted.get(each, (0, 0)) for each in counts.EVENTS])
        spins += int(np.sum(played.counted.get(counts.reel_name(FREE, 0), 0)))
        rounds -= len(played)
    found = dict(
        zip(("keys", "ways"), np.unique(np.concatenate(keys), return_counts=True), strict=True)
    )
    found |= {"events": events, "spins": np.array(spins)} | {e: state[e].copy() for e in _SUMMED}
    return {f"{name} {key}": each for key, each in found.items()}


def _join(blocks: Iterable[Arrays]) -> Arrays:
    whole: Arrays = {}
    for block in blocks:
        keys, ways, *others = block
        whole |= {name: whole.get(name, 0) + block[name] for name in others}
        both = [np.append(whole.get(name, block[name][:0]), block[name]) for name in (keys, ways)]
        whole[keys], places = np.unique(both[0], return_inverse=True)
        whole[ways] = np.bincount(places, both[1]).astype(np.int64)
    return whole


def estimated_analysis(table: Slot, simulated: Arrays) -> Analysis:
    found = {
        name: _analysis(
            each,
            {
                key.partition(" ")[2]: e
                for key, e in simulated.items()
                if key.startswith(f"{name} ")
            },
        )
        for name, each in _ways_to_play(table).items()
    }
    own = found.pop("own")
    others = {int(name) if name.isdecimal() else None: each.rtp for name, each in found.items()}
    assert own.estimate
    intervals = {
        str(key): each.estimate.intervals["rtp"]
        for key, each in zip(others, found.values(), strict=True)
        if each.estimate
    }
    estimate = own.estimate._replace(intervals={**own.estimate.intervals, **intervals})
    return replace(own, other_rtps=others, estimate=estimate)


def _with_seldom_drawn(table: Slot, known: Analysis) -> Analysis:
    """A normal interval cannot allow for a prize that the simulation hardly met. So the intervals
    are widened by what each such prize would add, at either end of its count's own interval."""
    estimate = known.estimate
    assert estimate
    (low, high), (least, most) = estimate.intervals["rtp"], estimate.intervals["sd"]
    prizes, margin, names = list(listed_prizes(table, known)), high - float(known.rtp), []
    top = max(each.credits for each in prizes)
    for name, credits, hits in prizes:
        count, win = hits * estimate.rounds, min(credits, table.most_won or credits) / table.stake
        doubt = (7 + 4 * math.sqrt(count)) / estimate.rounds
        if count < _OFTEN_ENOUGH and (win * doubt > margin / 2 or credits == top):
            low, high = max(0, low - win * hits), high + win * doubt
            least, most = (
                math.sqrt(max(0, least**2 - win**2 * hits)),
                math.hypot(most, win * doubt**0.5),
            )
            names.append(name)
    intervals = {**estimate.intervals, "rtp": (low, high), "sd": (least, most)}
    return replace(known, estimate=estimate._replace(intervals=intervals, seldom_drawn=(*names,)))


def _analysis(table: Slot, own: Arrays) -> Analysis:
    (wins, has_feature), ways, stake = np.divmod(own["keys"], 2), own["ways"], table.stake
    rounds, featured = int(ways.sum()), has_feature > 0
    chances = ways / rounds
    rtp = Fraction(sum(map(int.__mul__, wins.tolist(), ways.tolist())), rounds * stake)
    variance, fourth = (math.fsum(chances * (wins / stake - float(rtp)) ** n) for n in (2, 4))
    events = {
        name: hit / (missed + hit)
        for name, (missed, hit) in zip(counts.EVENTS, own["events"].tolist(), strict=True)
        if missed + hit
    }
    hit_rate, band = events.get(counts.HITS, 0.0), NormalDist().inv_cdf((1 + CONFIDENCE) / 2)

    def around(mean: float, spread: float) -> tuple[float, float]:
        margin = band * math.sqrt(max(0, spread) / rounds)
        return max(0, mean - margin), mean + margin

    low, high = map(math.sqrt, around(variance, fourth - variance**2))
    features = {}
    if chance := 1.0 if table.bought else events[counts.FREE_SPINS]:
        won, spins = own["paid"][FREE].sum() / rounds / stake, own["spins"] / rounds / chance
        features[FREE_SPINS] = FeatureFigures(chance, float(won), float(spins))
    bonuses = (HOLD_AND_SPIN, counts.HOLD_AND_SPIN, HOLD), (PICK_BONUS, counts.PICK_BONUS, PICK)
    for name, event, bonus in bonuses:
        if events.get(event):
            features[name] = FeatureFigures(
                events[event], own["bonus_paid"][bonus] / rounds / stake
            )
    found = Analysis(
        plain=WinChances(wins[~featured], chances[~featured]),
        featured=WinChances(wins[featured], chances[featured]),
        rtp=rtp,
        sd=math.sqrt(variance),
        hit_rate=Fraction(hit_rate),
        any_hit_rate=Fraction(int(ways[own["keys"] > 0].sum()), rounds),
        hits=own["hits"] / rounds,
        paid=own["paid"] / rounds,
        features=features,
        events=events,
        estimate=Estimate(
            rounds,
            {
                "rtp": around(float(rtp), variance),
                "sd": (low, high),
                "hit_rate": around(hit_rate, hit_rate * (1 - hit_rate)),
            },
            dict(zip(counts.EVENTS, (own["events"].sum(axis=1) / rounds).tolist(), strict=True)),
        ),
    )
    return _with_seldom_drawn(table, found)
