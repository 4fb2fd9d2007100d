"""loss = log(1 + exp(eta)) - y * eta, for y of 0 or 1"""

import math
from typing import Any

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.checks import labels, listing
from shrinkpath.errors import InputError
from shrinkpath.families.base import Classes, Family
from shrinkpath.families.elementary import exp_negative, log1p_unit
from shrinkpath.jit import pointer_kernel

CLIP = math.log(1e5 - 1)  # the logit of 1 - 1e-5


class Binomial(Family):
    name = "binomial"
    measures = ("auc", "deviance", "error", "mse", "mae")
    formula = "log(1 + exp η_i) - y_i η_i\ny_i is 1 in the modelled class, and 0 in the other"
    self_concordance = 1.0
    outcomes = 2

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        y, shares, total = table[0], table[1], 0.0
        for i in range(len(eta)):
            sign = 2 * y[i] - 1
            margin = sign * eta[i]
            odds = exp_negative(abs(margin))
            likelier = 1 / (1 + odds)
            miss = odds * likelier if margin > 0 else likelier
            residual[i] = shares[i] * sign * miss
            curvature[i] = shares[i] * max(odds * likelier**2, 1e-30)
            total += shares[i] * (log1p_unit(odds) + max(-margin, 0.0))
        return total

    def mean(self, eta: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -eta))

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.binomial(1, mean).astype(np.float64)

    def steepest(self, y: Floats) -> float:
        return 0.25

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        return math.log(shares @ y) - math.log(shares @ (1 - y)) - float(shares @ offset)

    def find_classes(self, y: Array, positive: Any) -> Classes:
        found = np.unique(labels(y, "y"))
        names = found.tolist()
        if len(names) != 2:
            raise InputError(
                f"y must hold two classes for the binomial family, and holds {len(names)}: {listing(names)}."
            )
        if positive is not None and not (np.isscalar(positive) and positive in names):
            raise InputError(f"positive is {positive!r}, which is not in y. Choose from {listing(names)}.")
        return Classes(found, 1 if positive is None else names.index(positive))

    def encode(self, y: Array, classes: Classes | None) -> Floats:
        assert classes is not None
        return classes.indicators(y)[:, classes.positive].copy()

    def require_fit(self, y: Floats, classes: Classes | None, whole: bool) -> None:
        assert classes is not None
        if y.min() == y.max():
            raise InputError(f"y has no row of class {classes.name(1 - int(y[0]))} with a positive weight.")

    def strata(self, y: Floats) -> Ints:
        return y.astype(np.int64)

    def deviance(self, y: Floats, shares: Floats, etas: Floats) -> Floats:
        """Probabilities are kept 1e-5 from 0 and 1, so that one confident miss cannot decide a curve."""
        return super().deviance(y, shares, etas.clip(-CLIP, CLIP))
