"""The path loop: solve a batch of lambdas on the working set, check all other columns, keep what holds."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Design
from shrinkpath.penalties.gate import Fits
from shrinkpath.problem import Problem
from shrinkpath.solver.fingerprint import Fingerprint, probe
from shrinkpath.solver.grid import Grid, route, smooth_range
from shrinkpath.solver.null import fit_null
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import LAM
from shrinkpath.solver.ridge import RidgePath
from shrinkpath.solver.screen import Screen
from shrinkpath.solver.solution import Solution, Stretch, stack
from shrinkpath.solver.stepper import Stepper
from shrinkpath.solver.translation import count_groups, count_selected, from_solution, to_solution
from shrinkpath.solver.working_set import WorkingSet
from shrinkpath.threads import Threads

UNSCREENED_BATCH = 4
EXACT = 1e-10  # the certificate that stands for working precision
SATURATED = 1e-3  # the share of the null deviance below which a fit is taken as perfect
SAFETY = 0.9  # the share of the tolerance that the solver aims for


def may_saturate(problem: Problem) -> bool:
    """Whether y is an order or classes, which ever larger coefficients fit ever better at no more penalty."""
    return not problem.penalty.convex and (problem.classes is not None or not problem.family.independent_rows)


class Walker:
    """Stands at the null model when made, and walks down from there."""

    fingerprint: Fingerprint | None = None

    def __init__(self, problem: Problem, threads: Threads) -> None:
        self._level = 0.0  # least squares takes a typical y into the intercept, and so keeps y's last digits
        if problem.family.quadratic and problem.intercept:
            self._level = (problem.y - problem.offset)[problem.weights.argmax()]
            problem = replace(problem, y=problem.y - self._level)
        self._problem, self._gradient = problem, 0.0
        self._objective = objective = Objective(problem, threads)
        self._working = WorkingSet(objective)
        self._stepper = Stepper(objective, self._working)
        self.null = fit_null(objective, self._working, self._stepper)
        self._screen = Screen(objective)
        residual = self._working.point.residual
        self._top, score = self._screen.start(residual, *self._first_scan(residual))
        self.flat = self._top == 0 or score <= 10 * self.null.precision
        point = self._working.point
        self._null_point = point._replace(coef=point.coef.copy(), residual=point.residual.copy())
        self._working.stand_at(self._top)

    def automatic_grid(self, grid: Grid, wide: bool) -> Floats:
        if self.flat:
            return np.array([max(1e6 * self._top, float(self._objective.magnitude.max()), 1.0)])
        if self._problem.penalty.threshold:
            return grid.spanning(self._top, 1e-2 if wide else 1e-4)
        return grid.spanning(*smooth_range(self._objective, self._working.point))

    def resume(self, start: Solution) -> None:
        """Jumps to the last solution of `start`."""
        start = replace(start, intercept=start.intercept - self._level)
        self._go_to(start.lambdas[-1], *from_solution(self._objective, start))
        point = self._working.point
        self._screen.resume(self._fits(start.lambdas[-1:], point.coef[None]), point.residual)

    def solve(self, lambdas: Floats, grid: Grid, advance: Callable[[int], None]) -> Solution:
        """Stops early at `max_features`, and where the coefficients of an automatic grid would run away."""
        problem, most = self._problem, grid.max_features
        count = count_groups if grid.by_group else count_selected
        stretches: list[Stretch] = []
        may_run_away = grid.lambdas is None and may_saturate(problem)
        for stretch in self._stretches(lambdas):
            ends = []
            if most is not None:
                selected = count(self._objective, stretch.columns, stretch.values)
                ends += np.flatnonzero(selected > most)[:1].tolist()
            if may_run_away:
                ends += (np.flatnonzero(stretch.loss < SATURATED * self.null.loss)[:1] + 1).tolist()
            advance(len(stretch.values))
            if ends:
                return self._report(lambdas, [*stretches, stretch.first(min(ends))])[:]
            stretches.append(stretch)
        return self._report(lambdas, stretches)

    def limits(self, lambdas: Floats, exact: float) -> Floats:
        """The breach that a shortcut must be within. `exact` is the certificate for working precision."""
        tol, has_threshold = self._problem.tol, lambdas * self._problem.penalty.threshold > 0
        return np.where(has_threshold, tol, min(exact, tol)) * self.yardsticks(lambdas)

    def scores(self) -> Floats:
        """Of all columns, where the walker stands."""
        design = self._objective.design
        return design.scores(np.arange(design.p), self._working.point.residual[None])[0]

    def yardsticks(self, lambdas: Floats) -> Floats:
        """What the certificate measures a breach against."""
        thresholds = lambdas * self._problem.penalty.threshold
        if thresholds.all():
            return thresholds
        # Not a cached_property: in Python 3.11 all walkers would share its lock, while one waits for a pass.
        self._gradient = self._gradient or self._null_gradient()
        return np.where(thresholds > 0, thresholds, self._gradient)

    def _first_scan(self, residual: Floats) -> tuple[Floats, Floats]:
        """The scores and their error bounds. The same pass takes X's `fingerprint`, which no fold needs."""
        design = self._objective.design
        if self._problem.is_fold:
            return design.scan(residual[None])
        both = np.array([residual, probe(design)])
        # A penalty that selects nothing draws no sketch, and whether another has drawn one must not matter.
        scores, blur = design.scan(both) if self._problem.penalty.threshold else Design.scan(design, both)
        self.fingerprint = Fingerprint.of(design, scores[1])
        return scores[:1], blur

    def _stretches(self, lambdas: Floats) -> Iterator[Stretch]:
        ridge = None if self._problem.penalty.threshold else RidgePath(self._objective, self._null_point)
        if ridge and ridge.applies():
            threads, grid = self._objective.design.threads, Grid(lambdas)
            whole = ridge.solve(
                lambdas, lambda small: Walker(small, threads).solve(lambdas, grid, lambda _: None)
            )
            good = int(np.append(whole.breach <= self.limits(lambdas, EXACT), False).argmin())
            yield whole.first(good)
            if good == len(lambdas):
                return
            lambdas = lambdas[good:]  # too ill-conditioned for one decomposition, which is still a good start
            self._go_to(lambdas[0], whole.columns, whole.intercept[good], whole.values[good])
        yield from self._walk(lambdas)

    def _walk(self, lambdas: Floats) -> Iterator[Stretch]:
        problem, working, null = self._problem, self._working, self.null
        selects = problem.penalty.threshold > 0
        stops, shown = route(lambdas, working.point.state[LAM] if selects and not self.flat else 0)
        goals = SAFETY * problem.tol * problem.penalty.accuracy(stops, self._objective.steepest)
        floors = np.where(goals > 0, null.noise, null.precision)
        done, longest, lead = 0, len(stops), self._objective.design.outputs
        while done < len(stops):
            count, wanted = UNSCREENED_BATCH, self._objective.penalized
            if selects:
                count, wanted = self._screen.plan(
                    stops[done : done + longest], int(np.count_nonzero(working.point.coef))
                )
            working.require(wanted)
            batch = slice(done, done + count)
            trail = self._stepper.solve(stops[batch], goals[batch], floors[batch])
            fits = self._fits(stops[batch], trail.coef)
            good = self._screen.verify(fits, trail.residual, working.holds) if selects else count
            rows = shown[done : done + good].nonzero()[0]
            coef = trail.coef[rows]
            used = abs(coef[:, lead:]).max(axis=0, initial=0).nonzero()[0]
            yield Stretch(
                working.columns[used],
                coef.take(used + lead, axis=1),
                coef[:, :lead].copy(),
                trail.loss[rows],
                trail.breach[rows],
            )
            done += good
            if good < count and not problem.penalty.convex:
                # A local solution must descend from the one before.
                self._go_to(stops[done], working.columns, *np.split(trail.coef[good], [lead]))
                longest = max(good, 1)  # such a path jumps, which no forecast foresees
            else:
                longest += 1

    def _fits(self, lambdas: Floats, coef: Floats) -> Fits:
        return Fits(lambdas.copy(), self._working.columns, coef[:, self._objective.design.outputs :].copy())

    def _report(self, lambdas: Floats, stretches: list[Stretch]) -> Solution:
        supports, blocks, *by_lambda = zip(*stretches, strict=True)
        whole = Stretch(*stack(supports, blocks), *map(np.concatenate, by_lambda))
        lambdas, loss = lambdas[: len(whole.loss)], whole.loss
        solution = to_solution(
            self._objective,
            whole,
            lambdas=lambdas,
            violation=whole.breach / self.yardsticks(lambdas),
            deviance_ratio=np.zeros(len(loss)) if self.null.is_perfect else 1 - loss / self.null.loss,
        )
        return replace(solution, intercept=solution.intercept + self._level)

    def _go_to(self, lam: float, columns: Ints, intercepts: Floats, coef: Floats) -> None:
        working, values = self._working, np.zeros(self._objective.design.p)
        values[columns] = coef
        working.require_columns(np.flatnonzero(values))
        working.move_to(intercepts, values[working.columns])
        self._working.stand_at(min(lam, self._top) if self._problem.penalty.threshold else lam)

    def _null_gradient(self) -> float:
        """Infinite where it is only rounding, so that 0 / 0 is 0."""
        objective = self._objective
        columns = objective.usable()
        scores = abs(objective.design.scores(columns, self.null.residual[None])[0])
        real = scores.max(initial=0) > 10 * self.null.precision
        return float((scores * objective.unit[columns]).max()) if real else np.inf
