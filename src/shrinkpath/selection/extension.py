"""An automatic grid goes on below its last lambda for as long as the held-out score gains from that."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.job import Job
from shrinkpath.solver import Grid, Solution
from shrinkpath.solver.path import SATURATED
from shrinkpath.solver.solution import join

NEGLIGIBLE = 0.005  # a gain, as a share of the held-out loss
STEEP = 0.25  # a gain from halving lambda, which shows that the best is still far off
FLOOR = 1e-6  # as a share of the grid's last lambda


class Scored(NamedTuple):
    """A path, its held-out losses, and the option that ended it, if one did."""

    solution: Solution
    stop_reason: str | None
    limit: str | None
    losses: Floats


@dataclass(frozen=True)
class Extension:
    """`grid` is the caller's. `score` gives the mean held-out score at each lambda of a longer path.

    It may give fewer, where it cannot vouch for the rest.
    """

    job: Job
    problem: Problem
    grid: Grid
    measure: Measure
    score: Callable[[Solution], Floats]

    def of(self, solution: Solution, stop_reason: str | None, mean: Floats) -> Scored:
        """The path as it was, unless a longer one scores better."""
        first = last = Scored(solution, stop_reason, self._limit(solution, stop_reason), self._losses(mean))
        if len(solution) < 2 or self.grid.lambdas is not None:
            return first
        floor = FLOOR * solution.lambdas[-1]
        while not (last.stop_reason or last.limit) and (reach := self._reach(last, floor)):
            last = self._longer(last, reach, floor)
        gained = first.losses.min() - last.losses.min() > self._negligible(last.losses)
        return last if gained or len(last.solution) == len(solution) else first

    def _reach(self, path: Scored, floor: float) -> float | None:
        """By what factor lambda should fall next, judging by its last halving. None if it should not."""
        solution, losses, negligible = path.solution, path.losses, self._negligible(path.losses)
        unexplained = 1 - solution.deviance_ratio
        separated = self._can_separate and unexplained[-1] < SATURATED
        if separated or not losses[-1] <= losses.min() + negligible:
            return None
        before = max(len(solution) - 1 - len(_next_lambdas(solution.lambdas, 0.5)), 0)
        gain = losses[before] - losses[-1]
        if gain > negligible and losses[-1] == losses.min():
            return 0.1 if gain > STEEP * losses[before] else 0.5
        stalled = unexplained[-1] > (1 - NEGLIGIBLE) * unexplained[before]
        return 0.1 if stalled and self._more_will_enter(solution, floor) else None

    def _more_will_enter(self, solution: Solution, floor: float) -> bool:
        """A small model that has stopped changing may be waiting for columns with far smaller effects."""
        factor, selected = self.problem.factor, int(solution.n_selected[-1])
        room = min(np.count_nonzero(self.problem.weights), np.count_nonzero((factor > 0) & (factor < np.inf)))
        if selected > room / 2 or solution.lambdas[-1] <= floor:
            return False
        lambdas = _next_lambdas(solution.lambdas, floor / solution.lambdas[-1])
        return self.job.resume(self.problem, solution, lambdas, selected)[1] is not None

    def _longer(self, path: Scored, reach: float, floor: float) -> Scored:
        """At the floor, or where fits cannot be certified, only the caller's `min_ratio` can go further."""
        lambdas = _next_lambdas(path.solution.lambdas, reach)
        if not len(lambdas := lambdas[lambdas > floor * (1 - 1e-9)]):
            return path._replace(limit="min_ratio")
        more, stop_reason = self.job.resume(self.problem, path.solution, lambdas, self.grid.max_features)
        longer = join(path.solution, more)
        losses = self._losses(self.score(longer))
        if len(losses) < len(path.solution) + len(more if stop_reason else lambdas):
            return Scored(longer[: len(losses)], None, "min_ratio", losses)
        return Scored(longer, stop_reason, self._limit(longer, stop_reason), losses)

    def _losses(self, mean: Floats) -> Floats:
        return 1 - mean if self.measure.higher_is_better else mean

    def _negligible(self, losses: Floats) -> float:
        """The loss of separable classes falls for ever, so it is also held against that of the null model."""
        return float(max(NEGLIGIBLE * abs(losses.min()), SATURATED * losses[0] if self._can_separate else 0))

    @property
    def _can_separate(self) -> bool:
        problem = self.problem
        return (problem.classes is not None and not problem.trials) or not problem.family.independent_rows

    def _limit(self, solution: Solution, stop_reason: str | None) -> str | None:
        if stop_reason:
            return next((name for name in ("max_features", "budget") if f"{name}=" in stop_reason), None)
        if len(solution) == 1 or solution.lambdas[-1] == 0:
            return None
        return "lambdas" if self.grid.lambdas is not None else "min_ratio" if self.grid.min_ratio else None


def _next_lambdas(lambdas: Floats, reach: float) -> Floats:
    """At the same spacing, until lambda has fallen by the factor `reach`."""
    step = lambdas[-1] / lambdas[-2]
    return lambdas[-1] * step ** np.arange(1, math.ceil(math.log(reach, step) - 1e-9) + 1)
