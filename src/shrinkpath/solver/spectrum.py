"""The eigendecomposition of the smaller Gram matrix of a design's penalized columns."""

from functools import reduce
from operator import iadd

import numpy as np
import scipy.linalg

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.designs.base import Design
from shrinkpath.threads import slices

TILE = 2**18


class Spectrum:
    """Of A = (I - Q @ Q.T) @ (rows * X[:, columns] * scales), where Q is an orthonormal `basis`.

    `vectors` belong to A @ A.T if A is `wide`, else to A.T @ A. A is only ever held a tile at a time.
    """

    def __init__(self, design: Design, columns: Ints, rows: Floats, scales: Floats, basis: Floats) -> None:
        self.wide = len(columns) > design.n
        side = min(len(columns), design.n)

        def square_of_columns(part: slice) -> Floats:
            tile = design.tile(columns[part])
            tile *= scales[part, None]
            return tile.T @ tile

        def square_of_rows(part: slice) -> Floats:
            tile = design.tile(columns, part)
            tile *= rows[part]
            return tile @ tile.T

        parts = slices(max(len(columns), design.n), max(TILE // side, 2 * side))
        gram = reduce(iadd, design.threads.map(square_of_columns if self.wide else square_of_rows, parts))
        if self.wide:
            gram *= np.outer(rows, rows)
            gram -= basis @ (basis.T @ gram)
            gram -= (gram @ basis) @ basis.T
        else:
            shadow = design.scores(columns, basis.T * rows) if basis.size else np.zeros((0, side))
            gram -= shadow.T @ shadow
            gram *= np.outer(scales, scales)
        values, self.vectors = scipy.linalg.eigh(gram.T, overwrite_a=True, check_finite=False, driver="evd")
        self.values, self.noise = values.clip(0), side * EPSILON * values[-1]

    def solve(self, side: Floats, lambdas: Floats) -> Floats:
        """(gram + lam)^-1 @ side for each lambda, as a pseudo-inverse where that is singular."""
        shifted = self.values + lambdas[:, None]
        inverse = np.divide(1, shifted, out=np.zeros_like(shifted), where=shifted > self.noise)
        return (inverse * (side @ self.vectors)) @ self.vectors.T


def combine(design: Design, columns: Ints, coef: Floats) -> Floats:
    """coef @ X[:, columns].T"""

    def product(place: tuple[slice, slice]) -> Floats:
        rows, part = place
        return coef[:, part] @ design.tile(columns[part], rows)

    out = np.zeros((len(coef), design.n))
    places = [(rows, part) for rows in slices(design.n, 1024) for part in slices(len(columns), 512)]
    for (rows, _), term in zip(places, design.threads.map(product, places), strict=True):
        out[:, rows] += term
    return out
