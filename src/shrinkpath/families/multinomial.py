"""loss = log(sum_k exp(eta_k)) - eta_y, with a linear predictor for every class"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.checks import labels, listing
from shrinkpath.errors import InputError
from shrinkpath.families.base import Family
from shrinkpath.families.classes import Classes
from shrinkpath.families.elementary import exp_negative
from shrinkpath.jit import pointer_kernel

MOST_CLASSES = 1000
SHARES, LARGEST, OTHERS = range(3)  # rows of the table; then come each class's y, and each one's chance


class Multinomial(Family):
    """y is encoded as a column of 0 and 1 for each class."""

    name = "multinomial"
    measures = ("error", "deviance", "mse", "mae")
    formula = "log Σ_k exp η_[ik] - Σ_k y_[ik] η_[ik]\ny_[ik] is 1 if row i is in class k, and else 0"
    self_concordance = 2.0
    couples_outputs = True

    @staticmethod
    @pointer_kernel
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        """The likeliest class is kept out of the sum, so that a near-certain one keeps its digits."""
        shares, largest, others = table[SHARES], table[LARGEST], table[OTHERS]
        n, classes, total = len(shares), len(eta) // len(shares), 0.0
        for i in range(n):
            largest[i], others[i] = eta[i], 0.0
        for k in range(1, classes):
            own = eta[k * n :]
            for i in range(n):
                largest[i] = max(largest[i], own[i])
        ties = curvature[:n]
        ties[:] = -1.0
        for k in range(classes):
            own, y, odds = eta[k * n :], table[3 + k], table[3 + classes + k]
            for i in range(n):
                lag = largest[i] - own[i]
                odds[i], total = exp_negative(lag), total + shares[i] * y[i] * lag
            for i in range(n):
                ties[i], others[i] = ties[i] + (odds[i] == 1), others[i] + odds[i] * (odds[i] != 1)
        for i in range(n):
            others[i] += ties[i]
            total += shares[i] * math.log1p(others[i])
        for k in range(classes):
            y, chance, pull, bend = (
                table[3 + k],
                table[3 + classes + k],
                residual[k * n :],
                curvature[k * n :],
            )
            for i in range(n):
                scale = 1 / (1 + others[i])
                chance[i], miss = chance[i] * scale, (others[i] + (chance[i] != 1) * (1 - chance[i])) * scale
                pull[i] = shares[i] * (miss if y[i] else -chance[i])
                bend[i] = shares[i] * max(chance[i] * miss, 1e-30)
        return total

    @staticmethod
    @pointer_kernel
    def hessian(table: Floats, vector: Floats) -> None:
        shares, mean = table[SHARES], table[LARGEST]
        n, classes = len(shares), len(vector) // len(shares)
        mean[:] = 0.0
        for k in range(classes):
            chance, own = table[3 + classes + k], vector[k * n :]
            for i in range(n):
                mean[i] += chance[i] * own[i]
        for k in range(classes):
            chance, own = table[3 + classes + k], vector[k * n :]
            for i in range(n):
                own[i] = shares[i] * chance[i] * (own[i] - mean[i])

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        table = np.zeros((3 + 2 * y.shape[1], len(y)))
        table[SHARES], table[3 : 3 + y.shape[1]] = shares, y.T
        return table

    def mean(self, eta: Floats) -> Floats:
        odds = np.exp(eta - eta.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        return random.multinomial(1, mean).argmax(axis=1).astype(np.float64)

    def simulated_outputs(self) -> tuple[int, ...]:
        return (3,)

    def steepest(self, y: Floats) -> float:
        return 0.5

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        return math.log(shares @ y) - float(shares @ offset)

    def deviance(self, y: Floats, shares: Floats, etas: Floats) -> Floats:
        """Probabilities are kept above 1e-5, so that one confident miss cannot decide a curve."""
        return -2 * np.log(np.vecdot(self.mean(etas), y).clip(1e-5, 1 - 1e-5)) @ shares

    def strata(self, y: Floats) -> Ints:
        return y.argmax(axis=1)

    def find_classes(self, y: Array, positive: Any, order: Sequence[Any] = ()) -> Classes:
        if positive is not None:
            raise InputError("positive names one of two classes, and multinomial models all. Leave it out.")
        found = np.unique(labels(y, "y"))
        if not 2 <= len(found) <= MOST_CLASSES:
            raise InputError(
                f"y must hold 2 to {MOST_CLASSES:,} classes for the multinomial family, "
                f"and holds {len(found):,}: {listing(found.tolist())}."
            )
        return Classes(found)

    def encode(self, y: Array, classes: Classes | None) -> Floats:
        assert classes is not None
        return classes.indicators(y)

    def require_fit(self, y: Floats, classes: Classes | None, whole: bool) -> None:
        assert classes is not None
        if not (seen := y.any(axis=0)).all():
            absent = classes.labels[seen.argmin()].item()
            raise InputError(f"y has no row of class {absent!r} with a positive weight.")
