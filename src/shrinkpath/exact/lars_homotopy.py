"""Follows the least angle path from knot to knot, on a working set of columns.

Between knots every active coefficient, and every idle column's score, moves in a straight line to its `goal`:
its value at lambda 0, where the active columns fit y by least squares. A column switches sides where the line
would take it out of bounds: an idle score past its threshold or, for the lasso, a coefficient past zero.

At a tie, columns switch one at a time, the lowest first, until none is due. That is Murty's rule, which
cannot cycle. A column that the active ones span has a goal of 0, so it is never due.
"""

from typing import NamedTuple

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import helper, kernel
from shrinkpath.solver.cholesky import Factor

SAFE_PIVOT = 1e-4  # a larger share of a column's square outside the active ones' span is never rounding
NEGLIGIBLE = 1e-6  # the share of its threshold by which a column may be left to overshoot
MOST_TRIES = 64  # entries of one column at one knot: rounding can make even Murty's rule cycle


class Homotopy(NamedTuple):
    factor: Factor
    lasso: bool
    rank: int
    noise: float  # how far the rounding of y moves a score
    resolution: float  # a threshold, score or coefficient under this is 0 at the end of the path
    # One entry for each row.
    y: Floats
    shares: Floats
    vector: Floats
    # One entry for each place in the block.
    column: Ints
    threshold: Floats  # per unit of lambda
    sign: Floats  # of an active column's score; 0 for an idle one
    value: Floats
    goal: Floats
    tries: Ints
    # One entry for each column: the active ones in the factor's order, then the idle ones.
    order: Ints
    sides: Floats  # scratch, and then sign * threshold after `Factor.forward`


class Knots(NamedTuple):
    """A row per knot. `sign` is that of the segment below it, and `errors` are y less the fit."""

    lambdas: Floats
    coef: Floats
    sign: Floats
    errors: Floats


@kernel
def follow(h: Homotopy, block: Block, knots: Knots) -> int:
    """Goes on from the first row of `knots` until they are full or lambda is 0. Returns their number."""
    resume(h, block, knots)
    lam, count, noise = knots.lambdas[0], 0, 0.0
    while True:
        stale = count == 0
        while lam > 0:
            if stale:
                noise = aim(h, block, lam)
            at, done, left = next_switch(h, lam, noise)
            if done > 0:
                break
            switch(h, block, at, lam)
            stale = True
        note(h, block, knots, count, lam)
        count += 1
        if lam == 0 or count == len(knots.lambdas):
            return count
        advance(h, lam, done, noise)
        lam *= min(left, 1 - EPSILON)
        if lam == 0:
            polish(h, block, noise)


@helper
def resume(h: Homotopy, block: Block, knots: Knots) -> None:
    """Undoes the switches since the first knot, and takes the idle scores from its true residual."""
    factor, order, sign, scratch = h.factor, h.order, knots.sign[0], h.sides[0]
    for at in range(factor.size[0] - 1, -1, -1):
        if sign[order[at]] == 0:
            release(h, at)
    for at in range(factor.size[0], len(order)):
        if sign[order[at]] != 0:
            admit(h, block, at, sign[order[at]])
    active, idle = order[: factor.size[0]], order[factor.size[0] :]
    for at, j in enumerate(active):
        h.sign[j], h.value[j], h.sides[1, at] = sign[j], knots.coef[0, j], sign[j] * h.threshold[j]
    factor.forward(h.sides[1:])
    subtract_fit(h, block, h.vector)
    correlate(h, block, idle)
    for at, j in enumerate(idle):
        h.value[j] = scratch[at]


@helper
def aim(h: Homotopy, block: Block, lam: float) -> float:
    """Sets the goals. Returns how far rounding can move a score on the way to them."""
    k, scratch, bulk = h.factor.size[0], h.sides[0], 0.0
    active, idle = h.order[:k], h.order[k:]
    for at in range(k):
        scratch[at] = lam * h.sides[1, at]
    h.factor.backward(scratch)
    for at, j in enumerate(active):
        h.goal[j] = h.value[j] + scratch[at]
        bulk += abs(h.value[j]) + abs(scratch[at])
    block.combine(active, scratch, h.vector)
    correlate(h, block, idle)
    for at, j in enumerate(idle):
        h.goal[j] = h.value[j] - scratch[at]
    return h.noise + 4 * EPSILON * bulk


@helper
def next_switch(h: Homotopy, lam: float, noise: float) -> tuple[int, float, float]:
    """Where in `order` the next column to switch is, and the shares of lambda before and after that."""
    k, first, done, left = h.factor.size[0], -1, 1.0, 0.0
    for at in range(0 if h.lasso else k, len(h.order) if k < h.rank else k):
        j = h.order[at]
        if at < k:
            slack, excess = h.sign[j] * h.value[j], -h.sign[j] * h.goal[j]
        else:
            slack = lam * h.threshold[j] - (h.value[j] if h.goal[j] > 0 else -h.value[j])
            excess = abs(h.goal[j]) if h.tries[j] < MOST_TRIES else 0.0
        if excess <= negligible(h, j, lam, noise):
            continue
        if excess <= 3 * h.resolution and lam * h.threshold[j] * excess <= h.resolution * (slack + excess):
            continue  # its knot could not be told from the last
        if slack <= noise:
            if done > 0 or h.column[j] < h.column[h.order[first]]:
                first, done, left = at, 0.0, 1.0
        elif slack * left < excess * done:
            first, done, left = at, slack / (slack + excess), excess / (slack + excess)
    return first, done, left


@helper
def negligible(h: Homotopy, j: int, lam: float, noise: float) -> float:
    """The largest goal that counts as 0."""
    return noise + min(h.resolution, NEGLIGIBLE * lam * h.threshold[j])


@helper
def switch(h: Homotopy, block: Block, at: int, lam: float) -> None:
    j = h.order[at]
    if h.sign[j] != 0:
        h.value[j] = h.sign[j] * lam * h.threshold[j]
        release(h, at)
    elif admit(h, block, at, 1.0 if h.goal[j] > 0 else -1.0):
        h.value[j], h.tries[j] = 0.0, h.tries[j] + 1
    else:
        h.tries[j] = MOST_TRIES


@helper
def admit(h: Homotopy, block: Block, at: int, sign: float) -> bool:
    """Extends the factor, unless the active columns span this one."""
    k, j, side, pivot = h.factor.size[0], h.order[at], h.sides[0], 1.0
    block.expand(j, h.vector)
    correlate(h, block, h.order[:k])
    h.factor.forward(h.sides[:1])
    for i in range(k):
        pivot -= side[i] ** 2
    if pivot < SAFE_PIVOT and pivot < 100 * pivot_rounding(h):
        return False
    h.order[at], h.order[k] = h.order[k], j
    h.sign[j], h.sides[1, k] = sign, sign * h.threshold[j]
    h.factor.append(h.sides, 0, pivot)
    return True


@helper
def pivot_rounding(h: Homotopy) -> float:
    """It grows with the weights of the active columns' combination that is closest to the new one."""
    weights, squares = h.vector, 1.0
    for i in range(h.factor.size[0]):
        weights[i] = h.sides[0, i]
    h.factor.backward(weights)
    for i in range(h.factor.size[0]):
        squares += weights[i] ** 2
    return EPSILON * squares


@helper
def release(h: Homotopy, at: int) -> None:
    j = h.order[at]
    h.factor.delete(at, h.sides[1])
    for i in range(at, h.factor.size[0]):
        h.order[i] = h.order[i + 1]
    h.order[h.factor.size[0]], h.sign[j] = j, 0.0


@helper
def advance(h: Homotopy, lam: float, done: float, noise: float) -> None:
    """A coefficient that has no reason to leave 0, or that comes within rounding of it, is exactly 0."""
    for j in h.order:
        value, sign = h.value[j] + done * (h.goal[j] - h.value[j]), h.sign[j]
        resting = h.value[j] == 0 and abs(h.goal[j]) <= negligible(h, j, lam, noise)
        vanishes = sign != 0 and (resting or (sign * value if h.lasso else abs(value)) <= noise)
        h.value[j], h.tries[j] = 0.0 if vanishes else value, 0


@helper
def polish(h: Homotopy, block: Block, noise: float) -> None:
    """One Newton step from the true residual wins back the digits that squaring X lost."""
    active, step = h.order[: h.factor.size[0]], h.sides[0]
    subtract_fit(h, block, h.vector)
    correlate(h, block, active)
    h.factor.forward(h.sides[:1])
    h.factor.backward(step)
    for at, j in enumerate(active):
        value = h.value[j] + step[at]
        h.value[j] = value if abs(value) > h.resolution + noise else 0.0


@helper
def note(h: Homotopy, block: Block, knots: Knots, row: int, lam: float) -> None:
    knots.lambdas[row] = lam
    for j in h.order:
        knots.sign[row, j], knots.coef[row, j] = h.sign[j], h.value[j] if h.sign[j] != 0 else 0.0
    subtract_fit(h, block, knots.errors[row])


@helper
def subtract_fit(h: Homotopy, block: Block, out: Floats) -> None:
    active, scratch = h.order[: h.factor.size[0]], h.sides[0]
    for at, j in enumerate(active):
        scratch[at] = h.value[j]
    block.combine(active, scratch, out)
    for i in range(len(out)):
        out[i] = h.y[i] - out[i]


@helper
def correlate(h: Homotopy, block: Block, places: Ints) -> None:
    """Writes these columns' weighted products with `vector`, which is used up, to the first side."""
    for i in range(len(h.vector)):
        h.vector[i] *= h.shares[i]
    block.correlate(places, h.vector, h.sides[0])
