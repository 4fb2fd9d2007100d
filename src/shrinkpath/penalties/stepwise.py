"""Forward selection, in the place of a penalty."""

import math
from dataclasses import dataclass
from typing import ClassVar

from shrinkpath.checks import between


@dataclass(frozen=True)
class Stepwise:
    """Adds the best column at each step, while the L1 norm of b stays within `budget`.

    It is no term of an objective, so it is no `Penalty`. The model of k steps has lambda 1 / (1 + k).
    """

    name: ClassVar[str] = "stepwise"
    budget: float | None = None

    def __post_init__(self) -> None:
        if self.budget is not None:
            object.__setattr__(self, "budget", between(self.budget, "budget", 0, math.inf))
