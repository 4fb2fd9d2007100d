"""The path loop: solve a batch of lambdas on the working set, check all other columns, keep what holds."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.problem import Problem
from shrinkpath.solver.grid import Grid, route
from shrinkpath.solver.null import fit_null
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import EARLIER_LAM, INTERCEPT, LAM, LOSS
from shrinkpath.solver.screen import Screen
from shrinkpath.solver.solution import Solution, stack
from shrinkpath.solver.stepper import Stepper
from shrinkpath.solver.working_set import WorkingSet
from shrinkpath.threads import Threads

UNSCREENED_BATCH = 4
SAFETY = 0.9  # the share of the tolerance that the solver aims for


class Stretch(NamedTuple):
    """Consecutive solutions, in the solver's units."""

    columns: Ints
    values: Floats
    intercept: Floats
    loss: Floats
    breach: Floats


class Walker:
    """Stands at the null model when made, and walks down from there."""

    def __init__(self, problem: Problem, threads: Threads) -> None:
        self._problem = problem
        self._objective = objective = Objective(problem, threads)
        self._working = WorkingSet(objective)
        self._stepper = Stepper(objective, self._working)
        self._null = fit_null(objective, self._working, self._stepper)
        self._screen = Screen(objective)
        self._top, score = self._screen.start(self._working.point.residual)
        self._flat = self._top == 0 or score <= 10 * self._null.precision
        self._stand_at(self._top)

    def automatic_grid(self, grid: Grid, wide: bool) -> Floats:
        if self._flat:
            return np.array([max(1e6 * self._top, float(abs(self._objective.y).max()), 1.0)])
        if self._problem.penalty.threshold:
            return grid.spanning(self._top, 1e-2 if wide else 1e-4)
        top, bottom = self._ridge_range()
        return grid.spanning(top, bottom / top)

    def resume(self, start: Solution) -> None:
        """Jumps to the last solution of `start`."""
        working, design = self._working, self._objective.design
        working.require_columns(start.support)
        coef = np.zeros(design.p)
        coef[start.support] = start.values[-1]
        working.move_to(start.intercept[-1] + design.centre @ coef, (coef * design.scale)[working.columns])
        self._screen.resume(start.lambdas[-1], working.point.residual)
        self._stand_at(min(start.lambdas[-1], self._top))

    def solve(self, lambdas: Floats, max_features: int | None, advance: Callable[[int], None]) -> Solution:
        stretches = []
        for stretch in self._walk(lambdas):
            stretches.append(stretch)
            advance(len(stretch.values))
            if (
                max_features is not None
                and (self._selected(stretch.columns, stretch.values) > max_features).any()
            ):
                solution = self._report(lambdas, stretches)
                return solution[: (solution.n_selected > max_features).argmax()]
        return self._report(lambdas, stretches)

    def fingerprint(self) -> int:
        """Changes with X, short of edits that keep every column's mean, spread and product with y."""
        design = self._objective.design
        return hash((design.centre.tobytes(), design.scale.tobytes(), self._top))

    def yardsticks(self, lambdas: Floats) -> Floats:
        """What the certificate measures a breach against."""
        thresholds = lambdas * self._problem.penalty.threshold
        return thresholds if thresholds.all() else np.where(thresholds > 0, thresholds, self._null_gradient)

    def _walk(self, lambdas: Floats) -> Iterator[Stretch]:
        problem, working, null = self._problem, self._working, self._null
        selects = problem.penalty.threshold > 0
        stops, shown = route(lambdas, working.point.state[LAM] if selects and not self._flat else 0)
        goals = SAFETY * problem.tol * problem.penalty.threshold * stops
        floors = np.where(goals > 0, null.noise, null.precision)
        done = 0
        while done < len(stops):
            count, wanted = UNSCREENED_BATCH, self._objective.penalized
            if selects:
                count, wanted = self._screen.plan(stops[done:], int(np.count_nonzero(working.point.coef)))
            working.require(wanted)
            batch = slice(done, done + count)
            trail = self._stepper.solve(stops[batch], goals[batch], floors[batch])
            good = self._screen.verify(stops[batch], trail.residual, working.holds) if selects else count
            rows = shown[done : done + good].nonzero()[0]
            coef = trail.coef[rows, 1:]
            used = coef.any(axis=0)
            yield Stretch(
                working.columns[used],
                coef[:, used],
                trail.coef[rows, INTERCEPT],
                trail.loss[rows],
                trail.breach[rows],
            )
            done += good

    def _report(self, lambdas: Floats, stretches: list[Stretch]) -> Solution:
        objective = self._objective
        supports, blocks, *by_lambda = zip(*stretches, strict=True)
        columns, coef = stack(supports, blocks)
        intercept, loss, breach = map(np.concatenate, by_lambda)
        values, lambdas = objective.unscale(columns, coef), lambdas[: len(coef)]
        return Solution(
            lambdas=lambdas,
            intercept=intercept - values @ objective.design.centre[columns],
            values=values,
            violation=breach / self.yardsticks(lambdas),
            deviance_ratio=np.zeros(len(loss)) if self._null.is_perfect else 1 - loss / self._null.loss,
            n_selected=self._selected(columns, values),
            support=columns,
            scale=objective.design.scale[columns],
        )

    def _selected(self, columns: Ints, values: Floats) -> Ints:
        return ((values != 0) & self._objective.penalized[columns]).sum(axis=1)

    def _stand_at(self, lam: float) -> None:
        self._working.point.state[[LAM, EARLIER_LAM]] = lam

    @cached_property
    def _null_gradient(self) -> float:
        """Infinite where it is only rounding, so that 0 / 0 is 0."""
        objective = self._objective
        columns = np.union1d(np.flatnonzero(objective.penalized), objective.free)
        scores = abs(objective.design.scores(columns, self._null.residual[None])[0])
        real = scores.max(initial=0) > 10 * self._null.precision
        return float((scores * objective.unit[columns]).max()) if real else np.inf

    def _ridge_range(self) -> tuple[float, float]:
        """The lambdas at which a penalty without a threshold leaves a nearly null and a nearly free fit."""
        objective, point = self._objective, self._working.point
        columns = np.flatnonzero(objective.penalized)
        softness = objective.unit[columns] ** 2 / self._problem.factor[columns]
        scores, curvature = objective.design.scores(columns, point.residual[None])[0], point.curvature.sum()
        top = 1e3 * max(softness @ scores**2 / point.state[LOSS], curvature * softness.max())
        return top, 1e-6 * curvature * softness.min() * max(1, len(columns) / objective.design.n)
