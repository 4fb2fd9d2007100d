"""loss = r^2 / 2 where |r| <= delta, and delta * (|r| - delta / 2) beyond, for r = y - eta"""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.checks import LARGEST, between
from shrinkpath.families.base import SMALLEST, Family
from shrinkpath.jit import pointer_kernel

# Beyond delta the loss is straight. There the curvature is this share of the one that majorizes it,
# or all of it while no row is within delta.
BEND = 0.02


@dataclass(frozen=True)
class Huber(Family):
    """Squared error that turns linear beyond `delta`, in the units of y, so that outliers pull less."""

    name = "huber"
    additive = True
    delta: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", between(self.delta, "delta", SMALLEST, LARGEST))

    @property
    def formula(self) -> str:
        return f"h(y_i - η_i)\nh(r) = r^2 / 2 up to |r| = δ, then δ (|r| - δ / 2), with δ = {self.delta:g}"

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        y, shares, delta, inside, total = table[0], table[1], table[2, 0], 0, 0.0
        for i in range(len(eta)):
            inside += abs(y[i] - eta[i]) <= delta
        bend = BEND if inside else 1.0
        for i in range(len(eta)):
            error, share = y[i] - eta[i], shares[i]
            pull = min(max(error, -delta), delta)
            residual[i] = share * pull
            curvature[i] = share * (1.0 if pull == error else bend * pull / error)
            total += share * pull * (error - pull / 2)
        return total

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        return np.array([y, shares, np.full(len(y), self.delta)])

    def mean(self, eta: Floats) -> Floats:
        return eta

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return mean + random.standard_t(3, len(mean))

    def magnitude(self, y: Floats) -> Floats:
        return np.minimum(abs(y), self.delta)

    def dual_metric(self, shares: Floats, residual: Floats, curvature: Floats) -> tuple[Floats, float]:
        """A residual moves as under squared error, but only within the room that delta leaves it."""
        return np.maximum(shares - abs(residual) / self.delta, 0), 1 / self.delta

    def true_curvature(self, shares: Floats, curvature: Floats) -> Floats:
        return curvature * (curvature == shares)

    def steepest(self, y: Floats) -> float:
        return 1.0

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        return float(np.quantile(y - offset, 0.5, weights=shares, method="inverted_cdf"))
