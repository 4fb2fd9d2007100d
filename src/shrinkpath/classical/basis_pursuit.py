"""`basis_pursuit`: the exact fit of least L1 norm."""

from typing import Any

from shrinkpath.classical.arguments import prepare_regression
from shrinkpath.exact.basis_pursuit import pursue
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.penalties import Lasso
from shrinkpath.results import Model
from shrinkpath.results.convergence import warn_unconverged
from shrinkpath.results.setting import Setting
from shrinkpath.threads import thread_pool


@takes_dataset(unused=("fold_groups", "folds"))
def basis_pursuit(
    X: Any, y: Any = None, *, feature_names: Any = None, impute: str | None = None, threads: int | None = None
) -> Model:
    """Minimizes the L1 norm of `coef` subject to X @ coef = y, with no intercept and no scaling.

    Raises an `InputError` if no coefficients fit y exactly. The arguments are those of `fit`.
    """
    task = prepare_regression(
        X,
        y,
        Lasso(),
        standardize=False,
        intercept=False,
        feature_names=feature_names,
        impute=impute,
        threads=threads,
    )
    with thread_pool(task.threads) as pool:
        solution = pursue(task.problem, pool)
    warn_unconverged({"The fit": solution}, task.problem.tol)
    return Model(Setting.of(task.problem), solution)
