"""A Gaussian problem with its intercept taken out, for the methods that solve it by linear algebra."""

import numpy as np

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.problem import Problem
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.solution import Solution
from shrinkpath.solver.translation import column_means
from shrinkpath.threads import Threads


class Regression:
    """`y` is centred like the design's columns. Coefficients are those of the design, whose spreads are 1."""

    def __init__(self, problem: Problem, threads: Threads) -> None:
        objective = Objective(problem, threads)
        self.problem, self.design, self.shares = problem, objective.design, objective.shares
        self.unit = objective.unit * objective.penalized  # 0 for a constant column
        y = objective.y
        self.mean = float(y[0] + self.shares @ (y - y[0])) if problem.intercept else 0.0
        self.y = y - self.mean
        self.size = float(np.sqrt(self.shares @ self.y**2))
        self.noise = 4 * EPSILON * (self.size + abs(self.mean))  # how far the rounding of y moves a score
        self.rank = min(self.design.n - problem.intercept, int(np.count_nonzero(self.unit)))  # at most

    def solution(
        self, lambdas: Floats, columns: Ints, coef: Floats, errors: Floats, violation: Floats
    ) -> Solution:
        """`coef` and `errors`, which are y less the fit, have a row per lambda."""
        used = np.flatnonzero(coef.any(axis=0))
        used = used[columns[used].argsort()]
        support = columns[used]
        scale = self.design.scale[support]
        values = coef[:, used] / scale
        varies = self.size > self.noise
        return Solution(
            lambdas=lambdas,
            intercept=self.mean - values @ self.design.centre[support],
            values=values,
            violation=violation,
            deviance_ratio=1 - errors**2 @ self.shares / self.size**2 if varies else np.zeros(len(coef)),
            n_selected=(values != 0).sum(axis=1),
            support=support,
            scale=scale,
            centre=column_means(self.design, self.shares, support, self.problem.centred),
            fill=self.problem.fill(support),
        )


def yardsticks(lambdas: Floats, top: float) -> Floats:
    """What the certificate measures a breach against. Where all gradients are 0, so is the violation."""
    return np.where(lambdas > 0, lambdas, top or np.inf)
