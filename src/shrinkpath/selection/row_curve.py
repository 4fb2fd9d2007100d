"""One penalty's leave-one-out curve: by a Newton step for each row, or by refits where that is too rough."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.fitting import Task, as_path
from shrinkpath.measures import MEASURES, Measure
from shrinkpath.problem import Problem
from shrinkpath.results.link import link
from shrinkpath.selection.averaging import Averaging, Scores
from shrinkpath.selection.curve import Curve, first_within
from shrinkpath.selection.extension import Extension, Scored
from shrinkpath.selection.fold_paths import FoldPaths
from shrinkpath.selection.folds import by_fold, inner_splits
from shrinkpath.selection.job import Job
from shrinkpath.selection.method import Method
from shrinkpath.selection.out_of_fold import Tested, at_lambdas, gather
from shrinkpath.selection.related import Related
from shrinkpath.sensitivity import LeftOut, left_out
from shrinkpath.solver import Solution

TOLERATED_ERROR = 0.125  # of one step, at the lambda that it chooses
MOST_REFITS = 100  # more rows than this leave several at a time


@dataclass(frozen=True)
class RowCurve:
    """`rows` are those of positive weight. `labels` says which row of the scores each counts in."""

    job: Job
    task: Task
    problem: Problem
    measure: Measure
    related: Related
    rows: Ints
    labels: Ints

    def curve(self) -> Curve:
        first, stop_reason = self.job.solve(self.problem, self.task.grid)
        step = self._one_step(self.job, first)
        scores = self._scores(step.etas)
        job = self.job.uncounted()

        def score_longer(longer: Solution) -> Floats:
            return self._scores(self._one_step(job, longer).etas).mean

        extension = Extension(job, self.problem, self.task.grid, self.measure, score_longer)
        path = extension.of(first, stop_reason, scores.mean)
        if len(path.solution) > len(first):
            step = self._one_step(job, path.solution)
            scores = self._scores(step.etas)
        # The lambda after the best counts too, since only its score shows that the curve has turned.
        if step.error[: first_within(scores.mean, 0) + 2].max() > TOLERATED_ERROR:
            return self._by_refits(job, first, stop_reason)
        return self._as_curve(path, step.etas, scores, carried=step.carried)

    def _one_step(self, job: Job, solution: Solution) -> LeftOut:
        problem = self.problem
        fitted = link(solution, problem.matrix, self.rows, problem.offset)
        return left_out(problem, solution, fitted, job.threads, job.advance, self.related.copies)

    def _by_refits(self, job: Job, solution: Solution, stop_reason: str | None) -> Curve:
        problem, measure = self.problem, self.measure
        splits = inner_splits(problem, MOST_REFITS, self.related, seed=0)
        average = Averaging(problem, splits, measure, self.related, seed=0)
        folds = FoldPaths(job, problem, Method((problem.penalty,)), splits, measure, average)
        mean = folds.start(solution.lambdas, lambda _, training: training)
        path = Extension(job, problem, self.task.grid, measure, folds.follow).of(solution, stop_reason, mean)
        etas = folds.predictor(0)(np.arange(len(path.solution))).swapaxes(0, 1)[self.rows]
        return self._as_curve(path, etas, self._scores(etas), refits=len(splits))

    def _as_curve(
        self, path: Scored, etas: Floats, scores: Scores, carried: Ints | None = None, refits: int = 0
    ) -> Curve:
        problem = self.problem
        fitted = as_path(problem, path.solution, path.stop_reason, self.task.threads)
        predict = partial(gather, problem, [Tested(scores.by_fold, self.rows, partial(at_lambdas, etas))])
        return Curve(fitted, scores, problem.factor, self.measure, predict, path.limit, carried, refits)

    def _scores(self, etas: Floats) -> Scores:
        """Tasks count equally, as in the objective."""
        problem, rows, measure = self.problem, self.rows, self.measure
        family, y = problem.family, problem.y[rows]
        tasks = np.zeros(len(rows), np.int64) if problem.tasks is None else problem.tasks[rows]
        shares = problem.weights[rows] / np.bincount(tasks, problem.weights[rows])[tasks]
        if measure.name == "deviance" and family.quadratic:  # the same, without a call for each lambda
            measure = MEASURES["mse"]
        scores = np.array([measure(family, y[own], shares[own], etas[own].T) for own in by_fold(self.labels)])
        summed = 1 if measure.is_share else tasks[-1] + 1
        return Scores.of(summed * scores, np.bincount(self.labels, shares).astype(float), len(scores))
