"""The caller's y and weights, as a family's loss takes them."""

from typing import Any, NamedTuple

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats
from shrinkpath.errors import InputError
from shrinkpath.families import Classes, Family
from shrinkpath.families.classes import declared_order
from shrinkpath.families.survival import Survival, as_survival
from shrinkpath.inputs.arguments import Sizes, read_rows, task_of_rows
from shrinkpath.inputs.frames import is_frame, name_in

FAILURE_AND_SUCCESS = Classes(np.array([0, 1]), 1)


class Target(NamedTuple):
    y: Floats
    weights: Floats
    classes: Classes | None
    trials: float | None  # their total, if y is the share of successes in each row's trials


def read_target(
    family: Family, y: Any, weights: Any, sizes: Sizes, positive: Any = None, classes: Classes | None = None
) -> Target:
    """A model gives its `classes`. Otherwise they are those of y."""
    values = read_rows(y, "y", sizes, lambda own, n: family.read(as_survival(own), n))
    if family.counts_trials and (values.ndim == 2 or _are_proportions(values, weights, classes)):
        return _successes(values, weights, sizes, positive)
    if classes is None:
        classes = family.find_classes(values, positive, declared_order(y if isinstance(sizes, int) else y[0]))
    encoded = family.encode(values, classes)
    if not isinstance(sizes, int):
        if family.eta_shape(encoded)[1:]:
            raise InputError("Tasks with their own rows take one response each, and no multinomial family.")
        encoded = family.apart(encoded, task_of_rows(sizes))
    return Target(encoded, read_rows(weights, "weights", sizes, checks.row_weights), classes, None)


def columns_in(X: Any, y: Any) -> list[str]:
    """The names of the columns of a frame X that y was taken from."""
    if not is_frame(X):
        return []
    parts = [y[name] for name in y.columns] if is_frame(y) else y._series if isinstance(y, Survival) else [y]
    return [name for part in parts if (name := name_in(X, part))]


def _are_proportions(y: Array, weights: Any, classes: Classes | None) -> bool:
    if weights is None or y.dtype.kind != "f" or (classes and np.isin(y, classes.labels).all()):
        return False
    return bool(y.min() >= 0 and y.max() <= 1 and (y % 1).any())


def _successes(y: Array, weights: Any, sizes: Sizes, positive: Any) -> Target:
    """From counts of failures and successes, or from proportions whose weights are the trials."""
    if positive is not None and not (np.isscalar(positive) and positive == 1):
        raise InputError("positive names a class, and y counts successes, which are modelled. Leave it out.")
    y, trials = checks.numbers(y, "y"), read_rows(weights, "weights", sizes, checks.unscaled_weights)
    if y.ndim == 2:
        if y.shape[1] != 2:
            raise InputError(
                f"y has {y.shape[1]} columns. The binomial family takes a label for each row, or two columns "
                "that count its failures and its successes."
            )
        checks.refuse_first(y.min(axis=1) < 0, "y has a negative count of failures or successes at row {}.")
        totals = y.sum(axis=1)
        y, trials = y[:, 1] / np.where(totals > 0, totals, 1), trials * totals
    if not trials.any():
        raise InputError("y has no trials in any row of positive weight.")
    return Target(y, trials / trials.max(), FAILURE_AND_SUCCESS, float(trials.sum()))
