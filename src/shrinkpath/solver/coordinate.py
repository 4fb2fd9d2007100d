"""The model solver for sparse or very large active sets: coordinate descent, in memory linear in the block.

Sweeps find the support quickly and then crawl over correlated columns. When they slow down, conjugate
gradients take over on the support.
"""

from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import kernel, record
from shrinkpath.penalties.base import Terms
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import LAM, Point

SLOW = 0.6  # a sweep that leaves more than this share of the breach
MAX_PASSES, MAX_REPEATS = 300, 20
INEXACT = 1e-2  # the share of the breach that a step may leave when the loss is not quadratic


@record
class Quadratic(NamedTuple):
    """The model around `point.origin`. With d the step, curvature * (X @ d) = image + level * curvature."""

    image: Floats
    sums: Floats  # level, sum(image), sum(curvature)
    mass: Floats  # sum(curvature * stored), by column of the block
    diagonal: Floats
    damping: float  # a further curvature on every coefficient
    least_curvature: float  # that a prox is taken with

    def measure(self, block: Block, point: Point, columns: Ints) -> None:
        for j in columns:
            shift = block.shift(j)
            self.mass[j], square = block.stored_moments(j, point.curvature)
            rest = shift * (2 * self.mass[j] + shift * self.sums[2])
            self.diagonal[j] = max(square + rest, 1e-14 * square)

    def predicted_score(self, block: Block, point: Point, j: int) -> float:
        level, total, weight = self.sums[0], self.sums[1], self.sums[2]
        stored = block.stored_dot(j, self.image) + level * self.mass[j]
        damped = self.damping * (point.coef[j] - point.origin[j])
        return point.score[j] - damped - stored - block.shift(j) * (total + level * weight)

    def place(self, block: Block, point: Point, j: int, value: float) -> None:
        move = value - point.coef[j]
        if move != 0:
            point.coef[j] = value
            block.stored_add(j, move, point.curvature, self.image)
            self.sums[0] += move * block.shift(j)
            self.sums[1] += move * self.mass[j]

    def jump(self, block: Block, terms: Terms, point: Point, columns: Ints, values: Floats) -> None:
        """Moves interior coefficients to their values, but not across a kink or a bound."""
        for a, j in enumerate(columns):
            if terms.interior(j, point.coef[j]):
                _, low, high = terms.piece(j, point.state[LAM], point.coef[j], 0.0)
                self.place(block, point, j, min(max(values[a], low), high))

    def sweep(self, block: Block, terms: Terms, point: Point, columns: Ints) -> float:
        """Returns the worst breach that it met, as a multiple of its allowance."""
        lam, worst = point.state[LAM], 0.0
        for j in columns:
            coef, score = point.coef[j], self.predicted_score(block, point, j)
            curvature = max(self.diagonal[j] + self.damping, self.least_curvature)
            breach = terms.breach(j, lam, coef, score) / point.allowance[j]
            if breach > (0.1 if coef != 0 else 0.3):
                self.place(block, point, j, terms.prox(j, lam, score + curvature * coef, curvature))
                worst = max(worst, breach)
        return worst

    def face(self, block: Block, terms: Terms, point: Point, columns: Ints, out: Floats) -> None:
        """Rows of `out`: each one's score, then the penalty's slope, the ends of its piece and its bend."""
        for a, j in enumerate(columns):
            out[1, a], out[2, a], out[3, a] = terms.piece(j, point.state[LAM], point.coef[j], 0.0)
            out[0, a] = self.predicted_score(block, point, j)
            out[4, a] = terms.bend(j, point.state[LAM], point.coef[j])


class CoordinateDescent:
    """Unless it is `final`, it gives up at a lambda that takes too many passes or steps.

    Under a non-convex penalty, shortening a bad step need not help. There a bad step damps the next ones.
    """

    def __init__(self, objective: Objective, final: bool) -> None:
        self._quadratic, self._convex = objective.family.quadratic, objective.penalty.convex
        self._steepest, self.final = objective.steepest, final
        self._least_curvature = objective.steepest if objective.penalty.degree < 1 else 0.0
        self._measured: Block | None = None
        self._struggled, self._damping = False, 0.0
        self._lam, self._repeats = np.nan, 0

    def reset(self) -> None:
        if not (self._convex or self._quadratic):
            self._damping = max(16 * self._damping, self._steepest / 16)

    def step(self, block: Block, terms: Terms, point: Point, watched: Ints) -> bool:
        if self._struggled and not self.final:
            return False
        self._damping /= 4
        model = self._model(block, point, watched)
        model.jump(block, terms, point, watched, point.guess_coef[watched])
        gap, passes = model.sweep(block, terms, point, watched), 1
        # A sweep understates the breach that it leaves, so a second step at one lambda aims lower.
        self._repeats, self._lam = (self._repeats + 1) * (point.state[LAM] == self._lam), point.state[LAM]
        goal = 0.35 if self._repeats else 0.9
        goal = goal if self._quadratic else max(goal, INEXACT * gap)
        while gap > goal and passes < MAX_PASSES:
            before, gap = gap, model.sweep(block, terms, point, watched)
            passes += 1
            if gap > max(SLOW * before, goal):
                passes += _polish(model, block, terms, point, watched, max(goal / 2, gap / 100))
                gap = model.sweep(block, terms, point, watched)
        self._struggled = passes >= MAX_PASSES or self._repeats >= MAX_REPEATS
        return True

    def _model(self, block: Block, point: Point, watched: Ints) -> Quadratic:
        if self._measured is not block or not self._quadratic:
            self._measured, self._moments = block, np.zeros((2, len(point.coef)))
        sums, (mass, diagonal) = np.array([0, 0, point.curvature.sum()]), self._moments
        model = Quadratic(
            np.zeros(len(point.eta)), sums, mass, diagonal, self._damping, self._least_curvature
        )
        model.measure(block, point, watched[model.diagonal[watched] == 0])
        return model


def _polish(model: Quadratic, block: Block, terms: Terms, point: Point, watched: Ints, goal: float) -> int:
    """Minimizes over the interior coefficients, then steps as far toward that as still helps."""
    lam, support = point.state[LAM], np.empty_like(watched)
    support = support[: interior_columns(terms, point.coef, watched, support)]
    score, slope, low, high, bend = face = np.empty((5, len(support)))
    model.face(block, terms, point, support, face)
    coef, allowance = point.coef[support], goal * point.allowance[support]
    image, product = np.empty(len(point.eta)), np.empty(len(support))

    def curve(direction: Floats) -> Floats:
        block.combine(support, direction, image)
        block.correlate(support, image * point.curvature, product)
        return product + model.damping * direction

    diagonal, rest = model.diagonal[support] + model.damping + bend.clip(0), score - slope
    move, direction, size, passes = np.zeros_like(rest), np.zeros_like(rest), np.inf, 0
    while passes < MAX_PASSES // 3 and (abs(rest) > allowance).any():
        scaled = rest / diagonal
        before, size = size, rest @ scaled
        direction = scaled + size / before * direction
        bent, passes = curve(direction) + bend * direction, passes + 1
        if (curvature := direction @ bent) <= 1e-14 * size:
            move += direction * (np.linalg.norm(coef) / np.linalg.norm(direction))  # downhill without end
            break
        move += size / curvature * direction
        rest -= size / curvature * bent
    trial, value = point.coef.copy(), terms.value(lam, point.coef)
    for _ in range(30):
        trial[support] = target = np.clip(coef + move, low, high)
        step = target - coef
        gain = step @ (score - curve(step) / 2)
        # The first test is exact for short steps, where rounding blinds the second.
        if gain >= step @ (slope + bend * step / 2) and terms.value(lam, trial) - gain <= value * (
            1 + 16 * EPSILON
        ):
            model.jump(block, terms, point, support, target)
            break
        move /= 2
    return passes + 2


@kernel
def interior_columns(terms: Terms, coef: Floats, columns: Ints, out: Ints) -> int:
    count = 0
    for j in columns:
        if terms.interior(j, coef[j]):
            out[count], count = j, count + 1
    return count
