"""`lars`: the path at its exact knots."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Floats
from shrinkpath.classical.arguments import prepare_regression
from shrinkpath.exact.lars import steps, trace
from shrinkpath.exact.lars_segments import lambda_of_norm, point_at
from shrinkpath.fitting import Task
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.penalties import Lasso
from shrinkpath.results import Path
from shrinkpath.results.convergence import warn_unconverged
from shrinkpath.results.setting import Setting
from shrinkpath.sensitivity import count_parameters
from shrinkpath.solver import Solution
from shrinkpath.solver.fingerprint import require_same
from shrinkpath.threads import thread_pool


@takes_dataset(unused=("fold_groups", "folds"))
def lars(
    X: Any,
    y: Any = None,
    method: str = "lasso",
    *,
    weights: Any = None,
    standardize: bool = True,
    intercept: bool = True,
    max_features: int | None = None,
    feature_names: Any = None,
    impute: str | None = None,
    threads: int | None = None,
) -> Path:
    """Least angle regression: a `Path` with a point at each lambda where a column enters or leaves.

    With `method="lasso"` a column leaves when its coefficient reaches zero, which makes this the whole path
    of `fit(X, y)`. With "lar" columns only enter. The other arguments are those of `fit`.
    """
    lasso = checks.choice(method, "method", ("lasso", "lar")) == "lasso"
    task = prepare_regression(
        X,
        y,
        Lasso(),
        weights=weights,
        standardize=standardize,
        intercept=intercept,
        max_features=max_features,
        feature_names=feature_names,
        impute=impute,
        threads=threads,
    )
    most, stop_reason = np.inf if max_features is None else max_features, None
    with thread_pool(task.threads) as pool:
        knots = trace(task.problem, lasso, pool, lambda batch: batch.n_selected.max() > most)
    if knots.n_selected.max() > most:
        knots = knots.up_to(max_features)
        stop_reason = f"the next knot selects more than max_features={most} columns"
    elif knots.lambdas[0] == 0:
        stop_reason = "no penalized column enters at any lambda"
    warn_unconverged({"The path": knots}, task.problem.tol)
    setting = replace(Setting.of(task.problem), guarantee="optimal" if lasso else "greedy")
    return Path(setting, knots, stop_reason, steps(knots, lasso), Interpolator(task, lasso))


class Interpolator:
    """The path is a straight line between knots. X is needed only beyond where `max_features` stopped it."""

    def __init__(self, task: Task, lasso: bool) -> None:
        self.problem = task.problem.bare()
        self._lasso, self._threads, self._fingerprint = (
            lasso,
            task.threads,
            task.problem.shared["fingerprint"],
        )

    def at(self, lam: float, known: Solution) -> Solution:
        return point_at(self._extended(known, lambda knots: knots.lambdas[-1] <= lam), lam)

    def within(self, budget: float, known: Solution) -> Solution:
        knots = self._extended(known, lambda knots: abs(self._penalized(knots)).sum(axis=1).max() > budget)
        return point_at(knots, lambda_of_norm(knots.lambdas, self._penalized(knots), budget))

    def freedom(self, known: Solution) -> Floats:
        return count_parameters(known, self.problem.intercept)

    def require_same_x(self) -> None:
        self._traced(lambda _: True)

    def _penalized(self, knots: Solution) -> Floats:
        return knots.standardized() if self.problem.standardize else knots.values

    def _extended(self, known: Solution, enough: Callable[[Solution], bool]) -> Solution:
        if known.lambdas[-1] == 0 or enough(known):
            return known
        knots = self._traced(enough)
        warn_unconverged({"The path": knots}, self.problem.tol)
        return knots

    def _traced(self, enough: Callable[[Solution], bool]) -> Solution:
        problem = self.problem.bare()
        with thread_pool(self._threads) as pool:
            knots = trace(problem, self._lasso, pool, enough)
        require_same(self._fingerprint, problem.shared["fingerprint"])
        return knots
