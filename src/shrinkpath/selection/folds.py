"""Which rows train and which test."""

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Flags, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.inputs import by_row
from shrinkpath.problem import Problem


class Split(NamedTuple):
    train: Ints  # a row may come more than once
    test: Ints

    def weights(self, problem: Problem) -> Floats:
        """The weights of the training rows, and 0 for the others."""
        return problem.weights * np.bincount(self.train, minlength=len(problem.weights))


def group_codes(fold_groups: Any, problem: Problem) -> Ints | None:
    return None if fold_groups is None else _codes(fold_groups, "fold_groups", problem)


def make_splits(problem: Problem, folds: Any, groups: Ints | None, seed: int) -> list[Split]:
    random = np.random.default_rng(seed)
    if isinstance(folds, Real):
        strata, count = problem.strata(), checks.whole(folds, "folds", 2)
        splits = _by_label(_deal(strata, problem.weights > 0, count, groups, random))
    elif hasattr(folds, "get_n_splits"):
        splits = _from_pairs(_split(folds, problem, groups), problem)
    elif isinstance(folds, Iterator) or (problem.tasks is None and _is_nested(folds)):
        splits = _from_pairs(folds, problem)
    else:
        splits = _by_label(_codes(folds, "folds", problem))
    if groups is not None and any(np.isin(groups[test], groups[train]).any() for train, test in splits):
        raise InputError("folds divides one of the fold_groups between training and test rows.")
    splits = [split for split in splits if problem.weights[split.test].any()]
    if len(splits) < 2 or not all(problem.weights[split.train].any() for split in splits):
        raise InputError("folds must make at least two folds, with rows of positive weight on both sides.")
    return splits


def inner_splits(problem: Problem, count: int, groups: Ints | None, seed: int) -> list[Split]:
    """Up to `count` folds of a split's training rows. A row's copies are its weight, so they stay together.

    The rows of a single group are divided after all, which no test row can gain from.
    """
    rows = np.flatnonzero(problem.weights)
    groups = (
        None
        if groups is None or np.ptp(groups[rows]) == 0
        else np.unique(groups[rows], return_inverse=True)[1]
    )
    count = min(count, len(rows) if groups is None else groups.max() + 1)
    strata, counted = problem.strata()[rows], np.ones(len(rows), bool)
    labels = _deal(strata, counted, count, groups, np.random.default_rng(seed))
    return [Split(rows[train], rows[test]) for train, test in _by_label(labels) if len(train)]


def row_labels(values: Any, name: str, problem: Problem) -> Array:
    return by_row(
        values, name, problem.matrix, lambda own, n: checks.labels(checks.per_row(own, name, n), name)
    )


def _codes(values: Any, name: str, problem: Problem) -> Ints:
    return np.unique(row_labels(values, name, problem), return_inverse=True)[1]


def _by_label(labels: Ints) -> list[Split]:
    return [Split(np.flatnonzero(labels != k), np.flatnonzero(labels == k)) for k in range(labels.max() + 1)]


def _is_nested(folds: Any) -> bool:
    return isinstance(folds, list | tuple) and all(isinstance(pair, list | tuple) for pair in folds)


def _split(splitter: Any, problem: Problem, groups: Ints | None) -> list[Any]:
    """An unseeded splitter draws from NumPy's global generator, as its caller asked."""
    rows, strata = np.arange(len(problem.y)), problem.strata()
    try:
        return list(splitter.split(rows[:, None], strata if strata.any() else problem.y, groups))
    except (ValueError, IndexError) as error:
        raise InputError(f"folds cannot split these rows (groups come from fold_groups): {error}") from error


def _from_pairs(pairs: Iterable[Any], problem: Problem) -> list[Split]:
    rows = np.arange(len(problem.y))
    try:
        splits = [Split(rows[np.r_[train]], rows[np.r_[test]]) for train, test in pairs]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"folds must give pairs of training and test rows of X: {error}") from error
    for k, (train, test) in enumerate(splits):
        if len(both := np.intersect1d(train, test)):
            raise InputError(f"folds has row {both[0]} in both the training and the test rows of fold {k}.")
    return splits


def _deal(strata: Ints, counted: Flags, count: int, groups: Ints | None, random: np.random.Generator) -> Ints:
    """A fold for each row, keeping the folds' sizes and their shares of each class even."""
    available, what = counted.sum(), "rows"
    if groups is not None:
        available, what = len(np.unique(groups[counted])), "fold_groups"
    if count > available:
        raise InputError(f"folds is {count}, and there are only {available} {what}. Use fewer folds.")
    if groups is None:
        order = np.lexsort((random.random(len(strata)), strata, ~counted))
        return np.argsort(order) % count

    sizes = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(sizes, (groups, strata), counted)
    shares = sizes / sizes.sum(axis=0).clip(1)
    filled, fold_of = np.zeros((count, shares.shape[1])), np.empty(len(shares), int)
    for group in np.lexsort((random.random(len(shares)), -shares.max(axis=1))):
        fold_of[group] = fold = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[fold] += shares[group]
    return fold_of[groups]
