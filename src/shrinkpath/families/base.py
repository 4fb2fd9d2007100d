"""What every family offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numba import types

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.checks import numbers, per_row
from shrinkpath.errors import InputError
from shrinkpath.families.classes import Classes
from shrinkpath.families.survival import Survival
from shrinkpath.jit import pointer

SMALLEST = 1e-120
_vector = types.float64[::1]
LOSS = types.float64(types.float64[:, ::1], _vector, _vector, _vector)
HESSIAN = types.void(types.float64[:, ::1], _vector)


@dataclass(frozen=True)
class Family(ABC):
    """A loss, seen only through the linear predictor. Its fields are options that JSON can hold."""

    name: ClassVar[str]
    measures: ClassVar[tuple[str, ...]] = ("deviance", "mse", "mae")  # `assess` takes the first by default
    quadratic: ClassVar[bool] = False
    self_concordance: ClassVar[float] = np.inf  # bounds the slope of a row's log curvature in its eta
    several_responses: ClassVar[bool] = False
    counts_trials: ClassVar[bool] = False  # y may have a column of failures and one of successes
    additive: ClassVar[bool] = False  # y is eta plus noise, so eta has the units of y and never runs away
    dispersed: ClassVar[bool] = False  # like an additive loss, it is a likelihood only up to an unknown scale
    independent_rows: ClassVar[bool] = True  # the loss is a sum over the rows
    couples_outputs: ClassVar[bool] = False  # whether y has columns, of whose etas only differences count
    has_intercept: ClassVar[bool] = True  # if not, the loss ignores a shift of all rows
    # For a loss that ties entries of eta together, a `pointer_kernel` (table, vector) that multiplies the
    # vector in place by the Hessian at the last eta that `loss` saw. `loss` keeps what it needs in `table`.
    hessian: ClassVar[Any] = None
    outcomes: ClassVar[int] = 1  # the errors of a row are summed over its classes

    @property
    @abstractmethod
    def formula(self) -> str:
        """The loss of row i, up to a constant, in the notation of `Penalty.formula`."""

    @staticmethod
    @abstractmethod
    def loss(table: Floats, eta: Floats, residual: Floats, curvature: Floats) -> float:
        """A `pointer_kernel` that returns half the weighted deviance.

        It writes the negative gradient in eta to `residual`, and a positive diagonal curvature.
        """

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        """The null model's intercept, or a finite value near it."""

    @abstractmethod
    def draw(self, mean: Floats, random: np.random.Generator) -> Floats | Survival:
        """Simulated responses."""

    def true_curvature(self, shares: Floats, curvature: Floats) -> Floats:
        """Without any that `loss` lends to rows that have none."""
        return curvature

    @abstractmethod
    def steepest(self, y: Floats) -> float:
        """A bound on the loss's second derivative near any good fit."""

    def magnitude(self, y: Floats) -> Floats:
        """The size of each response, on which the rounding of its residual depends."""
        return abs(y)

    def dual_metric(self, shares: Floats, residual: Floats, curvature: Floats) -> tuple[Floats, float]:
        """How far each residual can move at what cost: a curvature, and the bound on its log's slope."""
        return curvature, self.self_concordance

    def simulated_effect(self, causal: int) -> float:
        return 1.0

    def simulated_outputs(self) -> tuple[int, ...]:
        """The shape of a column's simulated coefficients."""
        return ()

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        """What `loss` needs to know of the rows."""
        return np.array([y, shares])

    def read(self, y: Any, n: int) -> Array:
        """The caller's y as an array of n rows, for `find_classes` and `encode`."""
        if isinstance(y, Survival):
            raise InputError(f"y is a Survival, which the {self} family cannot fit. Use family='cox'.")
        return per_row(y, "y", n, self.several_responses or self.counts_trials)

    def knowing(self, y: Any) -> "Family":
        """The same family, with whatever a model must remember of the caller's y."""
        return self

    def eta_shape(self, y: Floats) -> tuple[int, ...]:
        """Of the linear predictor for an encoded y."""
        return y.shape

    def find_classes(self, y: Array, positive: Any, order: Sequence[Any] = ()) -> Classes | None:
        """`order` has the labels in the order that y's dtype declares, if it does."""
        if positive is not None:
            raise InputError(f"positive names a class, and the {self.name} family has none. Leave it out.")
        return None

    def encode(self, y: Array, classes: Classes | None) -> Floats:
        values = numbers(y, "y")
        if 0 < abs(values).max() < SMALLEST:
            raise InputError("y is too small to square. Change its units.")
        return values

    def require_fit(self, y: Floats, classes: Classes | None, whole: bool) -> None:  # noqa: B027
        """Refuses a response, given by its rows of positive weight, that no finite model fits.

        `whole` is False for the training rows of a fold.
        """

    def strata(self, y: Floats) -> Ints:
        """A label from 0 up for each row, such as its class, that folds should hold in equal shares."""
        return np.zeros(len(y), np.int64)

    def apart(self, y: Floats, task: Ints) -> Floats:
        """A y in which rows with different `task` labels are independent of each other."""
        return y

    def deviance(self, y: Floats, shares: Floats, etas: Floats) -> Floats:
        """The measure of that name for each row of `etas`."""
        table, (residual, curvature) = self.tabulate(y, shares), np.empty((2, len(y)))
        return np.array([2 * self.loss(table, eta, residual, curvature) for eta in etas])

    def __str__(self) -> str:
        options = ", ".join(f"{each.name}={getattr(self, each.name)}" for each in fields(self) if each.repr)
        return f"{self.name}({options})" if options else self.name

    @classmethod
    @cache
    def loss_pointer(cls) -> Any:
        return pointer(cls.loss, LOSS)

    @classmethod
    @cache
    def hessian_pointer(cls) -> Any:
        return None if cls.hessian is None else pointer(cls.hessian, HESSIAN)
