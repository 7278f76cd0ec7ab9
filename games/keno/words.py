"""A keno table in words."""

from games.facts import any_of
from games.keno.rules import Keno
from games.wording import Pay, Statement, Wording, for_one


def wording(table: Keno) -> Wording:
    rules = [
        Statement(f"Of {table.balls} numbered balls, {table.drawn} are drawn.", ("balls", "drawn")),
        Statement(
            f"A ticket picks {any_of(table.picks)} numbers. Its catch is how many of them are "
            "drawn. A catch that is not listed loses."
        ),
    ]
    pays = [
        Pay(f"pick:{picks}", f"a catch of {catch}", for_one(pay), (f"pays.{picks}",))
        for picks in table.picks
        for catch, pay in enumerate(table.pays[str(picks)])
        if pay
    ]
    return Wording(rules, pays)
