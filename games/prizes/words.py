"""A table of prizes in words."""

from games.prizes.rules import Prizes, rows_of
from games.prizes.theory import theory
from games.wording import Pay, Statement, Wording, count_of, for_one

_MOST_LISTED, _AT_EACH_END = 60, 10


def wording(table: Prizes) -> Wording:
    rows, keys = rows_of(table.prizes), ("prizes",)
    text = (
        f"Each round draws one of {count_of(len(rows.weights), 'row')}, with a chance in "
        f"proportion to its weight. They have {len(rows.pays):,} different pays."
    )
    rules = [Statement(text, keys)]
    rules += [Statement(f"The rows are from {each.file}.") for each in table.prizes if each.file]
    if unweighted := int((rows.weights == 0).sum()):
        rules.append(Statement(f"{count_of(unweighted, 'row')} of weight 0 can never come up."))
    listed, ways = list(range(len(rows.pays))), theory(rows).ways
    if len(listed) > _MOST_LISTED:
        del listed[_AT_EACH_END:-_AT_EACH_END]
        rules.append(Statement(f"Only the {_AT_EACH_END} highest and lowest pays are listed."))
    pays = [
        Pay("spin", _odds(ways[prize], rows.total), for_one(rows.pays[prize]), keys)
        for prize in reversed(listed)
    ]
    return Wording(rules, pays)


def _odds(weight: int, total: int) -> str:
    if total < 10**12:
        return f"a weight of {weight:,} in {total:,}"
    return f"one round in {total / weight:,.2f}"
