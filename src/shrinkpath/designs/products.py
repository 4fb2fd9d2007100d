"""The weighted cross products of a tall dense matrix, its response and a column of ones."""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.threads import Threads, slices

STRIP = 8192  # rows per BLAS call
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
    low, origin, high = np.sort(values)[
        :, [len(sample) // 8, len(sample) // 2, -1 - len(sample) // 8]
    ].T.copy()
    if (abs(origin[:-1]) / 2 <= high[:-1] / 2 - low[:-1] / 2).all():
        origin[:-1] = 0  # as good, and X may then be multiplied where it lies
    gram = _sum(matrix, y, weights, origin, threads)
    return Products(matrix, y, weights, origin, gram, gram.diagonal())


def _sum(matrix: DenseMatrix, y: Floats, weights: Floats, origin: Floats, threads: Threads) -> Floats:
    p = matrix.shape[1]
    columns, ones, rows = np.arange(p), np.ones(p), np.flatnonzero(weights)

    def add_up(part: Ints) -> Floats:
        total, buffer = np.zeros((p + 2, p + 2)), np.empty((p, STRIP))
        for strip in slices(len(part), STRIP):
            chosen = part[strip]
            root = np.sqrt(weights[chosen])
            weighted = (root != 1).any()
            tile = None if weighted or origin[:p].any() else matrix.stored_strip(chosen)
            if tile is None:
                matrix.gather(chosen, columns, origin, ones, buffer)
                tile = buffer[:, : len(chosen)]
            with np.errstate(all="ignore"):
                if weighted:
                    tile *= root
                rest = np.array([(y[chosen] - origin[p]) * root, root])
                total[:p, :p] += tile @ tile.T
                total[p:, :p] += [tile @ vector for vector in rest]
                total[p:, p:] += rest @ rest.T
        total[:p, p:] = total[p:, :p].T
        return total

    parts = slices(len(rows), -(-len(rows) // (PARTS * STRIP)) * STRIP)
    with np.errstate(all="ignore"):
        return sum(threads.map(add_up, (rows[part] for part in parts)), np.zeros((p + 2, p + 2)))
