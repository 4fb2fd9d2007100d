"""The n x n matrix of a dual Newton step, kept only as fresh as a preconditioner needs to be."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import lapack

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import kernel
from shrinkpath.solver.point import Point
from shrinkpath.threads import slices

DRIFT = 1.25  # the factor by which a column's share may be off

Solve = Callable[[Floats], tuple[Floats, Floats]]


class RowProducts:
    """K = X @ diag(shares) @ X.T, as `scale` times a sum that is updated only for shares out of step."""

    def __init__(self, edges: Ints) -> None:
        self._edges, self._sum = edges, np.zeros((edges[-1], edges[-1]))
        self._held, self._scale = np.zeros(0), 1.0

    def clear(self) -> None:
        self._sum[:], self._held[:] = 0, 0

    def under(self, block: Block, shares: Floats) -> Floats:
        """`shares` has an entry for each column of the block."""
        held = self._held = np.append(self._held, np.zeros(len(shares) - len(self._held)))
        both = (shares > 0) & (held > 0)
        self._scale = float(np.median(shares[both] / held[both]) if both.any() else shares.max() or 1)
        shares = shares / self._scale
        stale = (shares > DRIFT * held) | (held > DRIFT * shares)
        if 2 * np.count_nonzero(stale) > np.count_nonzero(shares):
            self.clear()
            stale = shares > 0
        self._change(block, stale.nonzero()[0], shares[stale])
        return self._scale * self._sum

    def release(self, block: Block, coef: Floats) -> None:
        """Takes out the columns that are 0, as others may get their places in the block."""
        idle = ((coef[: len(self._held)] == 0) & (self._held > 0)).nonzero()[0]
        self._change(block, idle, np.zeros(len(idle)))

    def _change(self, block: Block, columns: Ints, shares: Floats) -> None:
        change, self._held[columns] = shares - self._held[columns], shares
        for part in slices(len(columns), 1024):
            tile, outputs = (
                np.empty((len(change[part]), len(self._sum))),
                np.empty(len(change[part]), np.int64),
            )
            expand_all(block, columns[part], np.sqrt(abs(change[part])), tile, outputs)
            for k in np.unique(outputs):
                span = slice(*self._edges[k : k + 2])
                for chosen, apply in ((change[part] > 0, np.add), (change[part] < 0, np.subtract)):
                    if len(rows := tile[chosen & (outputs == k), span]):
                        apply(self._sum[span, span], np.dot(rows.T, rows), out=self._sum[span, span])


def diagonal_solve(products: Floats, point: Point) -> Solve | None:
    """From m to the (u, v) with u = Hessian @ v and, until the curvature changes, v + K @ u = m."""
    products.flat[:: len(products) + 1] += 1 / point.curvature
    factor, failed = lapack.dpotrf(products.T, lower=True, overwrite_a=True, clean=False)
    curvature = point.curvature

    def solve(miss: Floats) -> tuple[Floats, Floats]:
        u = lapack.dtrtrs(factor, lapack.dtrtrs(factor, miss, lower=True)[0], lower=True, trans=True)[0]
        return u, u / curvature

    return None if failed else solve


def coupled_solve(products: Floats, point: Point, hessian: Any) -> Solve | None:
    """The same for a Hessian that is not diagonal, and only at this point."""
    bend_all(hessian, point.table, products)
    products.flat[:: len(products) + 1] += 1
    factor, pivots, failed = lapack.dgetrf(products.T, overwrite_a=True)

    def solve(miss: Floats) -> tuple[Floats, Floats]:
        v = lapack.dgetrs(factor, pivots, miss, trans=True)[0]
        bend_all(hessian, point.table, u := v[None].copy())
        return u[0], v

    return None if failed else solve


@kernel
def expand_all(block: Block, columns: Ints, scales: Floats, out: Floats, outputs: Ints) -> None:
    for a, j in enumerate(columns):
        row, outputs[a] = out[a], block.output_of(j)
        block.expand(j, row)
        for i in range(len(row)):
            row[i] *= scales[a]


@kernel
def bend_all(hessian: Any, table: Floats, vectors: Floats) -> None:
    for a in range(len(vectors)):
        hessian(table, vectors[a])
