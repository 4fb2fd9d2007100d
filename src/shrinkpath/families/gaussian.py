"""loss = (y - eta)^2 / 2"""

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.families.base import Family
from shrinkpath.jit import pointer_kernel


class Gaussian(Family):
    name = "gaussian"
    measures = ("mse", "deviance", "mae")
    formula = "(y_i - η_i)^2 / 2"
    quadratic = additive = True
    self_concordance = 0.0
    several_responses = True

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        y, shares, total = table[0], table[1], 0.0
        for i in range(len(eta)):
            error = y[i] - eta[i]
            residual[i], curvature[i] = shares[i] * error, shares[i]
            total += residual[i] * error
        return total / 2

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        """Several responses lie one after another."""
        return np.array([y.T.ravel(), np.resize(shares, y.size)])

    def mean(self, eta: Floats) -> Floats:
        return eta

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.normal(mean)

    def steepest(self, y: Floats) -> float:
        return 1.0

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        rest = y - offset
        return float(rest[0] + shares @ (rest - rest[0]))
