"""loss = minus the log partial likelihood"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.checks import choice
from shrinkpath.errors import InputError
from shrinkpath.families import partial_likelihood
from shrinkpath.families.base import Family
from shrinkpath.families.classes import Classes
from shrinkpath.families.survival import EVENT, STRATUM, Survival, encoded

CENSORING = 0.4  # the rate at which simulated rows are lost, against a baseline hazard of 1


@dataclass(frozen=True)
class Cox(Family):
    """Proportional hazards, for a `Survival` response. `ties` is "efron" or "breslow"."""

    name = "cox"
    measures = ("concordance", "deviance")
    has_intercept = False
    independent_rows = False
    self_concordance = 2.0  # a row and the mean of its risk set may move apart
    loss = staticmethod(partial_likelihood.loss)
    hessian = staticmethod(partial_likelihood.hessian)

    ties: str = "efron"
    levels: tuple[Any, ...] | None = field(default=None, repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        choice(self.ties, "ties", ("efron", "breslow"))

    @property
    def formula(self) -> str:
        return (
            "δ_i (log Σ_[k∈R(i)] w_k exp η_k - η_i)\n"
            "δ_i is 1 for an event, and R(i) holds the rows of its stratum that were then at risk\n"
            f"tied events follow {self.ties.title()}'s rule"
        )

    def read(self, y: Any, n: int) -> Array:
        if not isinstance(y, Survival):
            raise InputError(
                f"y is of type {type(y).__name__}, and the cox family needs sh.Survival(time, event)."
            )
        if len(y) != n:
            raise InputError(f"y has {len(y)} rows. It needs one for each of the {n} rows of X.")
        return encoded(y)

    def knowing(self, y: Any) -> "Cox":
        """`levels` become the sorted labels of the strata, if there are any. Tasks, in a list, keep none."""
        strata = y.strata if isinstance(y, Survival) else None
        return replace(self, levels=None if strata is None else tuple(np.unique(strata).tolist()))

    def encode(self, y: Array, classes: Classes | None) -> Floats:
        return y

    def eta_shape(self, y: Floats) -> tuple[int, ...]:
        return (len(y),)

    def require_fit(self, y: Floats, classes: Classes | None, whole: bool) -> None:
        if not y[:, EVENT].any():
            raise InputError(
                "y has no event in any row of positive weight, so the cox family has nothing to fit."
            )

    def tabulate(self, y: Floats, shares: Floats) -> Floats:
        return partial_likelihood.tabulate(y, shares, self.ties == "efron")

    def mean(self, eta: Floats) -> Floats:
        """The relative risk."""
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def first_intercept(self, y: Floats, shares: Floats, offset: Floats) -> float:
        return 0.0

    def magnitude(self, y: Floats) -> Floats:
        return y[:, EVENT]

    def steepest(self, y: Floats) -> float:
        """A column's variance in a risk set is about 1, and each event adds its share of that."""
        return 2.0

    def strata(self, y: Floats) -> Ints:
        return (y[:, EVENT] != y[:, EVENT].min()).astype(np.int64)

    def apart(self, y: Floats, task: Ints) -> Floats:
        y = y.copy()
        y[:, STRATUM] += (y[:, STRATUM].max() + 1) * task
        return y

    def simulated_effect(self, causal: int) -> float:
        return causal**-0.5

    def draw(self, mean: Floats, random: np.random.Generator) -> Survival:
        event, loss = random.exponential(1 / mean), random.exponential(1 / CENSORING, len(mean))
        return Survival(np.minimum(event, loss), event <= loss)
