"""How well a fit to a split's training rows predicts its test rows."""

from collections.abc import Sequence

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.errors import InputError, option
from shrinkpath.families.concordance import Pairs
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.results.levels import averaged, gapped_shares
from shrinkpath.results.link import link
from shrinkpath.selection.folds import Split
from shrinkpath.solver import Solution

# The measures that compare rows with each other, and what they need among them.
RANKING = {"auc": "both classes", "concordance": "an event that another row of its stratum outlives"}


class HeldOut:
    """`problem` has the weights of all rows, and `solution` saw only `split.train`.

    Attributes:
        rows: The test rows, rising.
        etas: Their `link`. Cox's has no level of its own, so it is relative to the training rows' mean.
    """

    def __init__(self, problem: Problem, solution: Solution, split: Split) -> None:
        self._problem, self._trained, self.rows = problem, split.weights(problem), np.sort(split.test)
        solution = for_test_rows(problem, solution, self._trained)
        if problem.family.independent_rows:
            self.etas = link(solution, problem.matrix, self.rows, problem.offset)
        else:
            self._all_etas = centred_link(problem, solution, self._trained)
            self.etas = self._all_etas[self.rows]

    def score(self, measure: Measure, part: Ints | None = None) -> Floats:
        """At each lambda, on the test rows or a part of them. NaN if they do not suffice for the measure."""
        problem, at = self._problem, slice(None) if part is None else self.rows.searchsorted(part)
        if measure.name == "deviance" and not problem.family.independent_rows:
            return self._added_deviance(self.rows[at])
        return score_rows(problem, self.rows[at], self.etas[at], measure)

    def _added_deviance(self, rows: Ints) -> Floats:
        """What these rows add to the training rows' deviance, for each unit of their weight.

        On their own they would make risk sets too small to tell much.
        """
        problem, etas = self._problem, self._all_etas.T
        tested = problem.weights * np.bincount(rows, minlength=len(problem.y))

        def deviance(weights: Floats) -> Floats:
            kept = weights > 0
            return problem.family.deviance(problem.y[kept], weights[kept], etas.compress(kept, axis=1))

        return (deviance(self._trained + tested) - deviance(self._trained)) / tested.sum()


def score_rows(problem: Problem, rows: Ints, etas: Floats, measure: Measure) -> Floats:
    """At each lambda, from the rows' `link`. NaN if they do not suffice for the measure."""
    if not can_score(problem, rows, measure):
        return np.full(etas.shape[1], np.nan)
    tasks = None if problem.tasks is None else problem.tasks[rows]
    return measure(problem.family, problem.y[rows], problem.weights[rows], etas.T, tasks)


def for_test_rows(problem: Problem, solution: Solution, trained: Floats) -> Solution:
    """With a coefficient for the levels that no row of positive `trained` weight has."""
    return averaged(solution, problem.naming, gapped_shares(problem, trained))


def centred_link(problem: Problem, solution: Solution, weights: Floats) -> Floats:
    """The `link` of all rows, for one output. Its weighted mean in each task is 0."""
    rows = np.arange(len(weights))
    etas = link(solution, problem.matrix, rows, problem.offset)
    for own in by_task(problem, rows):
        etas[own] -= weights[own] @ etas[own] / weights[own].sum()
    return etas


def can_score(problem: Problem, rows: Ints, measure: Measure) -> bool:
    if measure.name not in RANKING:
        return True
    ys = [problem.y[own] for own in by_task(problem, rows[problem.weights[rows] > 0])]
    return all(np.ptp(y) > 0 if measure.name == "auc" else Pairs(y).exist() for y in ys)


def can_fit(problem: Problem, split: Split) -> bool:
    try:
        require_fits(problem, [split])
    except InputError:
        return False
    return True


def require_fits(problem: Problem, splits: Sequence[Split]) -> None:
    for k, (train, _) in enumerate(splits):
        try:
            problem.require_fit(train[problem.weights[train] > 0])
        except InputError as error:
            needs = "That class needs rows" if problem.classes else "Such rows are needed"
            raise InputError(f"Without fold {k}, {error} {needs} in at least two folds.") from None


def require_scores(problem: Problem, splits: Sequence[Split], measure: Measure) -> None:
    if not any(can_score(problem, split.test, measure) for split in splits):
        raise InputError(
            f"measure {measure.name!r} compares rows within each fold, and no fold has "
            f"{RANKING[measure.name]}. Use fewer folds or {option('measure', 'deviance')}."
        )


def by_task(problem: Problem, rows: Ints) -> list[Ints]:
    tasks = problem.tasks
    return [rows] if tasks is None else [rows[tasks[rows] == k] for k in np.unique(tasks[rows])]
