"""`leave_one_out`: a fold for each row, from one fit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.families import Family
from shrinkpath.fitting import as_path, prepare_like_fit
from shrinkpath.measures import MEASURES, Measure, as_measure, by_rank
from shrinkpath.penalties import Lasso, Penalty, Stepwise
from shrinkpath.problem import Problem
from shrinkpath.results.link import link
from shrinkpath.selection.curve import CrossValidation, Curve
from shrinkpath.selection.job import working
from shrinkpath.selection.method import Method
from shrinkpath.selection.out_of_fold import Tested, at_lambdas, gather
from shrinkpath.sensitivity import left_out

MOST_SCORES = 2000  # more rows than this share their scores, which leaves the mean as it is


def leave_one_out(
    X: Any,
    y: Any,
    family: str | Family = "gaussian",
    penalty: Penalty | Sequence[Penalty] = Lasso(),
    *,
    measure: str = "deviance",
    **fit_options: Any,
) -> CrossValidation:
    """Chooses lambda, and among several penalties, by predicting each row from the others without refitting.

    The columns keep the scales of the whole data. That aside, it is exact for Gaussian ridge. Elsewhere it
    takes one Newton step from the full fit (approximate leave-one-out).

    Args:
        penalty: One penalty, or a list of them to compare.
        measure: As for `cross_validate`. "auc" pools all rows.
        fit_options: Any other argument of `fit`.
    """
    method = Method.checked(penalty)
    task = prepare_like_fit(X, y, family, method.penalties[0], **fit_options)
    _require_meaning(task.problem, method)
    scorer = as_measure(measure, task.problem.family)
    rows, curves = np.flatnonzero(task.problem.weights), []
    folds = np.full(len(task.problem.y), -1)
    folds[rows] = np.arange(len(rows)) % MOST_SCORES
    with working(task, "Leaving one out", 2 * len(method.penalties) * task.grid.count) as job:
        for each in method.penalties:
            problem = replace(task.problem, penalty=each)
            solution, stop_reason = job.part(f"The fit of {each}").solve(problem, task.grid)
            fitted = link(solution, problem.matrix, rows, problem.offset)
            etas, carried = left_out(problem, solution, fitted, job.threads, job.advance)
            path = as_path(problem, solution, stop_reason, task.threads)
            scores, weights = _scores(problem, rows, etas, scorer)
            predict = partial(gather, problem, [Tested(scores, rows, partial(at_lambdas, etas))])
            curves.append(Curve(path, scores, weights, problem.factor, scorer, predict, carried=carried))
    job.warn(task.problem.tol)
    return CrossValidation(method, curves, scorer, folds, list(job.missed))


def _require_meaning(problem: Problem, method: Method) -> None:
    family, rows = problem.family, np.flatnonzero(problem.weights)
    if not family.independent_rows:
        raise InputError(
            f"leave_one_out scores single rows, and the {family.name} family's loss is no sum over rows. "
            "Use sh.cross_validate, or path.criterion."
        )
    if any(isinstance(each, Stepwise) for each in method.penalties):
        raise InputError(
            "leave_one_out cannot take a row out of the choices that Stepwise made, and would flatter it. "
            "Use sh.cross_validate, or path.criterion('ebic')."
        )
    strata = problem.strata()[rows]
    for row in rows[np.bincount(strata)[strata] == 1]:
        try:
            if len(rows) == 1:
                raise InputError("no row has a positive weight.")
            problem.require_fit(rows[rows != row])
        except InputError as error:
            raise InputError(f"Without row {row}, {error} At least two such rows are needed.") from None


def _scores(problem: Problem, rows: Ints, etas: Floats, measure: Measure) -> tuple[Floats, Floats]:
    """A row of scores and a weight for each fold. Tasks count equally, as in the objective."""
    family, y = problem.family, problem.y[rows]
    tasks = np.zeros(len(rows), np.int64) if problem.tasks is None else problem.tasks[rows]
    shares = problem.weights[rows] / np.bincount(tasks, problem.weights[rows])[tasks]
    folds = [slice(k, None, MOST_SCORES) for k in range(min(len(rows), MOST_SCORES))]
    if measure.name == "auc":
        parts = np.empty(etas.shape)
        for own in tasks == np.unique(tasks)[:, None]:
            parts[own] = np.transpose([_parts_of_auc(y[own], shares[own], eta) for eta in etas[own].T])
        scores = [np.average(parts[fold], axis=0, weights=shares[fold]) for fold in folds]
    else:
        if measure.name == "deviance" and family.quadratic:  # the same, without a call for each lambda
            measure = MEASURES["mse"]
        scores = [measure(family, y[fold], shares[fold], etas[fold].T) for fold in folds]
    summed = 1 if measure.is_share else tasks[-1] + 1
    return summed * np.array(scores), np.array([shares[fold].sum() for fold in folds])


def _parts_of_auc(y: Floats, shares: Floats, eta: Floats) -> Floats:
    """The pooled AUC plus each row's influence on it. Their mean is the AUC, and their spread DeLong's."""
    rank, positive, negative = by_rank(y, shares, eta)
    below = (negative.cumsum() - negative / 2) / negative.sum()
    above = 1 - (positive.cumsum() - positive / 2) / positive.sum()
    area = positive @ below / positive.sum()
    return area + np.where(y, (below[rank] - area) / positive.sum(), (above[rank] - area) / negative.sum())
