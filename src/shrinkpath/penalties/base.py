"""What every penalty offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.penalties.gate import Gate, LinearGate


class Layout(NamedTuple):
    """Where a penalty applies: to b = coef / unit, for coefficients between `lower` and `upper`."""

    factor: Floats
    unit: Floats
    lower: Floats
    upper: Floats
    steepest: float  # the most curvature that the loss has along one column


class Charge(Protocol):
    """Any penalty over the columns of the working set, bounds included, as a `record`."""

    def value(self, lam: float, coef: Floats) -> float:
        """The penalty term of the objective."""

    def survey(self, lam: float, coef: Floats, score: Floats) -> None:
        """Comes before `breach`, for a penalty under which a column's breach depends on other columns."""

    def breach(self, column: int, lam: float, coef: float, score: float) -> float:
        """The distance from the score to the subdifferential."""


class Terms(Charge, Protocol):
    """A separable penalty."""

    @property
    def lower(self) -> Floats: ...

    @property
    def upper(self) -> Floats: ...

    def prox(self, column: int, lam: float, coef: float, pull: float, curvature: float) -> float:
        """The b that minimizes curvature * b**2 / 2 - pull * b + lam * penalty(b).

        Among several local minima it may keep to the one that lies downhill of `coef`.
        """

    def piece(self, column: int, lam: float, coef: float, heading: float) -> tuple[float, float, float]:
        """The penalty's slope at `coef`, and the ends of the interval on which it stays smooth.

        At a kink, the interval lies on the side that `heading` points to.
        """

    def bend(self, column: int, lam: float, coef: float) -> float:
        """The penalty's second derivative at an interior coefficient."""

    def interior(self, column: int, coef: float) -> bool:
        """Whether a coefficient is away from zero and from its bounds."""


class QuadraticTerms(Terms, Protocol):
    """Terms whose bend is lam * ridge everywhere. They can be solved through a factorization."""

    @property
    def ridge(self) -> Floats: ...


@dataclass(frozen=True)
class Penalty(ABC):
    """A penalty as the caller names it. Its fields are what a saved model keeps of it."""

    name: ClassVar[str]
    has_budget: ClassVar[bool] = True  # whether the penalty term is lambda times something

    @property
    @abstractmethod
    def formula(self) -> str:
        """Its term of the objective, as in "λ Σ_j |b_j|^[0.5]". Further lines explain the symbols."""

    @property
    @abstractmethod
    def threshold(self) -> float:
        """The share of lambda that the certificate is measured against; 0 for a penalty without a kink."""

    @property
    def convex(self) -> bool:
        return True

    @property
    def degree(self) -> float:
        """How fast a penalty without a kink grows with the coefficients."""
        return 2

    def accuracy(self, lambdas: Floats, steepest: float) -> Floats:
        """What the solver's tolerance is a share of."""
        return lambdas * self.threshold


@dataclass(frozen=True)
class Separable(Penalty):
    """A sum over single coefficients."""

    @abstractmethod
    def terms(self, layout: Layout) -> Terms: ...

    def gate(self, layout: Layout) -> Gate:
        """Columns with a factor of 0 or infinity never enter."""
        factor, unit, lower, upper, _ = layout
        reach = np.divide(unit, factor * (self.threshold or 1), out=np.zeros(len(unit)), where=factor > 0)
        rise, fall = (reach if bound.all() else reach * (bound != 0) for bound in (upper, lower))
        return LinearGate(rise, fall)

    def sizes(self, b: Floats, factor: Floats) -> Floats:
        """The penalty at lambda 1 of each row of b."""
        free = np.full(len(factor), np.inf)
        terms = self.terms(Layout(factor, np.ones(len(factor)), -free, free, 1.0))
        return np.array([terms.value(1.0, row) for row in np.array(b, order="C")])


def with_ridge(l1_ratio: float, norm: str) -> str:
    """The formula of a norm that leaves the rest of the penalty to ridge."""
    ridge = "Σ_j v_j b_j^2 / 2"
    if l1_ratio in (0, 1):
        return f"λ {norm if l1_ratio else ridge}"
    return f"λ ({l1_ratio:g} {norm} + {1 - l1_ratio:g} {ridge})"
