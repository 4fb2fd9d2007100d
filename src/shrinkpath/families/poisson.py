"""loss = exp(eta) - y * eta"""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.families.elementary import exponentials
from shrinkpath.families.log_link import FLATTEST, LogLink, anchors
from shrinkpath.jit import pointer_kernel


@dataclass(frozen=True)
class Poisson(LogLink):
    name = "poisson"
    formula = "exp η_i - y_i η_i"

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        y, weight, centre, total = table[0], table[1], table[2], 0.0
        for i in range(len(eta)):
            ratio, growth, gap = exponentials(eta[i] - centre[i])
            positive, size = y[i] > 0, weight[i]
            residual[i] = -size * (growth if positive else ratio)
            curvature[i] = size * max(ratio, FLATTEST)
            total += size * (gap if positive else ratio)
        return total

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        anchor = anchors(y)
        return np.array([y, shares * anchor, np.log(anchor)])

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.poisson(mean).astype(np.float64)
