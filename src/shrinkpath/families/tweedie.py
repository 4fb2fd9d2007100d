"""loss = exp((2 - power) * eta) / (2 - power) + y * exp((1 - power) * eta) / (power - 1)"""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.checks import between
from shrinkpath.families.elementary import exponentials
from shrinkpath.families.log_link import FLATTEST, LogLink, anchors
from shrinkpath.jit import pointer_kernel


@dataclass(frozen=True)
class Tweedie(LogLink):
    """Amounts that may be exactly 0, with variance proportional to mean ** power.

    `power` runs from 1 (Poisson) to 2 (gamma). Beyond that the loss is not convex.
    """

    name = "tweedie"
    dispersed = True
    power: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "power", between(self.power, "power", 1, 2))

    @property
    def formula(self) -> str:
        up, down = 2 - self.power, self.power - 1
        rise = f"exp({up:g} η_i) / {up:g}" if up else "η_i"
        return f"{rise} + y_i exp(-{down:g} η_i) / {down:g}" if down else f"{rise} - y_i η_i"

    @property
    def variance_power(self) -> float:
        return self.power

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        y, weight, centre, total = table[0], table[1], table[2], 0.0
        up, down = 2 - table[3, 0], table[3, 0] - 1
        per_up, per_down = 1 / up if up else 0.0, 1 / down if down else 0.0  # each term's limit is 0
        for i in range(len(eta)):
            excess, positive, size = eta[i] - centre[i], y[i] > 0, weight[i]
            rise, rise_growth, rise_gap = exponentials(up * excess)
            fall, fall_growth, fall_gap = exponentials(-down * excess)
            residual[i] = size * (fall_growth - rise_growth if positive else -rise)
            curvature[i] = size * max(up * rise + (down * fall if positive else 0.0), FLATTEST)
            total += size * (per_up * rise_gap + per_down * fall_gap if positive else per_up * rise)
        return total

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        anchor = anchors(y)
        return np.array([y, shares * self.magnitude(anchor), np.log(anchor), np.full(len(y), self.power)])

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        """A Poisson number of gamma amounts, with a dispersion of 1."""
        up, down = 2 - self.power, self.power - 1
        if not up:
            return random.exponential(mean)
        count = random.poisson(mean**up / up)
        return random.gamma(count * up / down, down * mean**down) if down else count.astype(np.float64)
