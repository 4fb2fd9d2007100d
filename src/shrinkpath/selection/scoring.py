"""How well a fit to a split's training rows predicts its test rows."""

from collections.abc import Sequence

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.errors import InputError
from shrinkpath.families.concordance import Pairs
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.results.levels import averaged, gapped_shares
from shrinkpath.results.link import link
from shrinkpath.selection.folds import Split
from shrinkpath.solver import Solution


def held_out(problem: Problem, solution: Solution, split: Split, measure: Measure) -> tuple[Floats, Floats]:
    """A score per lambda, and the `link` of the sorted test rows.

    `problem` has the weights of all rows, and `solution` saw only `split.train`.
    """
    solution = for_test_rows(problem, solution, split.weights(problem))
    if measure.name == "deviance" and not problem.family.independent_rows:
        return _added_deviance(problem, solution, split)
    rows = np.sort(split.test)
    etas = link(solution, problem.matrix, rows, problem.offset).T
    tasks = None if problem.tasks is None else problem.tasks[rows]
    return measure(problem.family, problem.y[rows], problem.weights[rows], etas, tasks), etas.T


def for_test_rows(problem: Problem, solution: Solution, trained: Floats) -> Solution:
    """With a coefficient for the levels that no row of positive `trained` weight has."""
    return averaged(solution, problem.naming, gapped_shares(problem, trained))


def _added_deviance(problem: Problem, solution: Solution, split: Split) -> tuple[Floats, Floats]:
    """What the test rows add to the training rows' deviance, for each unit of their weight.

    On their own they would make risk sets too small to tell much.
    """
    train, test = split.weights(problem), Split(split.test, split.train).weights(problem)
    rows = np.union1d(np.flatnonzero(train), split.test)
    etas = link(solution, problem.matrix, rows, problem.offset).T

    def deviance(weights: Floats) -> Floats:
        kept = weights > 0
        return problem.family.deviance(problem.y[rows[kept]], weights[kept], etas.compress(kept, axis=1))

    added = deviance((train + test)[rows]) - deviance(train[rows])
    return added / test.sum(), etas.T[rows.searchsorted(np.sort(split.test))]


def require_scorable(problem: Problem, splits: Sequence[Split], measure: Measure) -> None:
    """Refuses splits whose training rows cannot be fitted, or whose test rows cannot be scored."""
    for k, (train, test) in enumerate(splits):
        train, test = (rows[problem.weights[rows] > 0] for rows in (train, test))
        try:
            problem.require_fit(train)
        except InputError as error:
            needs = "That class needs rows" if problem.classes else "Such rows are needed"
            raise InputError(f"Without fold {k}, {error} {needs} in at least two folds.") from None
        if measure.name == "concordance" and not Pairs(problem.y[test]).exist():
            raise InputError(
                f"measure 'concordance' compares rows within each fold, and fold {k} has no event that "
                "another row of its stratum outlives. Use fewer folds or measure='deviance'."
            )
        if measure.name == "auc" and np.ptp(problem.y[test]) == 0:
            assert problem.classes is not None
            raise InputError(
                f"measure 'auc' compares the two classes within each fold, and fold {k} has no row of class "
                f"{problem.classes.name(1 - int(problem.y[test[0]]))}. Use fewer folds or measure='deviance'."
            )
