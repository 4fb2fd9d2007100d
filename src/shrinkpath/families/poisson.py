"""loss = exp(eta) - y * eta"""

import math

import numpy as np

from shrinkpath.arrays import Array, Floats
from shrinkpath.checks import refuse_first
from shrinkpath.errors import InputError
from shrinkpath.families.base import Classes, Family
from shrinkpath.jit import pointer_kernel


class Poisson(Family):
    name = "poisson"
    self_concordance = 1.0

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        y, shares, log_y, total = table[0], table[1], table[2], 0.0
        for i in range(len(eta)):
            excess = eta[i] - log_y[i]
            if y[i] > 0 and abs(excess) < 1:  # near a perfect fit, the plain formula is all cancellation
                growth = math.expm1(excess)
                mean, value = y[i] + y[i] * growth, y[i] * (growth - excess)
            else:
                mean = math.exp(eta[i])
                value = mean - y[i] * (1 + excess)
            residual[i], curvature[i] = shares[i] * (y[i] - mean), shares[i] * max(mean, 1e-100)
            total += shares[i] * value
        return total

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.poisson(mean).astype(np.float64)

    def simulated_effect(self, causal: int) -> float:
        return causal**-0.5

    def steepest(self, y: Floats) -> float:
        return 2 * float(y.max()) or 1.0

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        largest = offset.max()
        # A fold's counts may all be 0. It then predicts next to nothing.
        return math.log(shares @ y or 1e-20) - math.log(shares @ np.exp(offset - largest)) - float(largest)

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        return np.array([y, shares, np.log(np.where(y > 0, y, 1))])

    def encode(self, y: Array, classes: Classes | None) -> Floats:
        counts = super().encode(y, classes)
        refuse_first(counts < 0, "y is negative at row {}. The poisson family models counts and rates.")
        return counts

    def require_fit(self, y: Floats, classes: Classes | None, whole: bool) -> None:
        if whole and not y.any():
            raise InputError(
                "y is 0 in every row of positive weight, so the poisson family has no finite fit."
            )
