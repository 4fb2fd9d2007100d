"""From the folds' scores to their mean and its standard error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.folds import Split, inner_splits
from shrinkpath.selection.related import Related
from shrinkpath.selection.scoring import RANKING, can_score

PARTS = 100  # of a single split's test rows
FEW_PARTS = 10  # for a score that needs several rows


class Scores(NamedTuple):
    by_fold: Floats
    mean: Floats
    se: Floats

    @classmethod
    def of(cls, by_fold: Floats, weights: Floats, independent: float) -> "Scores":
        """The folds hold as much evidence as `independent` disjoint ones. Those of weight 0 do not count."""
        scores, weights = by_fold[weights > 0], weights[weights > 0]
        mean = np.average(scores, axis=0, weights=weights)
        with np.errstate(over="ignore", invalid="ignore"):  # a held-out rate can overflow
            spread = np.average((scores - mean) ** 2, axis=0, weights=weights)
        return cls(by_fold, mean, np.sqrt(spread / (independent - 1 if independent > 1 else np.nan)))


class Averaging:
    """Folds count by their weight, unless the measure cannot score them.

    Testing a row again adds no evidence, so the standard error is that of as many disjoint folds as the
    tested rows would fill. If that is one, it comes from the spread over `parts` of those rows.
    """

    def __init__(
        self, problem: Problem, splits: Sequence[Split], measure: Measure, related: Related, seed: int
    ) -> None:
        self._problem, self._measure = problem, measure
        self._weights = self._weigh([split.test for split in splits])
        scored = np.flatnonzero(self._weights).tolist()
        tests = np.bincount(np.concatenate([splits[k].test for k in scored]))
        self._independent = len(scored) * np.count_nonzero(tests) / tests.sum()
        self._first = scored[0]
        self._parts = [] if self._independent > 1 else self._divide(splits[self._first], related, seed)

    def parts(self, fold: int) -> list[Ints]:
        """The parts of its test rows that this fold must score besides the whole."""
        return self._parts if fold == self._first else []

    def __call__(self, folds: Sequence[Floats]) -> Scores:
        """Each fold has a row of scores for all its test rows, and then one for each part."""
        scores = Scores.of(np.array([fold[0] for fold in folds]), self._weights, self._independent)
        if not self._parts:
            return scores
        by_part = Scores.of(folds[self._first][1:], self._weigh(self._parts), len(self._parts))
        return scores._replace(se=by_part.se)

    def _weigh(self, tests: list[Ints]) -> Floats:
        problem = self._problem
        return np.array(
            [problem.weights[own].sum() * can_score(problem, own, self._measure) for own in tests]
        )

    def _divide(self, split: Split, related: Related, seed: int) -> list[Ints]:
        problem, measure = self._problem, self._measure
        by_row = problem.family.independent_rows and problem.tasks is None and measure.name not in RANKING
        tested = problem.fold(Split(split.test, split.train).weights(problem))
        parts = inner_splits(tested, PARTS if by_row else FEW_PARTS, related, seed)
        return [part.test for part in parts if can_score(problem, part.test, measure)]
