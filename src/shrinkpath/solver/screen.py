"""Forecasts which columns will enter, and afterwards proves that no others should have."""

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.designs.base import LANES
from shrinkpath.solver.objective import Objective

MARGIN = 0.8  # how much faster than its trend a column's level may rise, per unit that lambda falls
LONGEST_BATCH = 32
SMALL = 2**15  # so many entries of a block cost less to carry along than a further batch costs to steer


class Screen:
    """A column's level is the lambda at which its present score would let it in."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self._design, self._gate = objective, objective.design, objective.gate

    def start(self, residual: Floats) -> tuple[float, float]:
        """Takes the null model's residual. Returns the highest level, and the score of the column at it."""
        residuals = residual[None]
        scores, blur = self._design.scan(residuals)
        leader = self._levels(scores[0]).argmax(keepdims=True)
        scores[0, leader], blur[leader] = self._design.scores(leader, residuals)[0], 0
        rivals = self._doubtful(self._levels(scores[0])[leader], scores, blur, residuals)
        scores[:, rivals] = self._design.scores(rivals, residuals)
        levels = self._levels(scores[0])
        top = float(levels.max())
        self._lam, self._level, self._arrival = top, levels, levels + (top - levels) / 2
        return top, abs(float(scores[0, levels.argmax()]))

    def resume(self, lam: float, residual: Floats) -> None:
        """Goes on from a solution found elsewhere."""
        self._observe(lam, self._design.scan(residual[None])[0][0])

    def plan(self, lambdas: Floats, active: int) -> tuple[int, Flags]:
        """How many of the next lambdas to solve before checking them, and the columns that they may need."""
        design, arrival = self._design, self._arrival
        count = min(len(lambdas), LONGEST_BATCH, max(2**18 // design.p // LANES, 1) * LANES)
        affordable = active + max(SMALL / design.n, design.scan_cost() / 8)
        while count > LANES and np.count_nonzero(arrival >= lambdas[count - 1]) > affordable:
            count = -(-count // (2 * LANES)) * LANES
        return count, (arrival >= lambdas[count - 1]) & self._objective.penalized

    def verify(self, lambdas: Floats, residuals: Floats, held: Flags) -> int:
        """How many of the solutions, from the first on, leave every column outside the working set at zero.

        The others' violators are in the next plan.
        """
        scores, blur = self._design.scan(residuals)
        suspects = self._doubtful(lambdas, scores, blur, residuals)
        suspects = suspects[~held[suspects] & self._objective.penalized[suspects]]
        good, violators = len(lambdas), []
        if len(suspects):
            scores[:, suspects] = self._design.scores(suspects, residuals)
            breached = np.array([self._levels(row)[suspects] for row in scores]) > lambdas[:, None]
            if breached.any():
                good, violators = int(breached.any(axis=1).argmax()), suspects[breached.any(axis=0)]
        for t in range(max(good - 2, 0), good):
            self._observe(lambdas[t], scores[t])
        self._arrival[violators] = np.inf
        return good

    def _observe(self, lam: float, scores: Floats) -> None:
        """Updates each column's arrival: the lambda at which its level, rising with a margin, meets lambda."""
        if lam >= self._lam:
            return
        level = self._levels(scores)
        pace = np.subtract(level, self._level, out=self._level)
        pace /= self._lam - lam
        pace += 1 + MARGIN
        self._arrival = lam - (lam - level) / np.maximum(pace, MARGIN, out=pace)
        self._lam, self._level = lam, level

    def _levels(self, scores: Floats) -> Floats:
        levels = np.empty(self._design.p)
        self._gate.levels(scores, levels)
        return levels

    def _doubtful(self, lambdas: Floats, scores: Floats, blur: Floats, residuals: Floats) -> Ints:
        doubtful = np.zeros(self._design.p, bool)
        self._gate.doubt(lambdas, scores, blur, np.sqrt(np.vecdot(residuals, residuals)), doubtful)
        return np.flatnonzero(doubtful)
