"""Two kinds of X side by side, such as genotypes and dense covariates."""

from collections.abc import Sequence

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Design, Matrix
from shrinkpath.designs.gathered import GatheredDesign
from shrinkpath.threads import Threads


class JoinedMatrix(Matrix):
    """The columns of `left`, then those of `right`, which should be few."""

    def __init__(
        self, left: Matrix, right: Matrix, names: Sequence[str] | None, free: Sequence[int] = ()
    ) -> None:
        self.left, self.right, self.names, self.free = left, right, names, free
        self.shape = left.shape[0], left.shape[1] + right.shape[1]
        self.far, self.levels = left.far, right.levels

    def bare(self) -> "JoinedMatrix":
        return JoinedMatrix(self.left.bare(), self.right.bare(), self.names, self.free)

    def view(self, weights: Floats, centred: bool, threads: Threads, scanned: bool = True) -> "JoinedDesign":
        left, right = (part.view(weights, centred, threads, scanned) for part in (self.left, self.right))
        return JoinedDesign(left, right, weights)

    def fill(self, weights: Floats, columns: Ints) -> Floats:
        out = np.empty(len(columns))
        for part, at, own in self._split(columns):
            out[at] = part.fill(weights, own)
        return out

    def filled(self, columns: Ints, fill: Floats) -> "JoinedMatrix":
        left, right = (part.filled(own, fill[at]) for part, at, own in self._split(columns))
        return JoinedMatrix(left, right, self.names, self.free)

    def times(self, rows: Ints, columns: Ints, coef: Floats) -> Floats:
        left, right = (part.times(rows, own, coef[at]) for part, at, own in self._split(columns))
        return left + right

    def tile(self, rows: Ints, columns: Ints) -> Floats:
        out = np.empty((len(columns), len(rows)))
        for part, at, own in self._split(columns):
            if len(own):
                out[at] = part.tile(rows, own)
        return out

    def first_non_finite(self) -> tuple[int, int] | None:
        right = self.right.first_non_finite()
        return self.left.first_non_finite() or (right and (right[0], self.left.shape[1] + right[1]))

    def _split(self, columns: Ints) -> list[tuple[Matrix, Ints, Ints]]:
        sides = _sides(columns, self.left.shape[1])
        return [(part, *side) for part, side in zip((self.left, self.right), sides, strict=True)]


class JoinedDesign(GatheredDesign):
    def __init__(self, left: Design, right: Design, weights: Floats) -> None:
        centre, scale = np.append(left.centre, right.centre), np.append(left.scale, right.scale)
        super().__init__(weights, centre, scale, left.threads)
        self.left, self.right, self.lanes = left, right, left.lanes

    def gather(self, columns: Ints, rows: slice, out: Floats, slots: Ints) -> None:
        for part, (at, own) in zip((self.left, self.right), _sides(columns, self.left.p), strict=True):
            out[slots[at], : len(self.rows[rows])] = part.tile(own, rows)

    def scan(self, residuals: Floats) -> tuple[Floats, Floats]:
        scores, blurs = zip(self.left.scan(residuals), self.right.scan(residuals), strict=True)
        return np.hstack(scores), np.hstack(blurs)

    def scan_cost(self) -> float:
        return self.left.scan_cost() + self.right.scan_cost()


def _sides(columns: Ints, edge: int) -> list[tuple[Ints, Ints]]:
    """For each side: the places of its columns among these, and its own numbers for them."""
    left, right = np.flatnonzero(columns < edge), np.flatnonzero(columns >= edge)
    return [(left, columns[left]), (right, columns[right] - edge)]
