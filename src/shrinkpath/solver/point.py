"""The current solution over the working set, and the steps of an iteration that loop over it."""

import math
from typing import Any, NamedTuple

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import record
from shrinkpath.penalties.base import Charge

LAM, EARLIER_LAM, LOSS, FLOOR = range(4)
NEAR = 0.94  # columns forecast to reach this share of their threshold are scored in every iteration


class Trail(NamedTuple):
    """A batch of lambdas, the breaches that are good enough, and the solutions, one a row."""

    lambdas: Floats
    goals: Floats
    floors: Floats
    coef: Floats
    residual: Floats
    loss: Floats
    breach: Floats  # the worst, on the scale of the penalty


@record
class Point(NamedTuple):
    # One entry for each column of the working set, which starts with an intercept for each output.
    coef: Floats
    earlier_coef: Floats  # at the lambda before the last
    origin: Floats  # before the last step
    score: Floats
    earlier_score: Floats
    guess_coef: Floats  # the forecast for this lambda, until a step has been taken
    guess_score: Floats
    allowance: Floats  # the largest breach that is good enough
    amounts: Floats
    unit: Floats
    strictness: Floats
    support: Ints
    order: Ints  # the watched columns come first
    # One entry for each row.
    offset: Floats
    eta: Floats
    earlier_eta: Floats
    guess_eta: Floats
    residual: Floats
    earlier_residual: Floats
    curvature: Floats
    table: Floats
    state: Floats  # LAM, EARLIER_LAM, LOSS, FLOOR
    edges: Ints  # of the outputs' rows
    fits_intercepts: bool  # whether each can take a Newton step of its own

    def evaluate(self, loss: Any, block: Block) -> float:
        """The loss, residual and curvature, computed afresh from the coefficients."""
        count, eta, outputs = 0, self.eta, len(self.edges) - 1
        for j in range(outputs, len(self.coef)):
            self.support[count], self.amounts[count] = j, self.coef[j]
            count += self.coef[j] != 0
        block.combine(self.support[:count], self.amounts, eta)
        for i in range(len(eta)):
            eta[i] += self.offset[i]
        for k in range(outputs):
            self.lift(k, self.coef[k])
        self.state[LOSS] = loss(self.table, eta, self.residual, self.curvature)
        if self.fits_intercepts and self.step_intercepts():
            self.state[LOSS] = loss(self.table, eta, self.residual, self.curvature)
        return self.state[LOSS]

    def lift(self, k: int, move: float) -> None:
        eta = self.eta[self.edges[k] : self.edges[k + 1]]
        for i in range(len(eta)):
            eta[i] += move

    def step_intercepts(self) -> bool:
        """Nearly free. Without it, a column's gradient would depend on whether it is centred first."""
        moved = False
        for k in range(len(self.edges) - 1):
            residual, curvature = self.residual[self.edges[k] :], self.curvature[self.edges[k] :]
            slope = bend = 0.0
            for i in range(self.edges[k + 1] - self.edges[k]):
                slope, bend = slope + residual[i], bend + curvature[i]
            if abs(slope) > self.state[FLOOR] and abs(slope / bend) < 0.1:
                self.coef[k], moved = self.coef[k] + slope / bend, True
                self.lift(k, slope / bend)
        return moved

    def rescore(self, block: Block, columns: Ints) -> None:
        block.correlate(columns, self.residual, self.amounts)
        for a, j in enumerate(columns):
            self.score[j] = self.guess_score[j] = self.amounts[a]
            self.guess_coef[j] = self.coef[j]

    def aim(self, terms: Charge, lam: float, goal: float, floor: float) -> int:
        """Extends the path's last stretch to `lam`, and returns how many columns to watch."""
        last, earlier = self.state[LAM], self.state[EARLIER_LAM]
        stretch = (lam - last) / (last - earlier) if abs(lam - last) < 5 * abs(last - earlier) else 0.0
        for j in range(len(self.coef)):
            self.guess_coef[j] = self.coef[j] + stretch * (self.coef[j] - self.earlier_coef[j])
            self.earlier_coef[j] = self.coef[j]
        for j in range(len(self.coef)):
            self.guess_score[j] = self.score[j] + stretch * (self.score[j] - self.earlier_score[j])
            self.earlier_score[j] = self.score[j]
        for j in range(len(self.coef)):
            self.allowance[j] = goal / self.strictness[j] + floor
        watched, rest = 0, len(self.coef)
        terms.survey(NEAR * lam, self.coef, self.guess_score)
        for j in range(len(self.coef)):
            near = (
                (self.coef[j] != 0)
                | (j < len(self.edges) - 1)
                | (terms.breach(j, NEAR * lam, 0.0, self.guess_score[j]) > 0)
            )
            self.order[watched if near else rest - 1] = j
            watched, rest = watched + near, rest - (not near)
        for i in range(len(self.residual)):
            self.earlier_residual[i] = self.residual[i]
        for i in range(len(self.eta)):
            self.guess_eta[i] = self.eta[i] + stretch * (self.eta[i] - self.earlier_eta[i])
            self.earlier_eta[i] = self.eta[i]
        self.state[LAM], self.state[EARLIER_LAM], self.state[FLOOR] = lam, last, floor
        return watched

    def shortfall(self, terms: Charge, columns: Ints) -> float:
        """The worst breach as a multiple of its allowance."""
        lam, worst = self.state[LAM], 0.0
        terms.survey(lam, self.coef, self.score)
        for j in columns:
            breach = terms.breach(j, lam, self.coef[j], self.score[j])
            if breach > worst * self.allowance[j]:
                worst = breach / self.allowance[j]
        return worst

    def set_out(self) -> None:
        """Marks the start of a step."""
        for j in range(len(self.coef)):
            self.origin[j] = self.coef[j]

    def jitter(self, value: float) -> float:
        """How far rounding alone can move the objective."""
        size = pull = 0.0
        for j in range(len(self.coef)):
            size += abs(self.coef[j])
        for i in range(len(self.eta)):
            pull += abs(self.residual[i]) * (size + abs(self.eta[i]))
        return 8 * EPSILON * (8 * abs(value) + pull) + self.state[FLOOR] * EPSILON * size

    def retreat(self, share: float) -> None:
        """Keeps a share of the last step."""
        for j in range(len(self.coef)):
            step = self.coef[j] - self.origin[j]
            self.coef[j] = self.origin[j] + (share * step if math.isfinite(step) else 0.0)

    def leave(self, terms: Charge, trail: Trail, t: int, watched: int) -> None:
        """Records the solution. Columns past the first `watched` are known to have no breach."""
        lam, worst, coef, residual = self.state[LAM], 0.0, trail.coef[t], trail.residual[t]
        for j in range(len(coef)):
            coef[j] = self.coef[j]
        for j in self.order[:watched]:
            worst = max(worst, terms.breach(j, lam, coef[j], self.score[j]) * self.unit[j])
        for i in range(len(residual)):
            residual[i] = self.residual[i]
        trail.loss[t] = self.state[LOSS]
        trail.breach[t] = worst if math.isfinite(self.state[LOSS]) else math.inf


def shortfalls(trail: Trail, done: int) -> Ints:
    """Which of the first `done` lambdas missed their goal."""
    return (trail.breach[:done] > 1.1 * (trail.goals + trail.floors)[:done]).nonzero()[0]
