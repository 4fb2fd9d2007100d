"""loss = (y + theta) * log(exp(eta) + theta) - y * eta"""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.checks import between
from shrinkpath.families.elementary import exponentials, log1p
from shrinkpath.families.log_link import FLATTEST, LogLink, anchors
from shrinkpath.jit import pointer_kernel


@dataclass(frozen=True)
class NegativeBinomial(LogLink):
    """Counts with variance mean + mean ** 2 / theta. `theta` is given, not estimated."""

    name = "negative_binomial"
    theta: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "theta", between(self.theta, "theta", 1e-50, 1e50))

    @property
    def formula(self) -> str:
        return f"(y_i + θ) log(exp η_i + θ) - y_i η_i\nθ = {self.theta:g}"

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        """Half a row's deviance is (y + theta) log(b exp(-a e) + a exp(b e)).

        Here a = y / (y + theta), b = 1 - a and e = eta - log(y). A y of 0 has theta log(1 + mean / theta).
        """
        own, other, weight, centre, total = table[0], table[1], table[2], table[3], 0.0
        for i in range(len(eta)):
            a, b, size, excess = own[i], other[i], weight[i], eta[i] - centre[i]
            rise, rise_growth, rise_gap = exponentials(b * excess)
            fall, fall_growth, fall_gap = exponentials(-a * excess)
            gap = b * fall_gap + a * rise_gap if a > 0 else rise
            inverse, spread = 1 / (1 + gap), size * (a * b if a > 0 else 1.0)
            residual[i] = spread * inverse * (fall_growth - rise_growth if a > 0 else -rise)
            curvature[i] = spread * max((rise * inverse) * (fall * inverse), FLATTEST)
            total += size * log1p(gap)
        return total

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        trials, anchor = y + self.theta, anchors(y, self.theta)
        return np.array([(y > 0) * anchor / trials, self.theta / trials, shares * trials, np.log(anchor)])

    def magnitude(self, y: Floats) -> Floats:
        return y * self.theta / (y + self.theta)

    def steepest(self, y: Floats) -> float:
        return min(super().steepest(y), (float(y.max()) + self.theta) / 4)

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.poisson(random.gamma(self.theta, mean / self.theta)).astype(np.float64)
