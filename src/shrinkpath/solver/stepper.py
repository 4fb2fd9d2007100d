"""Chooses a model solver by cost, and changes it when it gives up."""

from contextlib import nullcontext
from typing import Protocol

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.crew import helped
from shrinkpath.penalties.elastic_net import NetTerms
from shrinkpath.solver.by_blocks import ByBlocks
from shrinkpath.solver.by_factor import LARGEST_FACTOR, ByFactor
from shrinkpath.solver.coordinate import CoordinateDescent
from shrinkpath.solver.curvature import empty_curvature
from shrinkpath.solver.dual import DualNewton
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import Trail, shortfalls
from shrinkpath.solver.tangent import follow_tangents
from shrinkpath.solver.working_set import WorkingSet

LARGEST_COUPLED = 3000  # rows of a dual system that is factored at every step
FEW_ROWS = 1000  # up to which a factor is faster than sweeps on sparse X too
HELPED_FROM = 2**17  # entries of the working set


class Runner(Protocol):
    def follow(self, trail: Trail, first: int) -> int:
        """As `newton.follow`, on the working set."""

    def reset(self) -> None:
        """Another solver has moved the point."""


class Stepper:
    def __init__(self, objective: Objective, working: WorkingSet) -> None:
        self._objective, self._working, self._n = objective, working, objective.design.n
        diagonal, threshold = objective.family.hessian is None, objective.penalty.threshold
        self._dual_fits = threshold < 1 and self._n <= (LARGEST_FACTOR if diagonal else LARGEST_COUPLED)
        # Measured break-even points. The dual's steps are cheaper when no column enters or leaves.
        self._most_primal = min(max(2.5 * self._n, 500) if threshold else 1.5 * self._n, LARGEST_FACTOR - 1)
        self._curvature = empty_curvature(working.point, diagonal)
        sweeps = objective.design.sparse and self._n > FEW_ROWS
        self._runner = self._sweeper(final=False) if sweeps else self._factor()

    def solve(self, lambdas: Floats, goals: Floats, floors: Floats) -> Trail:
        """Solves each lambda in turn on the working set as it stands."""
        count, size = len(lambdas), len(self._working.point.coef)
        solutions = np.empty((count, size)), np.empty((count, self._n)), *np.empty((2, count))
        trail, design = Trail(lambdas, goals, floors, *solutions), self._objective.design
        shares = design.threads.count > 1 and size * self._n > HELPED_FROM and not design.sparse
        with helped(design.threads) if shares else nullcontext():
            done = self._structured(trail)
            while done < count:
                done = self._runner.follow(trail, done)
                if done < count:
                    self._runner = self._successor(lambdas[done])
            if not isinstance(self._working.terms, NetTerms):
                self._mend(trail)
        return trail

    def _mend(self, trail: Trail) -> None:
        """Tries again where sweeps fell short, and keeps the better result."""
        working, short = self._working, shortfalls(trail, len(trail.lambdas))
        for t in short:
            attempt = Trail(*(values[t : t + 1].copy() for values in trail))
            working.return_to(trail, t)
            follow_tangents(self._factor(), working, attempt)
            self._sweeper(final=True).follow(attempt, 0)
            if attempt.breach[0] < trail.breach[t]:
                for values, own in zip(trail, attempt, strict=True):
                    values[t] = own[0]
        if len(short):
            working.return_to(trail, -1)

    def _structured(self, trail: Trail) -> int:
        """Solves the positive lambdas, if a structured penalty has any columns."""
        objective, working, lambdas = self._objective, self._working, trail.lambdas
        if not (objective.structure and len(working.columns) > len(objective.free) and lambdas[0] > 0):
            return 0
        self._runner.reset()
        positive = trail._replace(lambdas=lambdas[lambdas > 0])
        return ByBlocks(objective, working).structured(positive, self._curvature)

    def _successor(self, lam: float) -> Runner:
        runner, coef = self._runner, self._working.point.coef
        active = int(np.count_nonzero(coef)) if self._objective.penalty.threshold else len(coef)
        self._dual_fits &= not isinstance(runner, DualNewton)
        if self._dual_fits and lam > 0 and active > self._most_primal:
            return DualNewton(self._objective, self._working)
        if isinstance(self._working.terms, NetTerms):
            factor = runner if isinstance(runner, ByFactor) else self._factor()
            if factor.make_room(active):
                return factor
        return self._sweeper(final=True)

    def _factor(self) -> ByFactor:
        return ByFactor(self._objective, self._working, self._curvature)

    def _sweeper(self, final: bool) -> Runner:
        """Coordinate descent keeps to one output and to a diagonal model of the loss."""
        objective = self._objective
        plain = objective.design.outputs == 1 and objective.family.hessian is None
        return (CoordinateDescent if plain else ByBlocks)(objective, self._working, final)
