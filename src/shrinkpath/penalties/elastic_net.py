"""penalty = sum_j v_j * (r * |b_j| + (1 - r) * b_j^2 / 2), where r is the `l1_ratio`"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Flags, Floats
from shrinkpath.checks import between
from shrinkpath.jit import record
from shrinkpath.penalties.base import Penalty


@record
class NetTerms(NamedTuple):
    """See `Terms`."""

    lasso: Floats
    ridge: Floats
    lower: Floats
    upper: Floats

    def value(self, coef: Floats) -> float:
        total = 0.0
        for j in range(len(coef)):
            total += abs(coef[j]) * (self.lasso[j] + self.ridge[j] * abs(coef[j]) / 2)
        return total

    def breach(self, column: int, lam: float, coef: float, score: float) -> float:
        kink, pull = lam * self.lasso[column], score - lam * self.ridge[column] * coef
        up = pull - (kink if coef >= 0 else -kink) if coef < self.upper[column] else 0.0
        down = (kink if coef > 0 else -kink) - pull if coef > self.lower[column] else 0.0
        return max(up, down, 0.0)

    def prox(self, column: int, lam: float, pull: float, curvature: float) -> float:
        kink = lam * self.lasso[column]
        shrunk = max(pull - kink, 0.0) + min(pull + kink, 0.0)
        free = shrunk / (curvature + lam * self.ridge[column])
        return min(max(free, self.lower[column]), self.upper[column])

    def piece(self, column: int, lam: float, coef: float, heading: float) -> tuple[float, float, float]:
        kink, slope = lam * self.lasso[column], lam * self.ridge[column] * coef
        if kink == 0:
            return slope, self.lower[column], self.upper[column]
        if coef > 0 or (coef == 0 and heading > 0):
            return slope + kink, 0.0, self.upper[column]
        return slope - kink, self.lower[column], 0.0

    def interior(self, column: int, coef: float) -> bool:
        return coef != 0 and self.lower[column] < coef < self.upper[column]


@record
class NetGate(NamedTuple):
    """See `Gate`. A positive score is at level score * rise, a negative one at -score * fall."""

    rise: Floats
    fall: Floats

    def levels(self, scores: Floats, out: Floats) -> None:
        for j in range(len(scores)):
            out[j] = max(scores[j] * self.rise[j], -scores[j] * self.fall[j])

    def doubt(self, lambdas: Floats, scores: Floats, blur: Floats, norms: Floats, out: Flags) -> None:
        rise, fall = self
        for t in range(len(lambdas)):
            lam, row, norm = lambdas[t], scores[t], norms[t]
            for j in range(len(row)):
                high, low = row[j] + blur[j] * norm, row[j] - blur[j] * norm
                out[j] |= not ((high * rise[j] <= lam) & (-low * fall[j] <= lam))


@dataclass(frozen=True)
class ElasticNet(Penalty):
    """A blend of the lasso (`l1_ratio` 1) and ridge (0) that keeps correlated columns together."""

    name = "elastic-net"
    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "l1_ratio", between(self.l1_ratio, "l1_ratio", 0, 1))

    @property
    def threshold(self) -> float:
        return self.l1_ratio

    def terms(self, factor: Floats, unit: Floats, lower: Floats, upper: Floats) -> NetTerms:
        return NetTerms(self.l1_ratio * factor / unit, (1 - self.l1_ratio) * factor / unit**2, lower, upper)

    def gate(self, factor: Floats, unit: Floats, lower: Floats, upper: Floats) -> NetGate:
        reach = np.divide(unit, factor * (self.l1_ratio or 1), out=np.zeros(len(unit)), where=factor > 0)
        rise, fall = (reach if bound.all() else reach * (bound != 0) for bound in (upper, lower))
        return NetGate(rise, fall)


@dataclass(frozen=True)
class Lasso(ElasticNet):
    """The sum of absolute values, which sets most coefficients to exactly zero."""

    name = "lasso"
    l1_ratio: float = field(default=1.0, init=False, repr=False)


@dataclass(frozen=True)
class Ridge(ElasticNet):
    """Half the sum of squares, which shrinks every coefficient and selects none."""

    name = "ridge"
    l1_ratio: float = field(default=0.0, init=False, repr=False)
