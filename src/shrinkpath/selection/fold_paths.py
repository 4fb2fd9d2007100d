"""The folds' fits along a grid of lambdas, which can be continued when the grid grows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from shrinkpath.arrays import Floats, Ints
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.averaging import Averaging, Scores
from shrinkpath.selection.class_shares import shifted
from shrinkpath.selection.folds import Split
from shrinkpath.selection.job import Job
from shrinkpath.selection.method import Method
from shrinkpath.selection.out_of_fold import Tested, gather
from shrinkpath.selection.relaxed import BLENDS, relax
from shrinkpath.solver import Grid, Solution


class Fold(NamedTuple):
    """A fold along the path so far, and what it takes to go on from there."""

    tested: list[Tested]
    factor: Floats
    last: Solution


@dataclass
class FoldPaths:
    """A `blend` of 0 is the penalized fit, and the relaxed `BLENDS` count from 1."""

    job: Job
    problem: Problem
    method: Method
    splits: Sequence[Split]
    measure: Measure
    average: Averaging
    shifts: Floats | None = None  # of the test rows' linear predictors
    _folds: list[Fold] = field(default_factory=list)

    def start(self, lambdas: Floats, staged: Callable[[Job, Problem], Problem]) -> Floats:
        """Fits each fold, after any first stage on its training rows. Returns the mean scores."""

        def fit(job: Job, k: int) -> Fold:
            training = staged(job, self._training(k))
            solution, _ = job.solve(training, Grid(lambdas))
            return Fold(self._test(job, k, training, solution), training.factor, solution[-1:])

        self._folds = list(self.job.map(fit, range(len(self.splits)), "fold"))
        return self.scores(0, len(lambdas)).mean

    def follow(self, longer: Solution) -> Floats:
        """Continues each fold along a longer path. Returns the mean scores, as far as all are certified."""
        lambdas = longer.lambdas[len(self._folds[0].tested[0]) :]

        def resume(job: Job, k: int) -> Fold:
            (tested, factor, last), training = self._folds[k], self._training(k)
            training = adapted(training, factor) if self.method.adaptive else training
            solution, _ = job.resume(training, last, lambdas)
            if not len(solution):
                return self._folds[k]
            # A blend that has lost its refit stays as short as it is.
            pairs = zip(tested, self._test(job, k, training, solution), strict=False)
            continued = [old.followed_by(new) for old, new in pairs if len(old) == len(tested[0])]
            return Fold([*continued, *tested[len(continued) :]], factor, solution[-1:])

        if len(lambdas):
            self._folds = list(self.job.map(resume, range(len(self.splits)), "fold"))
        return self.scores(0, len(longer)).mean

    @property
    def have_blends(self) -> bool:
        return all(len(fold.tested) > 1 for fold in self._folds)

    def scores(self, blend: int, most: int) -> Scores:
        """At the first lambdas, as many as every fold has."""
        count = min(most, *(len(fold.tested[blend]) for fold in self._folds))
        return self.average([fold.tested[blend].scores[:, :count] for fold in self._folds])

    def predictor(self, blend: int) -> Callable[[Ints], Floats]:
        return partial(gather, self.problem, [fold.tested[blend] for fold in self._folds])

    def _training(self, k: int) -> Problem:
        return self.problem.fold(self.splits[k].weights(self.problem))

    def _test(self, job: Job, k: int, training: Problem, solution: Solution) -> list[Tested]:
        blends = map(relax(job, training, solution).blend, BLENDS) if self.method.relax else ()
        fits = (each for each in (solution, *blends) if len(each))
        problem = shifted(self.problem, self.shifts)
        return [
            Tested.of(problem, each, self.splits[k], self.measure, self.average.parts(k)) for each in fits
        ]


def adapted(problem: Problem, factor: Floats) -> Problem:
    """With the penalty factors of a first stage."""
    return replace(problem, factor=factor, adaptive=True, shared={})
