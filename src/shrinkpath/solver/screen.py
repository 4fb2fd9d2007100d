"""Forecasts which columns will enter, and afterwards proves that no others should have."""

import numpy as np

from shrinkpath.arrays import Flags, Floats
from shrinkpath.jit import kernel
from shrinkpath.solver.objective import Objective

MARGIN = 0.4  # how much faster than its trend a column's level may rise, per unit that lambda falls
LONGEST_BATCH = 64
STEERING = 500_000  # entries of a block that can be read while Python steers one batch


class Screen:
    """A column's level is the lambda at which its present score would let it in."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self._design, self._gate = objective, objective.design, objective.gate

    def start(self, residual: Floats) -> tuple[float, float]:
        """Takes the null model's residual. Returns the highest level, and the score of the column at it."""
        residuals = residual[None]
        scores, blur = self._design.scan(residuals)
        leader = self._levels(scores[0]).argmax(axis=0, keepdims=True)
        scores[0, leader], blur[leader] = self._design.scores(leader, residuals)[0], 0
        rivals = self._doubtful(self._levels(scores[0])[leader], scores, blur, residuals).nonzero()[0]
        scores[:, rivals] = self._design.scores(rivals, residuals)
        levels = self._levels(scores[0])
        top = float(levels.max())
        self._lam, self._level, self._arrival = top, levels, levels.copy()
        forecast(np.inf, top or 1.0, levels, self._arrival)
        return top, abs(float(scores[0, levels.argmax()]))

    def resume(self, lam: float, residual: Floats) -> None:
        """Goes on from a solution found elsewhere."""
        self._observe(lam, self._design.scan(residual[None])[0][0])

    def plan(self, lambdas: Floats, active: int) -> tuple[int, Flags]:
        """How many of the next lambdas to solve before checking them, and the columns that they may need."""
        design, arrival, lanes = self._design, self._arrival, self._design.lanes
        count = min(len(lambdas), LONGEST_BATCH, max(2**18 // design.p // lanes, 1) * lanes)

        def excess() -> float:
            """The cost of carrying the idle columns of `count` lambdas, over that of a further batch."""
            idle = np.count_nonzero(arrival >= lambdas[count - 1]) - active
            return idle / (STEERING / (design.n * count) + design.scan_cost() / 8)

        while count > lanes and excess() > 1:
            count = max(count * 3 // (4 * lanes), 1) * lanes
        while 1 < count <= lanes and excess() > 3:  # this leaves part of each scan unused
            count //= 2
        return count, (arrival >= lambdas[count - 1]) & self._objective.penalized

    def verify(self, lambdas: Floats, residuals: Floats, held: Flags) -> int:
        """How many of the solutions, from the first on, leave every column outside the working set at zero.

        The others' violators are in the next plan.
        """
        scores, blur = self._design.scan(residuals)
        suspects = (self._doubtful(lambdas, scores, blur, residuals) > held).nonzero()[0]
        good, violators = len(lambdas), suspects[:0]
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
        if lam < self._lam:
            self._arrival, self._level = self._level, self._levels(scores)
            forecast(self._lam, lam, self._level, self._arrival)
            self._lam = lam

    def _levels(self, scores: Floats) -> Floats:
        levels = np.empty(self._design.p)
        self._gate.levels(scores, levels)
        return levels

    def _doubtful(self, lambdas: Floats, scores: Floats, blur: Floats, residuals: Floats) -> Flags:
        doubtful = np.zeros(self._design.p, bool)
        self._gate.doubt(lambdas, scores, blur, np.sqrt(np.vecdot(residuals, residuals)), doubtful)
        return doubtful


@kernel
def forecast(earlier_lam: float, lam: float, level: Floats, earlier: Floats) -> None:
    """Replaces each earlier level by the column's arrival, the lambda at which it may well enter."""
    per_step, per_lam = 1 / (earlier_lam - lam), 1 / lam if lam > 0 else 0.0
    for j in range(len(level)):
        pace = 1 + (level[j] - earlier[j]) * per_step + MARGIN * level[j] * per_lam
        earlier[j] = max(lam - (lam - level[j]) / max(pace, 0.5), 0.0)
