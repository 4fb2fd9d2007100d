"""`least_squares`: the fit without a penalty."""

from typing import Any

from shrinkpath.classical.arguments import prepare_regression
from shrinkpath.exact.least_squares import minimum_norm
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.penalties import Ridge
from shrinkpath.results import Model
from shrinkpath.results.convergence import warn_unconverged
from shrinkpath.results.setting import Setting
from shrinkpath.threads import thread_pool


@takes_dataset(unused=("fold_groups", "folds"))
def least_squares(
    X: Any,
    y: Any = None,
    *,
    weights: Any = None,
    standardize: bool = False,
    intercept: bool = True,
    feature_names: Any = None,
    impute: str | None = None,
    threads: int | None = None,
) -> Model:
    """Minimizes the weighted squared error. Where many fits do, it takes the one of least Euclidean norm.

    That is the pseudo-inverse solution, and the limit of ridge regression as lambda falls to 0. The norm is
    that of `coef`, or with `standardize=True` of the standardized coefficients, and never includes the
    intercept. The other arguments are those of `fit`.
    """
    task = prepare_regression(
        X,
        y,
        Ridge(),
        weights=weights,
        standardize=standardize,
        intercept=intercept,
        feature_names=feature_names,
        impute=impute,
        threads=threads,
    )
    with thread_pool(task.threads) as pool:
        solution = minimum_norm(task.problem, pool)
    warn_unconverged({"The fit": solution}, task.problem.tol)
    return Model(Setting.of(task.problem), solution)
