"""The model solver for penalties on blocks, and for coupled losses past the reach of a factor.

Between sweeps the true loss is evaluated, and Anderson acceleration makes up for both the diagonal model and
the correlation between blocks. Sweeps move along a sparse column as it is stored, so in here the intercept
is that of uncentred columns.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import copy, record
from shrinkpath.penalties.base import Charge
from shrinkpath.solver.anderson import Anderson, no_history
from shrinkpath.solver.blockwise import Blockwise
from shrinkpath.solver.point import LAM, Point
from shrinkpath.solver.sweeper import ALLOWANCE, ANCHOR, LEVEL, ONES, SPREAD, STRIDE, Sweeper

DEPTH = 10
LONGEST_STEP = 200  # sweeps on one anchor
FURTHEST = 2e-4  # the share of the first breach below which single precision needs a new anchor
SINGLE = 2e-7  # its rounding
NOISE = 1e-5  # the share of the objective's fall that single precision blurs
FIRST_GOAL = 1.3  # a sweep leaves less of a breach than it meets
BOLDEST = 0.85  # the least share of the curvature that the model takes: stepping too far speeds sweeps up
STALE = 0.3  # the drift of the curvature at which the model is renewed
NEAR_AT_FIRST, NEAR_LATER = 0.97, 0.992  # a block that is 0 at this share of lambda sits out the step
CAUTION, LAST_LAM, GOAL, SWEEPS = range(4)
NOW, BEFORE, ORIGIN = range(3)


@record
class BlockDescent(NamedTuple):
    """Once a lambda has taken `patience` sweeps it gives up or, if it is `final`, stands still."""

    blocks: Blockwise
    sweeper: Sweeper
    history: Anderson
    patience: int
    final: bool
    tally: Floats  # CAUTION, LAST_LAM, GOAL, SWEEPS
    iterates: Floats  # b and then eta: NOW, BEFORE the sweep, and at the ORIGIN of the step
    live: Ints
    residual: Floats
    curvature: Floats
    leeway: float = 1e-6  # it watches its own descent, and a shortened step has no witness

    def reset(self) -> None:
        self.history.reset()

    def step(self, loss: Any, hessian: Any, block: Block, terms: Charge, point: Point, watched: Ints) -> bool:
        tally, fresh = self.tally, point.state[LAM] != self.tally[LAST_LAM]
        if fresh:
            tally[LAST_LAM], tally[GOAL], tally[SWEEPS] = point.state[LAM], FIRST_GOAL, 0
        elif tally[SWEEPS] >= self.patience:
            return self.final
        else:
            tally[GOAL] /= 2  # the last step's sweeps understated the breach
        self.descend(loss, point, watched, fresh, min(self.patience - int(tally[SWEEPS]), LONGEST_STEP))
        return True

    def descend(self, loss: Any, point: Point, watched: Ints, leap: bool, most: int) -> None:
        """With a `leap` to the forecast first. Ends on a sweep, which leaves exact zeros and a witness."""
        sweeper, history, tally, size = self.sweeper, self.history, self.tally, len(self.blocks.places)
        now, before, stride = self.iterates[NOW], self.iterates[BEFORE], sweeper.by_entry[STRIDE]
        lam, count = point.state[LAM], self.anchor_at(point, watched)
        first = value = self.appraise(loss, point)
        rounding = point.jitter(value + lam * self.blocks.bulk(now))
        goal, sweeps, lured = tally[GOAL], 0, leap
        copy(now, before)
        self.load(point.guess_coef if leap else point.coef, point.guess_eta if leap else point.eta, now)
        history.interrupt()
        while True:
            if lured:  # to a point that only stands if it is better
                self.keep_zeros(before)
                trial = self.appraise(loss, point)
                if not trial <= value + rounding:
                    copy(before, now)
                    trial = self.appraise(loss, point)
                value, rounding = trial, max(rounding, NOISE * (first - trial))
            if sweeps % 16 == 0 and (
                tally[CAUTION] > 4 or sweeper.drift(self.curvature, tally[CAUTION]) > STALE
            ):
                self.renew(max(tally[CAUTION] / 2, BOLDEST))
            copy(now, before)
            sweeper.open_sweep(self.residual, point.residual)
            near = lam * (NEAR_LATER if sweeps else NEAR_AT_FIRST)
            gap, count = sweeper.sweep_blocks(self.blocks, lam, near, self.live[:count], now, before)
            sweeper.close_sweep(now[size:])
            trial, sweeps, lured = self.appraise(loss, point), sweeps + 1, False
            if not trial <= value + rounding and tally[CAUTION] < 1e30:
                copy(before, now)
                self.appraise(loss, point)
                self.renew(2 * tally[CAUTION])
                continue
            goal = max(goal, FURTHEST * gap) if sweeps == 1 else goal
            if gap <= goal or sweeps >= most:
                break
            value, rounding = trial, max(rounding, NOISE * (first - trial))
            copy(now, before)
            history.note(now, stride)
            lured = history.blend(now)
        tally[SWEEPS] += sweeps
        self.deliver(point)

    def anchor_at(self, point: Point, watched: Ints) -> int:
        """Starts from the point's exact scores. Lists the watched blocks in `live`, and counts them."""
        sweeper, watching, count, total = self.sweeper, point.support, 0, 1e-300
        blocks, rough, anchor = self.blocks, sweeper.rough, sweeper.by_entry[ANCHOR]
        self.load(point.coef, point.eta, self.iterates[ORIGIN])
        copy(self.iterates[ORIGIN], self.iterates[NOW])
        for i in range(len(point.residual)):
            total += abs(point.residual[i])
        sweeper.scales[SPREAD], watching[:] = total / len(point.residual), 0
        for j in watched:
            watching[j] = 1
        for g in range(len(blocks.starts) - 1):
            allowance, live = math.inf, 0
            for a in range(blocks.starts[g], blocks.starts[g + 1]):
                j, unit = blocks.places[a], blocks.units[a]
                anchor[a] = (point.score[j] - rough.shift(j) * point.score[rough.output_of(j)]) * unit
                allowance, live = min(allowance, point.allowance[j] * unit), live | watching[j]
            sweeper.by_block[ALLOWANCE, g], self.live[count] = allowance, g
            count += live
        return count

    def load(self, coef: Floats, eta: Floats, iterate: Floats) -> None:
        self.blocks.read(coef, iterate)
        self.recentre(iterate, 1.0)
        copy(eta, iterate[len(self.blocks.places) :])

    def deliver(self, point: Point) -> None:
        blocks, now = self.blocks, self.iterates[NOW]
        self.recentre(now, -1.0)
        for a, j in enumerate(blocks.places):
            point.coef[j] = blocks.witnessed[a] = now[a] * blocks.units[a]

    def recentre(self, b: Floats, sign: float) -> None:
        blocks, rough = self.blocks, self.sweeper.rough
        for a in range(len(blocks.places) if len(blocks.intercepts) else 0):
            shift = rough.shift(blocks.places[a])
            if shift:
                intercept = blocks.intercepts[rough.output_of(blocks.places[a])]
                b[intercept] += sign * shift * b[a] * blocks.units[a]

    def appraise(self, loss: Any, point: Point) -> float:
        """The objective, with the part that is linear in the step taken from the anchor's exact scores.

        A step also pays for what single precision may hide of it, or it could run away where all is flat.
        """
        size, now, origin = len(self.blocks.places), self.iterates[NOW], self.iterates[ORIGIN]
        eta, anchor, linear, square = now[size:], self.sweeper.by_entry[ANCHOR], 0.0, 0.0
        for i in range(len(eta)):
            linear += point.residual[i] * (eta[i] - point.eta[i])
        for a in range(size):
            linear -= anchor[a] * (now[a] - origin[a])
            square += ((now[a] - origin[a]) * self.blocks.units[a]) ** 2
        hidden = SINGLE**2 * square * self.sweeper.scales[LEVEL] / self.tally[CAUTION] * len(eta)
        value = loss(point.table, eta, self.residual, self.curvature)
        return value + linear + hidden + self.blocks.charge(point.state[LAM], now[:size])

    def renew(self, caution: float) -> None:
        self.tally[CAUTION] = caution
        self.sweeper.remodel(self.curvature, caution)
        self.history.reset()

    def keep_zeros(self, last: Floats) -> None:
        """A blend of points from before a coefficient left would bring it back."""
        blocks, now, ones = self.blocks, self.iterates[NOW], self.sweeper.by_row[ONES]
        eta = now[len(blocks.places) :]
        for a in range(len(blocks.places)):
            if now[a] != 0 and last[a] == 0:
                self.sweeper.rough.stored_add(blocks.places[a], -now[a] * blocks.units[a], ones, eta)
                now[a] = 0.0


def block_descent(blocks: Blockwise, sweeper: Sweeper, n: int, patience: int, final: bool) -> BlockDescent:
    size, count = len(blocks.places), len(blocks.starts) - 1
    history, tally = no_history(DEPTH, size + n, size), np.array([1, np.nan, 0, 0])
    iterates, live = np.zeros((3, size + n)), np.empty(count + 1, np.int64)
    return BlockDescent(blocks, sweeper, history, patience, final, tally, iterates, live, *np.empty((2, n)))
