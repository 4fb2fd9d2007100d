"""What every penalty offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from shrinkpath.arrays import Flags, Floats


class Gate(Protocol):
    """Which of all the columns would enter the model. A score is a column's negative gradient of the loss."""

    def levels(self, scores: Floats, out: Floats) -> None:
        """For each column, the lambda below which its score moves it off zero."""

    def doubt(self, lambdas: Floats, scores: Floats, blur: Floats, norms: Floats, out: Flags) -> None:
        """Flags the columns that may enter at some lambdas[t], if scores[t] is off by blur * norms[t]."""


class Terms(Protocol):
    """A penalty over the columns of the working set, bounds included, as a `record`."""

    @property
    def ridge(self) -> Floats:
        """The smooth part is lam * sum(ridge * coef**2) / 2."""

    def value(self, coef: Floats) -> float:
        """The penalty at lam = 1."""

    def breach(self, column: int, lam: float, coef: float, score: float) -> float:
        """The distance from the score to the subdifferential."""

    def prox(self, column: int, lam: float, pull: float, curvature: float) -> float:
        """The b that minimizes curvature * b**2 / 2 - pull * b + lam * penalty(b)."""

    def piece(self, column: int, lam: float, coef: float, heading: float) -> tuple[float, float, float]:
        """The penalty's slope at `coef`, and the ends of the interval on which it stays smooth.

        At a kink, the interval lies on the side that `heading` points to.
        """

    def interior(self, column: int, coef: float) -> bool:
        """Whether a coefficient is away from zero and from its bounds."""


@dataclass(frozen=True)
class Penalty(ABC):
    """A penalty as the caller names it. Its fields are what a saved model keeps of it."""

    name: ClassVar[str]
    has_budget: ClassVar[bool] = True  # whether the penalty term is lambda times something

    @property
    def convex(self) -> bool:
        return True

    def sizes(self, values: Floats, factor: Floats, unit: Floats) -> Floats:
        """The penalty at lambda 1 of each row of `values`."""
        free = np.full(len(unit), np.inf)
        terms = self.terms(factor, unit, -free, free)
        return np.array([terms.value(row) for row in np.ascontiguousarray(values)])

    @property
    @abstractmethod
    def threshold(self) -> float:
        """The share of lambda that a score must pass for its column to enter."""

    @abstractmethod
    def terms(self, factor: Floats, unit: Floats, lower: Floats, upper: Floats) -> Terms:
        """The penalty on b = coef / unit, for coefficients between `lower` and `upper`."""

    @abstractmethod
    def gate(self, factor: Floats, unit: Floats, lower: Floats, upper: Floats) -> Gate:
        """Likewise. Columns with a factor of 0 or infinity never enter."""
