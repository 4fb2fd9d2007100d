"""Which rows train and which test."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Flags, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.problem import Problem
from shrinkpath.selection.related import Related, row_labels

UNTESTED = -1  # the fold label of a row that only ever trains
PLACED = 1000  # the largest groups, which are placed one by one


class Split(NamedTuple):
    train: Ints  # a row may come more than once
    test: Ints

    def weights(self, problem: Problem) -> Floats:
        """The weights of the training rows, and 0 for the others."""
        return problem.weights * np.bincount(self.train, minlength=len(problem.weights))


def make_splits(problem: Problem, folds: Any, related: Related, seed: int) -> list[Split]:
    """A count of folds is drawn. Any other `folds` is used as it is."""
    if isinstance(folds, Real):
        splits = _draw(problem, checks.whole(folds, "folds", 2), related, seed)
    elif hasattr(folds, "get_n_splits"):
        splits = _from_pairs(_split(folds, problem, related.given), problem)
    elif isinstance(folds, Iterator) or (problem.tasks is None and _is_nested(folds)):
        splits = _from_pairs(folds, problem)
    else:
        splits = _by_label(row_labels(folds, "folds", problem))
    if _divides(splits, related.given):
        raise InputError("folds divides one of the fold_groups between training and test rows.")
    splits = [split for split in splits if problem.weights[split.test].any()]
    if not splits or not all(problem.weights[split.train].any() for split in splits):
        raise InputError("folds must make at least one fold, with rows of positive weight on both sides.")
    return splits


def fold_notes(splits: Sequence[Split], related: Related) -> list[str]:
    if _divides(splits, related.copies):
        return [
            "The given folds test on exact copies of their training rows, which flatters the score. "
            "A count of folds keeps copies together."
        ]
    return [] if _divides(splits, related.strata) else related.notes()


def inner_splits(problem: Problem, count: int, related: Related, seed: int) -> list[Split]:
    """Up to `count` folds of a split's training rows. A resampled row is one row with a larger weight.

    The rows of a single one of the `fold_groups` are divided after all, which no test row can gain from.
    """
    rows = np.flatnonzero(problem.weights)
    groupings = (codes[rows] for codes in (related.groups, related.found) if codes is not None)
    groups = next((np.unique(own, return_inverse=True)[1] for own in groupings if np.ptp(own)), None)
    count = min(count, len(rows) if groups is None else groups.max() + 1)
    labels = _deal(problem.strata()[rows], np.ones(len(rows), bool), count, groups, seed)
    return [Split(rows[train], rows[test]) for train, test in _by_label(labels) if len(train)]


def by_fold(labels: Ints) -> list[Ints]:
    """The places that have each label, from the lowest label up."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _draw(problem: Problem, count: int, related: Related, seed: int) -> list[Split]:
    """With fewer groups than folds, each group is a fold."""
    counted, groups = problem.weights > 0, related.groups
    available = counted.sum() if groups is None else len(np.unique(groups[counted]))
    if groups is None and available < count:
        raise InputError(f"folds is {count}, and there are only {available} rows. Use fewer folds.")
    if available < 2:
        raise InputError(f"Cross-validation takes at least two {related.noun} with a positive weight.")
    return _by_label(_deal(problem.strata(), counted, min(count, available), groups, seed))


def _divides(splits: Sequence[Split], groups: Ints | None) -> bool:
    return groups is not None and any(np.isin(groups[test], groups[train]).any() for train, test in splits)


def _by_label(labels: Array) -> list[Split]:
    tested = (labels == label for label in np.unique(labels) if label != UNTESTED)
    return [Split(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]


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


def _deal(strata: Ints, counted: Flags, count: int, groups: Ints | None, seed: int) -> Ints:
    """A fold for each row, keeping the folds' sizes and their shares of each class even."""
    random = np.random.default_rng(seed)
    if groups is None:
        order = np.lexsort((random.random(len(strata)), strata, ~counted))
        return np.argsort(order) % count

    sizes = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(sizes, (groups, strata), counted)
    shares = sizes / sizes.sum(axis=0).clip(1)
    filled, fold_of = np.zeros((count, shares.shape[1])), np.empty(len(shares), int)
    largest, rest = np.split(
        np.lexsort((random.random(len(shares)), -shares.max(axis=1))), [max(PLACED, count)]
    )
    for group in largest:
        fold_of[group] = fold = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[fold] += shares[group]
    rest = rest[np.argsort(shares[rest].argmax(axis=1), kind="stable")]
    fold_of[rest] = np.arange(len(rest)) % count
    return fold_of[groups]
