"""penalty = a * |b|_1 + (1 - a) * sum_g d_g * |b_g|_2, where a is the `lasso_share`"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath.checks import between
from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.grouped import grouped
from shrinkpath.penalties.structured.sets import as_groups, as_weights, locate_groups


@dataclass(frozen=True, eq=False, repr=False)
class SparseGroupLasso(Structured):
    """Selects groups, and columns within them.

    Args:
        groups: As for `GroupLasso`.
        lasso_share: The lasso's share of the penalty, from 0 to 1. The group lasso has the rest.
        weights: As for `GroupLasso`.
    """

    name = "sparse-group"
    groups: Any
    lasso_share: float = 0.5
    weights: Any = None

    def __post_init__(self) -> None:
        share = between(self.lasso_share, "lasso_share", 0, 1)
        self._keep(groups=as_groups(self.groups), lasso_share=share, weights=as_weights(self.weights))

    @property
    def formula(self) -> str:
        share = self.lasso_share
        return f"λ ({share:g} Σ_j |b_j| + {1 - share:g} Σ_g d_g ‖b_g‖_2)" + self._weighing("group")

    def bind(self, columns: Columns) -> Structure:
        columns.refuse_factors(self)
        sets = locate_groups(self.groups, columns)
        return grouped(columns, sets, sets.weigh(self.weights, np.sqrt(sets.sizes)), lasso=self.lasso_share)
