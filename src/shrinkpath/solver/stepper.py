"""Chooses a model solver by cost, and changes it when it gives up."""

from typing import Any

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.solver.active_set import ActiveSet, active_set
from shrinkpath.solver.coordinate import CoordinateDescent
from shrinkpath.solver.dual import DualNewton
from shrinkpath.solver.newton import follow, follow_compiled
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import Trail
from shrinkpath.solver.working_set import WorkingSet

LARGEST_FACTOR = 6000  # 290 MB
FIRST_ROOM = 160


class Stepper:
    def __init__(self, objective: Objective, working: WorkingSet) -> None:
        self._objective, self._working, self._n = objective, working, objective.design.n
        self._dual_fits = self._n <= LARGEST_FACTOR
        self._model: Any = (
            CoordinateDescent(objective.family.quadratic, may_give_up=True)
            if objective.design.sparse
            else active_set(FIRST_ROOM, 1, self._n)
        )

    def solve(self, lambdas: Floats, goals: Floats, floors: Floats) -> Trail:
        """Solves each lambda in turn on the working set as it stands."""
        working, count, done = self._working, len(lambdas), 0
        size, loss = len(working.point.coef), self._objective.family.loss_pointer()
        trail = Trail(np.empty((count, size)), np.empty((count, self._n)), *np.empty((2, count)))
        while True:
            run = follow
            if isinstance(self._model, ActiveSet):
                run, self._model = (
                    follow_compiled,
                    active_set(len(self._model.active), size, self._n, self._model),
                )
            done = run(
                loss,
                working.block,
                working.terms,
                self._model,
                working.point,
                lambdas,
                goals,
                floors,
                trail,
                done,
            )
            if done == count:
                return trail
            self._model = self._successor(lambdas[done])

    def _successor(self, lam: float) -> Any:
        model, coef = self._model, self._working.point.coef
        old = model if isinstance(model, ActiveSet) else None
        active = np.count_nonzero(coef) if self._objective.penalty.threshold else len(coef)
        room = max(active, 0 if old is None else len(old.active)) * 3 // 2 + FIRST_ROOM // 2
        self._dual_fits &= not isinstance(model, DualNewton)
        if self._dual_fits and lam > 0 and self._working.terms.ridge.any() and active > max(2 * self._n, 400):
            return DualNewton(self._n)
        room = min(room, LARGEST_FACTOR, len(coef) + FIRST_ROOM)
        if active < LARGEST_FACTOR and (old is None or room > len(old.active)):
            return active_set(room, len(coef), self._n, old)
        return CoordinateDescent(self._objective.family.quadratic, may_give_up=False)
