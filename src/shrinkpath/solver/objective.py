"""A problem in the solver's units, where every column has unit spread.

Without standardization the columns' scales move into the penalty instead, as `unit`.
"""

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.penalties import Lasso
from shrinkpath.penalties.base import Layout, Terms
from shrinkpath.problem import Problem
from shrinkpath.threads import Threads


class Objective:
    def __init__(self, problem: Problem, threads: Threads) -> None:
        self.problem, self.family, self.penalty = problem, problem.family, problem.penalty
        self.design = design = problem.matrix.view(
            problem.weights, problem.intercept, threads, bool(self.penalty.threshold)
        )
        weights = problem.weights[design.rows]
        self.shares = weights / weights.sum()
        self.y, self.offset = problem.y[design.rows], problem.offset[design.rows]

        usable = (design.scale > 0) & (problem.factor < np.inf) & (problem.lower < problem.upper)
        self.free = np.flatnonzero(usable & (problem.factor == 0))
        self.penalized = usable & (problem.factor > 0)
        self.unit = np.broadcast_to(1.0, design.p) if problem.standardize else design.scale
        factor = problem.factor if usable.all() else np.where(usable, problem.factor, np.inf)
        self.steepest = self.family.steepest(self.y)
        self.bounded = bool(np.isfinite(problem.lower).any() or np.isfinite(problem.upper).any())
        lower, upper = problem.lower, problem.upper
        if self.bounded:
            lower, upper = (bound * np.where(usable, design.scale, 1) for bound in (lower, upper))
        self.gate = self.penalty.gate(Layout(factor, self.unit, lower, upper, self.steepest))
        # The certificate asks little of a column whose own threshold is far below lambda, and little of
        # free columns when all thresholds are. The solver asks for the same relative accuracy everywhere.
        self._free_strictness = (self.unit[self.penalized] / factor[self.penalized]).max(initial=0)

    def usable(self) -> Ints:
        """The penalized and the free columns."""
        return np.union1d(np.flatnonzero(self.penalized), self.free)

    def over(self, columns: Ints) -> tuple[Terms, Floats, Floats]:
        """The penalty, the units and the strictness of the intercept and these columns."""
        problem, scale = self.problem, self.design.scale[columns]
        factor, unit, lower, upper = table = np.empty((4, len(columns) + 1))
        reach = np.inf if problem.intercept else 0
        table[:, 0] = 0, 1, -reach, reach
        factor[1:], unit[1:] = problem.factor[columns], self.unit[columns]
        lower[1:], upper[1:] = problem.lower[columns] * scale, problem.upper[columns] * scale
        strictness = np.divide(unit, factor, out=np.full(len(unit), self._free_strictness), where=factor > 0)
        penalty = self.penalty if factor.any() else Lasso()  # all agree then, and this has the best solver
        return (
            penalty.terms(Layout(factor, unit, lower, upper, self.steepest)),
            unit,
            np.maximum(strictness, unit),
        )

    def unscale(self, columns: Ints, coef: Floats) -> Floats:
        """Coefficients in the caller's units. One that sits on a bound gets that bound exactly."""
        scale = self.design.scale[columns]
        values = coef / scale
        for bound in (self.problem.lower[columns], self.problem.upper[columns]) if self.bounded else ():
            values = np.where(coef == bound * scale, bound, values)
        return values
