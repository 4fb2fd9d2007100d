"""Newton steps for penalties on blocks, where correlation or unequal scales stall the sweeps.

A step minimizes the penalty plus a quadratic model of the loss, s @ d - d @ Q @ d / 2, by the proximal point
method. Each round adds a damping term, under which the solution is a prox of s - Q @ z for a guess z of d.
The z that reproduces itself minimizes a smooth convex function, which Newton's method finds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from shrinkpath.arrays import Floats
from shrinkpath.designs.base import Block
from shrinkpath.jit import kernel
from shrinkpath.penalties.structured.base import Blocks
from shrinkpath.solver.blockwise import Blockwise
from shrinkpath.solver.curvature import Curvature, hessian_matrix
from shrinkpath.solver.newton import search_line
from shrinkpath.solver.point import LAM, LOSS, Point

FIRST_DAMPING, LEAST_DAMPING, ROUNDING = 1e-3, 1e-8, 1e-13  # as shares of a block's curvature
MOST_STEPS = 60


class SemismoothNewton:
    """`constant` says that the loss's curvature never changes."""

    def __init__(self, blocks: Blocks, curvature: Curvature, constant: bool) -> None:
        self._blocks, self._curvature, self._constant = blocks, curvature, constant
        self._gram: Floats | None = None

    def improve(self, loss: Any, hessian: Any, block: Block, terms: Blockwise, point: Point) -> None:
        """One step from a point whose scores are all current, as they are again afterwards."""
        lam, places, units = point.state[LAM], terms.places, terms.units
        if self._gram is None or not self._constant:
            self._curvature.take(point)
            self._gram = hessian_matrix(self._curvature, hessian, block, places) * np.outer(units, units)
        b, model = point.coef[places] / units, self._gram
        score = point.score[places] * units
        if (quadratic := self._blocks.quadratic) is not None:
            normed, model = slice(quadratic.shape[0]), model.copy()
            model[normed, normed] += lam * quadratic
            score[normed] -= lam * (quadratic @ b[normed])
        value = point.state[LOSS] + terms.value(lam, point.coef)
        goal = 0.1 * (point.allowance[places] * units).min()
        point.origin[:] = point.coef
        point.coef[places] = units * _minimize(terms, lam, model, score, b, goal, self._newton)
        value, whole = search_line(loss, block, terms, point, value + 1e-9 * abs(value))
        if whole:
            _lengthen(loss, block, terms, point, value)
        point.rescore(block, point.order)

    def _newton(self, lam: float, model: Floats, damping: Floats, b: Floats, side: Floats) -> Floats:
        """Solves (model + damping + the penalty's Hessian) @ x = side on the manifold of b."""
        normed = self._blocks.starts[-1]
        direction, bend = self._blocks.manifold(b[:normed])
        direction = np.append(direction, len(bend) + np.arange(len(b) - normed))
        moving = np.flatnonzero(direction >= 0)
        moving = moving[np.argsort(direction[moving], kind="stable")]
        signs, direction = np.where(b[moving] < 0, -1.0, 1.0), direction[moving]
        matrix = model[np.ix_(moving, moving)] * np.outer(signs, signs)
        matrix.flat[:: len(moving) + 1] += damping[moving]
        if len(moving) and direction[-1] < len(moving) - 1:
            firsts = np.flatnonzero(np.diff(direction, prepend=-1))
            matrix = np.add.reduceat(np.add.reduceat(matrix, firsts, axis=0), firsts, axis=1)
        matrix[: len(bend), : len(bend)] += lam * bend
        matrix.flat[:: len(matrix) + 1] *= 1 + 1e-13
        x = np.zeros(len(b))
        if len(moving):
            pull = np.bincount(direction, signs * side[moving])
            _, solved, failed = scipy.linalg.lapack.dposv(matrix.T, pull, overwrite_a=True)
            x[moving] = 0 if failed else signs * solved[direction]
        return x


def _lengthen(loss: Any, block: Block, terms: Blockwise, point: Point, value: float) -> None:
    """Doubles the step while that pays: damping, or a model that is too curved, crawls along a valley."""
    while True:
        best, before = point.coef.copy(), value
        point.retreat(2.0)
        value = point.evaluate(loss, block) + terms.value(point.state[LAM], point.coef)
        if not value < before - point.jitter(before):
            break
    point.coef[:] = best
    point.evaluate(loss, block)


def _minimize(
    terms: Blockwise, lam: float, model: Floats, score: Floats, start: Floats, goal: float, newton: Callable
) -> Floats:
    diagonal, firsts, sizes = model.diagonal().clip(1e-300), terms.starts[:-1], np.diff(terms.starts)
    stiffest, softest = (most.reduceat(diagonal, firsts).repeat(sizes) for most in (np.maximum, np.minimum))
    damping = FIRST_DAMPING * np.sqrt(stiffest) * np.sqrt(softest)
    least = np.maximum(LEAST_DAMPING * softest, ROUNDING * stiffest)
    weights = np.sqrt(softest / diagonal)  # the sweeps that follow will settle a block's stiff entries
    centre, z, bent = start, np.zeros(len(start)), np.zeros(len(start))  # bent is model @ z

    def respond(bent: Floats) -> Floats:
        b = centre.copy()
        relax_all(terms, lam, damping, score - bent + damping * centre, b)
        return b

    def cost(b: Floats) -> float:
        normed = terms.starts[terms.normed]
        return terms.norm.value(lam, b[:normed]) + float((b - start) @ (model @ (b - start) / 2 - score))

    b, unmet = respond(bent), np.zeros(len(start))  # the centre's score less its subgradient
    for _ in range(MOST_STEPS):
        miss = z - (b - start)
        error, held_back = model @ miss, np.linalg.norm(weights * damping * (b - centre))
        if np.linalg.norm(weights * error) <= max(goal, held_back / 4):
            if held_back <= goal:
                return b
            unmet, centre, damping = error + damping * (b - centre), b, np.maximum(damping / 10, least)
            b = respond(bent)
            continue
        change = newton(lam, model, damping, b, error) - miss
        bend, reach = model @ change, 1.0
        for _ in range(40):  # the slope along the change rises with its reach
            b = respond(bent + reach * bend)
            if bend @ (z + reach * change - (b - start)) <= abs(bend @ miss) / 2:
                break
            reach /= 2
        z, bent = z + reach * change, bent + reach * bend
    # A prox damps all of a block alike, which pins its soft entries. A step on the manifold need not.
    step = newton(lam, model, ROUNDING * diagonal, centre, unmet)
    return min([centre, *(centre + step / 2**halvings for halvings in range(8))], key=cost)


@kernel
def relax_all(terms: Blockwise, lam: float, curvature: Floats, pull: Floats, b: Floats) -> None:
    for g in range(len(terms.starts) - 1):
        terms.relax(g, lam, curvature[terms.starts[g]], pull, b)
