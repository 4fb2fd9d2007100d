"""L-BFGS corrections, which let a stale factor act almost like a fresh one.

Each pair is a recent change in the coefficients and the change in the loss's gradient that it caused. The
penalty has no part in them, so they stay valid from one lambda to the next.
"""

from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import record
from shrinkpath.solver.point import FLOOR, Point

DEPTH = 4
NEWEST, COUNT, OPEN = range(3)


@record
class Secants(NamedTuple):
    """A ring of pairs, by column of the working set. The row after the newest holds the pair under way."""

    moves: Floats
    changes: Floats
    residuals: Floats  # the changes by row, from which an entering column's are computed
    weights: Floats
    bends: Floats
    ring: Ints  # NEWEST, COUNT, OPEN

    def row(self, age: int) -> int:
        return (self.ring[NEWEST] - age + DEPTH + 1) % (DEPTH + 1)

    def open_row(self) -> int:
        return (self.ring[NEWEST] + 1) % (DEPTH + 1)

    def begin(self, point: Point, active: Ints) -> None:
        h = self.open_row()
        for j in active:
            self.moves[h, j], self.changes[h, j] = point.coef[j], point.score[j]
        for i in range(len(point.residual)):
            self.residuals[h, i] = point.residual[i]
        self.ring[OPEN] = 1

    def finish(self, point: Point, active: Ints) -> None:
        if not self.ring[OPEN]:
            return
        h, largest = self.open_row(), 0.0
        for j in active:
            self.moves[h, j] = point.coef[j] - self.moves[h, j]
            self.changes[h, j] -= point.score[j]
            largest = max(largest, abs(self.changes[h, j]))
        for i in range(len(point.residual)):
            self.residuals[h, i] -= point.residual[i]
        self.ring[OPEN] = 0
        if largest > 100 * point.state[FLOOR]:  # anything less is rounding
            self.ring[NEWEST], self.ring[COUNT] = h, min(self.ring[COUNT] + 1, DEPTH)

    def welcome(self, block: Block, entrants: Ints, scratch: Floats) -> None:
        for age in range(self.ring[COUNT]):
            h = self.row(age)
            block.correlate(entrants, self.residuals[h], scratch)
            for a, j in enumerate(entrants):
                self.moves[h, j], self.changes[h, j] = 0.0, scratch[a]

    def dismiss(self, column: int, coef: float) -> None:
        """A pair that moved a departing column says nothing about the others alone."""
        if self.moves[self.open_row(), column] != coef:
            self.ring[OPEN] = 0
        for age in range(self.ring[COUNT] - 1, -1, -1):
            if self.moves[self.row(age), column] != 0:
                self.ring[COUNT] = age

    def before(self, active: Ints, ridge: Floats, lam: float, vector: Floats) -> None:
        """The first of L-BFGS's two loops. The factor's solve goes between them."""
        for age in range(self.ring[COUNT]):
            moves, changes = self.moves[self.row(age)], self.changes[self.row(age)]
            along = bend = 0.0
            for i, j in enumerate(active):
                along += moves[j] * vector[i]
                bend += moves[j] * (changes[j] + lam * ridge[j] * moves[j])
            self.bends[age] = 1 / bend if bend > 0 else 0.0
            self.weights[age] = weight = along * self.bends[age]
            for i, j in enumerate(active):
                vector[i] -= weight * (changes[j] + lam * ridge[j] * moves[j])

    def after(self, active: Ints, ridge: Floats, lam: float, vector: Floats) -> None:
        for age in range(self.ring[COUNT] - 1, -1, -1):
            moves, changes = self.moves[self.row(age)], self.changes[self.row(age)]
            along = 0.0
            for i, j in enumerate(active):
                along += (changes[j] + lam * ridge[j] * moves[j]) * vector[i]
            weight = self.weights[age] - along * self.bends[age]
            for i, j in enumerate(active):
                vector[i] += weight * moves[j]


def no_secants(columns: int, n: int) -> Secants:
    moves, changes = np.zeros((2, DEPTH + 1, columns))
    weights, bends = np.empty((2, DEPTH))
    return Secants(moves, changes, np.empty((DEPTH + 1, n)), weights, bends, np.zeros(3, np.int64))
