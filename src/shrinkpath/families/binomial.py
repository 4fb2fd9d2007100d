"""loss = log(1 + exp(eta)) - y * eta, for y of 0 or 1, or the share of a row's trials that succeeded"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.families.base import Family
from shrinkpath.families.classes import Classes, two_classes
from shrinkpath.families.elementary import exp_negative, exponentials, log1p_unit
from shrinkpath.jit import pointer_kernel

LOG_ODDS = 2  # the row of the table with those of y, if any y lies between 0 and 1


class Binomial(Family):
    name = "binomial"
    measures = ("auc", "deviance", "error", "mse", "mae")
    formula = (
        "log(1 + exp η_i) - y_i η_i\n"
        "y_i is 1 in the modelled class, and 0 in the other, or the share of successes in w_i trials"
    )
    self_concordance = 1.0
    outcomes = 2
    counts_trials = True

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        y, shares, total = table[0], table[1], 0.0
        for i in range(len(eta)):
            odds = exp_negative(abs(eta[i]))
            likelier = 1 / (1 + odds)
            missed = 1 - y[i] if eta[i] > 0 else y[i]  # the share of the less likely outcome
            surplus = missed - odds * likelier
            residual[i] = shares[i] * (-surplus if eta[i] > 0 else surplus)
            curvature[i] = shares[i] * max(odds * likelier**2, 1e-30)
            alike = y[i] == 0 or y[i] == 1
            total += shares[i] * (log1p_unit(odds) + (abs(eta[i]) if missed else 0.0)) if alike else 0.0
        # Rows with both outcomes, in a form that suffers no cancellation near a perfect fit.
        for i in range(len(eta) if len(table) > LOG_ODDS else 0):
            if 0 < y[i] < 1:
                error, rest = eta[i] - table[LOG_ODDS, i], 1 - y[i]
                excess = rest * exponentials(-y[i] * error)[2] + y[i] * exponentials(rest * error)[2]
                total += shares[i] * math.log1p(excess)
        return total

    def mean(self, eta: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -eta))

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.binomial(1, mean).astype(np.float64)

    def steepest(self, y: Floats) -> float:
        return 0.25

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        return math.log(shares @ y) - math.log(shares @ (1 - y)) - float(shares @ offset)

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        if not (mixed := (y > 0) & (y < 1)).any():
            return np.array([y, shares])
        rate = np.where(mixed, y, 0.5)
        return np.array([y, shares, np.log(rate) - np.log1p(-rate)])

    def find_classes(self, y: Array, positive: Any, order: Sequence[Any] = ()) -> Classes:
        return two_classes(y, positive, order)

    def encode(self, y: Array, classes: Classes | None) -> Floats:
        assert classes is not None
        return classes.indicators(y)[:, classes.positive].copy()

    def require_fit(self, y: Floats, classes: Classes | None, whole: bool) -> None:
        assert classes is not None
        if y.max() == 0 or y.min() == 1:
            raise InputError(f"y has no row of class {classes.name(1 - int(y[0]))} with a positive weight.")

    def strata(self, y: Floats) -> Ints:
        return np.where((y > 0) & (y < 1), 2, y).astype(np.int64)

    def deviance(self, y: Floats, shares: Floats, etas: Floats) -> Floats:
        """Probabilities are kept 1e-5 from 0 and 1, so that one confident miss cannot decide a curve.

        Among very many trials an outcome may truly be that rare, and then they may come closer.
        """
        rarest = np.minimum(y, 1 - y)
        limit = math.log(max(1e5, 100 / rarest[rarest > 0].min(initial=1)) - 1)
        return super().deviance(y, shares, etas.clip(-limit, limit))
