"""`stepwise`: forward selection."""

from typing import Any

from shrinkpath.families import Family
from shrinkpath.fitting import fit
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.penalties import Stepwise
from shrinkpath.results import Path


@takes_dataset(unused=("fold_groups", "folds"))
def stepwise(
    X: Any,
    y: Any = None,
    family: str | Family = "gaussian",
    budget: float | None = None,
    max_features: int | None = None,
    penalty_factor: Any = None,
    **fit_options: Any,
) -> Path:
    """From the intercept and the free columns, adds at each step the column that most improves the refit.

    `path[k]` is the model after k steps, `path.steps` the order of entry, and `path.stop_reason` says why
    there is no further step.

    Args:
        budget: Stops before the L1 norm of the chosen columns' standardized coefficients passes it.
        max_features: The most steps to take.
        penalty_factor: 0 puts a column in every model, infinity in none, and 1 makes it a candidate.
        fit_options: Other arguments of `fit`, such as `weights`, `offset`, `standardize` and `intercept`.
    """
    return fit(
        X,
        y,
        family,
        Stepwise(budget),
        max_features=max_features,
        penalty_factor=penalty_factor,
        **fit_options,
    )
