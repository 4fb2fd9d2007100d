"""penalty = sum_j v_j * (r * |b_j|_2 + (1 - r) * |b_j|^2 / 2), where b_j is column j in all outputs"""

from dataclasses import dataclass, replace

import numpy as np

from shrinkpath.checks import between
from shrinkpath.penalties.base import with_ridge
from shrinkpath.penalties.elastic_net import ElasticNet
from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.grouped import grouped
from shrinkpath.penalties.structured.sets import Sets


@dataclass(frozen=True, eq=False, repr=False)
class MultiTask(Structured):
    """Selects a column for all responses, classes or tasks at once, or for none.

    Args:
        l1_ratio: Below 1, ridge takes the rest of the penalty.
    """

    name = "multi-task"
    l1_ratio: float = 1.0

    def __post_init__(self) -> None:
        self._keep(l1_ratio=between(self.l1_ratio, "l1_ratio", 0, 1))

    @property
    def formula(self) -> str:
        return with_ridge(self.l1_ratio, "Σ_j v_j ‖b_j‖_2")

    def bind(self, columns: Columns) -> Structure:
        each = np.arange(len(columns))
        sets = Sets(range(len(columns)), each, each).only(columns.penalized)
        structure = grouped(columns, sets, np.array(columns.factor), 1 - self.l1_ratio)
        separable = ElasticNet(self.l1_ratio) if columns.outputs == 1 else structure.separable
        return replace(structure, groups=None, separable=separable)
