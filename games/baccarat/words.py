"""A baccarat table in words."""

from collections.abc import Iterator

from games.baccarat.rules import Baccarat
from games.facts import any_of
from games.wording import Pay, Statement, Wording, pay_rows, shoe_rules, to_one

_RESULTS = {
    "player": "Player wins. A tie returns the stake",
    "banker": "Banker wins. A tie returns the stake",
    "tie": "equal totals",
    "player-pair": "Player's first two cards have one rank",
    "banker-pair": "Banker's first two cards have one rank",
    "big": "five or six cards are dealt",
    "small": "four cards are dealt",
    "dragon": "Player's first card outranks Banker's",
    "tiger": "Banker's first card outranks Player's",
    "dragon-tiger-tie": "the first cards have one rank",
}
for _bonus in ("player-bonus", "banker-bonus"):
    _RESULTS[f"{_bonus}.natural"] = "win with a natural. A tie of naturals returns the stake"
    _RESULTS |= {f"{_bonus}.by-{n}": f"any other win by {n} points" for n in range(4, 10)}


def wording(table: Baccarat) -> Wording:
    pays = []
    for row in pay_rows(table, _RESULTS):
        pays.append(row)
        if row.bet in ("dragon", "tiger"):
            tie = to_one(-table.dragon_tiger_tie_loses)
            pays.append(
                Pay(row.bet, _RESULTS["dragon-tiger-tie"], tie, ("dragon_tiger_tie_loses",))
            )
    return Wording([*shoe_rules(table), *_rules(table)], pays)


def _rules(table: Baccarat) -> Iterator[Statement]:
    yield Statement(
        "An ace counts 1, and tens and faces 0. A hand's total is its sum modulo 10. If either "
        "side has 8 or 9 on two cards (a natural), both stand."
    )
    yield Statement("Player draws on 0 to 5. If Player stood, Banker draws on 0 to 5.")
    totals: dict[str, list[str]] = {}
    for total, thirds in table.banker_draws.items():
        totals.setdefault(_against(set(thirds)), []).append(total)
    cases = "; ".join(f"on {any_of(own)} {words}" for words, own in totals.items())
    keys = tuple(f"banker_draws.{total}" for total in table.banker_draws)
    yield Statement(f"If Player drew, Banker draws by the value of that card: {cases}.", keys)
    if last := table.big_small_close_after:
        text = f"Big and Small are taken up to round {last} of a shoe."
        yield Statement(text, ("big_small_close_after",))


def _against(thirds: set[int]) -> str:
    others = sorted(set(range(10)) - thirds)
    if not thirds or not others:
        return "always" if thirds else "never"
    return (
        f"against all but {others[0]}" if len(others) == 1 else f"against {any_of(sorted(thirds))}"
    )
