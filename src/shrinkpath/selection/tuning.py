"""Cross-validation of a checked problem, which may itself be the training part of another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.errors import InputError
from shrinkpath.fitting import Task, as_path
from shrinkpath.measures import Measure, as_measure
from shrinkpath.problem import Problem
from shrinkpath.results import Path
from shrinkpath.selection.averaging import Averaging
from shrinkpath.selection.class_shares import intercept_shifts
from shrinkpath.selection.curve import CrossValidation, Curve
from shrinkpath.selection.extension import Extension
from shrinkpath.selection.fold_paths import FoldPaths, adapted
from shrinkpath.selection.folds import UNTESTED, Split, inner_splits
from shrinkpath.selection.job import Job
from shrinkpath.selection.method import Method, selects
from shrinkpath.selection.out_of_fold import training_counts
from shrinkpath.selection.related import Related
from shrinkpath.selection.relaxed import BLENDS, relax, relaxed_path
from shrinkpath.selection.scoring import can_fit
from shrinkpath.solver import Grid

FIRST_STAGE_FOLDS = 5
FIRST_STAGE_LAMBDAS = 100
ADAPTIVE_RATIO = 1e-4  # a column a hundredth as strong as the first enters at the square of that


@dataclass(frozen=True)
class Tuner:
    """`task` gives the grid. `related` and `seed` decide the folds that are drawn inside training rows."""

    task: Task
    method: Method
    related: Related
    seed: int

    def tune(
        self, job: Job, problem: Problem, splits: Sequence[Split], measure: Measure, notes: Sequence[str] = ()
    ) -> CrossValidation:
        curves, labels = [], np.full(len(problem.y), UNTESTED)
        shifts = intercept_shifts(problem, splits, self.related.given)
        for penalty in self.method.penalties:
            part = job.part(str(penalty)) if len(self.method.penalties) > 1 else job
            curves += self._curves(part, replace(problem, penalty=penalty), splits, measure, shifts)
        for k, split in enumerate(splits):
            labels[split.test] = k
        missed, trained = list(job.missed), training_counts(problem, splits)
        return CrossValidation(
            self.method, curves, measure, labels, missed, notes, trained, self.seed, shifts
        )

    def tune_inside(self, job: Job, problem: Problem, folds: int) -> CrossValidation:
        """By deviance, on folds of the rows of positive weight. One that lacks a class is passed over.

        If `fold_groups` leave fewer than two folds they are divided after all, which no test row gains from.
        """
        for related in (self.related, replace(self.related, given=None)):
            splits = [
                each for each in inner_splits(problem, folds, related, self.seed) if can_fit(problem, each)
            ]
            if len(splits) > 1:
                break
        else:
            raise InputError(
                f"y has too few rows, or too few of a class or with an event, to tune {job.name} on folds of "
                "its training rows. Train on more rows."
            )
        deviance = as_measure("deviance", problem.family)
        return self.tune(job.uncounted(), replace(problem, shared={}), splits, deviance)

    def _curves(
        self, job: Job, problem: Problem, splits: Sequence[Split], measure: Measure, shifts: Floats | None
    ) -> list[Curve]:
        grid, threads = self.task.grid, self.task.threads
        if self.method.adaptive:
            grid = replace(
                grid, min_ratio=grid.min_ratio or (ADAPTIVE_RATIO if selects(problem.penalty) else None)
            )
        full_job = job.part("the full fit")
        full = self._staged(full_job, problem)
        solution, stop_reason = full_job.solve(full, grid)
        average = Averaging(problem, splits, measure, self.related, self.seed)
        folds = FoldPaths(job, problem, self.method, splits, measure, average, shifts)
        mean = folds.start(solution.lambdas, self._staged)
        extension = Extension(full_job, full, self.task.grid, measure, folds.follow)
        solution, stop_reason, limit, _ = extension.of(solution, stop_reason, mean)

        def curve(path: Path, blend: int, limit: str | None) -> Curve:
            return Curve(
                path, folds.scores(blend, len(path)), full.factor, measure, folds.predictor(blend), limit
            )

        curves = [curve(as_path(full, solution, stop_reason, threads), 0, limit)]
        if folds.have_blends and (relaxed := relax(full_job, full, solution)):
            count = len(folds.scores(1, len(relaxed)).mean)
            for blend, share in enumerate(BLENDS, 1):
                path = relaxed_path(full, relaxed, share, count, stop_reason, threads)
                curves.append(curve(path, blend, limit if count == len(solution) else None))
        return curves

    def _staged(self, job: Job, problem: Problem) -> Problem:
        """After any first stage, which sees nothing but the rows of positive weight."""
        if not self.method.adaptive:
            return problem
        return adapted(problem, self._adaptive_factor(job.part("the first stage"), problem))

    def _adaptive_factor(self, job: Job, problem: Problem) -> Floats:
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
