"""The model solver for sparse or very large active sets: coordinate descent, in memory linear in the block.

Sweeps find the support quickly and then crawl over correlated columns. When they slow down, conjugate
gradients take over on the support.
"""

from typing import Any

import numpy as np

from shrinkpath.arrays import Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import kernel
from shrinkpath.penalties.base import Terms
from shrinkpath.solver.newton import follow
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import LAM, Point, Trail
from shrinkpath.solver.quadratic import Quadratic
from shrinkpath.solver.working_set import WorkingSet

SLOW = 0.8  # a sweep that leaves more than this share of the breach
POLISH = 0.05  # the share that conjugate gradients may leave before the support is looked at again
MAX_PASSES, MAX_REPEATS = 300, 20
INEXACT = 0.1  # the share of the breach that a step may leave when the loss is not quadratic


class CoordinateDescent:
    """Unless it is `final`, it gives up at a lambda that takes too many passes or steps.

    Under a non-convex penalty, shortening a bad step need not help. There a bad step damps the next ones.
    """

    leeway = 0.0

    def __init__(self, objective: Objective, working: WorkingSet, final: bool) -> None:
        self._family, self._working = objective.family, working
        self._quadratic, self._convex = objective.family.quadratic, objective.penalty.convex
        self._steepest, self.final = objective.steepest, final
        self._least_curvature = objective.jumps_at
        self._measured: Block | None = None
        self._struggled, self._damping = False, 0.0
        self._lam, self._repeats = np.nan, 0

    def follow(self, trail: Trail, first: int) -> int:
        working, loss = self._working, self._family.loss_pointer()
        return follow(loss, None, working.block, working.terms, self, working.point, trail, first)

    def reset(self) -> None:
        if not (self._convex or self._quadratic):
            self._damping = max(16 * self._damping, self._steepest / 16)

    def step(self, loss: Any, hessian: Any, block: Block, terms: Terms, point: Point, watched: Ints) -> bool:
        if self._struggled and not self.final:
            return False
        self._damping /= 4
        # A sweep understates the breach that it leaves, so a second step at one lambda aims lower.
        self._repeats, self._lam = (self._repeats + 1) * (point.state[LAM] == self._lam), point.state[LAM]
        goal, share = 0.35 if self._repeats else 0.9, 0.0 if self._quadratic else INEXACT
        passes = descend(self._model(block, point), block, terms, point, watched, goal, share)
        self._struggled = passes >= MAX_PASSES or self._repeats >= MAX_REPEATS
        return True

    def _model(self, block: Block, point: Point) -> Quadratic:
        size, n = len(point.coef), len(point.eta)
        if self._measured is not block or not self._quadratic:
            self._measured, self._moments = block, np.zeros((2, size))
        return Quadratic(
            image=np.zeros(n),
            sums=np.array([0, 0, point.curvature.sum()]),
            mass=self._moments[0],
            diagonal=self._moments[1],
            damping=self._damping,
            least_curvature=self._least_curvature,
            scratch=np.empty((9, size)),
            trial_image=np.empty(n),
        )


@kernel
def descend(
    model: Quadratic, block: Block, terms: Terms, point: Point, watched: Ints, goal: float, share: float
) -> int:
    """Until the breach is down to `goal`, or to a `share` of what it was. Returns the number of passes."""
    model.measure(block, point, watched)
    model.jump(block, terms, point, watched)
    gap, passes = model.sweep(block, terms, point, watched), 1
    goal = max(goal, share * gap)
    while gap > goal and passes < MAX_PASSES:
        before, gap = gap, model.sweep(block, terms, point, watched)
        passes += 1
        if gap > max(SLOW * before, goal):
            passes += model.polish(block, terms, point, watched, max(goal / 2, gap * POLISH))
            gap = model.sweep(block, terms, point, watched)
    return passes
