"""Draws and tickets of keno to force on a client's engine."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from games.forcing.chooser import Chooser
from games.forcing.rounds import ForcedRound, ForcedRounds
from games.forcing.spec import ForcingSpec
from games.forcing.traits import Rule, Subject, Trait
from games.keno.rules import Catches, Keno
from games.model import Model
from games.referee import Side
from rng.shape import Shape

_REPEATS = 8
_CATCH = Subject("a ticket of {} picks catches {}")
_CAUGHT, _NTH = Subject("the number {} is caught"), Subject("ball {} of the draw is caught")


def forcing_spec(table: Keno, model: Model[Catches]) -> ForcingSpec:
    bet_of = {int(each.bet.partition(":")[2]): at for at, each in enumerate(model.settlements)}
    code_of = {
        pair: code
        for code, catches in enumerate(model.outcomes)
        for pair in zip(table.picks, catches, strict=True)
    }
    balls, drawn, left = range(1, table.balls + 1), table.drawn, table.balls - table.drawn
    catches = [(n, c) for n in bet_of for c in range(max(0, n - left), min(n, drawn) + 1)]
    # Where one catch less would pay otherwise, a ball that is missed must show.
    pays = {n: table.pays[str(n)] for n in bet_of}
    telling = [(n, c) for n, c in catches if c and pays[n][c] != pays[n][c - 1]]

    def forced(order: list[int], picks: list[int]) -> ForcedRound:
        code = code_of[len(picks), len({*picks} & {*order[:drawn]})]
        return ForcedRound(order[:drawn], code, drawn, drawn, (), picks, bet_of[len(picks)])

    def catching(chooser: Chooser, size: int, catch: int, ball: int, place: int) -> ForcedRound:
        """If anything is caught, the `ball` is, and it stands in that place of the draw."""
        others = chooser.shuffled(each for each in balls if each != ball)
        picks = [ball, *others][:catch] + others[drawn - 1 :][: size - catch]
        draw = chooser.shuffled(others[: drawn - 1])
        return forced([*draw[:place], ball, *draw[place:]], chooser.shuffled(picks))

    def cases(chooser: Chooser) -> ForcedRounds:
        wanted = [(*e, chooser.one_of(balls), chooser.below(drawn)) for e in catches * _REPEATS]
        for ball, place in product(balls, range(drawn)) if telling else ():
            wanted.append((*chooser.one_of(telling), ball, place))
        return ForcedRounds.of([catching(chooser, *each) for each in wanted])

    def at_random(chooser: Chooser, count: int) -> ForcedRounds:
        draws = (chooser.draws(table.shape, count) + 1).tolist()
        shape = Shape(table.balls, max(bet_of), 1)
        tickets, sizes = (chooser.draws(shape, count) + 1).tolist(), list(bet_of)
        pairs = zip(draws, tickets, strict=True)
        return ForcedRounds.of([forced(a, b[: chooser.one_of(sizes)]) for a, b in pairs])

    def another_ticket(chooser: Chooser, round: ForcedRound) -> ForcedRound:
        """Half are of the same size, and so have the same name. Any catch is as likely."""
        size = len(round.terms) if chooser.below(2) else chooser.one_of([*bet_of])
        catch = chooser.one_of([c for n, c in catches if n == size])
        missed = chooser.shuffled(each for each in balls if each not in round.deal)
        picks = chooser.shuffled(round.deal)[:catch] + missed[: size - catch]
        return forced([*round.deal], chooser.shuffled(picks))

    def logged_traits(logged: Mapping[Side, bytes]) -> Iterator[Trait]:
        return _traits(logged["player"], logged["dealer"])

    each_ball = [*map(_CAUGHT, balls), *(_NTH(n + 1) for n in range(drawn))]
    return ForcingSpec(
        cases=cases,
        at_random=at_random,
        rules=[Rule("Every number, and every place in the draw", each_ball)] if telling else (),
        every_outcome=False,
        traits=lambda round: _traits(round.terms, round.deal),
        logged_traits=logged_traits,
        spell=lambda round: model.log.spell(
            {"player": bytes(round.terms), "dealer": bytes(round.deal)}
        ),
        values="balls",
        terms=lambda picks: {"picks": picks},
        another_ticket=another_ticket,
        own_bets=tuple(each.bet for each in model.settlements),
    )


def _traits(picks: Sequence[int], draw: Sequence[int]) -> Iterator[Trait]:
    caught = [(place, ball) for place, ball in enumerate(draw, 1) if ball in picks]
    yield _CATCH(len(picks), len(caught))
    for place, ball in caught:
        yield from (_CAUGHT(ball), _NTH(place))
