"""Relaxed fits: blend * the penalized fit + (1 - blend) * an unpenalized refit of its columns."""

from dataclasses import dataclass, replace

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.errors import InputError
from shrinkpath.measures import as_measure
from shrinkpath.problem import Problem
from shrinkpath.results import Path
from shrinkpath.results.link import link
from shrinkpath.results.resolver import Resolver
from shrinkpath.results.setting import Setting
from shrinkpath.selection.excerpt import some_columns
from shrinkpath.selection.job import Job
from shrinkpath.selection.unpenalized import fit_columns
from shrinkpath.sensitivity import count_parameters
from shrinkpath.solver import Solution
from shrinkpath.threads import thread_pool

BLENDS = (0.75, 0.5, 0.25, 0.0)  # after the penalized fit itself, which is 1
NO_REFIT = "has no unpenalized refit: its columns are as many as the rows, or separate y"


@dataclass(frozen=True)
class Relaxed:
    """A penalized path, and the refits of as many of its first lambdas as have one."""

    penalized: Solution
    intercept: Floats
    values: Floats
    violation: Floats

    def __len__(self) -> int:
        return len(self.values)

    def blend(self, share: float, count: int | None = None) -> Solution:
        """It has the worse of both certificates, and still the penalized fit's `deviance_ratio`."""
        rows, penalized = slice(len(self) if count is None else count), self.penalized
        return replace(
            penalized,
            intercept=share * penalized.intercept[rows] + (1 - share) * self.intercept[rows],
            values=share * penalized.values[rows] + (1 - share) * self.values[rows],
            violation=np.maximum(penalized.violation[rows], self.violation[rows]),
        )[rows]


def relax(job: Job, problem: Problem, penalized: Solution) -> Relaxed:
    used = penalized.effects() != 0
    intercept, values, violation = (
        penalized.intercept.copy(),
        np.zeros_like(penalized.values),
        np.zeros(len(used)),
    )
    small, columns = some_columns(replace(problem, is_fold=False, shared={}), penalized.support)
    job, counted, count = job.part("a refit", " for "), problem.weights > 0, 0
    rows = counted.sum() if problem.tasks is None else np.bincount(problem.tasks[counted]).min()
    for k, chosen in enumerate(used):
        if k == 0 or (chosen != used[k - 1]).any():
            if chosen.sum() + problem.intercept >= rows:
                break
            try:
                refit = fit_columns(job, small, columns[chosen])
            except InputError:  # they separate y, since the penalized fit has passed every other check
                break
        values[k, columns.searchsorted(refit.support)] = refit.values[0]
        intercept[k], violation[k], count = refit.intercept[0], refit.violation[0], k + 1
    return Relaxed(penalized, intercept[:count], values[:count], violation[:count])


def relaxed_path(
    problem: Problem, relaxed: Relaxed, share: float, count: int, stop_reason: str | None, threads: int | None
) -> Path:
    if count < len(relaxed.penalized):
        stop_reason = f"the next lambda, on all rows or in a fold, {NO_REFIT}"
    resolver = BlendResolver(problem, relaxed.penalized, share, threads)
    setting = replace(Setting.of(problem), blend=share)
    return Path(setting, _reported(problem, relaxed, share, count), stop_reason, refit=resolver)


def _reported(problem: Problem, relaxed: Relaxed, share: float, count: int) -> Solution:
    """The blend with its own `deviance_ratio`."""
    deviance, rows = as_measure("deviance", problem.family), np.arange(len(problem.y))
    blend, first = relaxed.blend(share, count), relaxed.penalized[:1]
    etas = (link(each, problem.matrix, rows, problem.offset).T for each in (blend, first))
    after, before = (deviance(problem.family, problem.y, problem.weights, eta, problem.tasks) for eta in etas)
    return replace(blend, deviance_ratio=1 - (1 - first.deviance_ratio) * after / before) if before else blend


class BlendResolver:
    """Solves a relaxed path off its grid."""

    def __init__(self, problem: Problem, penalized: Solution, share: float, threads: int | None) -> None:
        self.problem, self._resolver = problem.bare(), Resolver(problem, threads)
        self._penalized, self._share, self._threads = penalized, share, threads

    def at(self, lam: float, known: Solution) -> Solution:
        problem, penalized = self.problem.bare(), self._resolver.at(lam, self._penalized)
        with thread_pool(self._threads) as pool:
            job = Job(pool, lambda _: None)
            relaxed = relax(job, problem, penalized)
        job.warn(problem.tol)
        if not len(relaxed):
            raise InputError(f"lam={lam:g} {NO_REFIT}. Use a larger lambda.")
        return _reported(problem, relaxed, self._share, 1)

    def require_same_x(self) -> None:
        self._resolver.require_same_x()

    def freedom(self, known: Solution) -> Floats:
        """The blend of both fits' degrees of freedom."""
        penalized, family = self._penalized[: len(known)], self.problem.family
        refitted = count_parameters(known, self.problem.has_intercept)
        refitted *= 1 - family.couples_outputs / self.problem.outputs
        return self._share * self._resolver.freedom(penalized) + (1 - self._share) * refitted

    def within(self, budget: float, known: Solution) -> Solution:
        raise InputError("A relaxed fit has no budget form. Use path.at(lam), or leave relax out.")
