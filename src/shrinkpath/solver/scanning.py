"""Scans a batch of residuals at the price of a few.

Neighbouring residuals of a path lie close to a space of few dimensions, so only a basis of it is scanned. A
column has unit spread under the rows' shares, which bounds its product with the part that is left out.
"""

import math

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.designs.base import Design
from shrinkpath.jit import kernel

CHEAP = 3e5  # entries of a block that can be read while a basis is found
ROUNDING = 1e-12  # as a share of a residual's norm


def scan_batch(design: Design, shares: Floats, residuals: Floats, bearable: Floats) -> tuple[Floats, Floats]:
    """As `Design.scan`, with a further error of up to bearable[t] in the scores of residual t."""
    count, lanes = len(residuals), design.lanes
    if count <= lanes or count * design.n * design.scan_cost() < CHEAP:
        return design.scan(residuals)
    basis, amounts, bounds = np.empty_like(residuals), np.empty((count, count)), np.empty((2, count))
    rank = span(residuals.copy(), 1 / shares, bearable, lanes, basis, amounts, bounds[0])
    if not 0 < rank < count:
        return design.scan(residuals)
    basis, amounts = basis[:rank], amounts[:, :rank]
    scores, blur = design.scan(basis)
    bounds[1] = abs(amounts) @ np.sqrt(np.vecdot(basis, basis))
    left_out, growth = (bounds / np.sqrt(np.vecdot(residuals, residuals) + 1e-300)).max(axis=1)
    return amounts @ scores, growth * blur + left_out


@kernel
def span(
    rest: Floats, metric: Floats, bearable: Floats, lanes: int, basis: Floats, amounts: Floats, left: Floats
) -> int:
    """Gram-Schmidt from the middle row on, then always the worst, until a scan's lanes hold enough.

    Afterwards the rows as given are amounts @ basis, but for parts whose norms are at most `left`.
    """
    count, n = rest.shape
    worst, first = count // 2, 0.0
    for rank in range(count):
        vector, square = basis[rank], 0.0
        for i in range(n):
            vector[i] = rest[worst, i]
            square += vector[i] ** 2 * metric[i]
        if not 1e-280 < square < 1e280:
            return rank
        first = first or math.sqrt(square)
        for t in range(count):
            row, along, remaining = rest[t], 0.0, 0.0
            for i in range(n):
                along += row[i] * vector[i] * metric[i]
            amounts[t, rank] = amount = along / square
            for i in range(n):
                row[i] -= amount * vector[i]
                remaining += row[i] ** 2 * metric[i]
            left[t] = math.sqrt(remaining) * (1 + 1e-6) + ROUNDING * first
        for t in range(count):
            worst = t if left[t] * bearable[worst] > left[worst] * bearable[t] else worst
        if (rank + 1) % lanes == 0 and left[worst] <= bearable[worst]:
            return rank + 1
    return count
