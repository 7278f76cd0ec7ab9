"""A hand's value is its kind and then the ranks that break ties, so values compare as hands do."""

RANKS = {rank: value for value, rank in enumerate("23456789TJQKA", 2)}
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
ROYAL_FLUSH = 9
FLUSH_3, STRAIGHT_3, TRIPS_3, STRAIGHT_FLUSH_3 = 2, 3, 4, 5
GROUPS = {(2, 4): PAIR, (2, 3): TWO_PAIR, (3, 3): TRIPS, (3, 2): FULL_HOUSE, (4, 2): QUADS}


def ordered(cards):
    """Each rank once, by its count and then its height. Also the largest count."""
    ranks = [RANKS[card[0]] for card in cards]
    order = sorted(set(ranks), key=lambda rank: (ranks.count(rank), rank), reverse=True)
    return order, ranks.count(order[0])


def suited(cards):
    return len({card[1] for card in cards}) == 1


def three_cards(cards):
    order, most = ordered(cards)
    if most > 1:
        return (TRIPS_3 if most == 3 else PAIR), order
    if order == [14, 3, 2]:
        order = [3, 2, 1]
    if order[0] - order[2] != 2:
        return (FLUSH_3 if suited(cards) else HIGH_CARD), order
    if suited(cards):
        return STRAIGHT_FLUSH_3, order
    return STRAIGHT_3, order


def five_cards(cards):
    order, most = ordered(cards)
    if most > 1:
        return GROUPS[most, len(order)], order
    if order == [14, 5, 4, 3, 2]:
        order = [5, 4, 3, 2, 1]
    if order[0] - order[4] != 4:
        return (FLUSH if suited(cards) else HIGH_CARD), order
    if suited(cards):
        return STRAIGHT_FLUSH, order
    return STRAIGHT, order


def paid_as(value):
    kind, order = value
    return ROYAL_FLUSH if kind == STRAIGHT_FLUSH and order[0] == 14 else kind
