"""One model on the test rows of its split, and the test rows of several splits scored together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.class_shares import shifted
from shrinkpath.selection.folds import Split
from shrinkpath.selection.roc import true_rates
from shrinkpath.selection.scoring import RANKING, HeldOut, centred_link, for_test_rows, score_rows
from shrinkpath.solver import Solution
from shrinkpath.threads import Threads

DECIMALS = 10  # of a linear predictor. Rows that differ only by rounding must tie.


class Trial(NamedTuple):
    """`ranking` orders the test rows against those of other splits, if `ranking_columns` were given."""

    score: float
    rows: Ints
    etas: Floats  # with an axis for the model's one lambda
    ranking: Floats | None

    @classmethod
    def of(
        cls,
        problem: Problem,
        model: Solution,
        split: Split,
        measure: Measure,
        columns: Flags | None,
        shifts: Floats | None,
    ) -> "Trial":
        held_out = HeldOut(shifted(problem, shifts), model, split)
        ranking = None if columns is None else _ranking(problem, model, split, columns)[held_out.rows]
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


def ranking_columns(problem: Problem, splits: Sequence[Split], threads: Threads) -> Flags | None:
    """The columns that vary in every split's training rows. None if the family's rows are never ranked.

    Any other marks a single group, as a site's dummy does, and so acts as part of the intercept.
    """
    if RANKING.keys().isdisjoint(problem.family.measures):
        return None
    columns = np.ones(problem.matrix.shape[1], bool)
    for split in splits:
        scale = problem.matrix.view(split.weights(problem), True, threads, scanned=False).scale
        columns &= scale.reshape(-1, len(columns)).any(axis=0)
    return columns


def _ranking(problem: Problem, model: Solution, split: Split, columns: Flags) -> Floats:
    """The linear predictor, measured from a point that all splits share: the mean of X over all rows.

    An intercept leans away from the rows that were left out, so a ranking across splits must not contain it.
    """
    model = for_test_rows(problem, model, split.weights(problem))
    values = model.values.copy()
    values[:, ~columns[model.support]] = 0
    return centred_link(problem, replace(model, values=values), problem.weights).round(DECIMALS)
