"""Forward selection. docs/exact.md describes it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from shrinkpath.arrays import Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.exact.stepwise_refit import Refit, Sample, Trials
from shrinkpath.exact.stepwise_search import Search
from shrinkpath.penalties import Stepwise
from shrinkpath.problem import Problem
from shrinkpath.sensitivity import count_parameters
from shrinkpath.solver import Grid, Solution
from shrinkpath.solver.fingerprint import Fingerprint, require_same
from shrinkpath.solver.solution import join
from shrinkpath.solver.translation import column_means
from shrinkpath.threads import Threads, thread_pool

EXACT_FIT = 1e-10  # the residuals' size, as a share of what the intercept leaves


def solve(
    problem: Problem, grid: Grid, threads: Threads, advance: Callable[[int], None]
) -> tuple[Solution, str | None]:
    """A model per step, and why there are no more. A caller's grid repeats the last model to its end."""
    assert isinstance(problem.penalty, Stepwise)
    _require_meaning(problem)
    budget = np.inf if problem.penalty.budget is None else problem.penalty.budget
    most = np.inf if grid.max_features is None else grid.max_features
    wanted = None if grid.lambdas is None else _step_counts(grid.lambdas, most)

    selection, steps = Selection(problem, threads), Steps(problem)
    points, reason = [selection.solution()], None
    while reason is None and (wanted is None or len(points) <= wanted[-1]):
        reason = f"it reached max_features={most}" if len(points) > most else selection.step()
        if reason is None and steps.norms(point := selection.solution())[0] > budget:
            reason = f"the next step passes budget={budget:g}"
        if reason is None:
            points.append(point)
            advance(1)

    solution = join(*points)
    if wanted is None:
        return solution, reason
    if len(wanted) < grid.count:
        reason = reason or f"it reached max_features={most}"
    return replace(solution[np.minimum(wanted, len(solution) - 1)], lambdas=1 / (1 + wanted)), reason


class Selection:
    """The intercept, the free columns, and the columns chosen so far."""

    def __init__(self, problem: Problem, threads: Threads) -> None:
        self._problem, self._design = problem, problem.matrix.view(problem.weights, problem.centred, threads)
        if not problem.is_fold:
            problem.shared["fingerprint"] = Fingerprint.of(self._design)
        rows, scale = self._design.rows, self._design.scale
        shares = problem.weights[rows] / problem.weights.sum()
        self._sample = Sample(problem.family, problem.y[rows], shares, problem.offset[rows])
        self._null = self._model = self._fit_intercept()
        self._columns: list[int] = []
        self._values = self._null.basis  # the intercept's ones, then the columns
        self._triangle = np.eye(len(self._values))  # values = triangle.T @ basis

        usable = np.flatnonzero((scale > 0) & (problem.factor < np.inf))
        self._steepest = abs(self._design.scores(usable, self._null.residual[None])).max(initial=0)
        for column in usable[problem.factor[usable] == 0].tolist():
            self._add_free(column)
        self._search = Search(self._design, (scale > 0) & (problem.factor == 1))

    def _fit_intercept(self) -> Refit:
        sample = self._sample
        ones = np.ones((int(self._problem.has_intercept), len(sample.y)))
        guess = np.full(len(ones), sample.family.first_intercept(sample.y, sample.shares, sample.offset))
        with np.errstate(over="ignore", invalid="ignore"):
            start = Refit.at(sample, ones, guess)
            if not np.isfinite(start.resolution + start.misfit):
                raise InputError("offset is too large for this family. It is added to the linear predictor.")
        return Trials(start, np.empty((1, 0, len(sample.y)))).only() if len(ones) else start

    def _add_free(self, column: int) -> None:
        direction = self._model.directions(self._design.tile(np.array([column])))
        trials = Trials(self._model, direction[:, None])
        # Cox's loss is flat along a column that is constant within strata.
        if direction.any() and (self._model.separates or not trials.is_flat(0)):
            self._add(column, trials.only())
            if self._model.separates and not self._problem.is_fold:
                raise InputError(
                    f"Unpenalized {self._problem.matrix.label(column)} separates y, predicting some rows "
                    "perfectly, so no finite coefficient is best. Give it a penalty_factor of 1, or drop it."
                )

    def _add(self, column: int, model: Refit) -> None:
        values = self._design.tile(np.array([column]))
        self._model, self._values = model, np.vstack([self._values, values])
        self._triangle = np.pad(self._triangle, (0, 1))
        self._triangle[:, -1] = model.basis @ (self._sample.shares * values[0])
        self._columns.append(column)

    def step(self) -> str | None:
        """Adds the best column, or says why not."""
        if self._model.misfit <= EXACT_FIT * self._null.misfit + self._model.noise:
            return "the fit is exact"
        if not (found := self._search.best(self._model)):
            return "no other column improves the fit"
        column, model = found
        if model.separates:
            return f"the next step, {self._problem.matrix.label(column)}, separates y"
        self._add(column, model)
        return None

    def solution(self) -> Solution:
        """The certificate comes from the coefficients and the columns themselves, not from the basis."""
        design, null, columns = self._design, self._null, np.array(self._columns, np.int64)
        coef = solve_triangular(self._triangle, self._model.coordinates)
        losses, residuals, _ = self._sample.evaluate((self._sample.offset + coef @ self._values)[None])
        breach = abs(self._values @ residuals[0]).max(initial=0)
        level, slopes = np.split(coef, [int(self._problem.has_intercept)])
        values, order = slopes / design.scale[columns], np.argsort(columns)
        chosen = self._problem.factor[columns] > 0
        return Solution(
            lambdas=np.array([1 / (1 + chosen.sum())]),
            intercept=np.array([level[0] - design.centre[columns] @ values if len(level) else 0.0]),
            values=values[None, order],
            violation=np.array([breach / self._steepest if self._steepest > null.noise else 0.0]),
            deviance_ratio=1 - losses / null.loss if null.misfit > null.noise else np.zeros(1),
            n_selected=np.array([np.count_nonzero(values[chosen])]),
            support=columns[order],
            scale=design.scale[columns[order]],
            centre=column_means(design, self._sample.shares, columns[order], self._problem.centred),
            fill=self._problem.fill(columns[order]),
        )


class Steps:
    """Answers for a stepwise path from its solutions. It refers to X for likelihoods and hazards."""

    def __init__(self, problem: Problem, threads: int | None = None) -> None:
        self._factor, self._standardize = problem.factor, problem.standardize
        self.problem = problem.bare()
        self._fingerprint, self._threads = problem.shared.get("fingerprint"), threads

    def require_same_x(self) -> None:
        problem = self.problem.bare()
        with thread_pool(self._threads) as pool:
            design = problem.matrix.view(problem.weights, problem.centred, pool)
            require_same(self._fingerprint, Fingerprint.of(design))

    def entries(self, known: Solution) -> list[tuple[int, int]] | None:
        """The order of entry, or None if a caller's grid skips steps."""
        chosen = self._factor[known.support] > 0
        columns, first = known.support[chosen], (known.values[:, chosen] != 0).argmax(axis=0)
        if len(np.unique(first)) < len(first):
            return None
        return [(column, 1) for column in columns[first.argsort()].tolist()]

    def norms(self, known: Solution) -> Floats:
        """The L1 norm of b, without the free columns."""
        return abs(known.standardized() if self._standardize else known.values) @ self._factor[known.support]

    def within(self, budget: float, known: Solution) -> Solution:
        self.require_same_x()
        affordable = np.flatnonzero(self.norms(known) <= budget)
        if not len(affordable):
            raise InputError(f"No step of this path is within budget={budget:g}. Fit it from lambda 1.")
        return known[affordable[-1:]]

    def freedom(self, known: Solution) -> Floats:
        return count_parameters(known, self.problem.has_intercept)

    def at(self, lam: float, known: Solution) -> Solution:
        raise InputError(
            f"lam={lam:g} is not on this stepwise path, and nothing lies between its steps. "
            "Use path[k] for the model of k steps, or path.at(budget=...)."
        )


def _step_counts(lambdas: Floats, most: float) -> Ints:
    counts = np.rint(1 / lambdas.clip(1e-15, 1)).astype(np.int64) - 1
    if (stray := abs(lambdas * (1 + counts) - 1) > 1e-9).any():
        raise InputError(
            f"lambdas holds {lambdas[stray][0]:g}, and stepwise selection has only 1 / (1 + k) for k steps. "
            "Leave lambdas out, or use max_features."
        )
    if counts[0] > most:
        raise InputError(f"max_features is {most}, and the largest lambda stands for more steps. Raise it.")
    return counts[counts <= most]


def _require_meaning(problem: Problem) -> None:
    if problem.tasks is not None:
        raise InputError("X is a list of tasks, and stepwise selection takes one. Fit each on its own.")
    if problem.family.couples_outputs:
        raise InputError(
            f"The {problem.family.name} family has a coefficient for each class, and stepwise selection "
            "adds one at a time. Fit one class against the rest, or choose another penalty."
        )
    if problem.offset.ndim > 1:
        raise InputError("y has several responses, and stepwise selection takes one. Fit each on its own.")
    if problem.bounded:
        raise InputError("bounds do not apply to stepwise selection, whose refits are free. Leave them out.")
    if (graded := ~np.isin(problem.factor, (0, 1, np.inf))).any():
        column = int(graded.argmax())
        raise InputError(
            f"penalty_factor is {problem.factor[column]:g} for {problem.matrix.label(column)}. Stepwise "
            "selection takes only 0 (always in), 1 (a candidate) and infinity (left out)."
        )
