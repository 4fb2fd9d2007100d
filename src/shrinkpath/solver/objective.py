"""A problem in the solver's units: one vector of coefficients, for columns of unit spread.

Several outputs lie one after another, in the columns as in the rows. Without standardization the columns'
scales move into the penalty instead, as `unit`.
"""

from itertools import pairwise

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints, constant, is_constant
from shrinkpath.designs.base import Design
from shrinkpath.designs.latent import Latent
from shrinkpath.designs.stacked import Stacked
from shrinkpath.penalties import Lasso, Separable
from shrinkpath.penalties.base import Layout, Terms
from shrinkpath.penalties.gate import Fits, Gate
from shrinkpath.problem import Problem
from shrinkpath.threads import Threads


class Objective:
    def __init__(self, problem: Problem, threads: Threads) -> None:
        self.problem, self.family, self.penalty = problem, problem.family, problem.penalty
        self.structure = structure = problem.structure()
        self.has_intercept = problem.has_intercept
        self.design = design = _design(problem, threads)
        self.width = design.p // design.outputs
        self._read_rows()

        self.factor = factor = self._for_all_outputs((structure or problem).factor)
        lower, upper = map(self._for_all_outputs, (problem.lower, problem.upper))
        self.lower, self.upper = lower, upper
        usable = (design.scale > 0) & (factor < np.inf) & (lower < upper)
        self.penalized = usable & (factor > 0)
        self.free = (usable > self.penalized).nonzero()[0]
        self.unit = constant(1.0, design.p) if problem.standardize else design.scale
        self.steepest = self._steepest()
        self.jumps_at = self.steepest * (
            self.penalty.degree < 1
        )  # the curvature that jumps from 0 are made at
        self.bounded = problem.bounded
        if self.bounded:
            lower, upper = (bound * np.where(usable, design.scale, 1) for bound in (lower, upper))
        self._separable = self.penalty if isinstance(self.penalty, Separable) else Lasso()
        if structure:
            self.gate = structure.gate() if problem.standardize else _UnitGate(structure.gate(), self.unit)
        else:
            kept = factor if usable.all() else np.where(usable, factor, np.inf)
            self.gate = self._separable.gate(Layout(kept, self.unit, lower, upper, self.steepest))

        # The certificate asks little of a column whose own threshold is far below lambda, and little of
        # free columns when all thresholds are. The solver asks for the same relative accuracy everywhere.
        strictness = self.unit
        most = (self.unit[self.penalized] / factor[self.penalized]).max(initial=0)
        if not is_constant(factor) or factor[0] < 1:
            strictness = np.divide(self.unit, factor, out=np.full(design.p, most), where=factor > 0)
            np.maximum(strictness, self.unit, out=strictness)
        reach, by_column = np.inf if self.has_intercept else 0, (factor, self.unit, lower, upper, strictness)
        self._intercept = np.array([[0], [1], [-reach], [reach], [max(most, 1)]])
        self._typical = np.array([[values[0]] for values in by_column])
        self._varying = [(row, values) for row, values in enumerate(by_column) if not is_constant(values)]

    def usable(self) -> Ints:
        """The penalized and the free columns."""
        return np.union1d(np.flatnonzero(self.penalized), self.free)

    def in_x(self, columns: Ints) -> Ints:
        """The column of X behind each of these."""
        source = self.structure.source if self.structure else None
        return columns % self.width if source is None else source[columns % self.width]

    def over(self, columns: Ints) -> tuple[Terms, Floats, Floats]:
        """The penalty, the units and the strictness of the intercepts and these columns.

        At lambda 0 or with nothing penalized, all penalties agree, and the lasso has the best solver. It
        stands in for a structured penalty, which is solved by blocks everywhere else.
        """
        lead = self.design.outputs
        table = self._typical.repeat(lead + len(columns), axis=1)
        table[:, :lead] = self._intercept
        for row, values in self._varying:
            table[row, lead:] = values[columns]
        factor, unit, lower, upper, strictness = table
        penalty = self._separable if len(columns) > len(self.free) else Lasso()
        return penalty.terms(Layout(factor, unit, lower, upper, self.steepest)), unit, strictness

    def first_intercepts(self) -> list[float]:
        spans = [slice(*ends) for ends in pairwise(self.design.edges)]
        ys = self.y.T if self.problem.offset.ndim == 2 else [self.y[span] for span in spans]
        return [
            self.family.first_intercept(y, self.shares[span], self.offset[span])
            for y, span in zip(ys, spans, strict=True)
        ]

    def unscale(self, columns: Ints, coef: Floats) -> Floats:
        """Coefficients in the caller's units. One that sits on a bound gets that bound exactly."""
        scale = self.design.scale[columns]
        values = coef / scale
        for bound in (self.lower[columns], self.upper[columns]) if self.bounded else ():
            values = np.where(coef == bound * scale, bound, values)
        return values

    def _steepest(self) -> float:
        """An offset, or the lack of an intercept, can start a path far from any good fit."""
        steepest = self.family.steepest(self.y)
        if self.penalty.degree >= 1 or self.family.hessian is not None:
            return steepest
        residual, curvature = np.empty((2, self.design.n))
        levels = np.repeat(self.first_intercepts(), np.diff(self.design.edges)) * self.has_intercept
        self.family.loss(self.table, self.offset + levels, residual, curvature)
        return max(steepest, float((curvature / self.shares).max()))

    def _read_rows(self) -> None:
        """Each output's shares sum to 1."""
        problem, rows, edges = self.problem, self.design.rows, self.design.edges
        self.y, self.offset = problem.y[rows], problem.offset[rows].T.ravel()
        weights = np.resize(problem.weights[rows], self.design.n)
        self.shares = weights / np.add.reduceat(weights, edges[:-1]).repeat(np.diff(edges))
        self.table = self.family.tabulate(self.y, self.shares[: len(rows)])
        self.magnitude = self.family.magnitude(self.y).T.ravel()

    def _for_all_outputs(self, values: Floats) -> Floats:
        design = self.design
        return constant(values[0], design.p) if is_constant(values) else np.resize(values, design.p)


def _design(problem: Problem, threads: Threads) -> Design:
    design = problem.matrix.view(problem.weights, problem.centred, threads, bool(problem.penalty.threshold))
    if problem.offset.ndim == 2:
        design = Stacked(design, problem.offset.shape[1])
    if (structure := problem.structure()) and structure.source is not None:
        firsts = problem.matrix.shape[1] * np.arange(design.outputs)
        design = Latent(design, np.add.outer(firsts, structure.source).ravel())
    return design


class _UnitGate:
    """A structure's gate, which knows only b = coef / unit, in the solver's units."""

    def __init__(self, gate: Gate, unit: Floats) -> None:
        self._gate, self._unit = gate, unit

    def levels(self, fits: Fits, scores: Floats, out: Floats) -> None:
        self._gate.levels(self._converted(fits), scores * self._unit, out)

    def doubt(self, fits: Fits, scores: Floats, blur: Floats, norms: Floats, out: Flags) -> None:
        self._gate.doubt(self._converted(fits), scores * self._unit, blur * self._unit, norms, out)

    def _converted(self, fits: Fits) -> Fits:
        return fits._replace(coef=fits.coef / self._unit[fits.columns])
