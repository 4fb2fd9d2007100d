"""The model solver for up to a few thousand active columns: Newton steps through a Cholesky factor.

Correlation costs it nothing. The factor keeps the curvature and the ridge term that it was built with, until
the steps spent making up for that have cost about as much as building it again. Steps follow the true
gradient, so a large factor can be built and kept in single precision, at half the cost.
"""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from shrinkpath.arrays import Array, Flags, Floats, Ints, aligned_rows
from shrinkpath.crew import share
from shrinkpath.designs.base import CROSS_ROWS, Block
from shrinkpath.jit import helper, record
from shrinkpath.penalties.base import QuadraticTerms
from shrinkpath.solver.cholesky import Factor
from shrinkpath.solver.curvature import Curvature
from shrinkpath.solver.point import LAM, Point
from shrinkpath.solver.secants import COUNT, OPEN, Secants, no_secants

DEPENDENT = 1e-9  # a column with less than this share of its square outside the active ones' span
LEAST_PIVOT = 1e-14
ROUGHLY_DEPENDENT, LEAST_ROUGH_PIVOT, MOST_ROUGH_STEPS = 1e-5, 1e-7, 30  # the same in single precision
BUILT_AT, LAST_LAM, WASTED, REPEATS = range(4)


@record
class ActiveSet(NamedTuple):
    factor: Factor
    rough: Block  # the working set in the factor's precision
    board: Ints
    secants: Secants
    single: bool
    exact: bool  # whether the curvature never changes
    curvature: Curvature
    tally: Floats  # BUILT_AT, LAST_LAM, WASTED, REPEATS
    # One entry for each column of the factor.
    active: Ints
    pull: Floats
    low: Floats
    high: Floats
    sides: Array
    # One entry for each column of the working set.
    inside: Flags
    queue: Ints
    urgency: Floats
    leeway: float = 0.0

    def reset(self) -> None:
        for i in range(self.factor.size[0]):
            self.inside[self.active[i]] = False
        self.factor.size[0] = self.secants.ring[COUNT] = self.secants.ring[OPEN] = 0
        self.tally[WASTED] = 0

    def step(
        self, loss: Any, hessian: Any, block: Block, terms: QuadraticTerms, point: Point, watched: Ints
    ) -> bool:
        size, tally, lam = self.factor.size, self.tally, point.state[LAM]
        tally[REPEATS] = (tally[REPEATS] + 1) * (lam == tally[LAST_LAM])
        if self.single and tally[REPEATS] > MOST_ROUGH_STEPS:
            return False
        if tally[WASTED] > 3 + size[0] / (24 if self.single else 16):
            self.reset()
        if size[0] == 0:
            tally[BUILT_AT] = lam
            self.curvature.take(point)
        self.secants.finish(point, self.active[: size[0]])
        count, held = self.nominate(terms, point, watched), size[0]
        for start in range(0, count, CROSS_ROWS):
            entrants = self.queue[start : min(start + CROSS_ROWS, count)]
            if size[0] + len(entrants) > len(self.active):
                return False
            self.admit(hessian, block, terms, point, entrants)
        tally[WASTED] += lam == tally[LAST_LAM] and size[0] == held
        tally[LAST_LAM] = lam
        if tally[WASTED] or not self.exact:
            self.secants.begin(point, self.active[: size[0]])
        self.advance(terms, point)
        return True

    def nominate(self, terms: QuadraticTerms, point: Point, watched: Ints) -> int:
        """Queues the columns that belong in the factor, then the worst violators, at most doubling it."""
        lam, queue, urgency, count = point.state[LAM], self.queue, self.urgency, 0
        for j in watched:
            if not self.inside[j] and terms.interior(j, point.coef[j]):
                queue[count], urgency[count], count = j, math.inf, count + 1
        most, bar = count + max(CROSS_ROWS, self.factor.size[0] + count), 0.5
        if (
            lam == self.tally[LAST_LAM]
        ):  # a breach within the active columns' own error may well vanish with it
            bar = max(bar, point.shortfall(terms, self.active[: self.factor.size[0]]))
        for j in watched:
            if self.inside[j] or terms.interior(j, point.coef[j]):
                continue
            breach = terms.breach(j, lam, point.coef[j], point.guess_score[j])
            if breach > bar * point.allowance[j]:
                breach, at = float(np.float32(breach / point.allowance[j])), count  # so that copies tie
                while at and (urgency[at - 1], -queue[at - 1]) < (breach, -j):
                    queue[at], urgency[at], at = queue[at - 1], urgency[at - 1], at - 1
                queue[at], urgency[at], count = j, breach, min(count + 1, most)
        return count

    def admit(self, hessian: Any, block: Block, terms: QuadraticTerms, point: Point, entrants: Ints) -> None:
        """Extends the factor. A column that the active ones span waits, unless it would improve on them.

        Then it gets a tiny pivot, and the step slides along the null direction until another column leaves.
        """
        factor, active, lam = self.factor, self.active, point.state[LAM]
        old, sides = factor.size[0], self.sides[: len(entrants)]
        for a, j in enumerate(entrants):
            active[old + a] = j
        self.curvature.between(hessian, self.rough, entrants, active[: old + len(entrants)], sides)
        share(self.board, forward_some, (factor, sides), len(sides), 2 if old > 200 else CROSS_ROWS)
        dependent, least = (ROUGHLY_DEPENDENT, LEAST_ROUGH_PIVOT) if self.single else (DEPENDENT, LEAST_PIVOT)
        for a, j in enumerate(entrants):
            k, side = factor.size[0], sides[a]
            square, spanned = side[old + a] + self.tally[BUILT_AT] * terms.ridge[j], 0.0
            for i in range(k):
                spanned += side[i] ** 2
            if square - spanned <= dependent * square:
                settled = point.shortfall(terms, active[:k]) * point.allowance[j]
                if terms.breach(j, lam, point.coef[j], point.score[j]) <= max(
                    2 * settled, point.allowance[j]
                ):
                    continue
            for b in range(a + 1, len(entrants)):
                sides[b, k] = sides[b, old + a]
            factor.append(sides, a, max(abs(square - spanned), least * square))
            active[k], self.inside[j] = j, True
        self.secants.welcome(block, active[old : factor.size[0]], self.pull)

    def advance(self, terms: QuadraticTerms, point: Point) -> None:
        """Follows the Newton direction. A coefficient that meets a kink or a bound stays there and leaves."""
        factor, coef, lam = self.factor, point.coef, point.state[LAM]
        pull, low, high, half, direction = self.pull, self.low, self.high, self.sides[0], self.sides[1]
        for i in range(factor.size[0]):
            j = self.active[i]
            slope, low[i], high[i] = terms.piece(j, lam, coef[j], point.guess_score[j])
            pull[i] = point.score[j] - slope
        then = now = 0.0  # most of a stale curvature's error is in its overall size
        for i in range(len(point.curvature)):
            then, now = then + self.curvature.diagonal[i], now + point.curvature[i]
        blocker, half_solved = 0, False
        while blocker >= 0:
            active = self.active[: factor.size[0]]
            if not half_solved:
                for i in range(len(active)):
                    half[i] = pull[i]
                self.secants.before(active, terms.ridge, lam, half)
                factor.forward(self.sides[:1])
                half_solved = self.secants.ring[COUNT] == 0
            for i in range(len(active)):
                direction[i] = half[i] * (then / now)
            factor.backward(direction)
            self.secants.after(active, terms.ridge, lam, direction)
            reach, blocker = 1.0, -1
            for i, j in enumerate(active):
                room = (high[i] if direction[i] > 0 else low[i]) - coef[j]
                if abs(room) < reach * abs(direction[i]):
                    reach, blocker = abs(room / direction[i]), i
            for i in range(len(active)):
                pull[i], half[i] = pull[i] * (1 - reach), half[i] * (1 - reach)
            for i in range(len(active) - 1, -1, -1):
                j, end = active[i], high[i] if direction[i] > 0 else low[i]
                coef[j] = end if i == blocker else min(max(coef[j] + reach * direction[i], low[i]), high[i])
                if coef[j] == end and direction[i] != 0:
                    self.secants.dismiss(j, end)
                    self.release(i)

    def release(self, q: int) -> None:
        self.inside[self.active[q]] = False
        self.factor.delete(q, self.sides[0])
        for i in range(q, self.factor.size[0]):
            self.active[i], self.pull[i] = self.active[i + 1], self.pull[i + 1]
            self.low[i], self.high[i] = self.low[i + 1], self.high[i + 1]


@helper
def forward_some(start: int, stop: int, factor: Factor, sides: Array) -> None:
    factor.forward(sides[start:stop])


def empty_active_set(room: int, single: bool, curvature: Curvature, exact: bool, board: Ints) -> ActiveSet:
    """With room for so many active columns. `cover` readies it for a working set."""
    dtype = np.float32 if single else np.float64
    return ActiveSet(
        factor=Factor(
            aligned_rows(room, room, dtype, np.empty), np.zeros(1, np.int64), np.empty(room, dtype)
        ),
        rough=cast(Block, None),
        board=board,
        secants=no_secants(0, 0),
        single=single,
        exact=exact,
        curvature=curvature,
        tally=np.zeros(4),
        active=np.empty(room, np.int64),
        pull=np.empty(room),
        low=np.empty(room),
        high=np.empty(room),
        sides=aligned_rows(CROSS_ROWS, room, dtype, np.empty),
        inside=np.empty(0, bool),
        queue=np.empty(0, np.int64),
        urgency=np.empty(0),
    )


def moved(old: ActiveSet, room: int, single: bool) -> ActiveSet:
    new = empty_active_set(room, single, old.curvature, old.exact, old.board)
    k = new.factor.size[0] = old.factor.size[0]
    with np.errstate(all="ignore"):  # below the diagonal is whatever the memory held
        new.factor.upper[:k, :k], new.active[:k] = old.factor.upper[:k, :k], old.active[:k]
    return new._replace(tally=old.tally)


def cover(model: ActiveSet, rough: Block, columns: int) -> ActiveSet:
    """The same model, for a working set of up to so many columns."""
    model = model._replace(rough=rough)
    if len(model.inside) >= columns:
        return model
    columns = max(2 * columns, 1024)
    inside = np.zeros(columns, bool)
    inside[model.active[: model.factor.size[0]]] = True
    secants, queue = no_secants(columns, len(model.curvature.diagonal)), np.empty(columns + 1, np.int64)
    return model._replace(secants=secants, inside=inside, queue=queue, urgency=np.empty(columns + 1))
