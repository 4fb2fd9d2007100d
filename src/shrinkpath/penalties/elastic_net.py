"""penalty = sum_j v_j * (r * |b_j| + (1 - r) * b_j^2 / 2), where r is the `l1_ratio`"""

from dataclasses import dataclass, field
from typing import NamedTuple

from shrinkpath.arrays import Floats
from shrinkpath.checks import between
from shrinkpath.jit import record
from shrinkpath.penalties.base import Layout, Separable, with_ridge
from shrinkpath.penalties.separable import distance, is_interior, side


@record
class NetTerms(NamedTuple):
    """See `QuadraticTerms`."""

    lasso: Floats
    ridge: Floats
    lower: Floats
    upper: Floats

    def value(self, lam: float, coef: Floats) -> float:
        total = 0.0
        for j in range(len(coef)):
            total += abs(coef[j]) * (self.lasso[j] + self.ridge[j] * abs(coef[j]) / 2)
        return lam * total

    def survey(self, lam: float, coef: Floats, score: Floats) -> None:
        pass

    def breach(self, column: int, lam: float, coef: float, score: float) -> float:
        slope = lam * (self.lasso[column] + self.ridge[column] * abs(coef))
        return distance(coef, score, slope, self.lower[column], self.upper[column])

    def prox(self, column: int, lam: float, coef: float, pull: float, curvature: float) -> float:
        kink = lam * self.lasso[column]
        shrunk = max(pull - kink, 0.0) + min(pull + kink, 0.0)
        free = shrunk / (curvature + lam * self.ridge[column])
        return min(max(free, self.lower[column]), self.upper[column])

    def piece(self, column: int, lam: float, coef: float, heading: float) -> tuple[float, float, float]:
        kink, bend, lower, upper = (
            lam * self.lasso[column],
            lam * self.ridge[column],
            self.lower[column],
            self.upper[column],
        )
        return (
            side(coef, heading, kink + bend * abs(coef), lower, upper)
            if kink
            else (bend * coef, lower, upper)
        )

    def bend(self, column: int, lam: float, coef: float) -> float:
        return lam * self.ridge[column]

    def interior(self, column: int, coef: float) -> bool:
        return is_interior(coef, self.lower[column], self.upper[column])


def net_terms(layout: Layout, lasso: float, ridge: float) -> NetTerms:
    weight = layout.factor / layout.unit
    return NetTerms(lasso * weight, ridge * weight / layout.unit, layout.lower, layout.upper)


@dataclass(frozen=True)
class ElasticNet(Separable):
    """A blend of the lasso (`l1_ratio` 1) and ridge (0) that keeps correlated columns together."""

    name = "elastic-net"
    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "l1_ratio", between(self.l1_ratio, "l1_ratio", 0, 1))

    @property
    def formula(self) -> str:
        return with_ridge(self.l1_ratio, "Σ_j v_j |b_j|")

    @property
    def threshold(self) -> float:
        return self.l1_ratio

    def terms(self, layout: Layout) -> NetTerms:
        return net_terms(layout, self.l1_ratio, 1 - self.l1_ratio)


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
