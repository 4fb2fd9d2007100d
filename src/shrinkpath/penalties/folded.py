"""MCP and SCAD: penalties that start as the lasso and level off, so that large effects are not shrunk.

With t = lam * v_j, the slope at |b| is max(t - |b| / gamma, 0) for MCP. For SCAD it is t up to |b| = t,
and max(gamma * t - |b|, 0) / (gamma - 1) beyond.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from shrinkpath.arrays import Floats
from shrinkpath.checks import between
from shrinkpath.jit import record
from shrinkpath.penalties.base import Layout, Separable
from shrinkpath.penalties.separable import distance, is_interior, side


@record
class FoldedTerms(NamedTuple):
    """See `Terms`. The slope is lam * lasso up to lam * plateau, then falls by `concavity` until it is 0."""

    lasso: Floats
    plateau: Floats
    concavity: Floats
    lower: Floats
    upper: Floats

    def corners(self, column: int, lam: float) -> tuple[float, float]:
        start = lam * self.plateau[column]
        return start, start + lam * self.lasso[column] / self.concavity[column]

    def height(self, column: int, lam: float, size: float) -> float:
        start, end = self.corners(column, lam)
        size = min(size, end)
        return lam * self.lasso[column] * size - self.concavity[column] * max(size - start, 0.0) ** 2 / 2

    def slope(self, column: int, lam: float, size: float) -> float:
        lost = self.concavity[column] * max(size - lam * self.plateau[column], 0.0)
        return max(lam * self.lasso[column] - lost, 0.0)

    def value(self, lam: float, coef: Floats) -> float:
        total = 0.0
        for j in range(len(coef)):
            total += self.height(j, lam, abs(coef[j]))
        return total

    def survey(self, lam: float, coef: Floats, score: Floats) -> None:
        pass

    def breach(self, column: int, lam: float, coef: float, score: float) -> float:
        return distance(
            coef, score, self.slope(column, lam, abs(coef)), self.lower[column], self.upper[column]
        )

    def prox(self, column: int, lam: float, coef: float, pull: float, curvature: float) -> float:
        reach, limit = abs(pull), self.upper[column] if pull > 0 else -self.lower[column]
        (start, end), kink = self.corners(column, lam), lam * self.lasso[column]
        best, unshrunk = min(max((reach - kink) / curvature, 0.0), start), max(reach / curvature, end)
        if curvature > self.concavity[column]:
            beyond = max(reach - kink - curvature * start, 0.0) / (curvature - self.concavity[column])
            best = min(best + beyond if best + beyond < end else unshrunk, limit)
        else:  # the middle piece is concave, so one slides off it to one side or the other
            size = abs(coef) if coef * pull > 0 else 0.0
            rising = curvature * size + self.slope(column, lam, size) < reach
            if size <= start:
                outward = reach - kink > curvature * start
            else:
                outward = rising if size < end else unshrunk > end
            best = min(unshrunk if outward else best, limit)
        return math.copysign(best, pull)

    def piece(self, column: int, lam: float, coef: float, heading: float) -> tuple[float, float, float]:
        if lam * self.lasso[column] == 0:
            return 0.0, self.lower[column], self.upper[column]
        return side(coef, heading, self.slope(column, lam, abs(coef)), self.lower[column], self.upper[column])

    def bend(self, column: int, lam: float, coef: float) -> float:
        start, end = self.corners(column, lam)
        return -self.concavity[column] if start < abs(coef) < end else 0.0

    def interior(self, column: int, coef: float) -> bool:
        return is_interior(coef, self.lower[column], self.upper[column])


@dataclass(frozen=True)
class Folded(Separable):
    has_budget = False
    plateau: ClassVar[int]  # as a multiple of the threshold
    gamma: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", between(self.gamma, "gamma", 1 + self.plateau, math.inf, "()"))

    @property
    def formula(self) -> str:
        gamma = f"{self.gamma:g}"
        slope = f"min(t, ({gamma} t - u) / {self.gamma - 1:g})" if self.plateau else f"t - u / {gamma}"
        return f"Σ_j P(|b_j|, λ v_j)\nP(u, t) rises from 0 at u = 0, with the slope max(0, {slope})"

    @property
    def threshold(self) -> float:
        return 1

    @property
    def convex(self) -> bool:
        return False

    def terms(self, layout: Layout) -> FoldedTerms:
        factor, unit, lower, upper, _ = layout
        concavity = 1 / ((self.gamma - self.plateau) * unit**2)
        return FoldedTerms(factor / unit, self.plateau * factor * unit, concavity, lower, upper)


@dataclass(frozen=True)
class MCP(Folded):
    """The minimax concave penalty, which leaves a coefficient beyond gamma * lam unshrunk. gamma > 1."""

    name = "mcp"
    plateau = 0
    gamma: float = 3.0


@dataclass(frozen=True)
class SCAD(Folded):
    """Smoothly clipped absolute deviation: the lasso up to lam, and level beyond gamma * lam. gamma > 2."""

    name = "scad"
    plateau = 1
    gamma: float = 3.7
