"""`fit`: from the caller's arguments to a `Path`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from shrinkpath import checks, solver
from shrinkpath.exact import stepwise
from shrinkpath.families import Family
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.penalties import Lasso, Penalty, Stepwise
from shrinkpath.problem import Problem, pose
from shrinkpath.progress import Progress
from shrinkpath.results import Path
from shrinkpath.results.convergence import warn_unconverged
from shrinkpath.results.resolver import Resolver
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Grid, Solution
from shrinkpath.threads import Threads, thread_pool


@takes_dataset(unused=("fold_groups", "folds"))
def fit(
    X: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    penalty: Penalty = Lasso(),
    *,
    lambdas: Any = None,
    n_lambdas: int = 100,
    min_ratio: float | None = None,
    weights: Any = None,
    offset: Any = None,
    penalty_factor: Any = None,
    bounds: Any = None,
    standardize: bool = True,
    intercept: bool = True,
    max_features: int | None = None,
    feature_names: Any = None,
    positive: Any = None,
    impute: str | None = None,
    tol: float = 1e-4,
    threads: int | None = None,
    progress: bool | None = None,
) -> Path:
    """Minimizes the weighted mean loss plus lambda times the penalty, at each lambda of a grid.

    Args:
        X: A row per sample: a NumPy array, which may be memory-mapped, a SciPy sparse matrix, a frame,
            AnnData, `read_plink`'s genotypes or a Dask array. Tasks with their own rows come as lists.
            A frame's text and categorical columns become dummies, named `column=level`.
        y: A number for each row (or several, for "gaussian"), a class label, or a `Survival`.
            "binomial" also takes two columns, which count each row's failures and successes.
        family: "gaussian", "binomial", "multinomial", "poisson", "gamma", "cox", `Cox(ties)`,
            `Tweedie(power)`, `NegativeBinomial(theta)` or `Huber(delta)`.
        penalty: `Lasso()`, `Ridge()`, `ElasticNet(l1_ratio)`, `Lq(q)`, `MCP()`, `SCAD()` or `Stepwise()`; or
            `GroupLasso`, `SparseGroupLasso`, `OverlapGroupLasso`, `GraphLasso`, `Network`, `CAP`, `TreeLasso`
            or `MultiTask`.
        lambdas: The grid, in any order. By default it falls from where the first column enters.
        n_lambdas: The length of the automatic grid.
        min_ratio: Its last lambda over its first: by default 0.01 if n < p, else 1e-4.
        weights: A weight of at least 0 for each row.
        offset: Added to each row's linear predictor.
        penalty_factor: Multiplies each column's penalty; 0 leaves it free, infinity leaves it out.
            A dict sets only the columns that it names. A categorical column stands for all its dummies.
        bounds: (lower, upper) around 0 for the coefficients, each a number, one per column or a dict.
        standardize: Whether the penalty sees coefficients times their column's standard deviation.
        intercept: Whether to fit an unpenalized intercept.
        max_features: Stops before the first lambda that selects more penalized columns.
        feature_names: Names for the columns of an array.
        positive: The class whose probability is modelled; by default the last of an ordered categorical, or
            else the one that is not named like a reference (control, healthy, ...), or else the last sorted.
        impute: "mean" takes a missing value in X for its column's weighted mean over the training rows,
            also in predictions. By default a missing value is an error.
        tol: The largest violation that counts as converged.
        threads: By default, all usable cores. The result does not depend on it.
        progress: By default a bar appears on a terminal once the fit is slow.
    """
    task = prepare(**locals())
    with thread_pool(task.threads) as pool, Progress(task.progress, "Fitting", task.grid.count) as bar:
        solution, stop_reason = solve(task.problem, task.grid, pool, bar.advance)
    warn_unconverged({"The fit": solution}, task.problem.tol)
    return as_path(task.problem, solution, stop_reason, task.threads)


@dataclass(frozen=True)
class Task:
    problem: Problem
    grid: Grid
    threads: int | None
    progress: bool | None


def prepare(
    *,
    lambdas: Any,
    n_lambdas: int,
    min_ratio: float | None,
    max_features: int | None,
    threads: int | None,
    progress: bool | None,
    **definition: Any,
) -> Task:
    """Checks all of `fit`'s arguments."""
    return Task(
        pose(**definition),
        Grid.checked(lambdas, n_lambdas, min_ratio, max_features),
        None if threads is None else checks.whole(threads, "threads", 1),
        None if progress is None else checks.flag(progress, "progress"),
    )


def prepare_like_fit(X: Any, y: Any, family: str | Family, penalty: Penalty, **options: Any) -> Task:
    """Checks arguments as `fit` would, with its defaults for those that are left out."""
    arguments = inspect.signature(fit).bind(X, y, family, penalty, **options)
    arguments.apply_defaults()
    return prepare(**arguments.arguments)


def solve(
    problem: Problem,
    grid: Grid,
    threads: Threads,
    advance: Callable[[int], None],
    start: Solution | None = None,
) -> tuple[Solution, str | None]:
    if isinstance(problem.penalty, Stepwise):
        return stepwise.solve(problem, grid, threads, advance)
    return solver.solve(problem, grid, threads, advance, start)


def as_path(problem: Problem, solution: Solution, stop_reason: str | None, threads: int | None) -> Path:
    if isinstance(problem.penalty, Stepwise):
        steps = stepwise.Steps(problem, threads)
        return Path(Setting.of(problem), solution, stop_reason, steps.entries(solution), steps)
    return Path(Setting.of(problem), solution, stop_reason, refit=Resolver(problem, threads))
