"""penalty = r * sum_g d_g * |b_g|_2 + (1 - r) * |b|^2 / 2, where r is the `l1_ratio`"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath.checks import between
from shrinkpath.penalties.base import with_ridge
from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.grouped import grouped
from shrinkpath.penalties.structured.sets import as_groups, as_weights, locate_groups


@dataclass(frozen=True, eq=False, repr=False)
class GroupLasso(Structured):
    """Selects whole groups of columns.

    Args:
        groups: A label for each column, in any order, or a dict from some columns to their labels.
        weights: d_g, in the order of the sorted labels or as a dict. By default the root of the group's size.
        l1_ratio: Below 1, ridge takes the rest of the penalty.
    """

    name = "group"
    groups: Any
    weights: Any = None
    l1_ratio: float = 1.0

    def __post_init__(self) -> None:
        ratio = between(self.l1_ratio, "l1_ratio", 0, 1)
        self._keep(groups=as_groups(self.groups), weights=as_weights(self.weights), l1_ratio=ratio)

    @property
    def formula(self) -> str:
        return with_ridge(self.l1_ratio, "Σ_g d_g ‖b_g‖_2") + self._weighing("group")

    def bind(self, columns: Columns) -> Structure:
        columns.refuse_factors(self)
        sets = locate_groups(self.groups, columns)
        weights = sets.weigh(self.weights, np.sqrt(sets.sizes))
        return grouped(columns, sets, weights, 1 - self.l1_ratio)
