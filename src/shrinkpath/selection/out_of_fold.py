"""Each row's linear predictor from a fit that did not see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.inputs.copies import copied_rows
from shrinkpath.measures import Measure
from shrinkpath.naming import Naming
from shrinkpath.problem import Problem
from shrinkpath.results.link import link
from shrinkpath.selection.excerpt import copy_columns
from shrinkpath.selection.folds import Split
from shrinkpath.selection.job import Job
from shrinkpath.selection.scoring import HeldOut, for_test_rows
from shrinkpath.selection.unpenalized import fit_baseline, only_free
from shrinkpath.sensitivity import left_out
from shrinkpath.solver import Solution

ROOM = 2**23  # predictions, over all rows and lambdas, that may wait for lambda to be chosen
FEW = 256  # covariates that are copied out of X


@dataclass(frozen=True)
class Tested:
    """A fold's scores at each lambda, and a way to its rows' linear predictors at some of them.

    `scores` has a row for all its test rows, and then one for each of their `parts`.
    """

    scores: Floats
    rows: Ints
    predict: Callable[[Ints], Floats]

    @classmethod
    def of(
        cls, problem: Problem, solution: Solution, split: Split, measure: Measure, parts: Sequence[Ints]
    ) -> "Tested":
        """With many rows it holds on to the coefficients, if they take less room than the predictions."""
        held_out = HeldOut(problem, solution, split)
        scores, etas = np.array([held_out.score(measure, part) for part in (None, *parts)]), held_out.etas
        small = problem.offset.size * len(solution) <= ROOM or etas.size <= solution.values.size
        if small or problem.matrix.far:
            return cls(scores, held_out.rows, partial(at_lambdas, etas))
        return cls(scores, held_out.rows, lambda at: HeldOut(problem, solution[at], split).etas)

    def __len__(self) -> int:
        return self.scores.shape[1]

    def followed_by(self, more: "Tested") -> "Tested":
        """The same fold along a longer path."""

        def predict(at: Ints) -> Floats:
            parts = ((self, k) if k < len(self) else (more, k - len(self)) for k in at)
            return np.concatenate([part.predict(np.array([k])) for part, k in parts], axis=1)

        return Tested(np.hstack([self.scores, more.scores]), self.rows, predict)


def at_lambdas(etas: Floats, at: Ints) -> Floats:
    return etas[:, at]


def gather(problem: Problem, folds: Sequence[Tested], at: Ints) -> Floats:
    """(lambdas, rows, ...). A row that several folds test gets the last one's, and one that none does NaN."""
    etas = np.full((len(at), *problem.offset.shape), np.nan)
    for fold in folds:
        etas[:, fold.rows] = fold.predict(at).swapaxes(0, 1)
    return etas


def training_counts(problem: Problem, splits: Sequence[Split]) -> list[Array]:
    """How often each fold trains on each row, in a byte or so."""
    counts = (np.bincount(split.train, minlength=len(problem.y)) for split in splits)
    return [each.astype(np.min_scalar_type(each.max())) for each in counts]


def baseline(job: Job, problem: Problem, folds: Ints, trained: Sequence[Array] | None) -> Floats:
    """Of the intercept, the offset and the free columns alone. Without `trained`, by leave-one-out."""
    etas = np.full(problem.offset.shape, np.nan)
    if trained is None:
        small, rows = _covariates(problem), np.flatnonzero(folds >= 0)
        solution = fit_baseline(job, small)
        fitted = link(solution, small.matrix, rows, small.offset)
        copies = copied_rows(problem.matrix)
        etas[rows] = left_out(small, solution, fitted, job.threads, job.advance, copies).etas[:, 0]
    for k, counts in enumerate(trained or ()):
        small, rows = _covariates(problem.fold(problem.weights * counts)), np.flatnonzero(folds == k)
        solution = for_test_rows(small, fit_baseline(job.part(f"fold {k}"), small), small.weights)
        etas[rows] = link(solution, small.matrix, rows, small.offset)[:, 0]
    return etas


def _covariates(problem: Problem) -> Problem:
    """Spares the passes over all other columns. One of those stays if none is free."""
    free, naming = np.flatnonzero(problem.factor == 0), problem.naming
    problem = replace(only_free(problem, free), shared={})
    if problem.tasks is not None or len(free) > FEW:
        return problem
    if not len(free):
        return replace(copy_columns(problem, np.zeros(1, np.int64)), naming=Naming(1))
    columns = np.flatnonzero(np.isin(naming.origin, naming.origin[free]))
    names = naming.names and [naming.names[j] for j in columns.tolist()]
    levels = {name: naming.levels[name] for name, span in naming.spans.items() if span[0] in columns}
    return replace(copy_columns(problem, columns), naming=Naming(len(columns), names, levels))
