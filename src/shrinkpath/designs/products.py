"""The weighted cross products of a tall dense matrix, its response and a column of ones."""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.threads import Threads, slices

STRIP = 1024  # rows per BLAS call
PARTS = 8  # sums that threads work on side by side


@dataclass(frozen=True)
class Products:
    """gram = A.T @ diag(weights) @ A, where A is [X, y] less `origin`, then a column of ones."""

    matrix: DenseMatrix
    y: Floats
    weights: Floats
    origin: Floats
    gram: Floats
    bulk: Floats  # the diagonal of the largest sum that went into `gram`, which sets its rounding

    def restricted(self, weights: Floats, threads: Threads) -> "Products":
        """The same for a fold: the total less the held-out rows, unless that would cancel its digits."""
        gram = self.gram - _sum(self.matrix, self.y, self.weights - weights, self.origin, threads)
        before, after = self.bulk[:-1], gram.diagonal()[:-1] - gram[-1, :-1] ** 2 / gram[-1, -1]
        if (after >= before / 100).all():
            return Products(self.matrix, self.y, weights, self.origin, gram, self.bulk)
        return cross_products(self.matrix, self.y, weights, threads)


def cross_products(matrix: DenseMatrix, y: Floats, weights: Floats, threads: Threads) -> Products:
    """One pass. The origin is a typical value of each column: centring then cancels few digits."""
    rows = np.flatnonzero(weights)
    sample = rows[:: max(len(rows) // 31, 1)]
    values = np.vstack([matrix.tile(sample, np.arange(matrix.shape[1])), y[sample]])
    origin = np.sort(values)[:, len(sample) // 2].copy()
    gram = _sum(matrix, y, weights, origin, threads)
    return Products(matrix, y, weights, origin, gram, gram.diagonal())


def _sum(matrix: DenseMatrix, y: Floats, weights: Floats, origin: Floats, threads: Threads) -> Floats:
    p = matrix.shape[1]
    columns, ones, rows = np.arange(p), np.ones(p), np.flatnonzero(weights)

    def add_up(part: Ints) -> Floats:
        total, buffer = np.zeros((p + 2, p + 2)), np.empty((p + 2) * STRIP)
        for strip in slices(len(part), STRIP):
            chosen = part[strip]
            tile = buffer[: (p + 2) * len(chosen)].reshape(p + 2, -1)
            matrix.gather(chosen, columns, origin, ones, tile)
            tile[p], tile[p + 1] = y[chosen] - origin[p], 1
            with np.errstate(all="ignore"):
                if (weights[chosen] != 1).any():
                    tile *= np.sqrt(weights[chosen])
                total += tile @ tile.T
        return total

    parts = slices(len(rows), -(-len(rows) // (PARTS * STRIP)) * STRIP)
    with np.errstate(all="ignore"):
        return sum(threads.map(add_up, (rows[part] for part in parts)), np.zeros((p + 2, p + 2)))
