"""Cross-validation of a checked problem, which may itself be the training part of another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.fitting import Task, as_path
from shrinkpath.measures import Measure, as_measure
from shrinkpath.problem import Problem
from shrinkpath.results import Path
from shrinkpath.selection.curve import CrossValidation, Curve
from shrinkpath.selection.folds import Split, inner_splits
from shrinkpath.selection.job import Job
from shrinkpath.selection.method import Method, selects
from shrinkpath.selection.out_of_fold import Tested, gather, training_counts
from shrinkpath.selection.relaxed import BLENDS, Relaxed, relax, relaxed_path
from shrinkpath.selection.resampling import is_scorable
from shrinkpath.solver import Grid, Solution

FIRST_STAGE_FOLDS = 5
FIRST_STAGE_LAMBDAS = 100
ADAPTIVE_RATIO = 1e-4  # a column a hundredth as strong as the first enters at the square of that


class Fit(NamedTuple):
    problem: Problem  # with the penalty factors of an adaptive first stage
    solution: Solution
    stop_reason: str | None
    relaxed: Relaxed | None


@dataclass(frozen=True)
class Tuner:
    """`task` gives the grid. `groups` and `seed` decide the folds that are drawn inside training rows."""

    task: Task
    method: Method
    groups: Ints | None
    seed: int

    def tune(self, job: Job, problem: Problem, splits: Sequence[Split], measure: Measure) -> CrossValidation:
        curves, labels = [], np.full(len(problem.y), -1)
        for penalty in self.method.penalties:
            part = job.part(str(penalty)) if len(self.method.penalties) > 1 else job
            curves += self._curves(part, replace(problem, penalty=penalty), splits, measure)
        for k, split in enumerate(splits):
            labels[split.test] = k
        missed, trained = list(job.missed), training_counts(problem, splits)
        return CrossValidation(self.method, curves, measure, labels, missed, trained, self.seed)

    def tune_inside(self, job: Job, problem: Problem, folds: int) -> CrossValidation:
        """By deviance, on folds of the rows of positive weight. One that lacks a class is passed over."""
        deviance = as_measure("deviance", problem.family)
        splits = inner_splits(problem, folds, self.groups, self.seed)
        splits = [split for split in splits if is_scorable(problem, split, deviance)]
        if len(splits) < 2:
            raise InputError(
                f"y has too few rows, or too few of a class or with an event, to tune {job.name} on folds of "
                "its training rows. Train on more rows, or use smaller fold_groups."
            )
        return self.tune(job.uncounted(), replace(problem, shared={}), splits, deviance)

    def _curves(self, job: Job, problem: Problem, splits: Sequence[Split], measure: Measure) -> list[Curve]:
        grid, threads = self.task.grid, self.task.threads
        if self.method.adaptive:
            grid = replace(
                grid, min_ratio=grid.min_ratio or (ADAPTIVE_RATIO if selects(problem.penalty) else None)
            )
        full = self._fit(job.part("the full fit"), problem, grid)

        def hold_out(job: Job, split: Split) -> list[Tested]:
            fit = self._fit(job, problem.fold(split.weights(problem)), Grid(full.solution.lambdas))
            blends = map(fit.relaxed.blend, BLENDS) if fit.relaxed else ()
            return [Tested.of(problem, solution, split, measure) for solution in (fit.solution, *blends)]

        def curve(path: Path, folds: Sequence[Tested], share: float = 1.0) -> Curve:
            scores, predict = (
                np.array([fold.scores[: len(path)] for fold in folds]),
                partial(gather, problem, folds),
            )
            return Curve(path, scores, weights, full.problem.factor, measure, predict, share)

        # There are blends only if every fold has them.
        plain, *blended = zip(*job.map(hold_out, splits, "fold"), strict=False)
        weights = np.array([problem.weights[split.test].sum() for split in splits])
        path = as_path(full.problem, full.solution, full.stop_reason, threads)
        curves = [curve(path, plain)]
        if full.relaxed and blended:
            count = min(len(full.relaxed), *(len(fold.scores) for fold in blended[0]))
            for share, folds in zip(BLENDS, blended, strict=True):
                path = relaxed_path(full.problem, full.relaxed, share, count, full.stop_reason, threads)
                curves.append(curve(path, folds, share))
        return curves

    def _fit(self, job: Job, problem: Problem, grid: Grid) -> Fit:
        """Every stage, from nothing but the rows of positive weight."""
        if self.method.adaptive:
            factor = self._adapted(job.part("the first stage"), problem)
            problem = replace(problem, factor=factor, adaptive=True, shared={})
        solution, stop_reason = job.solve(problem, grid)
        return Fit(
            problem, solution, stop_reason, relax(job, problem, solution) if self.method.relax else None
        )

    def _adapted(self, job: Job, problem: Problem) -> Floats:
        """Each penalty factor over the size of its column's coefficient in a tuned first stage."""
        penalty, grid = self.method.adaptive, self.task.grid
        penalty = problem.penalty if isinstance(penalty, bool) else penalty
        count = FIRST_STAGE_LAMBDAS if grid.lambdas is not None else grid.count
        grid = Grid(None, count, grid.min_ratio, grid.max_features if selects(penalty) else None)
        stage = replace(self, task=replace(self.task, grid=grid), method=Method((penalty,)))
        first = stage.tune_inside(job, problem, FIRST_STAGE_FOLDS).model()._solution
        sizes = np.zeros(len(problem.factor))
        first = first if problem.standardize else replace(first, scale=np.ones_like(first.scale))
        sizes[first.support] = abs(first.effects()[0])
        unchosen = np.where(problem.factor == 0, 0, np.inf)
        return np.divide(problem.factor, sizes, out=unchosen, where=sizes > 0)
