"""The columns that the inner solvers see, each keeping its place for as long as it stays."""

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints, aligned_rows
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import EARLIER_LAM, LAM, Point, Trail


class WorkingSet:
    """The block, the terms and the point hold an intercept for each output, and then `columns`."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self._lead = objective, objective.design.outputs
        self.columns = np.empty(0, np.int64)
        self.holds = np.zeros(objective.design.p, bool)
        # The point's first fields. A column is in use while the first three are not 0.
        self._sheet = np.zeros((9, self._lead))
        n = objective.design.n
        self._by_row = (objective.offset, *aligned_rows(6, n)[:, :n], objective.table, np.zeros(4))
        self._lay_out()
        if objective.has_intercept:
            self.point.coef[:] = objective.first_intercepts()

    def require(self, wanted: Flags) -> None:
        """Brings in the wanted columns, first in place of those that are neither wanted nor in use."""
        new = (wanted > self.holds).nonzero()[0]
        if not len(new):
            return
        size, lead = len(self.columns), self._lead
        idle = self._objective.penalized[self.columns] > (
            wanted[self.columns] | self._sheet[:3, lead:].any(axis=0)
        )
        reused = idle.nonzero()[0][: len(new)]
        self.holds[self.columns[reused]], self.holds[new] = False, True
        self.columns = np.concatenate([self.columns, new[len(reused) :]])
        self.columns[reused] = new[: len(reused)]
        sheet = np.zeros((len(self._sheet), len(self.columns) + lead))
        sheet[:, : size + lead], self._sheet = self._sheet, sheet
        self._lay_out()
        places = np.concatenate([reused, np.arange(size, len(self.columns))]) + lead
        point, scores = self.point, np.empty(len(places))
        for residual, score in ((point.residual, point.score), (point.earlier_residual, point.earlier_score)):
            self.block.correlate(places, residual, scores)
            score[places] = scores

    def require_columns(self, columns: Ints) -> None:
        wanted = self.holds.copy()
        wanted[columns] = True
        self.require(wanted)

    def move_to(self, intercepts: Floats, coef: Floats) -> None:
        """Sets the coefficients, given for `columns`, and all that follows from them."""
        point = self.point
        point.coef[: self._lead], point.coef[self._lead :] = intercepts, coef
        point.evaluate(self._objective.family.loss_pointer(), self.block)
        point.rescore(self.block, point.order)

    def stand_at(self, lam: float) -> None:
        """Takes the point for the solution at this lambda, with no path behind it to extend."""
        self.point.state[[LAM, EARLIER_LAM]] = lam

    def return_to(self, trail: Trail, t: int) -> None:
        self.move_to(*np.split(trail.coef[t], [self._lead]))
        self.stand_at(trail.lambdas[t])

    def _lay_out(self) -> None:
        objective, size = self._objective, len(self.columns) + self._lead
        self.block = objective.design.block(self.columns)
        self.terms, unit, strictness = objective.over(self.columns)
        lists = np.empty(size, np.int64), np.arange(size)
        outputs = objective.design.edges, objective.has_intercept and objective.family.hessian is None
        self.point = Point._make([*self._sheet, unit, strictness, *lists, *self._by_row, *outputs])
