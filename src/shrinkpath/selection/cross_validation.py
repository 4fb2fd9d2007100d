"""`cross_validate`: every fold is solved on the full fit's grid, as a view of the same X."""

from collections.abc import Sequence
from typing import Any

from shrinkpath import checks
from shrinkpath.families import Family
from shrinkpath.fitting import prepare_like_fit
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.measures import as_measure
from shrinkpath.penalties import Lasso, Penalty
from shrinkpath.selection.curve import CrossValidation
from shrinkpath.selection.folds import fold_notes, make_splits
from shrinkpath.selection.job import working
from shrinkpath.selection.method import Method
from shrinkpath.selection.related import Related
from shrinkpath.selection.scoring import require_fits, require_scores
from shrinkpath.selection.tuning import Tuner


@takes_dataset()
def cross_validate(
    X: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    penalty: Penalty | Sequence[Penalty] = Lasso(),
    *,
    folds: Any = 10,
    fold_groups: Any = None,
    measure: str = "deviance",
    relax: bool = False,
    adaptive: bool | Penalty = False,
    seed: int = 0,
    **fit_options: Any,
) -> CrossValidation:
    """Chooses lambda, and among several penalties, by the fit to held-out rows.

    Args:
        penalty: One penalty, or a list of them to compare on the same folds.
        folds: A count (stratified by class or event), a fold label for each row (-1 is never tested on),
            a scikit-learn splitter, or a list of (train, test) rows.
        fold_groups: A label for each row, such as its subject or site. Rows that share one stay together
            in drawn folds, as do exact copies of a row and the rows of a small Cox stratum.
        measure: "deviance", "mse" or "mae"; with classes also "error" or "auc"; for survival "concordance".
        relax: Whether to blend each fit with an unpenalized refit of its columns, and tune the blend too.
        adaptive: Whether to divide each column's penalty by its coefficient in a first, tuned fit.
            A penalty given here, such as `Ridge()`, serves for that fit.
        seed: Decides the folds when `folds` is a count, and those that tune an adaptive first stage.
        fit_options: Any other argument of `fit`.
    """
    method, seed = Method.checked(penalty, relax, adaptive), checks.whole(seed, "seed", 0)
    checks.require_same_order(X, folds=folds, fold_groups=fold_groups)
    task = prepare_like_fit(X, y, family, method.penalties[0], **fit_options)
    problem, related = task.problem, Related.of(task.problem, fold_groups)
    scorer = as_measure(measure, problem.family)
    splits = make_splits(problem, folds, related, seed)
    require_fits(problem, splits)
    require_scores(problem, splits, scorer)
    with working(
        task, "Cross-validating", len(method.penalties) * (len(splits) + 1) * task.grid.count
    ) as job:
        result = Tuner(task, method, related, seed).tune(
            job, problem, splits, scorer, fold_notes(splits, related)
        )
    job.warn(problem.tol)
    return result
