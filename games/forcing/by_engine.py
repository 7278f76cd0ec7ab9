"""For a game with no forcing spec of its own, such as a plug-in's. Our engine plays one round at a
time on values that we choose, and a search looks for a deal to each outcome."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import TYPE_CHECKING

import numpy as np

from games.cards import NO_CARD
from games.documents import DocumentError
from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRound, ForcedRounds
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Subject, Trait
from games.referee import UNSETTLED, Hands
from rng.arrays import Array
from rng.shape import Shape

if TYPE_CHECKING:
    from games.model import Model

_FIRST_TRIES, _MOST_TRIES, _MOST_LISTED, _KEPT = 2000, 200_000, 50_000, 8
_ENDING, _OPENING = Subject("the round ends as {}"), Subject("the first draw is {}")
_LENGTH = Subject("the round takes {} values")


class _ScriptedDraws:
    """Hands out the script's draws while they fit, and then random ones. It keeps them all."""

    def __init__(self, chooser: Chooser, script: Sequence[Sequence[int]]) -> None:
        self._chooser, self._script = chooser, iter(script)
        self.taken: list[tuple[Shape, list[int]]] = []

    def draws(self, shape: Shape, count: int) -> Array:
        rows = []
        for _ in range(count):
            row = list(next(self._script, ()))
            rows.append(row if _fits(shape, row) else self._chooser.draws(shape, 1)[0].tolist())
            self.taken.append((shape, rows[-1]))
        return np.array(rows, np.int64).reshape(count, shape.per_draw)


def _fits(shape: Shape, row: list[int]) -> bool:
    if len(row) != shape.per_draw or max(row) >= shape.size:
        return False
    return not shape.copies or max(map(row.count, row)) <= shape.copies


def forcing_by_engine(model: "Model") -> ForcingSpec:
    if model.decisions or model.table.seat_count > 1 or max(s.size for s in model.draws) >> 53:
        raise DocumentError(
            f"the game {model.table.game} cannot be forced on an engine. That needs one seat, no "
            "choices by the player, and values under 2^53."
        )
    engine = model.make_engine(model.theory.strategy)
    first = model.log.first_value if model.make_log else 0

    def play(chooser: Chooser, script: Sequence[Sequence[int]]) -> tuple[int, _ScriptedDraws]:
        draws = _ScriptedDraws(chooser, script)
        return int(engine(draws, 1).outcomes[0, 0]), draws

    def forced(chooser: Chooser, played: Sequence[tuple[int, _ScriptedDraws]]) -> ForcedRounds:
        deals = [[first + n for _, row in draws.taken for n in row] for _, draws in played]
        rounds = []
        for (code, draws), deal, exact in zip(played, deals, _are_whole(model, deals), strict=True):
            spare = (chooser.draws(draws.taken[-1][0], 4).ravel().astype(int) + first).tolist()
            rounds.append(ForcedRound(deal + spare, code, len(deal) if exact else 1, len(deal)))
        return ForcedRounds.of(rounds)

    def cases(chooser: Chooser) -> ForcedRounds:
        found: dict[int, list[_ScriptedDraws]] = defaultdict(list)
        openings = [play(chooser, [row]) for row in _every_draw(model.draws[0])]
        for code, draws in openings:
            found[code][_KEPT:] = [draws]
        wanted = np.count_nonzero(model.ways)
        for tried in range(_MOST_TRIES):
            if tried >= _FIRST_TRIES and len(found) >= wanted:
                break
            # A rare outcome is most often one changed value away from another that is rare.
            near = (
                chooser.one_of(chooser.one_of([*found.values()])) if found and tried % 2 else None
            )
            code, draws = play(chooser, _changed(chooser, near) if near else ())
            found[code][_KEPT:] = [draws]
        kept = [(code, draws) for code in found for draws in found[code]]
        # A log's width shows how long a round can be.
        longest = model.log.width * 2 // 3 if model.make_log else 0
        long = [play(chooser, _drawn_out(draws, longest)) for _, draws in kept if draws.taken[2:]]
        return forced(chooser, openings + kept + long)

    def traits(round: ForcedRound) -> Iterator[Trait]:
        yield _ENDING(f"'{model.describe(model.outcomes[round.outcome])}'")
        yield _OPENING("-".join(map(str, round.deal[: model.draws[0].per_draw])))
        yield _LENGTH(round.most_used)

    unknown = "Whether the engine takes fewer values than ours. The plug-in does not say how many."
    return ForcingSpec(
        cases=cases,
        at_random=lambda chooser, n: forced(chooser, [play(chooser, ()) for _ in range(n)]),
        traits=traits,
        facts=model.facts,
        spell=lambda round: (
            f"values {' '.join(map(str, round.deal[: round.most_used]))}: "
            f"{model.describe(model.outcomes[round.outcome])}"
        ),
        not_covered=() if model.make_log else (unknown,),
    )


def _every_draw(shape: Shape) -> list[list[int]]:
    """None at all if there are too many."""
    if shape.size**shape.per_draw > _MOST_LISTED:
        return []
    rows = map(list, product(range(shape.size), repeat=shape.per_draw))
    return [row for row in rows if _fits(shape, row)]


def _changed(chooser: Chooser, draws: _ScriptedDraws) -> list[list[int]]:
    """With one value set to a random one, to an end of its range, or to that of another."""
    script = [list(row) for _, row in draws.taken]
    row = script[at := chooser.below(len(script))]
    size, other = draws.taken[at][0].size, chooser.one_of([*chain(*script)])
    values = (chooser.below(size), chooser.below(size), 0, size - 1, other, (other + 1) % size)
    row[chooser.below(len(row))] = chooser.one_of(values)
    return script


def _drawn_out(draws: _ScriptedDraws, values: int) -> list[list[int]]:
    """With its last draw but one repeated, since that did not end the round."""
    *first, again, last = (row for _, row in draws.taken)
    return [*first, *[again] * max(1, values // len(again) - len(first)), last]


def _are_whole(model: "Model", deals: Sequence[Sequence[int]]) -> list[bool]:
    """Whether each is a whole round and no more, by the referee of the game's logs."""
    if not model.make_log:
        return [False] * len(deals)
    width, none = model.log.width, bytes([NO_CARD])
    cells = b"".join(bytes(deal[: width - 1]).ljust(width, none) for deal in deals)
    rows, ones = np.frombuffer(cells, np.uint8).reshape(-1, width), np.ones(len(deals), bool)
    ruling = model.log.referee(Hands(ones, rows, rows, rows, ~ones, ones.astype(np.uint64)))
    return list(ruling.outcomes[:, 0] != UNSETTLED)
