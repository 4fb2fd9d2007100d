"""What the families with mean exp(eta) share.

Their losses are written in eta - log(y), where a nearly perfect fit suffers no cancellation.
"""

import math

import numpy as np

from shrinkpath.arrays import Array, Floats
from shrinkpath.checks import refuse_first
from shrinkpath.errors import InputError
from shrinkpath.families.base import Family
from shrinkpath.families.classes import Classes

FLATTEST = 1e-100  # keeps a curvature positive
LEAST = 1e-200  # a smaller positive y is raised to this, so that mean / y stays finite


class LogLink(Family):
    self_concordance = 1.0

    @property
    def variance_power(self) -> float:
        """The variance grows as this power of the mean, at least for small means."""
        return 1.0

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def simulated_effect(self, causal: int) -> float:
        return causal**-0.5

    def magnitude(self, y: Floats) -> Floats:
        return y ** (2 - self.variance_power)

    def steepest(self, y: Floats) -> float:
        return 2 * float(y.max() * y.mean() ** (1 - self.variance_power)) if y.any() else 1.0

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        power = self.variance_power
        # A fold's y may be 0 throughout. It then predicts next to nothing.
        observed = shares * (y if y.any() else 1e-20)
        return _log_sum(observed, (1 - power) * offset) - _log_sum(shares, (2 - power) * offset)

    def encode(self, y: Array, classes: Classes | None) -> Floats:
        values = super().encode(y, classes)
        if self.variance_power == 2:
            refuse_first(
                values <= 0,
                f"y is not positive at row {{}}, as the {self} family needs. sh.Tweedie(1.5) allows zeros.",
            )
        refuse_first(values < 0, f"y is negative at row {{}}. The {self} family models counts and amounts.")
        return values

    def require_fit(self, y: Floats, classes: Classes | None, whole: bool) -> None:
        if whole and not y.any():
            raise InputError(
                f"y is 0 in every row of positive weight, so the {self} family has no finite fit."
            )


def anchors(y: Floats, for_zero: float = 1.0) -> Floats:
    """What each row's mean is measured against."""
    return np.where(y > 0, np.maximum(y, LEAST), for_zero)


def _log_sum(weights: Floats, exponents: Floats) -> float:
    weights, exponents = weights[weights > 0], exponents[weights > 0]
    return math.log(weights @ np.exp(exponents - exponents.max())) + float(exponents.max())
