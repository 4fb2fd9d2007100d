"""The model solver for a strictly convex penalty with more active columns than rows: steps in n dimensions.

Let v guess at X @ step, and u = Hessian @ v. Given u, each coefficient is a prox of its score less X.T @ u.
The u that reproduces itself minimizes a smooth convex function whose own Hessian is n x n, however many
columns are active. Conjugate gradients minimize it, preconditioned by that matrix as it recently was.
"""

import math
from typing import Any

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import kernel
from shrinkpath.penalties.base import Terms
from shrinkpath.solver.newton import follow
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import LAM, Point, Trail
from shrinkpath.solver.row_system import RowProducts, Solve, bend_all, coupled_solve, diagonal_solve
from shrinkpath.solver.working_set import WorkingSet

DAMPING = 1e-7  # stands in for the bend of an unpenalized column, and slows only its step
MAX_ITERATIONS, MAX_STEPS, MAX_RESETS = 100, 20, 3
INEXACT = 1e-2  # the share of the breach that a step may leave when the loss is not quadratic
FURTHEST = 1e-8  # the same when it is
FLAT = 0.05  # the share of its first slope at which a line search ends


class DualNewton:
    """It gives up where columns of very unequal scale leave its steps no digits."""

    leeway = 0.0

    def __init__(self, objective: Objective, working: WorkingSet) -> None:
        self._objective, self._working, self._products = (
            objective,
            working,
            RowProducts(objective.design.edges),
        )
        self._solve: Solve | None = None
        self._lam, self._steps, self._resets, self._age = np.nan, 0, 0, 0.0

    def follow(self, trail: Trail, first: int) -> int:
        family, working = self._objective.family, self._working
        calls = family.loss_pointer(), family.hessian_pointer()
        done = follow(*calls, working.block, working.terms, self, working.point, trail, first)
        self._products.release(working.block, working.point.coef)
        return done

    def reset(self) -> None:
        self._products.clear()
        self._solve, self._resets = None, self._resets + 1

    @np.errstate(all="ignore")
    def step(self, loss: Any, hessian: Any, block: Block, terms: Terms, point: Point, watched: Ints) -> bool:
        if point.state[LAM] != self._lam:
            self._lam, self._steps, self._resets = point.state[LAM], 0, 0
        if self._lam == 0 or self._steps >= MAX_STEPS or self._resets >= MAX_RESETS:
            return False
        free = np.append(
            np.ones(len(point.edges) - 1, bool), ~self._objective.penalized[self._working.columns]
        )
        dual = Dual(hessian, block, terms, point, watched, free[watched], forecast=not self._steps)
        share = FURTHEST if self._objective.family.quadratic else INEXACT / (10 if self._steps else 1)
        allowance, gap = point.allowance[watched].min(), point.shortfall(terms, watched)
        self._solve = self._solve if hessian is None else None
        self._minimize(dual, allowance * max(0.25 if self._steps else 1, share * gap))
        self._steps += 1
        if gained := dual.breach() <= allowance * gap:
            point.coef[watched] = dual.coef
        return gained

    def _minimize(self, dual: "Dual", goal: float) -> None:
        """Down to the goal, or as far as rounding lets it."""
        patience = 6 + len(dual.miss) ** 2 / (8 * len(dual.coef))  # iterations that pay for a factorization
        last = None
        for _ in range(MAX_ITERATIONS):
            if dual.breach() <= goal:
                break
            if self._solve is None or self._age > patience:
                self._solve, self._age, last = dual.factored(self._products), 0, None
                if self._solve is None:
                    break
            miss, (u, v) = dual.miss, self._solve(dual.miss)
            fall = float(u @ miss)
            if last:
                last_u, last_v, last_miss, last_fall = last
                carried = max(float(u @ (miss - last_miss)) / last_fall, 0)
                if (u + carried * last_u) @ miss > fall / 2:
                    u, v = u + carried * last_u, v + carried * last_v
            last, reach = (u, v, miss, fall), dual.move(u, v)
            if not reach:
                break
            self._age += 1 if 0.3 < reach < 3 else patience + 1


class Dual:
    """The dual of one step's model. `coef` answers the present u, and `miss` is X @ step less v."""

    def __init__(
        self,
        hessian: Any,
        block: Block,
        terms: Terms,
        point: Point,
        watched: Ints,
        free: Flags,
        forecast: bool,
    ) -> None:
        self._hessian, self._block, self._terms, self._point, self._watched = (
            hessian,
            block,
            terms,
            point,
            watched,
        )
        self._lam, self._size, self._free = point.state[LAM], point.curvature.sum(), free
        self._damping = np.where(free, DAMPING * self._size, 1e-300)
        start, v = point.coef[watched], (point.guess_eta - point.eta) * forecast
        self._pull = (
            point.score[watched] + self._damping * start - (self._scores(self._bent(v)) if forecast else 0)
        )
        self.coef = self._answer(self._pull)
        self.miss = self._image(self.coef - start) - v

    def breach(self) -> float:
        """With columns of unit spread, about the most that the miss can do to a score."""
        return math.sqrt(max(self.miss @ self._bent(self.miss), 0) * self._size)

    def factored(self, products: RowProducts) -> Solve | None:
        point, bends, shares = self._point, np.empty(len(self.coef)), np.zeros(len(self._point.coef))
        find_bends(self._terms, self._lam, self._watched, self.coef, bends)
        shares[self._watched] = 1 / np.maximum(bends, DAMPING * self._size * np.where(self._free, 1, DAMPING))
        matrix = products.under(self._block, shares)
        return (
            diagonal_solve(matrix, point)
            if self._hessian is None
            else coupled_solve(matrix, point, self._hessian)
        )

    def move(self, u: Floats, v: Floats) -> float:
        """Goes along (u, v) until the slope is about 0. Returns how far, or 0 if there is no such point."""
        shift, fall, bend = self._scores(u), float(u @ self.miss), float(u @ v)
        low, high, reach = (0.0, -fall), (math.inf, math.inf), 1.0
        for attempt in range(60 if fall > 0 else 0):
            coef = self._answer(pull := self._pull - reach * shift)
            slope = reach * bend - fall - float(shift @ (coef - self.coef))
            if abs(slope) <= FLAT * fall:
                self.miss = self.miss + self._image(coef - self.coef) - reach * v
                self._pull, self.coef = pull, coef
                return reach
            low, high = ((reach, slope), high) if slope < 0 else (low, (reach, slope))
            if high[0] == math.inf:
                reach /= max(1 + slope / fall, 0.25)
            else:
                secant = low[1] / (low[1] - high[1])
                reach = low[0] + (high[0] - low[0]) * (
                    max(secant, 0.05) if attempt < 3 and secant > 0 else 0.5
                )
        return 0.0

    def _answer(self, pull: Floats) -> Floats:
        proxes(self._terms, self._lam, self._watched, pull, self._damping, coef := np.empty(len(pull)))
        return coef

    def _bent(self, v: Floats) -> Floats:
        if self._hessian is None:
            return v * self._point.curvature
        bend_all(self._hessian, self._point.table, u := v[None].copy())
        return u[0]

    def _scores(self, u: Floats) -> Floats:
        self._block.correlate(self._watched, u, scores := np.empty(len(self._watched)))
        return scores

    def _image(self, change: Floats) -> Floats:
        moved = change.nonzero()[0]
        self._block.combine(self._watched[moved], change[moved], image := np.empty(len(self._point.eta)))
        return image


@kernel
def proxes(terms: Terms, lam: float, columns: Ints, pull: Floats, curvature: Floats, coef: Floats) -> None:
    for a, j in enumerate(columns):
        coef[a] = terms.prox(j, lam, 0.0, pull[a], curvature[a])


@kernel
def find_bends(terms: Terms, lam: float, columns: Ints, coef: Floats, out: Floats) -> None:
    """Infinite at a kink or a bound."""
    for a, j in enumerate(columns):
        out[a] = terms.bend(j, lam, coef[a]) if terms.interior(j, coef[a]) else math.inf
