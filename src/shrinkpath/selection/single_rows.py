"""`leave_one_out`: a fold for each row, from one fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Ints
from shrinkpath.errors import InputError, option
from shrinkpath.families import Family
from shrinkpath.fitting import prepare_like_fit
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.measures import Measure, as_measure
from shrinkpath.penalties import Lasso, Penalty, Stepwise
from shrinkpath.problem import Problem
from shrinkpath.selection.curve import CrossValidation
from shrinkpath.selection.folds import UNTESTED
from shrinkpath.selection.job import working
from shrinkpath.selection.method import Method
from shrinkpath.selection.related import Related
from shrinkpath.selection.row_curve import RowCurve

MOST_SCORES = 2000  # more rows than this share their scores, which leaves the mean as it is


@takes_dataset(unused=("folds",))
def leave_one_out(
    X: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    penalty: Penalty | Sequence[Penalty] = Lasso(),
    *,
    fold_groups: Any = None,
    measure: str = "deviance",
    **fit_options: Any,
) -> CrossValidation:
    """Chooses lambda, and among several penalties, by predicting each row from the others.

    It takes one Newton step from the full fit (approximate leave-one-out), at the column scales of the whole
    data. That is exact for Gaussian ridge. If the best lambda selects too many columns for one step to be
    accurate, it refits without each row, in at most 100 folds. A row's exact copies leave with it.

    Args:
        penalty: One penalty, or a list of them to compare.
        fold_groups: Refused if it ties different rows together, which takes `cross_validate`.
        measure: As for `cross_validate`, except "auc", which a single row does not have.
        fit_options: Any other argument of `fit`.
    """
    method = Method.checked(penalty)
    checks.require_same_order(X, fold_groups=fold_groups)
    task = prepare_like_fit(X, y, family, method.penalties[0], **fit_options)
    scorer = as_measure(measure, task.problem.family)
    _require_meaning(task.problem, method, scorer)
    related = Related.of(task.problem, fold_groups)
    rows = np.flatnonzero(task.problem.weights)
    units = np.unique(rows if related.copies is None else related.copies[rows], return_inverse=True)[1]
    _require_independent(task.problem, related, rows, units)
    _require_fits(task.problem, rows, units)
    folds = np.full(len(task.problem.y), UNTESTED)
    folds[rows] = units % MOST_SCORES

    with working(task, "Leaving one out", 2 * len(method.penalties) * task.grid.count) as job:
        curves = []
        for each in method.penalties:
            part, problem = job.part(f"The fit of {each}"), replace(task.problem, penalty=each)
            curves.append(RowCurve(part, task, problem, scorer, related, rows, folds[rows]).curve())
    job.warn(task.problem.tol)
    return CrossValidation(method, curves, scorer, folds, list(job.missed), related.notes())


def _require_meaning(problem: Problem, method: Method, measure: Measure) -> None:
    family = problem.family
    if not family.independent_rows:
        raise InputError(
            f"leave_one_out scores single rows, and the {family.name} family's loss is no sum over rows. "
            "Use sh.cross_validate, or path.criterion."
        )
    for each in method.penalties:
        if isinstance(each, Stepwise) or not each.convex:
            raise InputError(
                f"leave_one_out cannot take a row out of the choices that {each} made among the columns, "
                "and would flatter it. Use sh.cross_validate, or path.criterion('ebic')."
            )
    if measure.name == "auc":
        raise InputError(
            "leave_one_out has no measure 'auc': each row's fit leans away from that row's class, so a "
            f"ranking across the fits is too low. Use {option('measure', 'deviance')}, "
            "or sh.cross_validate."
        )


def _require_independent(problem: Problem, related: Related, rows: Ints, units: Ints) -> None:
    """One step can take out a row with its copies in the same task, and no other group."""
    if related.groups is None:
        return
    tasks = np.zeros(len(rows), np.int64) if problem.tasks is None else problem.tasks[rows]
    if len(np.unique(related.groups[rows])) < len(np.unique(units * problem.outputs + tasks)):
        cause = "fold_groups" if related.given is not None else "being copies in several tasks"
        raise InputError(
            f"Some rows belong together, by {cause}, and leave_one_out would predict each from the others. "
            "Use sh.cross_validate, which keeps them in one fold."
        )


def _require_fits(problem: Problem, rows: Ints, units: Ints) -> None:
    strata = problem.strata()[rows]
    for stratum in np.unique(strata):
        own = strata == stratum
        if np.ptp(units[own]):
            continue
        row, others = rows[own][0], rows[units != units[own][0]]
        try:
            if not len(others):
                raise InputError("no row has a positive weight.")
            problem.require_fit(others)
        except InputError as error:
            raise InputError(f"Without row {row}, {error} At least two such rows are needed.") from None
