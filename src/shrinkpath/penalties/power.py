"""penalty = sum_j v_j * |b_j|^q

Below q = 1 the slope at 0 is infinite, so 0 is always a local minimum. A solution there is a fixed point of
the exact prox at the loss's steepest curvature: for Gaussian y, no single coefficient can do better.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import EPSILON, Flags, Floats
from shrinkpath.checks import between
from shrinkpath.jit import record
from shrinkpath.penalties.base import Layout, Separable, Terms
from shrinkpath.penalties.elastic_net import net_terms
from shrinkpath.penalties.gate import Fits, Gate
from shrinkpath.penalties.separable import distance, is_interior, side

TINY = 1e-300  # a smaller coefficient is 0


@record
class PowerTerms(NamedTuple):
    """See `Terms`."""

    weight: Floats
    lower: Floats
    upper: Floats
    q: float
    steepest: float

    def slope(self, column: int, lam: float, size: float) -> float:
        return lam * self.weight[column] * self.q * max(size, TINY) ** (self.q - 1)

    def barrier(self, column: int, lam: float, pull: float, curvature: float) -> float:
        """For q < 1, the size of pull in this direction beyond which some coefficient does better than 0."""
        weight, q = lam * self.weight[column], self.q
        limit = self.upper[column] if pull > 0 else -self.lower[column]
        jump = min((2 * weight * (1 - q) / curvature) ** (1 / (2 - q)), limit)
        return curvature * jump / 2 + weight * jump ** (q - 1)

    def value(self, lam: float, coef: Floats) -> float:
        total = 0.0
        for j in range(len(coef)):
            if coef[j] != 0 and self.weight[j] > 0:
                total += self.weight[j] * abs(coef[j]) ** self.q
        return lam * total if lam > 0 else 0.0

    def survey(self, lam: float, coef: Floats, score: Floats) -> None:
        pass

    def breach(self, column: int, lam: float, coef: float, score: float) -> float:
        lower, upper = self.lower[column], self.upper[column]
        if lam * self.weight[column] == 0:
            return distance(coef, score, 0.0, lower, upper)
        if self.q > 1:
            return distance(coef, score, self.slope(column, lam, abs(coef)), lower, upper)
        if coef == 0:
            return max(abs(score) - self.barrier(column, lam, score, self.steepest), 0.0)
        pull = math.copysign(1.0, coef) * score + self.steepest * abs(coef)
        short = self.barrier(column, lam, coef, self.steepest) - pull
        return max(distance(coef, score, self.slope(column, lam, abs(coef)), lower, upper), short)

    def prox(self, column: int, lam: float, coef: float, pull: float, curvature: float) -> float:
        """Newton's method, from above, on curvature * b + slope(b) = |pull|."""
        reach, q, limit = abs(pull), self.q, self.upper[column] if pull > 0 else -self.lower[column]
        size, scale = reach / curvature, lam * self.weight[column] * q
        if scale > 0:
            size = min(size, (reach / scale) ** (1 / (q - 1))) if q > 1 else size
            if size < TINY or (q < 1 and reach <= self.barrier(column, lam, pull, curvature)):
                return 0.0
            for _ in range(100 if curvature * size > EPSILON * reach else 0):
                slope = self.slope(column, lam, size)
                total = curvature * size + slope
                step = math.log(total / reach) * total / (curvature * size + (q - 1) * slope)
                if not step > 1e-15:  # in log b, where the equation is convex
                    break
                size *= math.exp(-step)
        return math.copysign(min(size, limit), pull)

    def piece(self, column: int, lam: float, coef: float, heading: float) -> tuple[float, float, float]:
        lower, upper = self.lower[column], self.upper[column]
        if lam * self.weight[column] == 0:
            return 0.0, lower, upper
        slope, low, high = side(coef, heading, self.slope(column, lam, abs(coef)), lower, upper)
        return (slope, lower, upper) if self.q > 2 else (slope, low, high)

    def bend(self, column: int, lam: float, coef: float) -> float:
        if lam * self.weight[column] == 0:
            return 0.0
        return min(max((self.q - 1) * self.slope(column, lam, abs(coef)) / abs(coef), -1e100), 1e100)

    def interior(self, column: int, coef: float) -> bool:
        return is_interior(coef, self.lower[column], self.upper[column])


class JumpGate:
    """See `Gate`. A level is the most that the loss can fall per unit of penalty, over all jumps from 0."""

    def __init__(self, layout: Layout, q: float) -> None:
        factor, unit, self._lower, self._upper, self._steepest = layout
        self._q, self._reach = q, np.divide(unit**q, factor, out=np.zeros(len(unit)), where=factor > 0)

    def levels(self, fits: Fits, scores: Floats, out: Floats) -> None:
        q, pull = self._q, abs(scores)
        limit = np.where(scores > 0, self._upper, -self._lower)
        jump = np.minimum(pull * (2 * (1 - q) / (2 - q) / self._steepest), limit)
        out[:] = (pull - self._steepest * jump / 2) * jump ** (1 - q) * self._reach

    def doubt(self, fits: Fits, scores: Floats, blur: Floats, norms: Floats, out: Flags) -> None:
        levels = np.empty(len(out))
        for lam, row, norm in zip(fits.lambdas, scores, norms, strict=True):
            for extreme in (row + blur * norm, row - blur * norm):
                self.levels(fits, extreme, levels)
                out |= ~(levels <= lam)


@dataclass(frozen=True)
class Lq(Separable):
    """The sum of |b| ** q, for any q > 0. It selects columns up to q = 1, and is convex from there on."""

    name = "lq"
    q: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "q", between(self.q, "q", 0, math.inf, "()"))

    @property
    def formula(self) -> str:
        return f"λ Σ_j v_j |b_j|^[{self.q:g}]"

    @property
    def threshold(self) -> float:
        return float(self.q <= 1)

    @property
    def convex(self) -> bool:
        return self.q >= 1

    @property
    def degree(self) -> float:
        return self.q

    def terms(self, layout: Layout) -> Terms:
        if self.q in (1, 2):
            return net_terms(layout, 2 - self.q, 2 * (self.q - 1))
        factor, unit, lower, upper, steepest = layout
        return PowerTerms(factor / unit**self.q, lower, upper, self.q, steepest)

    def gate(self, layout: Layout) -> Gate:
        return super().gate(layout) if self.convex else JumpGate(layout, self.q)

    def accuracy(self, lambdas: Floats, steepest: float) -> Floats:
        """Below q = 1, lambda is not in the units of a score, and can be far above the one that enters."""
        if self.convex:
            return super().accuracy(lambdas, steepest)
        return np.minimum(lambdas, steepest * (lambdas / steepest) ** (1 / (2 - self.q)))
