"""The rank of a binary matrix by plain elimination. Each row is an integer."""


def plain_rank(rows):
    basis = []
    for row in rows:
        for vector in basis:
            row = min(row, row ^ vector)
        if row:
            basis.append(row)
    return len(basis)
