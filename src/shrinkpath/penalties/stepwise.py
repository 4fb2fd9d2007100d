"""Forward selection, in the place of a penalty."""

import math
from dataclasses import dataclass

from shrinkpath.checks import between
from shrinkpath.penalties.base import Penalty


@dataclass(frozen=True)
class Stepwise(Penalty):
    """Adds the best column at each step, while the L1 norm of b stays within `budget`.

    It is no term of an objective, and never reaches the solver. The model of k steps has lambda 1 / (1 + k).
    """

    name = "stepwise"
    budget: float | None = None

    def __post_init__(self) -> None:
        if self.budget is not None:
            object.__setattr__(self, "budget", between(self.budget, "budget", 0, math.inf))

    @property
    def formula(self) -> str:
        return "0"

    @property
    def threshold(self) -> float:
        return 1
