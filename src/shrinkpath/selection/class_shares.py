"""What stands in for stratification where a few groups must stay whole.

Without one of eight donors, that donor's class is rarer among the training rows, so every intercept leans
away from the rows that it is tested on. The intercept alone is then always wrong, and any noise beats it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.problem import Problem
from shrinkpath.selection.folds import Split, by_fold
from shrinkpath.selection.scoring import by_task

FEW = 30  # groups. More can be stratified, as rows can
SLIGHT = 0.1  # a change in the log odds of two classes, as stratified folds of a few dozen rows also make

SHIFT_NOTE = (
    "Leaving out whole groups changes the shares of the classes, so each held-out prediction is "
    "corrected to the shares of all rows."
)


def intercept_shifts(problem: Problem, splits: Sequence[Split], groups: Ints | None) -> Floats | None:
    """What moves each test row's linear predictor from its training rows' class shares to those of all rows.

    None where that is not needed, or is slight in every split.
    """
    if groups is None or not _applies(problem, splits, groups):
        return None
    two = problem.y.ndim == 1
    classes = np.column_stack([1 - problem.y, problem.y]) if two else problem.y
    shifts = np.zeros(classes.shape)
    for rows in by_task(problem, np.arange(len(classes))):
        whole = _log_shares(classes[rows], problem.weights[rows])
        for split in splits:
            trained = _log_shares(classes[rows], split.weights(problem)[rows])
            shifts[rows[np.isin(rows, split.test)]] = whole - trained
    if np.ptp(shifts, axis=1).max() <= SLIGHT:
        return None
    return shifts[:, 1] - shifts[:, 0] if two else shifts


def shifted(problem: Problem, shifts: Floats | None) -> Problem:
    """The problem that test rows are predicted from. It is never fitted."""
    return problem if shifts is None else replace(problem, offset=problem.offset + shifts)


def _applies(problem: Problem, splits: Sequence[Split], groups: Ints) -> bool:
    """To a few groups of one class each, all tested once.

    A group with several classes, such as a site, has shares of its own, and a new one would too.
    """
    if problem.classes is None or not problem.has_intercept:
        return False
    rows, strata = np.flatnonzero(problem.weights), problem.family.strata(problem.y)
    tests = np.bincount(np.concatenate([split.test for split in splits]), minlength=len(problem.y))
    count = np.count_nonzero(np.bincount(groups[rows]))
    if count > FEW or (tests[rows] != 1).any():
        return False
    return not any(np.ptp(strata[rows[own]]) for own in by_fold(groups[rows]))


def _log_shares(classes: Floats, weights: Floats) -> Floats:
    return np.log(weights @ classes / weights.sum())
