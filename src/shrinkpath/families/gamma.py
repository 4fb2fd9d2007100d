"""loss = y * exp(-eta) + eta"""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.families.elementary import exponentials
from shrinkpath.families.log_link import FLATTEST, LogLink
from shrinkpath.jit import pointer_kernel

SHAPE = 2.0  # of simulated responses


@dataclass(frozen=True)
class Gamma(LogLink):
    name = "gamma"
    dispersed = True
    formula = "y_i exp(-η_i) + η_i"

    @property
    def variance_power(self) -> float:
        return 2.0

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        log_y, shares, total = table[0], table[1], 0.0
        for i in range(len(eta)):
            ratio, growth, gap = exponentials(log_y[i] - eta[i])
            share = shares[i]
            residual[i], curvature[i] = share * growth, share * max(ratio, FLATTEST)
            total += share * gap
        return total

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        return np.array([np.log(y), shares])

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.gamma(SHAPE, mean / SHAPE)
