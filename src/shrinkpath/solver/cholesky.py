"""A Cholesky factor that gains and loses columns."""

import math
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Array, Ints
from shrinkpath.jit import record


@record
class Factor(NamedTuple):
    """H = R.T @ R, where R is the leading `size[0]` rows and columns of the triangle `upper`.

    It works in the precision of its arrays.
    """

    upper: Array
    size: Ints
    spare: Array

    def forward(self, sides: Array) -> None:
        """Solves R.T @ z = side in place for each row of `sides`, four rows of R and two sides at a time."""
        upper, k = self.upper, self.size[0]
        for i in range(0, k, 4):
            stop = min(i + 4, k)
            for b in range(i, stop):
                row = upper[b]
                inverse = 1 / row[b]
                for a in range(len(sides)):
                    z = sides[a]
                    z[b] *= inverse
                    for c in range(b + 1, stop):
                        z[c] -= z[b] * row[c]
            if stop == k:
                break
            r0, r1, r2, r3 = upper[i, stop:], upper[i + 1, stop:], upper[i + 2, stop:], upper[i + 3, stop:]
            for a in range(0, len(sides), 2):
                z, z0, z1, z2, z3 = (
                    sides[a, stop:],
                    sides[a, i],
                    sides[a, i + 1],
                    sides[a, i + 2],
                    sides[a, i + 3],
                )
                if a + 1 == len(sides):
                    for j in range(k - stop):
                        z[j] = z[j] - z0 * r0[j] - z1 * r1[j] - z2 * r2[j] - z3 * r3[j]
                    break
                b = a + 1
                w, w0, w1, w2, w3 = (
                    sides[b, stop:],
                    sides[b, i],
                    sides[b, i + 1],
                    sides[b, i + 2],
                    sides[b, i + 3],
                )
                for j in range(k - stop):
                    x0, x1, x2, x3 = r0[j], r1[j], r2[j], r3[j]
                    z[j] = z[j] - z0 * x0 - z1 * x1 - z2 * x2 - z3 * x3
                    w[j] = w[j] - w0 * x0 - w1 * x1 - w2 * x2 - w3 * x3

    def backward(self, z: Array) -> None:
        """Solves R @ x = z in place."""
        k = self.size[0]
        for i in range(k - 1, -1, -1):
            row, total = self.upper[i], z.dtype.type(0)
            for j in range(np.uint64(i + 1), np.uint64(k)):
                total += row[j] * z[j]
            z[i] = (z[i] - total) / row[i]

    def append(self, sides: Array, at: int, pivot: float) -> None:
        """Takes the solved row `at` of `sides` as the new last column, and carries later rows one entry on.

        The next entry of each later row must hold its product with the new column.
        """
        k, column, diagonal = self.size[0], sides[at], math.sqrt(pivot)
        for i in range(k):
            self.upper[i, k] = column[i]
        self.upper[k, k] = diagonal
        for a in range(at + 1, len(sides)):
            z, total = sides[a], sides.dtype.type(0)
            for i in range(k):
                total += z[i] * column[i]
            z[k] = (z[k] - total) / diagonal
        self.size[0] = k + 1

    def delete(self, q: int, z: Array) -> None:
        """Removes column q, rotating its row into those below. `z`, a result of `forward`, stays one."""
        upper, k, spare = self.upper, self.size[0] - 1, self.spare
        for i in range(q + 1):
            row = upper[i]
            for j in range(np.uint64(q), np.uint64(k)):
                spare[j] = row[j + np.uint64(1)]
            for j in range(np.uint64(q), np.uint64(k)):
                row[j] = spare[j]
        carry = z[q]
        for i in range(q, k):
            below, row, rest = upper[i + 1, i + 1 :], upper[i, i:], spare[i:]
            length = math.sqrt(below[0] ** 2 + rest[0] ** 2)
            cos, sin = z.dtype.type(below[0] / length), z.dtype.type(rest[0] / length)
            for j in range(k - i):
                x, y = below[j], rest[j]
                row[j], rest[j] = cos * x + sin * y, cos * y - sin * x
            z[i], carry = cos * z[i + 1] + sin * carry, cos * carry - sin * z[i + 1]
        self.size[0] = k
