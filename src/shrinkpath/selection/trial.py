"""One model on the test rows of its split, and the test rows of several splits scored together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.folds import Split
from shrinkpath.selection.roc import true_rates
from shrinkpath.selection.scoring import RANKING, HeldOut, centred_link, for_test_rows, score_rows
from shrinkpath.solver import Solution

DECIMALS = 10  # of a linear predictor. Rows that differ only by rounding must tie.


class Trial(NamedTuple):
    """`ranking` orders the test rows against those of other splits, if it was asked for."""

    score: float
    rows: Ints
    etas: Floats  # with an axis for the model's one lambda
    ranking: Floats | None

    @classmethod
    def of(cls, problem: Problem, model: Solution, split: Split, measure: Measure, pooled: bool) -> "Trial":
        held_out = HeldOut(problem, model, split)
        ranked = pooled and not RANKING.keys().isdisjoint(problem.family.measures)
        ranking = _ranking(problem, model, split)[held_out.rows] if ranked else None
        return cls(float(held_out.score(measure)[0]), held_out.rows, held_out.etas, ranking)

    @classmethod
    def pool(cls, problem: Problem, trials: Sequence["Trial"], measure: Measure) -> "Trial":
        """Of splits that share no test row."""
        rows = np.concatenate([trial.rows for trial in trials])
        etas = np.concatenate([trial.etas for trial in trials])
        rankings = [trial.ranking for trial in trials if trial.ranking is not None]
        ranking = np.concatenate(rankings) if rankings else etas
        if measure.name in RANKING or problem.family.independent_rows:
            (score,) = score_rows(problem, rows, ranking if measure.name in RANKING else etas, measure)
        else:
            weights = [problem.weights[trial.rows].sum() for trial in trials]
            score = np.average([trial.score for trial in trials], weights=weights)
        return cls(float(score), rows, etas, ranking)

    def roc(self, problem: Problem) -> Floats | None:
        if not problem.classes or problem.classes.positive is None or problem.tasks is not None:
            return None
        etas = self.etas if self.ranking is None else self.ranking
        return true_rates(problem.y[self.rows], problem.weights[self.rows], etas[:, 0])


def _ranking(problem: Problem, model: Solution, split: Split) -> Floats:
    """The linear predictor, measured from a point that all splits share: the mean of X over all rows.

    An intercept leans away from the rows that were left out, so a ranking across splits must not contain it.
    """
    model = for_test_rows(problem, model, split.weights(problem))
    return centred_link(problem, model, problem.weights).round(DECIMALS)
